import { Polynomial } from "@x/base";
import { between, equal, type Formula, not } from "@x/domain";
import type { FunctionDomains } from "@x/domain/ir";
import type { Block, Dimension, Value } from "@x/ir";
import type { Coordinates } from "../nest";

/** One subscript of a Fortran array. */
export interface Subscript {
  readonly dimension: Dimension;
  /** Counted from the lower bound. */
  readonly index: Polynomial;
  /** Undefined if the address doesn't show it. */
  readonly lower: Polynomial | undefined;
  /** In bytes. */
  readonly stride: Polynomial;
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
  const { dimension } = step;
  const integer = (value: Value): Polynomial => domains.values.integer(value, "signed", at);
  const partsOf = (value: Value, op: string) =>
    value.kind === "instruction" && value.op === op ? value.operands : [];
  // Inlining may have folded a product or a difference of constants.
  const [index, scale] = isScaled(dimension) ? partsOf(pointer.operands[1]!, "mul") : [pointer.operands[1]];
  if (index === undefined) return { base, steps: [...steps, "other"] };
  const lower = dimension.hasLower ? partsOf(index, "sub")[1] : undefined;
  const stride = (scale ? integer(scale) : Polynomial.of(1n)).times(step.stride);
  return {
    base,
    steps: [...steps, { dimension, index: integer(index), lower: lower && integer(lower), stride }],
  };
}

function isScaled({ kind }: Dimension): boolean {
  return kind === "extents" || kind === "described";
}

/**
 * Where a load or a store is in a Fortran array whose strides are not constants. Each subscript lies within its bounds
 * (Fortran 2018, 9.5.3.1), so two that differ lead to different elements.
 */
export function coordinatesOf(
  domains: FunctionDomains,
  pointer: Value,
  at: Block,
  { origin, offset }: { readonly origin: Value; readonly offset: Polynomial },
): Coordinates | undefined {
  const { base, steps } = stepsTo(domains, pointer, at);
  const [first] = steps;
  if (base !== origin || typeof first !== "object" || !isScaled(first.dimension)) return undefined;
  const rank = first.dimension.following + 1;
  const own = steps.slice(0, rank).filter((step) => typeof step === "object");
  const scaled = own.filter(({ dimension }) => isScaled(dimension)).reverse();
  const strides = scaled.map(({ stride }) => stride);
  const indices = scaled.map(({ index }) => index);
  if (own.length < rank || new Set(strides.map(String)).size < strides.length) return undefined;
  for (const step of steps.slice(rank)) {
    if (step === "member") break;
    // An inlined callee goes on from the start of a section. One that takes an element for the start of an array may leave its column.
    const isSection =
      step !== "other" && step.dimension.kind === "described" && first.dimension.kind === "described";
    const k = isSection ? strides.findIndex((each) => each.equals(step.stride)) : -1;
    if (k < 0) return undefined;
    indices[k] = indices[k]!.plus((step as Subscript).index);
  }
  const fixed = own.filter(({ dimension }) => !isScaled(dimension));
  const inner = steps.includes("member")
    ? indices.reduce((rest, index, k) => rest.minus(index.times(strides[k]!)), offset)
    : fixed.reduce((sum, { index, stride }) => sum.plus(index.times(stride)), Polynomial.of(0n));
  return { offset, strides, indices, inner, isContiguous: first.dimension.kind === "extents" };
}

/** That an element of a contiguous array lies within its column, and each index but the last within its extent. */
export function boundsOf({ strides, indices, inner, isContiguous }: Coordinates): Formula[] {
  if (!isContiguous) return [];
  const extents = strides.slice(1).flatMap((stride, k) => {
    const { quotient, remainder } = stride.dividedBy(strides[k]!);
    return remainder.isZero ? between(0n, indices[k]!, quotient.minus(1n)) : [];
  });
  return [between(0n, inner, strides[0]!.minus(1n)), ...extents];
}

/** For a pointer that is loaded from an element, as that of `tiles(t)%cells` is: that the strides on the way there are not 0. */
export function stridesAbove(domains: FunctionDomains, pointer: Value): Formula[] {
  if (pointer.kind !== "instruction" || pointer.op !== "load" || pointer.pointee === undefined) return [];
  const { base, steps } = stepsTo(domains, pointer.operands[0], pointer.block);
  const own = steps.flatMap((step) =>
    typeof step === "object" && isScaled(step.dimension) ? not(equal(step.stride, 0n)) : [],
  );
  return [...own, ...stridesAbove(domains, base)];
}
