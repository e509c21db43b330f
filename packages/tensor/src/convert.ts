import { type FormatLike, parseFormat, sameFormat } from "./format";
import { pack } from "./pack";
import { checkField, tensorRecord } from "./records";
import type { Tensor } from "./tensor";
import { unpackEntries } from "./unpack";
import type { Fill } from "./values";

/**
 * The tensor in another format, in time and memory linear in what the two store. Stored zeros stay, except
 * those of a dense last level. The result may share arrays with the argument.
 *
 * Dense levels are padded with the tensor's `fill`, which is dropped from them in place of zero. For a tensor that has
 * none, give what an absent entry stands for, such as ∞ in a min-plus product, as `fill`.
 */
export function convert(given: Tensor, format: FormatLike, fill?: Fill): Tensor {
  const tensor = tensorRecord(given);
  checkField(["undefined", "number", "bigint"].includes(typeof fill), "fill", "a real number", fill);
  const target = parseFormat(format, tensor.shape.length);
  if (sameFormat(tensor.format, target)) return given;
  const padding = tensor.fill ?? fill;
  return pack(unpackEntries(tensor, padding), target, { fill: padding, sortedBy: tensor.format.order });
}

/**
 * The tensor whose dimension `d` is dimension `permutation[d]` of the argument; by default they are reversed.
 * It shares all arrays: the transpose of a CSR matrix is a CSC one.
 */
export function transpose(
  given: Tensor,
  permutation: readonly number[] = tensorRecord(given)
    .shape.map((_, d) => d)
    .reverse(),
): Tensor {
  const tensor = tensorRecord(given);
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
