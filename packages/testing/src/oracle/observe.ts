import {
  type Activation,
  type Block,
  type Datum,
  findLoops,
  Interpreter,
  type IrFunction,
  type Iteration,
  type Loop,
  type LoopRun,
  lifetimeMarker,
  type Memory,
  type Pointer,
  type RunOutcome,
  type TracedAccess,
  terminator,
  type Value,
} from "@x/ir";
import { type AccessPair, adjacentPairs, carrierOf, histories, type Numbering } from "./conflicts";
import type { FastForward } from "./fast-forward";
import { type Input, playExternal, realize } from "./inputs";
import { ExitWatch, looksPolynomial, type ScalarSlot, scalarSlots } from "./scalars";

/** Two iterations of one run of a loop that depend on each other. */
export interface Conflict extends AccessPair {
  /** The local, if they meet in one that could live in a register. */
  readonly scalar?: ScalarSlot;
  /** The scalar's values fit a closed form, so this may be no more than an induction. */
  readonly regular?: boolean;
}

/** One run of one of the function's own loops. */
export interface ObservedRun {
  readonly run: LoopRun;
  /** Entries into the body. Undefined if the interpreter stopped first. */
  trips: number | undefined;
  /** It ended elsewhere than at the test of a `for` or `while`. */
  brokeOut: boolean;
  /** It ended at an exit that depends on data. */
  control: boolean;
  /**
   * Conflicts with no write between their ends. In a scalar only `flow` counts, or `output` if the code after
   * the loop reads it; one conflict stands for each.
   */
  readonly conflicts: Conflict[];
  /** The writes in it whose values are read after it, or are left for the caller. */
  readonly liveWrites: TracedAccess[];
}

/** What one call of a function did. */
export interface Observation {
  readonly outcome: RunOutcome;
  /** In order, without those to scalars that no loop writes. */
  readonly accesses: readonly TracedAccess[];
  readonly runs: readonly ObservedRun[];
  readonly number: Numbering;
}

/** How to observe a call. */
export interface ObserveOptions {
  /** By default 30,000 instructions. */
  readonly steps?: number;
  /** Called just before each run of one of the function's own loops. */
  readonly onEntry?: (run: ObservedRun, activation: Activation, memory: Memory) => void;
  readonly fastForward?: FastForward;
  /** Skips the search for conflicts, which leaves each run without any. */
  readonly traceOnly?: boolean;
}

/** Whether the run shows that its loop is not parallel. */
export function isCarried({ control, conflicts }: ObservedRun): boolean {
  return control || conflicts.some(({ regular }) => !regular);
}

interface RunState extends ObservedRun {
  /** The value of each scalar that the loop writes, at each pass through the header. */
  readonly samples: Map<ScalarSlot, Datum[]>;
}

/** Finds the truth about a function's loops by running it, as clang printed it. */
export class TraceOracle {
  readonly #interpreter = new Interpreter();
  readonly #scalars: ReadonlyMap<Value, ScalarSlot>;
  /** The scalars that no loop writes. */
  readonly #steady: Set<Value>;
  readonly #written = new Map<Loop, ScalarSlot[]>();

  constructor(readonly fn: IrFunction) {
    this.#scalars = scalarSlots(fn);
    this.#steady = new Set(this.#scalars.keys());
    for (const loop of findLoops(fn.body()!).roots)
      for (const { slot } of this.#writtenIn(loop)) this.#steady.delete(slot);
  }

  observe(
    input: Input,
    { steps = 30_000, onEntry, fastForward, traceOnly }: ObserveOptions = {},
  ): Observation {
    const { memory, args } = realize(this.fn, input);
    const accesses: TracedAccess[] = [];
    const states = new Map<LoopRun, RunState>();
    const exits = new ExitWatch();
    const sample = ({ samples }: RunState, activation: Activation) => {
      for (const [{ slot, type }, values] of samples)
        values.push(memory.load(activation.read(slot) as Pointer, type));
    };
    const outcome = this.#interpreter.run(this.fn, args, {
      memory,
      steps,
      globals: input.call ? "initialized" : "arbitrary",
      external: playExternal,
      access: (access) => {
        if (this.#steady.has(access.object.origin!)) return;
        exits.access(access, this.isScalar(access));
        accesses.push(access);
      },
      jump: (from, to, activation) => {
        if (activation.depth > 0) return;
        exits.jump(from);
        for (let at = activation.iteration; at; at = at.run.outer) {
          if (at.run.loop.header !== to) continue;
          const state = states.get(at.run)!;
          sample(state, activation);
          fastForward?.pass(at, state.samples, activation, memory);
        }
      },
      enter: (run, activation) => {
        if (activation.depth > 0) return;
        const samples = new Map(this.#writtenIn(run.loop).map((scalar) => [scalar, []]));
        const state: RunState = {
          run,
          trips: undefined,
          brokeOut: false,
          control: false,
          conflicts: [],
          liveWrites: [],
          samples,
        };
        states.set(run, state);
        sample(state, activation);
        onEntry?.(state, activation, memory);
      },
      exit: (last, from) => {
        const state = states.get(last.run);
        if (!state) return;
        state.brokeOut = !isTopTest(from, last.run.loop);
        state.trips = last.index + Number(state.brokeOut);
        state.control = exits.dependsOnData(last);
      },
    });
    const number = ({ run, index }: Iteration) =>
      index > 0 && index === states.get(run)?.trips ? index - 1 : index;
    if (outcome.kind !== "undefined" && !traceOnly)
      for (const history of histories(accesses)) this.#record(history, states, number);
    return { outcome, accesses, runs: [...states.values()], number };
  }

  /** Whether the access is to a local that could live in a register. */
  isScalar({ object }: TracedAccess): boolean {
    return this.#scalars.has(object.origin!);
  }

  #writtenIn(loop: Loop): ScalarSlot[] {
    let written = this.#written.get(loop);
    if (!written) {
      const instructions = loop.blocks.flatMap((block) => block.instructions);
      const writers = instructions.filter((writer) => writer.op !== "load" && !lifetimeMarker(writer));
      written = [
        ...new Set(
          writers.flatMap(({ operands }) => operands.flatMap((operand) => this.#scalars.get(operand) ?? [])),
        ),
      ];
      this.#written.set(loop, written);
    }
    return written;
  }

  #record(history: readonly TracedAccess[], states: ReadonlyMap<LoopRun, RunState>, number: Numbering): void {
    const { object } = history[0]!;
    const scalar = this.#scalars.get(object.origin!);
    if (!history.some(({ kind, iteration }) => kind === "write" && iteration)) return;
    const markLive = (write: TracedAccess, reader: Iteration | undefined) => {
      for (let at = write.iteration; at && !isInside(reader, at.run); at = at.run.outer) {
        states.get(at.run)?.liveWrites.push(write);
      }
    };
    const shared = new Map<RunState, AccessPair>();
    for (const pair of adjacentPairs(history)) {
      if (pair.kind === "flow") markLive(pair.source, pair.sink.iteration);
      if (scalar && pair.kind === "anti") continue;
      const state = states.get(carrierOf(pair.source.iteration, pair.sink.iteration, number)!);
      if (!state) continue;
      if (!scalar) state.conflicts.push(pair);
      else if (shared.get(state)?.kind !== "flow") shared.set(state, pair);
    }
    if (object.kind !== "stack") markLive(history.findLast(({ kind }) => kind === "write")!, undefined);
    for (const [state, pair] of scalar?.name ? shared : []) {
      if (pair.kind !== "flow" && !state.liveWrites.some((write) => write.object === object)) continue;
      const regular = looksPolynomial(state.samples.get(scalar!) ?? [], scalar!.type);
      state.conflicts.push({ ...pair, scalar, regular });
    }
  }
}

function isInside(iteration: Iteration | undefined, run: LoopRun): boolean {
  return iteration !== undefined && (iteration.run === run || isInside(iteration.run.outer, run));
}

/** clang gives the branch on the condition of a `for` or `while` the position of the keyword. */
function isTopTest(block: Block, loop: Loop): boolean {
  const { position, op } = terminator(block);
  if (loop.latches.includes(block) || op !== "br") return false;
  // A loop made of `goto` has no keyword for its test to point at.
  const keyword = loop.metadata?.start;
  return keyword
    ? position?.line === keyword.line && position.column === keyword.column
    : block === loop.header;
}
