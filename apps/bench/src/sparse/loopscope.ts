import { compile } from "@x/sparsify";
import { createEngine } from "@x/sparsify/node";
import { createEngine as createNativeEngine } from "@x/sparsify-native";
import { batchOf } from "../measure";
import {
  type Contender,
  Fingerprint,
  type KernelName,
  kernels,
  type Prepared,
  type Problem,
} from "./problem";

export class Loopscope implements Contender {
  readonly name: string;
  /** What the operands and the result of the kernel that was prepared last take. */
  bytesInUse = 0;
  private readonly engine;
  private release = () => {};

  constructor(threads: number, backend: "wasm" | "native" = "wasm") {
    this.name = backend === "native" ? "native" : threads === 1 ? "Loopscope" : `${threads} threads`;
    this.engine = (backend === "native" ? createNativeEngine : createEngine)({ threads });
  }

  async prepare(kernel: KernelName, problem: Problem): Promise<Prepared> {
    await this.engine.ready;
    this.release();
    const { expression, formats, inputs } = kernels[kernel];
    const call = this.engine.prepare(compile(expression, { formats }), inputs(problem));
    this.release = () => call.free();
    const result = call.run();
    const fingerprint = Fingerprint.of(result.tensor);
    this.bytesInUse = this.engine.bytesInUse;
    result.free();
    return { fingerprint, batch: batchOf(() => call.run().free()) };
  }

  close(): void {
    this.engine.dispose();
  }
}
