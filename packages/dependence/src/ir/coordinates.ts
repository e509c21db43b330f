import { Polynomial } from "@x/base";
import { between, type Formula } from "@x/domain";
import type { FunctionDomains } from "@x/domain/ir";
import type { Block, Dimension, Value } from "@x/ir";
import type { Coordinates } from "../nest";

/** One subscript of a Fortran array. */
export interface Subscript {
  /** Counted from the lower bound. */
  readonly index: Polynomial;
  /** Undefined if the address doesn't show it. */
  readonly lower: Polynomial | undefined;
  /** In bytes. */
  readonly stride: Polynomial;
  readonly rank: Dimension["rank"];
  /** The stride is the product of the extents before it. */
  readonly isContiguous: boolean;
}

/** The steps from a base to an address, in order: a Fortran subscript, a member, or any other. */
export function stepsTo(
  domains: FunctionDomains,
  pointer: Value,
  at: Block,
): { base: Value; steps: (Subscript | "member" | "other")[] } {
  if (!("op" in pointer) || pointer.op !== "getelementptr") return { base: pointer, steps: [] };
  const { base, steps } = stepsTo(domains, pointer.operands[0], at);
  const [step] = pointer.steps;
  if (step?.kind !== "index" || step.dimension === undefined)
    return { base, steps: [...steps, pointer.steps[1]?.kind === "field" ? "member" : "other"] };
  const { isScaled, hasLower, rank } = step.dimension;
  const integer = (value: Value): Polynomial => domains.values.integer(value, "signed", at);
  const partsOf = (value: Value, op: string) =>
    value.kind === "instruction" && value.op === op ? value.operands : [];
  // Inlining may have folded a product or a difference of constants.
  const [index, scale] = isScaled ? partsOf(pointer.operands[1]!, "mul") : [pointer.operands[1]];
  if (index === undefined) return { base, steps: [...steps, "other"] };
  const lower = hasLower ? partsOf(index, "sub")[1] : undefined;
  const stride = (scale ? integer(scale) : Polynomial.of(1n)).times(step.stride);
  const subscript = {
    index: integer(index),
    lower: lower && integer(lower),
    stride,
    rank,
    isContiguous: step.stride > 1n,
  };
  return { base, steps: [...steps, subscript] };
}

/** The element of a descriptor's array that a load or a store touches, and the bounds that its indices must keep. */
export function coordinatesOf(
  domains: FunctionDomains,
  pointer: Value,
  at: Block,
  { origin, offset }: { readonly origin: Value; readonly offset: Polynomial },
): { coordinates: Coordinates; bounds: Formula[] } | undefined {
  const { base, steps } = stepsTo(domains, pointer, at);
  const rank = typeof steps[0] === "object" ? steps[0].rank : undefined;
  const end = steps.findIndex((step) => typeof step !== "object" || step.rank === undefined);
  // After anything but a member, as in a callee that takes the element for the start of an array, it may be another.
  if (rank === undefined || base !== origin || (end >= 0 && steps[end] !== "member")) return undefined;
  const subscripts = steps.slice(0, end < 0 ? undefined : end) as Subscript[];
  const own = subscripts.slice(0, rank).reverse();
  const strides = own.map(({ stride }) => stride);
  const indices = own.map(({ index }) => index);
  if (own.length < rank || own.some((each) => each.rank !== rank) || new Set(strides.map(String)).size < rank)
    return undefined;
  // An inlined callee goes on from the start of the section that it was given.
  for (const { index, stride } of subscripts.slice(rank)) {
    const k = strides.findIndex((each) => each.equals(stride));
    if (k < 0) return undefined;
    indices[k] = indices[k]!.plus(index);
  }
  const inner = indices.reduce((rest, index, k) => rest.minus(index.times(strides[k]!)), offset);
  if (end < 0 && !inner.isZero) return undefined;
  const bounds = own.slice(1).flatMap(({ stride, isContiguous }, k) => {
    const { quotient, remainder } = stride.dividedBy(strides[k]!);
    return isContiguous && remainder.isZero ? between(0n, indices[k]!, quotient.minus(1n)) : [];
  });
  return { coordinates: { offset, strides, indices, inner }, bounds };
}
