import type { ThreadState } from "@x/effects";
import type { Atom, Bounds, Result, Sum } from "../sums";
import type { Touch } from "../touches";
import type { Flow, IntegerSum, Moment, Node, Place } from "./flow";

/**
 * What other files need to know about one. It is plain data that survives JSON, and depends on nothing but that file's
 * IR. Its fields are for `combineSummaries` alone, and any release may change them.
 */
export interface FileSummary {
  readonly functions: readonly FunctionSummary[];
  readonly variables: readonly VariableSummary[];
  /** Each exported alias, and the symbol that it stands for. */
  readonly aliases: readonly (readonly [alias: string, symbol: string])[];
  /** For Fortran, the variables of the modules and common blocks that it can name, whether or not it does. */
  readonly declarations?: readonly string[];
  /** What the variables hold when the program starts. */
  readonly initializers: Flow;
  /** The state of a thread whose changes its code could notice. */
  readonly observes: readonly ThreadState[];
}

/**
 * - `local`: only its own file can name it. Such names start with {@link LOCAL}.
 * - `inline`: each file that uses it has a copy, and all copies behave the same.
 * - `replaceable`: the linker may choose another definition.
 */
export type Linkage = "local" | "external" | "inline" | "replaceable";

/** No symbol's name has this character. */
export const LOCAL = "\0";

export interface VariableSummary {
  readonly name: string;
  readonly linkage: Linkage;
  readonly bytes: number;
  readonly isConstant: boolean;
  readonly isThreadLocal: boolean;
  /** Its initializer is all zeros. */
  readonly isZeroed: boolean;
}

export interface FunctionSummary {
  readonly name: string;
  readonly sourceName: string;
  readonly linkage: Linkage;
  /** The compiler keeps it even if its file doesn't use it. */
  readonly isExported: boolean;
  /** The types of its result and of its parameters. */
  readonly signature: readonly string[];
  readonly isVariadic: boolean;
  /** The parameter through which it returns a struct. */
  readonly resultParameter?: number;
  readonly flow: Flow;
  readonly behaviour: Behaviour;
  /** For a function with loops. */
  readonly questions?: Questions;
}

/** Either a plain answer, or "if any of these calls keeps that argument". */
export type Keeping = true | readonly (readonly [call: number, argument: number])[];

/** What a function does by itself, and what it passes to its callees. Calls are named by their index in the flow. */
export interface Behaviour {
  /** For each parameter, whether it may be stored or returned. */
  readonly keeps: readonly Keeping[];
  /** Set if it returns only null, allocations and the results of `calls`, and keeps no copy unless `keeps` says so. */
  readonly returnsNew?: { readonly calls: readonly number[]; readonly keeps: Keeping };
  readonly effects: OwnEffects | { readonly fault: string };
}

export interface OwnEffects {
  readonly touches: readonly Touch[];
  /** For an accessor, which only reads and computes. */
  readonly result?: Result;
  /** Accesses through pointers that have no name in terms of the parameters. */
  readonly strays: readonly Stray[];
  /** The parameters that are copied for it, and their sizes. */
  readonly copies: readonly (readonly [parameter: number, bytes: number])[];
  /** The dummy arguments of a Fortran procedure through which alone it reaches their storage, if that is written. */
  readonly exclusive?: readonly number[];
  readonly calls: readonly OwnCall[];
  /** The library functions that it calls, whose effects are among its own. */
  readonly libraryNames: readonly string[];
  readonly readsAnything: boolean;
  readonly setsErrno: boolean;
  readonly allocates: boolean;
  readonly mayExit: boolean;
  /** Its loops are seen to end. */
  readonly ends: boolean;
  readonly work: Work;
  readonly threadState: readonly ThreadState[];
  readonly frameBytes: number;
}

export interface Stray {
  readonly kind: "read" | "write";
  readonly node: Node;
  /** The call that returns the pointer. */
  readonly call?: number;
}

export interface OwnCall {
  readonly call: number;
  readonly arguments: readonly OwnArgument[];
  /** How often it runs: at least, and as an estimate. */
  readonly times: Work;
  /** It runs exactly once before every return. */
  readonly isCertain: boolean;
  /** What its attributes promise, in case the program doesn't define the callee. */
  readonly declared?: "free" | "reads";
}

export type OwnArgument =
  | null
  | { readonly kind: "integer"; readonly signed?: Bounds; readonly unsigned?: Bounds }
  /** It points into one of `bases`, at `offset` if there is only one, or else to memory of the function's own, or strays. */
  | {
      readonly kind: "pointer";
      readonly bases: readonly Atom[];
      readonly offset?: Bounds;
      readonly strays: readonly Omit<Stray, "kind">[];
      /** For a local that is passed by reference, what it holds. */
      readonly contents?: readonly {
        readonly offset: number;
        readonly bytes: number;
        readonly value: OwnArgument;
      }[];
    };

/** A number of instructions. */
export interface Work {
  readonly least: number;
  /** In terms of integer parameters. A loop whose count is not known counts as a short one. */
  readonly estimate: Sum;
  /** No count had to be guessed. */
  readonly isBounded: boolean;
}

/**
 * What the analysis of a function's loops will ask. A key names a value: `a0` is the first argument, `@x` a global, and
 * a number the instruction at that place in the prepared body.
 */
export interface Questions {
  /** The number of instructions in that body. */
  readonly size: number;
  readonly pointers: readonly (readonly [key: string, node: Node])[];
  readonly integers: readonly (readonly [key: string, integer: number])[];
  /** The loads whose address changes, which may read a table. */
  readonly tables: readonly TableQuestion[];
  /** Each call's key, its callee's name unless it is made through a pointer, and its index in the flow if it has one. */
  readonly calls: readonly (readonly [key: string, callee: string | null, call: number | null])[];
  /** The key of each node that is an allocation, a local or a phi. Left out if the body is not the flow's own. */
  readonly holders?: readonly (readonly [key: string, node: Node])[];
}

export interface TableQuestion {
  readonly key: string;
  readonly place: Place;
  readonly moment?: Moment;
  readonly reach?: RowReach;
}

/** All accesses through a loaded pointer lie from so many bytes after it, up to one of the ends. */
export interface RowReach {
  readonly start: number;
  readonly ends: readonly IntegerSum[];
}
