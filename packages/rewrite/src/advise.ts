import { entryOf } from "@x/base";
import type { DirectiveCheck, FunctionReport, LoopReport } from "@x/loop-report";
import { functionOf, type Node, type TranslationUnit, templateRoleOf } from "@x/source";
import { editableLoop, unseenUsersOf } from "./plan/gates";
import { DEFAULT_MIN_WORK } from "./plan/guard";
import { type Change, type Plan, planLoop } from "./plan/plan";
import { perfectlyNested } from "./plan/schedule";
import { Site } from "./plan/site";
import { orRefusal, type Refusal, refuse } from "./refusal";
import type { LoopSurvey, Surveyed } from "./survey/survey";

/** Why a loop has no pragma and no rewrite or, as a `caution`, why a patch leaves it although it has. */
export interface Advice {
  readonly kind: Refusal["kind"] | "caution";
  readonly message: string;
}

/** What a patch needs in order to choose among loops. It is no part of the JSON report. */
export interface LoopPlan {
  readonly change: Change;
  /** What takes its place if the loop's data keeps changing cores, where that makes a difference. */
  readonly contested: Change | undefined;
  /** Whether its threads divide its results along their outermost dimension. */
  readonly isAligned: boolean;
  readonly reorders: boolean;
  readonly callsOtherFiles: boolean;
  readonly pointerBits: number;
}

/** A loop's report, with the way to run it in parallel. */
export interface AdvisedLoop extends LoopReport {
  /** A line that is right by itself above the loop. */
  readonly pragma: string | null;
  /** Where more must change, the text that replaces the loop statement. If both are `null`, `advice` says why. */
  readonly rewrite: string | null;
  readonly advice: readonly Advice[];
  /** Only if the loop already has one. */
  readonly directive?: DirectiveCheck;
  readonly plan?: LoopPlan;
}

/** A function whose loops have advice. */
export interface AdvisedFunction extends FunctionReport {
  readonly loops: readonly AdvisedLoop[];
}

/** A function's report, and a survey for each of its loops. */
export interface SurveyedFunction {
  readonly report: FunctionReport;
  readonly surveys: readonly Surveyed[];
}

/** How to plan. */
export interface PlanOptions {
  /** The least work for which a loop gets threads, in 8-byte accesses. With 0, work is neither weighed nor tested. */
  readonly minWork?: number;
  /** Whether the run has every file that includes the user's headers. */
  readonly wholeProgram?: boolean;
  /** The file compiles only without `_OPENMP`, so what was analysed is not what would be built. */
  readonly lacksOpenmp?: boolean;
}

const NOTHING = { pragma: null, rewrite: null, advice: [] } as const;

/** The symbols of the functions whose AST {@link advise} needs. If there are none, it needs no AST at all. */
export function functionsToPlan(functions: readonly SurveyedFunction[]): Set<string> {
  return new Set(
    functions.flatMap(({ report, surveys }) => (surveys.some(isPlannable) ? symbolOf(report) : [])),
  );
}

function symbolOf({ name, linkageName = name }: FunctionReport): string {
  return linkageName;
}

function isPlannable(survey: Surveyed): survey is LoopSurvey {
  return survey !== undefined && !("refusal" in survey);
}

/**
 * Gives each loop of one translation unit its pragma or rewrite, or the reason why it has none.
 * @param unit With files named as in the reports. Without it, as for an IR file, nothing is planned.
 * @example
 * ```ts
 * import { frontEndOf } from "@x/clang";
 * import { findCompiler } from "@x/clang/node";
 * import { readModule } from "@x/llvm";
 * import { advise, surveyModule } from "@x/rewrite";
 * import { readTranslationUnit } from "@x/source";
 *
 * const text = "void f(int *a) {\n  int t;\n  for (int i = 0; i < 99; i++) { t = a[i]; a[i] = t * t; }\n}";
 * const [compiler, input] = [findCompiler(), { file: "f.c", text }];
 * const compiled = await compiler.compile(input);
 * const source = await readTranslationUnit(frontEndOf(compiler, input, compiled), { read: () => text });
 * const [f] = advise(surveyModule(readModule(compiled.ir), "c"), source);
 * console.log(f?.loops[0]?.pragma); // → #pragma omp parallel for private(t)
 * ```
 */
export function advise(
  functions: readonly SurveyedFunction[],
  unit: TranslationUnit | undefined,
  options: PlanOptions = {},
): AdvisedFunction[] {
  const { minWork = DEFAULT_MIN_WORK, wholeProgram = false } = options;
  const statements = new Map<AdvisedLoop, Node>();
  const lacksOpenmp = unit !== undefined && options.lacksOpenmp === true;
  const advised = adviseLoops(functions, lacksOpenmp, ({ report, loop, survey, next }) => {
    if (unit === undefined) return { ...loop, ...NOTHING };

    const statement = editableLoop(unit, symbolOf(report), loop);
    const hidden = withdrawn(loop, survey, new Site(unit, statement));
    if (hidden !== undefined) return hidden;
    const inner =
      next && unit.loopsAt(next.loop).includes(perfectlyNested(statement)!) ? next.survey : undefined;
    const plan = planLoop(unit, statement, survey, inner, minWork);
    const result = planned(
      loop,
      survey,
      plan,
      wholeProgram ? undefined : unseenUsersOf(unit, statement, survey.restsOnCallers),
    );
    statements.set(result, statement);
    return result;
  });
  return unit === undefined ? advised : withAllInstances(advised, statements, unit);
}

/** A loop that can run in parallel, and that nothing in the IR keeps from it. */
export interface FreeLoop {
  readonly loop: LoopReport;
  readonly survey: LoopSurvey;
}

/**
 * Has each free loop planned, and gives the others the reason why they are not.
 * @param plan May refuse. It is also given the next loop of the function, if that is free.
 */
export function adviseLoops(
  functions: readonly SurveyedFunction[],
  lacksOpenmp: boolean,
  plan: (free: FreeLoop & { report: FunctionReport; next: FreeLoop | undefined }) => AdvisedLoop,
): AdvisedFunction[] {
  return functions.map(({ report, surveys }) => {
    const adviseLoop = (loop: LoopReport, at: number): AdvisedLoop => {
      const survey = loop.verdict === "unknown" ? undefined : surveys[at];
      if (survey === undefined) return { ...loop, ...NOTHING };
      const following = surveys[at + 1];
      const next = isPlannable(following) ? { loop: report.loops[at + 1]!, survey: following } : undefined;
      const result =
        "refusal" in survey
          ? survey
          : orRefusal(() => {
              if (lacksOpenmp) refuse("macro", "its file doesn't compile with `_OPENMP` defined");
              return plan({ report, loop, survey, next });
            });
      return "refusal" in result ? { ...loop, ...NOTHING, advice: [result.refusal] } : result;
    };
    return { ...report, loops: report.loops.map(adviseLoop) };
  });
}

/**
 * A loop's report with its plan.
 * @param unseenUsers Why files that the run hasn't seen may give it another meaning.
 */
export function planned(
  loop: LoopReport,
  { shares, threads, work, pointerBits }: LoopSurvey,
  { change, contested, ...texts }: Plan,
  unseenUsers?: string,
): AdvisedLoop {
  const { reorders } = shares;
  const { callsOtherFiles } = threads;
  return {
    ...loop,
    ...texts,
    advice:
      unseenUsers === undefined
        ? []
        : [{ kind: "caution", message: `${unseenUsers} (--whole-program says that there are none)` }],
    plan: { change, contested, isAligned: work.isAligned, reorders, callsOtherFiles, pointerBits },
  };
}

/**
 * Debug information has no trace of macros, of an inner enumerator or typedef, or of where a struct is completed. A
 * check that these would spoil is withdrawn, and the verdict with it.
 */
function withdrawn(loop: LoopReport, { checks }: LoopSurvey, site: Site): AdvisedLoop | undefined {
  const flaw = [...checks.conditions, ...checks.ranges.map(({ code }) => code)]
    .map((code) => site.flawOf(code))
    .find(Boolean);
  if (flaw === undefined) return undefined;
  const { line, column } = loop;
  const message = `its check can't be written before the loop: ${flaw.name} ${flaw.problem} there`;
  return {
    ...loop,
    ...NOTHING,
    verdict: "unknown",
    requires: [],
    reasons: [...loop.reasons, { kind: "dependence", message, variable: flaw.name, line, column }],
    dependences: loop.dependences.filter(({ remedy }) => remedy?.kind !== "check"),
  };
}

/** A template's text serves all its instances, so it is edited only if each has been analysed and planned. */
function withAllInstances(
  functions: readonly AdvisedFunction[],
  statements: ReadonlyMap<AdvisedLoop, Node>,
  unit: TranslationUnit,
): AdvisedFunction[] {
  const planned = new Set(statements.values());
  const reported = new Map<Node | undefined, Set<string>>();
  for (const fn of functions)
    for (const { line, column } of fn.loops)
      entryOf(reported, unit.functionNamed(symbolOf(fn)), () => new Set()).add(`${line}:${column}`);
  const check = (loop: AdvisedLoop): AdvisedLoop => {
    const others = statements.has(loop)
      ? unit.loopsAt(loop).filter((each) => templateRoleOf(each) === "instance" && !planned.has(each))
      : [];
    if (others.length === 0) return loop;
    const isRuledOut = others.some((each) =>
      reported.get(functionOf(each))?.has(`${loop.line}:${loop.column}`),
    );
    if (!isRuledOut)
      return {
        ...loop,
        advice: [
          ...loop.advice,
          { kind: "caution", message: "another instance of its template was not analysed" },
        ],
      };
    return {
      ...withoutPlan(loop),
      ...NOTHING,
      advice: [{ kind: "macro", message: "its instances disagree: another can't run in parallel" }],
    };
  };
  return functions.map((fn) => ({ ...fn, loops: fn.loops.map(check) }));
}

/** A loop as the JSON report has it. */
export function withoutPlan({ plan: _, ...loop }: AdvisedLoop): AdvisedLoop {
  return loop;
}
