import { setFlagsFromString } from "node:v8";
import type { Engine, Inputs, Kernel } from "@x/sparsify";
import { type CompiledKernel, OutOfMemory } from "@x/sparsify/internal";
import { createEngine } from "@x/sparsify/node";
import * as native from "@x/sparsify-native";
import type { Tensor } from "@x/tensor";

export type BackendName = "auto" | "wasm" | "native";

export interface Job {
  readonly kernel: Kernel;
  readonly inputs: Inputs;
  readonly shape: readonly number[] | undefined;
  readonly threads: number | undefined;
  /** How many runs to time. */
  readonly time: number | undefined;
}

function median(times: Float64Array): number {
  const sorted = times.toSorted();
  return (sorted[(times.length - 1) >> 1]! + sorted[times.length >> 1]!) / 2;
}

async function runIn(engine: Engine, { kernel, inputs, shape, time }: Job): Promise<Record<string, Tensor>> {
  try {
    if (time === undefined) return engine.runAll(kernel, inputs, { shape });
    const call = engine.prepare(kernel, inputs, { shape });
    await engine.ready;
    // The first run builds the kernel.
    call.run().free();
    const times = Float64Array.from({ length: time }, () => {
      const start = performance.now();
      call.run().free();
      return performance.now() - start;
    });
    console.error(`kernel: ${median(times).toFixed(4)} ms`);
    return call.runAll();
  } finally {
    engine.dispose();
  }
}

/** Runs the job, and gives its outputs by name. `auto` turns to the other back end if the first can't do it. */
export async function runJob(backend: BackendName, given: Job): Promise<Record<string, Tensor>> {
  const { kernel, shape, threads, time } = given;
  // Converting the inputs here leaves nothing to convert for the estimate and for each back end that is tried.
  const { tensors } = (kernel as CompiledKernel).bind(given.inputs, shape);
  const inputs = Object.fromEntries(kernel.inputs.map(({ name }, at) => [name, tensors[at]!]));
  const job = { ...given, inputs };
  const natively = () => runIn(native.createEngine({ threads }), job);
  if (backend === "native") return natively();
  const triesNative = backend === "auto" && native.repaysBuilding(kernel, inputs, time, shape);
  try {
    if (triesNative) return await natively();
  } catch (error) {
    if (!(error instanceof native.NativeUnavailable)) throw error;
  }
  // V8 never leaves its slow baseline code in the middle of a call, and this kernel may be called just once.
  setFlagsFromString("--no-liftoff");
  try {
    return await runIn(createEngine({ threads }), job);
  } catch (error) {
    if (backend === "auto" && !triesNative && error instanceof OutOfMemory && native.hasCompiler())
      return natively();
    throw error;
  }
}
