/** All that goes through the FFI library, which is loaded only when first needed. */
import { createRequire } from "node:module";
import { once } from "@x/base";
import type * as Koffi from "koffi";
import { NativeUnavailable } from "./toolchain";

const koffi = once((): typeof Koffi => {
  try {
    return createRequire(import.meta.url)("koffi");
  } catch (error) {
    throw new NativeUnavailable({
      message: `the native back end can't load koffi: ${(error as Error).message.split("\n")[0]}`,
    });
  }
});

/** Where the first element of an array is. Addresses are below 2⁵³, so numbers hold them. */
export function addressOf(array: ArrayBufferView | ArrayBuffer): number {
  return Number(koffi().address(array));
}

/** What a running kernel asks for memory. */
export interface Host {
  /** Gives an address, or 0. It must not throw. */
  allocate(count: number, size: number, number: number): number;
  release(address: number): void;
}

/** Runs a kernel on the arguments in a frame, and gives its status. */
export type Entry = (frame: Float64Array, host: Host) => number;

let running: Host | undefined;

/** Registering a callback takes long, so one pair serves all kernels. */
const callbacks = once(() => {
  const { register, pointer, proto } = koffi();
  return {
    allocate: register(
      (count: number, size: number, number: number) => running!.allocate(count, size, number),
      pointer(proto("double", ["double", "double", "int"])),
    ),
    release: register((address: number) => running!.release(address), pointer(proto("void", ["double"]))),
  };
});

export function loadEntry(path: string): Entry {
  const run = koffi().load(path).func("loopscope_run", "int", ["void *", "void *", "void *"]);
  const { allocate, release } = callbacks();
  return (frame, host) => {
    running = host;
    try {
      return run(frame, allocate, release);
    } finally {
      running = undefined;
    }
  };
}

/** The address of the thread pool's function, and its library, which must stay loaded. */
export function loadThreadPool(path: string): { address: number; library: unknown } {
  const library = koffi().load(path);
  return { address: library.func("loopscope_thread_pool", "double", [])(), library };
}

export const hugePageBytes = 2 ** 21;

/** `MADV_HUGEPAGE` of Linux. */
const hugePageAdvice = 14;

const madvise = once(() => koffi().load(null).func("madvise", "int", ["uintptr_t", "size_t", "int"]));

/** Asks for huge pages, with which fresh memory is ready several times sooner, and gathers miss the TLB less. */
export function adviseHugePages(address: number, bytes: number): void {
  const start = Math.ceil(address / hugePageBytes) * hugePageBytes;
  const length = Math.floor((address + bytes - start) / hugePageBytes) * hugePageBytes;
  if (process.platform === "linux" && length > 0) madvise()(start, length, hugePageAdvice);
}
