/** What becomes of entries that have the same coordinates. */
import { InputError } from "@x/base";
import { storeScalar } from "./cast";
import { fitsInteger, type Scalar, type Values, type ValueType, valueAt } from "./values";

/** How to make one value of two entries with the same coordinates, the earlier one first. */
export type Combiner =
  "sum" | "min" | "max" | "first" | "last" | ((earlier: Scalar, later: Scalar) => Scalar);

export const combinerNames: readonly Combiner[] = ["sum", "min", "max", "first", "last"];

export interface DuplicateRule {
  readonly combine?: Combiner | undefined;
  /** Whole floating-point values up to this size were given as integers, so their sum must be exact. */
  readonly integersUpTo?: number | undefined;
}

/** The size up to which a floating-point type holds every integer. */
export const exactIntegers = (type: ValueType): number => (type === "f32" ? 2 ** 24 : 2 ** 53);

/** Stores at `target` the one value of the elements from `start` up to `end`. Precondition: target ≤ start. */
export function combineRun(
  type: ValueType,
  values: Values,
  { combine = "sum", integersUpTo = 0 }: DuplicateRule,
  [start, end]: readonly [number, number],
  target: number,
): void {
  if (combine === "sum") {
    if (type !== "complex") values[target] = sumOfRun(type, values, start, end, 1, integersUpTo);
    else
      for (const part of [0, 1])
        values[2 * target + part] = sumOfRun(type, values, 2 * start + part, 2 * end, 2, 0);
    return;
  }
  if (type === "complex" && (combine === "min" || combine === "max"))
    throw new InputError({ message: `complex duplicates have no '${combine}'` });
  const step = typeof combine === "function" ? combine : steps[combine];
  let total = valueAt(type, values, start);
  for (let entry = start + 1; entry < end; entry++) total = step(total, valueAt(type, values, entry));
  storeScalar(type, values, target, total);
}

const steps = {
  first: (earlier: Scalar) => earlier,
  last: (_earlier: Scalar, later: Scalar) => later,
  min: (earlier: Scalar, later: Scalar) => (later < earlier || Number.isNaN(later) ? later : earlier),
  max: (earlier: Scalar, later: Scalar) => (later > earlier || Number.isNaN(later) ? later : earlier),
};

function sumOfRun(
  type: ValueType,
  values: Values,
  start: number,
  end: number,
  stride: number,
  integersUpTo: number,
): number | bigint {
  const isFloat = type !== "i32" && type !== "i64";
  if (type !== "i64") {
    let [sum, magnitude, areIntegers] = [0, 0, true];
    for (let at = start; at < end; at += stride) {
      const value = values[at] as number;
      sum += value;
      magnitude += Math.abs(value);
      areIntegers &&= Number.isInteger(value) && Math.abs(value) <= integersUpTo;
    }
    if (isFloat ? !areIntegers || magnitude < exactIntegers(type) : magnitude < 2 ** 31) return sum;
  }
  let sum = 0n;
  for (let at = start; at < end; at++) sum += BigInt(values[at]!);
  const stored = type === "i64" ? sum : type === "f32" ? Math.fround(Number(sum)) : Number(sum);
  if (isFloat ? Number.isFinite(stored) && BigInt(stored) === sum : fitsInteger(type, sum)) return stored;
  throw new InputError({
    message: `duplicate entries add up to ${sum}, which ${type} cannot hold`,
    ...(type !== "i64" && { help: "Use the value type i64." }),
  });
}
