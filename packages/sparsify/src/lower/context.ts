import type { Arithmetic } from "../algebra/arithmetic";
import type { Sparsity } from "../algebra/sparsity";
import type { Value } from "../algebra/value";
import type { Block, Emit } from "../code/block";
import type { Expr, Freedom, Routine, Variable } from "../code/ir";
import type { LoopLattices } from "./lattices";

/** The arrays of a tensor. The first three lists have an item for each level. */
export interface Storage {
  readonly sizes: readonly Expr[];
  readonly positions: readonly (Variable | undefined)[];
  readonly coordinates: readonly (Variable | undefined)[];
  readonly values: Variable;
}

export interface LoweringOptions {
  /** The type of the words of a workspace's bitmap. */
  readonly word: "i32" | "i64";
  /** Counting may stop at so many entries, which no array can hold. */
  readonly entryLimit: number;
  /** Size sparse tensors by computing them twice, rather than by an upper bound. */
  readonly exactSizes: boolean;
  /** Split independent loops among as many threads as a parameter says. */
  readonly threaded: boolean;
  /** A chunk is finished by the thread that ran it, before that takes another. */
  readonly finishesOwnChunks?: boolean;
  /** The back end can prefetch, and mask the lanes of a vector. */
  readonly readsAhead?: boolean;
}

export const lowering = {
  wasm: { word: "i64", entryLimit: 2 ** 29, exactSizes: false, threaded: false },
  js: { word: "i32", entryLimit: 2 ** 31, exactSizes: false, threaded: false },
  c: {
    word: "i64",
    entryLimit: 2 ** 40,
    exactSizes: false,
    threaded: true,
    finishesOwnChunks: true,
    readsAhead: true,
  },
} satisfies Record<string, LoweringOptions>;

export interface Context {
  readonly options: LoweringOptions;
  readonly sparsity: Sparsity;
  readonly arithmetic: Arithmetic;
  readonly storage: Map<string, Storage>;
  readonly threads: Variable;
  /** The least work in a chunk, in steps of an inner loop. */
  readonly grain: Variable;
  readonly routines: { readonly seek: Routine; readonly seekFibre: Routine; readonly sort: Routine };
  /** The size of an index or a dimension, or the value of a scalar in a subscript. */
  size(name: string): Expr;
  /** Hears of the lattices of each loop, perhaps many times. */
  observe(lattices: LoopLattices): void;
}

/** The coordinate of each enclosing loop. */
export type Scope = ReadonlyMap<string, Expr>;

/** The coordinates from `low` up to `high`. */
export interface Window {
  readonly low: Expr;
  readonly high: Expr;
}

/** What receives the values of a loop nest. */
export interface Sink {
  /** If not, it may be given zero in place of an absent value. */
  readonly needsPresence: boolean;
  put(block: Block, scope: Scope, value: Value): void;
  /** Wraps all that happens for one coordinate of the first `depth` loops. */
  around?(block: Block, depth: number, scope: Scope, body: Emit): void;
  /** Takes the place of the last loop, and is given a bound on its iterations as an f64. */
  tally?(block: Block, iterations: Expr): void;
  /** Runs the first loop in pieces. */
  split?(block: Block, loop: (block: Block, window: Window) => void): void;
  /** An operand that drives the last loop. `put` finds its position in the scope, under its spelling. */
  readonly follows?: string;
  /** What holds for the last loop. */
  readonly freedom?: Freedom | undefined;
}
