import { max, min } from "@x/base";
import type { Signedness } from "../expression";

/** The integers from `min` to `max`, both included. */
export interface Range {
  readonly min: bigint;
  readonly max: bigint;
}

/** A range that may be open at either end. */
export interface Interval {
  readonly min: bigint | undefined;
  readonly max: bigint | undefined;
}

export const EVERYTHING: Interval = { min: undefined, max: undefined };

const I32: Range = { min: -0x8000_0000n, max: 0x7fff_ffffn };
const U32: Range = { min: 0n, max: 0xffff_ffffn };
const I64: Range = { min: -0x8000_0000_0000_0000n, max: 0x7fff_ffff_ffff_ffffn };
const U64: Range = { min: 0n, max: 0xffff_ffff_ffff_ffffn };

export function typeRange(width: number, signedness: Signedness): Range {
  if (width === 32) return signedness === "signed" ? I32 : U32;
  if (width === 64) return signedness === "signed" ? I64 : U64;
  if (signedness === "unsigned") return { min: 0n, max: BigInt.asUintN(width, -1n) };
  const max = BigInt.asUintN(width - 1, -1n);
  return { min: ~max, max };
}

export function opposite(signedness: Signedness): Signedness {
  return signedness === "signed" ? "unsigned" : "signed";
}

export function intersect<T extends Interval>(a: T, b: Interval): T {
  return {
    min: a.min === undefined || b.min === undefined ? (a.min ?? b.min) : max(a.min, b.min),
    max: a.max === undefined || b.max === undefined ? (a.max ?? b.max) : min(a.max, b.max),
  } as T;
}

export function hull(values: readonly bigint[]): Range {
  return { min: values.reduce(min), max: values.reduce(max) };
}

export function multiply(a: Interval, b: Interval): Interval {
  if (a.min === undefined || b.min === undefined) return EVERYTHING;
  if (a.max !== undefined && b.max !== undefined) {
    return hull([a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max]);
  }
  return a.min >= 0n && b.min >= 0n ? { min: a.min * b.min, max: undefined } : EVERYTHING;
}

/** The other reading of the same bit patterns, or the whole type if they don't stay together in it. */
export function reinterpret(range: Range, width: number, signedness: Signedness): Range {
  const type = typeRange(width, signedness);
  const low = BigInt.asUintN(width, range.min - type.min) + type.min;
  const high = low + range.max - range.min;
  return high <= type.max ? { min: low, max: high } : type;
}
