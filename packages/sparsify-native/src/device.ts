import {
  arraysOfTensor,
  assembleTensor,
  type Device,
  type Launch,
  mapArrays,
  OutOfMemory,
  PlainResident,
  type Resident,
  stopped,
  type TensorArray,
} from "@x/sparsify/internal";
import type { Tensor, ValueType } from "@x/tensor";
import { arrayTypes } from "@x/tensor/internal";
import { frameHeader } from "./entry";
import { addressOf, type Host } from "./ffi";
import { type Library, libraryOf, mostElements, threadPool } from "./library";
import { type Block, BlockPool, freshBlock } from "./memory";

export interface NativeOptions {
  readonly threads: number;
  readonly grain: number;
  readonly memoryLimit: number;
}

const arenaBytes = 2 ** 18;

/** V8 keeps so small an array inside its object, and moving it out to give it an address takes longer than a copy. */
const inlineBytes = 64;

/** No script has more sizes and arrays: it has at most 2,000 tokens. */
const frameSlots = 4096;

const advice = `Natively the limit is the machine's memory, or memoryLimit, and an array has at most ${mostElements} elements.`;

/** Runs kernels as machine code, on the caller's own arrays. */
export class NativeDevice implements Device, Host {
  readonly threads: number;
  readonly copiesInputs = false;
  private readonly pool: BlockPool;
  private readonly frame = new Float64Array(frameSlots);
  private readonly arena = freshBlock(arenaBytes, 64)!;
  private readonly arenaViews: Partial<Record<ValueType, TensorArray>> = {};
  /** The state of the running kernel. */
  private library: Library | undefined;
  private handsOver = false;
  private readonly held = new Map<number, { block: Block; isPooled: boolean }>();
  private refusal: unknown;

  constructor(private readonly options: NativeOptions) {
    this.threads = options.threads;
    this.pool = new BlockPool(options.memoryLimit);
  }

  get bytesInUse(): number {
    return this.pool.bytesInUse;
  }

  async ready(): Promise<void> {}

  dispose(): void {
    this.pool.clear();
  }

  store(tensor: Tensor, description: string): Resident {
    const blocks: Block[] = [];
    const copy = mapArrays(tensor, (array, type) => {
      const block = this.pool.allocate(array.byteLength);
      if (block === undefined) {
        this.freeAll(blocks);
        throw new OutOfMemory({ description }, array.byteLength, this.room);
      }
      blocks.push(block);
      const view = new arrayTypes[type](block.buffer, block.offset, array.length);
      (view as Float64Array).set(array as Float64Array);
      return view;
    });
    return new PlainResident(this, copy, () => this.freeAll(blocks));
  }

  lend(tensor: Tensor): Resident {
    return new PlainResident(this, tensor);
  }

  run(
    { bound, signature, exactSizes, threads, handsOver }: Launch,
    operands: readonly Resident[],
  ): Resident[] {
    const plan = bound.compiler.plan(signature);
    const library = libraryOf(plan, exactSizes);
    this.pass(threads, library.takesShape ? bound.shapes.at(-1)! : [], operands);
    this.frame[4] = threads > 1 && library.usesThreads ? threadPool().address : 0;
    this.library = library;
    this.handsOver = handsOver;
    const status = library.entry(this.frame, this);
    if (status < 0) throw stopped(library.stops[-1 - status]!);
    if (status > 0) throw this.refusal ?? new Error("the kernel refused shapes that were checked");
    let slot = 0;
    return plan.outputs.map((output, at) => {
      const blocks: Block[] = [];
      const tensor = assembleTensor([...bound.shapes[at]!], output, (type, length) =>
        this.collect(this.frame[slot++]!, type, length, blocks),
      );
      return new PlainResident(this, tensor, () => this.freeAll(blocks));
    });
  }

  allocate(count: number, size: number, number: number): number {
    const { purpose, isOutput } = this.library!.allocations[number]!;
    const [bytes, isPooled] = [count * size, !(isOutput && this.handsOver)];
    try {
      const fits = count <= mostElements && bytes <= this.pool.limit;
      const block = !fits
        ? undefined
        : isPooled
          ? this.pool.allocate(bytes)
          : freshBlock(Math.max(bytes, size), 1, !purpose.estimated);
      if (block === undefined) throw new OutOfMemory(purpose, bytes, this.room);
      this.held.set(block.address, { block, isPooled });
      return block.address;
    } catch (error) {
      this.refusal = error;
      return 0;
    }
  }

  release(address: number): void {
    const { block, isPooled } = this.held.get(address)!;
    this.held.delete(address);
    if (isPooled) this.pool.free(block);
  }

  private get room() {
    return { limit: this.pool.limit, bytesInUse: this.pool.bytesInUse, advice };
  }

  private freeAll(blocks: readonly Block[]): void {
    for (const block of blocks) this.pool.free(block);
  }

  private arenaAs(type: ValueType): TensorArray {
    const { buffer, offset } = this.arena;
    this.arenaViews[type] ??= new arrayTypes[type](
      buffer,
      offset,
      arenaBytes / arrayTypes[type].BYTES_PER_ELEMENT,
    );
    return this.arenaViews[type];
  }

  private pass(threads: number, shape: readonly number[], operands: readonly Resident[]): void {
    const { frame, arena } = this;
    let [slot, used] = [frameHeader, 0];
    for (const size of shape) frame[slot++] = size;
    for (const { tensor } of operands) {
      for (const size of tensor.shape) frame[slot++] = size;
      for (const array of arraysOfTensor(tensor)) {
        if (array.byteLength > inlineBytes) {
          frame[slot++] = addressOf(array);
          continue;
        }
        (this.arenaAs(array === tensor.values ? tensor.type : "i32") as Float64Array).set(
          array as Float64Array,
          used / array.BYTES_PER_ELEMENT,
        );
        frame[slot++] = arena.address + used;
        used += inlineBytes;
      }
    }
    frame[0] = threads;
    frame[1] = this.options.grain;
    frame[2] = arena.address + used;
    frame[3] = arena.address + arenaBytes;
  }

  /** An array of an output. Adds the block that it lies in to `blocks`, if that must go back to the pool. */
  private collect(address: number, type: ValueType, length: number, blocks: Block[]): TensorArray {
    const held = this.held.get(address);
    if (held === undefined) {
      const start = (address - this.arena.address) / arrayTypes[type].BYTES_PER_ELEMENT;
      return this.arenaAs(type).slice(start, start + length);
    }
    this.held.delete(address);
    const { block, isPooled } = held;
    const array = new arrayTypes[type](block.buffer, block.offset, length);
    if (isPooled) blocks.push(block);
    if (isPooled || 2 * array.byteLength >= block.bytes) return array;
    // Most of an upper bound was left over, and would live as long as the result.
    const exact = length === 0 ? undefined : freshBlock(array.byteLength, 1, true);
    if (exact === undefined) return array.slice();
    const copy = new arrayTypes[type](exact.buffer);
    (copy as Float64Array).set(array as Float64Array);
    return copy;
  }
}
