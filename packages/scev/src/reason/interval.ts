import { type Interval, max, min, typeRange } from "@x/base";
import type { Signedness } from "../expression";

/** The integers from `min` to `max`, both included. */
export type Range = Required<Interval>;

export const EVERYTHING: Interval = { min: undefined, max: undefined };

export function opposite(signedness: Signedness): Signedness {
  return signedness === "signed" ? "unsigned" : "signed";
}

export function hull(values: readonly bigint[]): Range {
  return { min: values.reduce(min), max: values.reduce(max) };
}

/** The other reading of the same bit patterns, or the whole type if they don't stay together in it. */
export function reinterpret(range: Range, width: number, signedness: Signedness): Range {
  const type = typeRange(width, signedness);
  const low = BigInt.asUintN(width, range.min - type.min) + type.min;
  const high = low + range.max - range.min;
  return high <= type.max ? { min: low, max: high } : type;
}
