import type { Loop } from "../flow/loops";
import type { Block, Instruction, IrFunction, Value } from "../model/values";
import type { Allocation, Datum } from "./data";
import type { Memory } from "./memory";

/** One run of a loop, from its entry to its exit. */
export interface LoopRun {
  readonly loop: Loop;
  /** The iteration of the loop around it, which may be a caller's. */
  readonly outer: Iteration | undefined;
}

/** One pass through a loop's header, and all that follows until the next. */
export interface Iteration {
  readonly run: LoopRun;
  /** From 0. In a loop that tests at the top, the last pass only fails the test. */
  readonly index: number;
}

/** One read or write. */
export interface TracedAccess {
  readonly instruction: Instruction;
  readonly kind: "read" | "write";
  readonly object: Allocation;
  /** The object's generation at the time. Accesses in different ones are to different objects. */
  readonly generation: number;
  readonly offset: bigint;
  readonly bytes: bigint;
  /** Of the innermost loop that is running, in this function or a caller. */
  readonly iteration: Iteration | undefined;
}

/** A call in progress. */
export interface Activation {
  readonly function: IrFunction;
  /** 0 for the function that was asked for. */
  readonly depth: number;
  readonly iteration: Iteration | undefined;
  /** What a constant, an argument or an instruction holds now. Undefined before an instruction first runs. */
  read(value: Value): Datum | undefined;
}

/** Callbacks that watch a run. */
export interface Observer {
  access?(access: TracedAccess): void;
  /** After each instruction that has a result, phis included. */
  value?(instruction: Instruction, datum: Datum, activation: Activation): void;
  /** Before control passes along an edge. */
  jump?(from: Block, to: Block, activation: Activation): void;
  /** Just before a loop's first iteration, while its phis still hold their old values. */
  enter?(run: LoopRun, activation: Activation): void;
  /** When control leaves a loop from the block `from`. The back edges were taken `last.index` times. */
  exit?(last: Iteration, from: Block, activation: Activation): void;
}

/** How to run a function. */
export interface RunOptions extends Observer {
  /** Holds the buffers that the arguments point to. By default, an empty memory. */
  readonly memory?: Memory;
  /** How many instructions may run. By default a million. */
  readonly steps?: number;
  /** Whether mutable globals start with their initializers (the default) or the memory's initial contents. */
  readonly globals?: "initialized" | "arbitrary";
  /** Is asked before each call of a defined function that returns nothing. True means that it has done the work itself. */
  replaces?(callee: IrFunction, args: readonly Datum[]): boolean;
  /** Plays a function that is only declared and not built in. Undefined means that it cannot. */
  external?(callee: IrFunction, args: readonly Datum[], memory: Memory): Datum | undefined;
}

/** How a run ended. */
export type RunOutcome =
  | { readonly kind: "returned"; readonly value: Datum | undefined; readonly steps: number }
  | {
      /** `undefined` is undefined behaviour: the run says nothing about the program. */
      readonly kind: "undefined" | "unsupported" | "out-of-steps";
      readonly reason: string;
      readonly instruction: Instruction | undefined;
    };

/** The indices of an iteration and of those around it, outermost first. */
export function iterationVector(iteration: Iteration | undefined): number[] {
  return iteration ? [...iterationVector(iteration.run.outer), iteration.index] : [];
}
