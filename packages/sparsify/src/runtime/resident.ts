import { bytesPerValue, type Format, type Level, type Tensor, type Values, type ValueType } from "@x/tensor";
import type { Heap } from "./heap";
import { OutOfMemory } from "./refusal";

/** A tensor in an engine's memory. Whoever receives one owns it, and frees it or disposes of the engine. */
export interface ResidentTensor {
  /** The size of each dimension. */
  readonly shape: readonly number[];
  /** How it is stored. */
  readonly format: Format;
  /** The type of its values. */
  readonly type: ValueType;
  /**
   * The tensor, whose arrays are views of the engine's memory. They stay valid until {@link free}, however
   * the memory grows, and kernels see what is written to `values`. Throws once the tensor is freed.
   */
  readonly tensor: Tensor;
  /** A tensor with arrays of its own. */
  copy(): Tensor;
  /** Gives the memory back. Calling it again does nothing. */
  free(): void;
}

const viewTypes = {
  f64: Float64Array,
  f32: Float32Array,
  i32: Int32Array,
  i64: BigInt64Array,
  complex: Float64Array,
};

/** The arrays of a tensor, in the order in which kernels take them. */
export function arraysOfTensor({ levels, values }: Tensor): (Int32Array | Values)[] {
  const ofLevel = (level: Level) =>
    level.kind === "dense"
      ? []
      : level.kind === "singleton"
        ? [level.coordinates]
        : [level.positions, level.coordinates];
  return [...levels.flatMap(ofLevel), values];
}

export class Resident implements ResidentTensor {
  isFreed = false;
  private view: Tensor | undefined;

  constructor(
    readonly heap: Heap,
    readonly shape: readonly number[],
    readonly format: Format,
    readonly type: ValueType,
    /** Of the arrays, as {@link arraysOfTensor} orders them. */
    readonly addresses: readonly number[],
  ) {}

  static of(heap: Heap, tensor: Tensor, description: string): Resident {
    const addresses: number[] = [];
    for (const { buffer, byteOffset, byteLength } of arraysOfTensor(tensor)) {
      const address = heap.allocate(byteLength);
      if (address === undefined) {
        for (const earlier of addresses) heap.free(earlier);
        throw new OutOfMemory({ description }, byteLength, heap);
      }
      new Uint8Array(heap.buffer, address, byteLength).set(new Uint8Array(buffer, byteOffset, byteLength));
      addresses.push(address);
    }
    return new Resident(heap, [...tensor.shape], tensor.format, tensor.type, addresses);
  }

  get tensor(): Tensor {
    if (this.isFreed) throw new Error("this tensor was freed");
    this.view ??= this.read((array) => array);
    return this.view;
  }

  copy(): Tensor {
    if (this.isFreed) throw new Error("this tensor was freed");
    return this.read((array) => array.slice() as typeof array);
  }

  free(): void {
    if (this.isFreed) return;
    this.isFreed = true;
    for (const address of this.addresses) this.heap.free(address);
  }

  private read(take: <T extends Values>(array: T) => T): Tensor {
    const { shape, format, type } = this;
    const buffer = this.heap.buffer as ArrayBuffer;
    let next = 0;
    let count = 1;
    const integers = (length: number) => take(new Int32Array(buffer, this.addresses[next++], length));
    const levels = format.levels.map((kind, level): Level => {
      if (kind === "singleton") return { kind, coordinates: integers(count) };
      if (kind === "dense") {
        count *= shape[format.order[level]!]!;
        return { kind };
      }
      const positions = integers(count + 1);
      count = positions[count]!;
      return { kind, positions, coordinates: integers(count) };
    });
    const View = viewTypes[type];
    const values = take(
      new View(buffer, this.addresses[next], (count * bytesPerValue(type)) / View.BYTES_PER_ELEMENT),
    );
    return { shape, format, type, levels, values };
  }
}
