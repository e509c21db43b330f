import {
  type Body,
  calledFunction,
  dominatorTree,
  findLoops,
  type Instruction,
  type IrFunction,
  isCall,
  type Loop,
} from "@x/ir";
import { entriesOf, estimateFrequencies, type Flow, iterationsOf, measureFrequencies } from "./frequency";
import type { LineCounts } from "./lcov";
import { guessTrips, type Trips } from "./trips";

/** What the analysis found about a loop, as far as it bears on the ranking. */
export interface KnownLoop {
  /** The caller's name for it. Loops of one key, such as the instances of a template, are ranked as one. */
  readonly key: string;
  /** `parallel` is for a loop that threads would serve, with requirements or without. */
  readonly status: "parallel" | "unknown" | "sequential";
  readonly trips: Trips;
}

/** A loop's own blocks, without those of the loops in it, or a function's blocks outside all loops. */
export interface Region {
  /** An index into the function's regions, or −1 for the first of them, which is the function's. */
  readonly parent: number;
  readonly loop: KnownLoop | undefined;
  /** These three are for one call of the function. */
  readonly entries: number;
  readonly iterations: number;
  readonly work: number;
  /** How often it calls each symbol in one call of the function. */
  readonly calls: ReadonlyMap<string, number>;
}

/** Where one call of a function spends its work, which is counted in instructions. */
export interface FunctionWork {
  readonly symbol: string;
  /** Whether other translation units can't call it by that symbol. */
  readonly isLocal: boolean;
  /** The same for the copies of a header's function and the instances of a template, whose line counts are summed. */
  readonly definition: string;
  /** By the profile, if that covers it. */
  readonly measuredCalls: number | undefined;
  /** Each after its parent. */
  readonly regions: readonly Region[];
}

/** What {@link workloadOf} needs to know beside the IR. */
export interface WorkloadOptions {
  /** What is known of a loop of the function's body as written. */
  readonly loopOf: (fn: IrFunction, loop: Loop) => KnownLoop | undefined;
  /** The line counts of a file that is named as in the debug information. */
  readonly countsOf?: (file: string) => LineCounts | undefined;
  /** Called when a function's body is no longer needed. */
  readonly onDone?: (fn: IrFunction) => void;
}

/** A guess for a call of a function that this module only declares. */
const CALL_WORK = 5;

/** The work of some functions of a module, and of all that they call in it. */
export function workloadOf(functions: readonly IrFunction[], options: WorkloadOptions): FunctionWork[] {
  const reached = new Set(functions);
  const workload: FunctionWork[] = [];
  for (const fn of reached) {
    workload.push(workOf(flowOf(fn.body()!), options, (callee) => callee.defined && reached.add(callee)));
    options.onDone?.(fn);
  }
  return workload;
}

/** How often a loop was started, and how many iterations those runs made in all. */
export interface MeasuredLoop {
  readonly loop: Loop;
  readonly entries: number;
  readonly iterations: number;
}

/** The loops of a body as written, with their counts. None if the profile doesn't cover the function. */
export function measureLoops(body: Body, countsOf: (file: string) => LineCounts | undefined): MeasuredLoop[] {
  const flow = flowOf(body);
  const totals = measureFrequencies(flow, countsOf);
  if (totals === undefined) return [];
  return flow.forest.loops.map((loop) => ({
    loop,
    entries: entriesOf(loop, totals),
    iterations: iterationsOf(loop, totals),
  }));
}

function flowOf(body: Body): Flow {
  const dominators = dominatorTree(body);
  return { body, dominators, forest: findLoops(body, dominators) };
}

function workOf(
  flow: Flow,
  { loopOf, countsOf }: WorkloadOptions,
  onCall: (callee: IrFunction) => void,
): FunctionWork {
  const { body, forest } = flow;
  const fn = body.function;
  const known = forest.loops.map((loop) => loopOf(fn, loop));
  const tripsOf = (loop: Loop) => guessTrips(loop, ({ id }) => known[id]?.trips ?? "open");
  const totals = countsOf && measureFrequencies(flow, countsOf);
  const perCall = (total: number) => total / Math.max(totals![0]!, 1);
  const frequencies = totals?.map(perCall) ?? estimateFrequencies(flow, tripsOf);
  const regions = [undefined, ...forest.loops].map((loop) => ({
    parent: loop === undefined ? -1 : (loop.parent?.id ?? -1) + 1,
    loop: loop && known[loop.id],
    entries: loop === undefined ? 1 : entriesOf(loop, frequencies),
    iterations:
      loop === undefined ? 1 : totals ? perCall(iterationsOf(loop, totals)) : frequencies[loop.header.id]!,
    work: 0,
    calls: new Map<string, number>(),
  }));
  for (const block of body.blocks) {
    const frequency = frequencies[block.id]!;
    if (frequency === 0) continue;
    const region = regions[(forest.loopOf(block)?.id ?? -1) + 1]!;
    for (const instruction of block.instructions) {
      region.work += frequency * weightOf(instruction);
      const callee = isCall(instruction) ? calledFunction(instruction) : undefined;
      if (callee === undefined || callee.name.startsWith("llvm.")) continue;
      region.calls.set(callee.name, (region.calls.get(callee.name) ?? 0) + frequency);
      onCall(callee);
    }
  }
  const subprogram = fn.subprogram();
  return {
    symbol: fn.name,
    isLocal: fn.linkage === "internal" || fn.linkage === "private",
    definition: subprogram
      ? `${subprogram.file.name.replace(/^.*[\\/]/, "")}:${subprogram.line}:${subprogram.name.replace(/<.*/, "")}`
      : fn.name,
    measuredCalls: totals?.[0],
    regions,
  };
}

/** What an instruction costs once the program is optimised, when locals are in registers and addresses are free. */
function weightOf(instruction: Instruction): number {
  if (instruction.op === "load" || instruction.op === "store") {
    const [pointer] = instruction.operands;
    return pointer.kind === "instruction" && pointer.op === "alloca" ? 0 : 1;
  }
  if (isCall(instruction)) {
    const callee = calledFunction(instruction);
    if (callee?.name.startsWith("llvm.")) return callee.name.startsWith("llvm.lifetime.") ? 0 : 1;
    return callee?.defined ? 0 : CALL_WORK;
  }
  return /^(f?(add|sub|mul)|[fsu](div|rem)|[if]cmp|and|or|xor|shl|[al]shr)$/.test(instruction.op) ? 1 : 0;
}
