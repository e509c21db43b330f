import { type FormatLike, parseFormat, sameFormat } from "./format";
import { pack, unpackEntries } from "./pack";
import type { Tensor } from "./tensor";

/**
 * The tensor in another format, in time and memory linear in what the two store. Stored zeros stay, except
 * those of a dense last level. The result may share arrays with the argument.
 *
 * Where an absent entry stands for something other than zero, such as ∞ in a min-plus product, give that as `fill`:
 * dense levels are then padded with it, and it is dropped from them in place of zero.
 */
export function convert(tensor: Tensor, format: FormatLike, fill?: number | bigint): Tensor {
  const target = parseFormat(format, tensor.shape.length);
  return sameFormat(tensor.format, target) ? tensor : pack(unpackEntries(tensor, fill), target, fill);
}

/**
 * The tensor whose dimension `d` is dimension `permutation[d]` of the argument; by default they are reversed.
 * It shares all arrays: the transpose of a CSR matrix is a CSC one.
 */
export function transpose(
  tensor: Tensor,
  permutation: readonly number[] = tensor.shape.map((_, d) => d).reverse(),
): Tensor {
  const { shape, format } = tensor;
  if (
    permutation.length !== shape.length ||
    !shape.every((_, dimension) => permutation.includes(dimension))
  ) {
    throw new RangeError(`[${permutation.join(", ")}] is not a permutation of ${shape.length} dimensions`);
  }
  return {
    ...tensor,
    shape: permutation.map((dimension) => shape[dimension]!),
    format: { levels: format.levels, order: format.order.map((dimension) => permutation.indexOf(dimension)) },
  };
}
