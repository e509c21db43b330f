import { FunctionFacts } from "@x/dependence/ir";
import { Summaries } from "@x/effects";
import { type IrFunction, type Loop, type Module, prepareForAnalysis } from "@x/ir";
import type { Effort } from "./attempts";
import { examineLoop, type Findings, refusal } from "./loop";
import { nameOf, type OutlinedLoop, outlineLoops } from "./outline";
import type { FunctionReport } from "./report";

/** What is known of a function before its body is read. */
export interface FunctionIdentity {
  readonly name: string;
  readonly linkageName: string;
  /** Where debug information says that it is defined. */
  readonly file: string | undefined;
}

/** What to analyse, and how hard to try. */
export interface AnalyzeOptions extends Effort {
  /** The IR file's name, for loops that have no debug information. By default the module's. */
  readonly file?: string;
  /** Chooses the functions, in order and each just before its turn. By default all are analysed. */
  only?(fn: FunctionIdentity): boolean;
}

/** A loop with more levels of loops in and around it is not analysed. */
export const MAX_LOOP_DEPTH: number = 32;

/** The depth of the deepest loop in it, or any depth past the limit. */
export function deepestIn(loop: Loop): number {
  return loop.depth > MAX_LOOP_DEPTH
    ? loop.depth
    : loop.children.reduce((depth, child) => Math.max(depth, deepestIn(child)), loop.depth);
}

function findingsFor(facts: FunctionFacts, { loop, places }: OutlinedLoop, effort: Effort): Findings {
  if (loop === undefined || loop.hasIrreducible) {
    const message = `${loop === undefined ? "this cycle" : "a cycle inside it"} can be entered at more than one place`;
    return refusal({ kind: "irreducible", message, ...places.start });
  }
  if (deepestIn(loop) > MAX_LOOP_DEPTH) {
    return refusal({
      kind: "budget",
      message: `its nest is deeper than the limit of ${MAX_LOOP_DEPTH} loops`,
      ...places.start,
    });
  }
  return examineLoop(facts, loop, places, effort);
}

/** The functions that may have loops, and that the options choose. */
export function chosenFunctions(module: Module, options: AnalyzeOptions): IrFunction[] {
  return module.functions.filter((fn) => isChosen(fn, options));
}

function isChosen(fn: IrFunction, { only }: AnalyzeOptions): boolean {
  if (!fn.mayHaveLoops() || fn.subprogram()?.artificial) return false;
  return only?.({ name: nameOf(fn), linkageName: fn.name, file: fn.subprogram()?.file.name }) ?? true;
}

/** A verdict for every loop of a module. Throws `InputError` if a function's body turns out to be malformed. */
export function analyzeModule(module: Module, options: AnalyzeOptions = {}): FunctionReport[] {
  const summaries = new Summaries();
  return module.functions.flatMap((fn) => {
    if (!isChosen(fn, options)) return [];
    const facts = new FunctionFacts(prepareForAnalysis(fn), summaries);
    const loops = outlineLoops(facts.prepared, options.file ?? module.file).map((outlined) => ({
      ...outlined.heading,
      ...findingsFor(facts, outlined, options),
    }));
    const name = nameOf(fn);
    const linkage = name === fn.name ? {} : { linkageName: fn.name };
    return loops.length === 0 ? [] : [{ name, ...linkage, target: module.target.triple || null, loops }];
  });
}
