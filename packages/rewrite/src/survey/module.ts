import type { Module } from "@x/ir";
import type { FunctionAnalysis } from "@x/loop-analysis";
import { type AnalyzeOptions, analyzeModule, type Fact } from "@x/loop-report";
import { describerOf, Grants } from "@x/loop-report/internal";
import { ProgramKnowledge } from "@x/program";
import type { SurveyedFunction } from "../advise";
import { refuse } from "../refusal";
import { type Surveyed, surveyFunction } from "./survey";

/**
 * Analyses a module as `analyzeModule` does, and surveys the loops that can run in parallel.
 * @param module With debug information, as a compiler of `@x/clang` or `@x/flang` gives it.
 * @param language Undefined if there is no source to edit, and then nothing is surveyed.
 * @param options With `threadPrivate`, the symbols that such directives name in Fortran.
 */
export function surveyModule(
  module: Module,
  language: "c" | "c++" | "fortran" | undefined,
  { threadPrivate, ...options }: AnalyzeOptions & { readonly threadPrivate?: ReadonlySet<string> } = {},
): SurveyedFunction[] {
  const { program = new ProgramKnowledge(module) } = options;
  const grants = new Grants(options);
  const surveys = new Map<string, Surveyed[]>();
  const onAnalysis = (analysis: FunctionAnalysis): void => {
    const found =
      language &&
      surveyFunction(analysis, {
        language,
        program,
        threadPrivate,
        stateFact(fact, loop) {
          const stated = describerOf(loop, grants)!.requirement(fact) as Fact | undefined;
          return stated === undefined
            ? refuse("fact", "it needs a fact about an array that has no name")
            : { text: stated.fact, isGranted: stated.granted === true };
        },
      });
    surveys.set(analysis.facts.prepared.body.function.name, found ?? []);
  };
  return analyzeModule(module, { ...options, program, onAnalysis }).map((report) => ({
    report,
    surveys: surveys.get(report.linkageName ?? report.name)!,
  }));
}
