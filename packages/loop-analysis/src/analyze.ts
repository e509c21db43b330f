import type { MemoryDependence } from "@x/dependence";
import { verdictOf } from "@x/dependence/internal";
import { FunctionFacts, type IrAccess, isUsers } from "@x/dependence/ir";
import type { IrFunction } from "@x/ir";
import { ProgramKnowledge } from "@x/program";
import { type Attempt, conclude, type Effort } from "./attempts";
import { restsOnCallers } from "./callers";
import type { Finding } from "./findings";
import { inductionsOf } from "./inductions";
import { deepestIn, MAX_LOOP_DEPTH, type OutlinedLoop, outlineLoops } from "./outline";
import { withReorderings } from "./reordering";
import type { FunctionAnalysis, LoopAnalysis, Reason, Requirement } from "./result";
import { suggest } from "./suggestions";
import { countWork, simpleTripCount } from "./trip-count";

/** How hard to try, and what is known beyond the function. */
export interface FunctionOptions extends Effort {
  /** What other functions and files show. Share one among the functions of a module. */
  readonly program?: ProgramKnowledge;
  /** The IR file's name, for loops that have no debug information. By default the module's. */
  readonly file?: string;
  /** Whether the user vouches for an index array of this loop, so that `unique` is better than atomic updates. */
  prefersUnique?(loop: OutlinedLoop, fn: IrFunction): boolean;
}

/**
 * A verdict for every loop of a defined function. Throws `InputError` if its body turns out to be malformed.
 * @example
 * ```ts
 * import { findCompiler } from "@x/clang/node";
 * import { readModule } from "@x/llvm";
 * import { analyzeFunction } from "@x/loop-analysis";
 *
 * const text = "int sum(int n, int *a) { int s = 0; for (int i = 0; i < n; i++) s += a[i]; return s; }";
 * const { functions } = readModule((await findCompiler().compile({ file: "sum.c", text })).ir);
 * const [loop] = analyzeFunction(functions[0]!).loops;
 * console.log(loop?.verdict, loop?.requires[0]?.kind); // → conditional reduction
 * ```
 */
export function analyzeFunction(fn: IrFunction, options: FunctionOptions = {}): FunctionAnalysis {
  const program = options.program ?? new ProgramKnowledge(fn.module);
  const facts = new FunctionFacts(program.prepare(fn), program.summaries);
  const outline = outlineLoops(facts.prepared, options.file ?? fn.module.file);
  return { facts, loops: withReorderings(outline.map((outlined) => analyzeLoop(facts, outlined, options))) };
}

/** Why a loop is not analysed at all. */
function refusalOf({ loop, places }: OutlinedLoop): Reason | undefined {
  const position = places.start;
  if (loop === undefined) return { cause: "irreducible", where: "itself", position };
  if (loop.hasIrreducible) return { cause: "irreducible", where: "inside", position };
  return deepestIn(loop) > MAX_LOOP_DEPTH ? { cause: "depth", position } : undefined;
}

const UNANALYSED = {
  verdict: "unknown",
  context: undefined,
  tripCount: undefined,
  exits: 0,
  mayFail: false,
  restsOnCallers: false,
  private: [],
  inductions: [],
  restored: [],
  requires: [],
  dependences: [],
  suggestions: [],
  work: undefined,
} as const;

/** Gives a dependence that has no witness that of the same two accesses in another attempt. */
function withWitness(
  found: Finding,
  { source, sink }: MemoryDependence<IrAccess>,
  other: Attempt | undefined,
): Finding {
  if (other === undefined || !("through" in found) || found.witness !== undefined) return found;
  const twin = other.judgement.memory.dependences.find(
    (each) =>
      each.witness !== undefined &&
      each.source.instruction === source.instruction &&
      each.sink.instruction === sink.instruction,
  );
  const shown = twin && other.findings.memory(twin);
  if (shown === undefined || !("through" in shown) || shown.witness === undefined) return found;
  const assumes = shown.witness.assumes.map((each) =>
    each.kind === "overrun" ? { ...each, access: each.access === twin!.source ? source : sink } : each,
  );
  return { ...found, witness: { ...shown.witness, assumes } };
}

/** The verdict for one loop of a function's outline. */
export function analyzeLoop(
  facts: FunctionFacts,
  outlined: OutlinedLoop,
  options: FunctionOptions,
): LoopAnalysis {
  const refusal = refusalOf(outlined);
  if (refusal !== undefined) return { ...outlined, ...UNANALYSED, reasons: [refusal] };
  const { places } = outlined;
  const { findings, judgement, skipsMemory, detailed } = conclude(
    facts,
    outlined.loop!,
    places,
    options,
    options.prefersUnique?.(outlined, facts.prepared.body.function) ?? false,
  );
  const { context } = findings;
  const { model, loop } = context;
  const { scalars, exits, memory } = judgement;
  const checks = memory.checks.map((condition) =>
    findings.requirements.check(condition, memory.separations.get(condition)),
  );
  const found: Finding[] = [
    ...model.obstacles.map(
      (obstacle): Reason => ({ cause: "obstacle", obstacle, position: places.at(obstacle.instruction) }),
    ),
    ...exits.map((exit) => findings.exit(exit)),
    ...scalars.dependences.map((dependence) => findings.scalar(dependence)),
    ...memory.dependences.map((dependence) => withWitness(findings.memory(dependence), dependence, detailed)),
    ...memory.doubts.map((doubt) => findings.doubt(doubt)),
  ];
  if (skipsMemory) found.push({ cause: "skipped", position: places.start });
  if (checks.includes(undefined)) found.push({ cause: "unavailable", position: places.start });
  const dependences = found.filter((finding) => "through" in finding);
  const reasons = found.filter((finding) => "cause" in finding);
  const verdict = verdictOf(dependences, reasons.length > 0);
  const others = [
    ...dependences.flatMap(({ remedy }) => remedy ?? []),
    ...memory.dependences.flatMap(({ remedy }) => (remedy ? findings.requirements.ofMemory(remedy) : [])),
  ].filter(({ kind }) => kind !== "check");
  return {
    ...outlined,
    verdict,
    context,
    tripCount: simpleTripCount(model.region),
    exits: facts.structureWithoutErrors.joins.exitsOf(loop).length,
    mayFail:
      facts.structureWithoutErrors.joins.mayFail(loop) ||
      loop.blocks.some((block) =>
        facts.effectsIn(block).some(([, { returns, returnsOrExits }]) => !returns && returnsOrExits),
      ),
    restsOnCallers:
      (verdict === "parallel" || verdict === "conditional") &&
      restsOnCallers(context, findings.requirements.hypotheses),
    private: scalars.private.filter(isUsers),
    inductions: inductionsOf(context, scalars.inductions),
    restored: scalars.restored,
    requires: verdict === "conditional" ? [...(checks as Requirement[]), ...new Set(others)] : [],
    reasons,
    dependences,
    suggestions: suggest(context, judgement),
    work: skipsMemory ? undefined : countWork(model),
  };
}
