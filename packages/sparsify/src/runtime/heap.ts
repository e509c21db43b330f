import type { Values, ValueType } from "@x/tensor";
import { arrayTypes } from "@x/tensor/internal";
import { maximumPages } from "../print/wat";

export const pageBytes = 65536;
const cacheLine = 64;

/** The most that WebAssembly can address. */
export const addressableBytes = maximumPages * pageBytes;

interface Gap {
  start: number;
  end: number;
}

const rounded = (bytes: number): number => Math.max(1, Math.ceil(bytes / cacheLine)) * cacheLine;

/**
 * Allocates in a WebAssembly memory, from the lowest gap that fits, so that repeated runs reuse the same pages.
 * Growing an unshared memory empties every view of it, so one whose views are handed out is shared even on one thread.
 */
export class Heap {
  readonly memory: WebAssembly.Memory;
  bytesInUse = 0;
  /** Covers all of the memory. Views of earlier buffers stay valid. */
  buffer: ArrayBufferLike;
  words: Int32Array;
  private views: Partial<Record<ValueType, Values>> = {};
  /** In order of address. The last one reaches the limit. */
  private readonly gaps: Gap[];
  private readonly lengths = new Map<number, number>();

  /** The first `reserved` bytes are never handed out. */
  constructor(
    readonly limit: number,
    reserved: number,
    readonly isShared: boolean,
  ) {
    const maximum = Math.max(1, Math.ceil(limit / pageBytes));
    this.memory = new WebAssembly.Memory({ initial: 1, maximum, shared: isShared });
    this.buffer = this.memory.buffer;
    this.words = new Int32Array(this.buffer);
    this.gaps = [{ start: rounded(reserved), end: maximum * pageBytes - cacheLine }];
  }

  /** All of the memory, as scalars of a type. */
  scalars(type: ValueType): Values {
    this.views[type] ??= new arrayTypes[type](this.buffer as ArrayBuffer);
    return this.views[type];
  }

  /** The address of a block with unspecified contents, if there is room. */
  allocate(bytes: number): number | undefined {
    const length = rounded(bytes);
    const at = this.gaps.findIndex(({ start, end }) => end - start >= length);
    const gap = this.gaps[at];
    if (gap === undefined || !this.reach(gap.start + length)) return undefined;
    const address = gap.start;
    gap.start += length;
    if (gap.start === gap.end && at < this.gaps.length - 1) this.gaps.splice(at, 1);
    this.lengths.set(address, length);
    this.bytesInUse += length;
    return address;
  }

  /** Gives back all but the first bytes of a block. */
  trim(address: number, bytes: number): void {
    const [length, kept] = [this.lengths.get(address)!, rounded(bytes)];
    if (kept >= length) return;
    this.lengths.set(address, kept);
    this.release(address + kept, address + length);
  }

  free(address: number): void {
    this.release(address, address + this.lengths.get(address)!);
    this.lengths.delete(address);
  }

  private release(start: number, end: number): void {
    this.bytesInUse -= end - start;
    const at = this.gaps.findIndex((gap) => gap.start >= end);
    const [before, after] = [at > 0 ? this.gaps[at - 1] : undefined, this.gaps[at]!];
    if (after.start === end && before?.end === start) {
      after.start = before.start;
      this.gaps.splice(at - 1, 1);
    } else if (after.start === end) after.start = start;
    else if (before?.end === start) before.end = end;
    else this.gaps.splice(at, 0, { start, end });
  }

  private reach(end: number): boolean {
    const missing = end - this.buffer.byteLength;
    if (missing <= 0) return true;
    try {
      this.memory.grow(Math.ceil(missing / pageBytes));
    } catch (error) {
      if (error instanceof RangeError) return false;
      throw error;
    }
    this.buffer = this.memory.buffer;
    this.words = new Int32Array(this.buffer);
    this.views = {};
    return true;
  }
}
