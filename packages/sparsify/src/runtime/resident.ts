import type { Fill, Format, Level, Tensor, Values, ValueType } from "@x/tensor";
import type { TensorKind } from "../algebra/sparsity";
import type { Device } from "./device";

/**
 * A tensor in an engine's memory. Whoever receives one owns it, and frees it or disposes of the engine. Until then it
 * serves wherever a `Tensor` does.
 */
export interface ResidentTensor extends Tensor {
  /**
   * The tensor as a plain record, whose arrays are views of the engine's memory. They stay valid until {@link free},
   * however the memory grows, and kernels see what is written to `values`. Throws once the tensor is freed.
   */
  readonly tensor: Tensor;
  /** A tensor with arrays of its own. */
  copy(): Tensor;
  /** Gives the memory back. Calling it again does nothing. */
  free(): void;
}

export type TensorArray = Int32Array | Values;

/** The arrays of a tensor, in the order in which kernels take them. */
export function arraysOfTensor({ levels, values }: Tensor): TensorArray[] {
  const arrays: TensorArray[] = [];
  for (const level of levels) {
    if (level.kind === "compressed") arrays.push(level.positions);
    if (level.kind !== "dense") arrays.push(level.coordinates);
  }
  arrays.push(values);
  return arrays;
}

/** A tensor whose arrays come from `next`, in the order of {@link arraysOfTensor}. A length counts scalars. */
export function assembleTensor(
  shape: readonly number[],
  { format, type, fill }: TensorKind,
  next: (type: ValueType, length: number) => TensorArray,
): Tensor {
  let count = 1;
  const levels = format.levels.map((kind, level): Level => {
    if (kind === "singleton") return { kind, coordinates: next("i32", count) as Int32Array };
    if (kind === "dense") {
      count *= shape[format.order[level]!]!;
      return { kind };
    }
    const positions = next("i32", count + 1) as Int32Array;
    count = positions[count]!;
    return { kind, positions, coordinates: next("i32", count) as Int32Array };
  });
  const values = next(type, type === "complex" ? 2 * count : count);
  return fill === undefined
    ? { shape, format, type, levels, values }
    : { shape, format, type, levels, values, fill };
}

/** The tensor with each array replaced by one of the same length. */
export function mapArrays(tensor: Tensor, map: (array: TensorArray, type: ValueType) => TensorArray): Tensor {
  const arrays = arraysOfTensor(tensor);
  return assembleTensor([...tensor.shape], tensor, (type) => map(arrays.shift()!, type));
}

export abstract class Resident implements ResidentTensor {
  isFreed = false;
  readonly format: Format;
  readonly type: ValueType;
  readonly fill: Fill | undefined;
  private view: Tensor | undefined;

  constructor(
    readonly device: Device,
    readonly shape: readonly number[],
    kind: TensorKind,
  ) {
    this.format = kind.format;
    this.type = kind.type;
    this.fill = kind.fill;
  }

  protected abstract views(): Tensor;
  protected abstract release(): void;

  get tensor(): Tensor {
    if (this.isFreed) throw new Error("this tensor was freed");
    this.view ??= this.views();
    return this.view;
  }

  get levels(): readonly Level[] {
    return this.tensor.levels;
  }

  get values(): Values {
    return this.tensor.values;
  }

  copy(): Tensor {
    return mapArrays(this.tensor, (array) => array.slice());
  }

  /** A tensor with arrays of its own, in place of this one. */
  abstract take(): Tensor;

  free(): void {
    if (this.isFreed) return;
    this.isFreed = true;
    this.release();
  }
}

/** A tensor on a device whose kernels read ordinary arrays. */
export class PlainResident extends Resident {
  constructor(
    device: Device,
    private readonly plain: Tensor,
    private readonly onFree?: () => void,
  ) {
    super(device, plain.shape, plain);
  }

  protected views(): Tensor {
    return this.plain;
  }

  protected release(): void {
    this.onFree?.();
  }

  /** Precondition: it was made by a launch that hands its results over. */
  take(): Tensor {
    return this.plain;
  }
}
