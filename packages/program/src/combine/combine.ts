import { badField, entryOf } from "@x/base";
import type { BodyFacts, CalleeFacts, FileFacts } from "../facts";
import { type FileSummary, LOCAL } from "../summary/types";
import { type Analyses, analyse } from "./analyses";
import { answer } from "./answers";
import { type CalleeView, viewOf } from "./callees";
import { type Definition, Linker } from "./linker";

/** Options of {@link combineSummaries}. */
export interface CombineOptions {
  /** Nothing outside these files calls into them or names their variables, but for the C runtime that calls `main`. */
  readonly wholeProgram?: boolean;
}

/**
 * Works out what is true across the files of one run, and gives each file, in order, the part that it uses.
 * @example
 * ```ts
 * import { findCompiler } from "@x/clang/node";
 * import { readModule } from "@x/llvm";
 * import { analyzeModule } from "@x/loop-report";
 * import { combineSummaries, ProgramKnowledge, summarizeModule } from "@x/program";
 *
 * const read = async (file: string, text: string) => readModule((await findCompiler().compile({ file, text })).ir);
 * const caller = await read("a.c", "int f(int); void fill(int *a) { for (int i = 0; i < 9; i++) a[i] = f(i); }");
 * const callee = await read("b.c", "int f(int i) { return i * i; }");
 * const [facts] = combineSummaries([summarizeModule(caller), summarizeModule(callee)]);
 * const [fill] = analyzeModule(caller, { program: new ProgramKnowledge(caller, facts) });
 * console.log(fill?.loops[0]?.verdict); // → parallel
 * ```
 */
export function combineSummaries(
  summaries: readonly FileSummary[],
  { wholeProgram = false }: CombineOptions = {},
): FileFacts[] {
  summaries.forEach((summary, index) => {
    if (!Array.isArray(summary?.functions))
      throw badField(`summaries[${index}]`, "a result of summarizeModule", summary);
  });
  const linker = new Linker(summaries, wholeProgram);
  const analyses = analyse(linker);
  const observed = [...new Set(summaries.flatMap(({ observes }) => observes))].sort();
  const files = summaries.map((): Definition[] => []);
  for (const definition of linker.definitions) files[definition.file]!.push(definition);
  return files.map((definitions, file) => ({
    ...factsOf(file, definitions, summaries[file]!.declarations ?? [], analyses),
    observed,
  }));
}

function factsOf(
  file: number,
  definitions: readonly Definition[],
  declarations: readonly string[],
  analyses: Analyses,
): Omit<FileFacts, "observed"> {
  const { linker } = analyses.graph;
  const names = new Map(declarations.map((name) => [linker.symbolOf(file, name), name]));
  for (const { flow } of definitions)
    for (const each of flow.constraints)
      if (each.op === "symbol") names.set(linker.symbolOf(file, each.name), each.name);
  const direct = new Map<string, CalleeView | null>();
  const viewNamed = (name: string): CalleeView | null =>
    entryOf(direct, name, () => {
      const callee = linker.functionNamed(file, name);
      return callee ? viewOf([callee], names, analyses, true) : null;
    });

  const bodies: [string, BodyFacts][] = [];
  for (const definition of definitions) {
    if (definition.questions === undefined) continue;
    const running = runningCopyOf(definition, linker);
    const views = new Map<string, CalleeView>();
    const indirectCalls: [string, CalleeFacts][] = [];
    for (const [key, name, call] of definition.questions.calls) {
      const targets =
        name === null && call !== null && running ? analyses.graph.targetsOf(running, call) : undefined;
      const view = name === null ? targets && viewOf(targets, names, analyses, false) : viewNamed(name);
      if (view) views.set(key, view);
      if (view && name === null) indirectCalls.push([key, view.facts]);
    }
    const facts = running && answer(running, views, analyses);
    if (facts) bodies.push([definition.name.replace(LOCAL, ""), { ...facts, indirectCalls }]);
  }
  return {
    callees: [...direct].flatMap(([name, view]) =>
      view ? [[name.replace(LOCAL, ""), view.facts] as const] : [],
    ),
    bodies,
  };
}

/** The definition whose instances stand for all runs of this one: for an inline function, the copy that calls go to. */
function runningCopyOf(definition: Definition, linker: Linker): Definition | undefined {
  if (definition.linkage !== "inline") return definition;
  const running = linker.functionNamed(definition.file, definition.name);
  const isAlike =
    running === definition || JSON.stringify(running?.questions) === JSON.stringify(definition.questions);
  const isTied = definition.flow.calls.some(
    ({ callee }) => typeof callee === "string" && callee.startsWith(LOCAL),
  );
  return linker.isWholeProgram && isAlike && (!isTied || running === definition) ? running : undefined;
}
