import type { Format, FormatLike, Scalar, Tensor, ValueType } from "@x/tensor";
import type { Semiring, SemiringName } from "./algebra/semiring";
import type { LoopLattice } from "./diagrams";
import type { Operand } from "./notation/script";
import type { SizeOptions, Sizes } from "./notation/shapes";

/** The operands of a kernel, by name. A scalar may be a plain number, and a dense vector a plain or typed array. */
export type Inputs = Readonly<Record<string, Tensor | Scalar | ArrayLike<Scalar>>>;

/** What a kernel is compiled for. */
export interface CompileOptions {
  /**
   * Formats by tensor name. An input without one takes that of the tensor it is run on, and an output without
   * one is sparse where the expression keeps zero.
   */
  readonly formats?: Readonly<Record<string, FormatLike>> | undefined;
  /** The type of all values. The default is the narrowest that holds the type of every input. */
  readonly type?: ValueType | undefined;
  /** Other meanings for `+`, `*` and an absent entry. */
  readonly semiring?: Semiring | SemiringName | undefined;
  /**
   * By default factors may move into and out of implicit sums, but not brackets. `true` frees the brackets too, and
   * `false` keeps every factor inside the sums that it is written in, whatever that costs.
   */
  readonly regroup?: boolean | undefined;
  /** Names in subscripts that are scalar inputs and not indices, such as `r` in `A(r,j)`. Giving one a value does the same. */
  readonly scalars?: readonly string[] | undefined;
  /** Of several statements, results to keep although later statements read them. */
  readonly outputs?: readonly string[] | undefined;
}

/** Options for {@link Kernel.run}. */
export interface RunOptions {
  /** The shape of the result, where the inputs don't determine it. */
  readonly shape?: readonly number[] | undefined;
  /**
   * The code to run. By default it is WebAssembly, or JavaScript where that saves copying large inputs to read little
   * of them. A kernel from `@x/sparsify-native` runs natively by default.
   */
  readonly backend?: "wasm" | "js" | undefined;
}

/** What a kernel can be printed as. */
export type EmitKind = "lattice" | "c" | "js" | "wat";

/** One or more compiled statements. Where the format or type of an input isn't known yet, it counts as dense f64. */
export interface Kernel {
  /** The statements as they were given. */
  readonly source: string;
  /** The tensors that it reads, an output among them if it is read or added to. */
  readonly inputs: readonly Operand[];
  /** The tensor that the last statement computes. */
  readonly output: Operand;
  /** Every result that is kept: those that replace an input, that no later statement reads, or that `outputs` names. */
  readonly outputs: readonly Operand[];
  /** The format of the result. */
  readonly outputFormat: Format;
  /** The kernel for the formats and types of these tensors, which needn't be all of its inputs. */
  specialize(inputs: Inputs): Kernel;
  /** The sizes of the indices and results for inputs of these shapes. Throws what a run would if they don't fit. */
  sizes(shapes: Readonly<Record<string, readonly number[]>>, options?: SizeOptions): Sizes;
  /** The kernel's code, or the lattices of its loops, as text. */
  emit(kind: EmitKind): string;
  /** The lattice of each loop, outer loops first. */
  lattices(): readonly LoopLattice[];
  /** Computes the result of the last statement. */
  run(inputs: Inputs, options?: RunOptions): Tensor;
  /** Computes all the {@link outputs}, by name. */
  runAll(inputs: Inputs, options?: RunOptions): Record<string, Tensor>;
}
