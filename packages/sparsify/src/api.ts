import type { Format, FormatLike, Tensor, ValueType } from "@x/tensor";
import type { Semiring, SemiringName } from "./algebra/semiring";
import type { LoopLattice } from "./diagrams";
import type { Operand } from "./notation/statement";
import type { Inputs } from "./runtime/binding";

/** What a kernel is compiled for. */
export interface CompileOptions {
  /**
   * Formats by tensor name. An input without one takes that of the tensor it is run on, and an output without
   * one is sparse where the expression keeps zero.
   */
  readonly formats?: Readonly<Record<string, FormatLike>> | undefined;
  /** The type of all values. The default is the narrowest that holds every input. */
  readonly type?: ValueType | undefined;
  /** Other meanings for `+`, `*` and an absent entry. */
  readonly semiring?: Semiring | SemiringName | undefined;
  /** Set to false to keep every factor inside the sums that it is written in, whatever that costs. */
  readonly regroup?: boolean | undefined;
}

/** Options for {@link Kernel.run}. */
export interface RunOptions {
  /** The shape of the result, where the inputs don't determine it. */
  readonly shape?: readonly number[] | undefined;
  /** The code to run. The default is WebAssembly. */
  readonly backend?: "wasm" | "js" | undefined;
}

/** What a kernel can be printed as. */
export type EmitKind = "lattice" | "c" | "js" | "wat";

/** A compiled statement. Where the format or type of an input isn't known yet, it counts as dense f64. */
export interface Kernel {
  /** The statement as it was given. */
  readonly source: string;
  /** The tensors that it reads, the output among them if it is read or added to. */
  readonly inputs: readonly Operand[];
  /** The tensor that it computes. */
  readonly output: Operand;
  /** The format of the result. */
  readonly outputFormat: Format;
  /** The kernel for the formats and types of these tensors, which needn't be all of its inputs. */
  specialize(inputs: Inputs): Kernel;
  /** The kernel's code, or the lattices of its loops, as text. */
  emit(kind: EmitKind): string;
  /** The lattice of each loop, outer loops first. */
  lattices(): readonly LoopLattice[];
  /** Computes the result on one thread, copying the tensors in and out. An `Engine` avoids the copies. */
  run(inputs: Inputs, options?: RunOptions): Tensor;
}
