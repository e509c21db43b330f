import { availableParallelism, totalmem } from "node:os";
import { type CompileOptions, Engine, type EngineOptions, type Inputs, type Kernel } from "@x/sparsify";
import {
  CompiledKernel,
  checkThreads,
  compilerFor,
  type Device,
  nativeGrain,
  sharedDevice,
} from "@x/sparsify/internal";
import { checkField } from "@x/tensor/internal";
import { NativeDevice } from "./device";
import { findToolchain, requireToolchain } from "./toolchain";

function openDevice({
  threads = availableParallelism(),
  grain = nativeGrain,
  memoryLimit = totalmem(),
}: EngineOptions): Device {
  checkField(memoryLimit > 0, "memoryLimit", "a number of bytes above 0", memoryLimit);
  requireToolchain();
  return new NativeDevice({
    threads: checkThreads(threads),
    grain: Math.min(Math.max(grain || 1, 1), 2 ** 30),
    memoryLimit,
  });
}

class NativeEngine extends Engine {
  protected override open(options: EngineOptions): Device {
    return openDevice(options);
  }
}

/**
 * An engine that runs any kernel natively, by default on one thread for each core, and within the machine's memory.
 * Throws {@link NativeUnavailable} if there is no C compiler.
 */
export function createEngine(options: EngineOptions = {}): Engine {
  return new NativeEngine(options);
}

const compileNative = /* @__PURE__ */ compilerFor(/* @__PURE__ */ sharedDevice(() => openDevice({})));

/** Like `compile` of `@x/sparsify`, but the kernel's `run` is native, reads the caller's arrays in place, and uses every core. */
export function compile(source: string, options?: CompileOptions): Kernel {
  return compileNative(source, options);
}

/**
 * Whether there is a C compiler: the one that `CC` names, or else `cc`, `gcc` or `clang`.
 * @example
 * ```ts
 * import * as embedded from "@x/sparsify";
 * import * as native from "@x/sparsify-native";
 *
 * const { compile } = native.hasCompiler() ? native : embedded;
 * console.log(compile("s = x(i) * x(i)").run({ x: [3, 4] }).values[0]); // → 25
 * ```
 */
export function hasCompiler(): boolean {
  return findToolchain() !== undefined;
}

/** Native code saves about a nanosecond for each step of a sparse loop, and a kernel takes a tenth of a second to build. */
const stepsThatRepay = 1e8;

/** Whether so many runs on these inputs would save more time natively than building the kernel takes. */
export function repaysBuilding(kernel: Kernel, inputs: Inputs, runs = 1, shape?: readonly number[]): boolean {
  if (!(kernel instanceof CompiledKernel)) throw new TypeError("a kernel must come from compile()");
  return runs * kernel.bind(inputs, shape).estimate().work >= stepsThatRepay;
}
