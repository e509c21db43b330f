import { InputError } from "@x/base";
import type { Tensor } from "@x/tensor";
import type { Stop } from "../code/ir";
import type { Signature } from "../compiler";
import type { Bound } from "./binding";
import type { Resident } from "./resident";

/** One run of one plan. */
export interface Launch {
  readonly bound: Bound;
  /** That of `bound`, or one with fewer shortcuts. */
  readonly signature: Signature;
  /** Count the entries of sparse tensors, as an upper bound didn't fit. */
  readonly exactSizes: boolean;
  readonly threads: number;
  /** The results will be taken, and never freed. */
  readonly handsOver: boolean;
}

/** A back end with its memory and threads. */
export interface Device {
  readonly threads: number;
  readonly bytesInUse: number;
  /** Whether {@link lend} has to copy. */
  readonly copiesInputs: boolean;
  ready(): Promise<void>;
  dispose(): void;
  /** A copy that the device owns. */
  store(tensor: Tensor, description: string): Resident;
  /** The tensor where a kernel can read it, for as long as the caller leaves it unchanged. */
  lend(tensor: Tensor, description: string): Resident;
  /** Gives a tensor for each output. Throws `OutOfMemory`, or what {@link stopped} makes. */
  run(launch: Launch, operands: readonly Resident[]): Resident[];
}

/** A kernel found that a shortcut may have spoilt its result. */
export class Retry extends Error {
  constructor(readonly without: "regroup" | "pad") {
    super(`the kernel must run again without '${without}'`);
  }
}

export function stopped(stop: Stop): Error {
  return stop.kind === "retry" ? new Retry(stop.without) : new InputError({ message: stop.message });
}
