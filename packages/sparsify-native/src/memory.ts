import { addressOf, adviseHugePages, hugePageBytes } from "./ffi";

/** Part of an `ArrayBuffer`, which the garbage collector owns. */
export interface Block {
  readonly buffer: ArrayBuffer;
  readonly offset: number;
  readonly address: number;
  readonly bytes: number;
}

const cacheLine = 64;

/** Freed blocks are kept up to so many, and so many bytes. */
const kept = { blocks: 256, bytes: 2 ** 31 };

/**
 * A block that starts at a multiple of `alignment`, or nothing if the system has no room. One that `willBeFilled` needn't
 * be cleared first.
 */
export function freshBlock(bytes: number, alignment: number, willBeFilled = false): Block | undefined {
  try {
    const room = bytes + alignment - 1;
    const buffer =
      willBeFilled && room < 2 ** 32
        ? (Buffer.allocUnsafeSlow(room).buffer as ArrayBuffer)
        : new ArrayBuffer(room);
    const start = addressOf(buffer);
    const offset = (alignment - (start % alignment)) % alignment;
    adviseHugePages(start + offset, bytes);

    return { buffer, offset, address: start + offset, bytes };
  } catch (error) {
    if (error instanceof RangeError) return undefined;
    throw error;
  }
}

/** Hands out aligned blocks, and reuses freed ones, since the first touch of fresh pages costs more than most kernels. */
export class BlockPool {
  bytesInUse = 0;
  /** The last was freed last, so it is likeliest to be in the cache. */
  private spare: Block[] = [];
  private spareBytes = 0;
  private blocksMade = 0;

  constructor(readonly limit: number) {}

  /** Its contents are unspecified. */
  allocate(bytes: number): Block | undefined {
    if (this.bytesInUse + bytes > this.limit) return undefined;
    const at = this.spare.findLastIndex(
      (block) => block.bytes >= bytes && block.bytes <= 2 * bytes + cacheLine,
    );
    if (at < 0 && this.bytesInUse + this.spareBytes + bytes > this.limit) this.clear();
    const block = at < 0 ? this.make(bytes) : this.spare.splice(at, 1)[0]!;
    if (at >= 0) this.spareBytes -= block!.bytes;
    this.bytesInUse += block?.bytes ?? 0;
    return block;
  }

  free(block: Block): void {
    this.bytesInUse -= block.bytes;
    this.spareBytes += block.bytes;
    this.spare.push(block);
    while (this.spare.length > kept.blocks || this.spareBytes > kept.bytes)
      this.spareBytes -= this.spare.shift()!.bytes;
  }

  clear(): void {
    this.spare = [];
    this.spareBytes = 0;
  }

  private make(bytes: number): Block | undefined {
    if (bytes < hugePageBytes / 4) return freshBlock(Math.max(bytes, 1), cacheLine);
    // Arrays that are walked together would meet in the same cache sets if all began at the start of a page.
    const stagger = (this.blocksMade++ % 16) * 17 * cacheLine;
    const pages = freshBlock(Math.ceil((bytes + stagger) / hugePageBytes) * hugePageBytes, hugePageBytes);
    return (
      pages && {
        buffer: pages.buffer,
        offset: pages.offset + stagger,
        address: pages.address + stagger,
        bytes,
      }
    );
  }
}
