import { Polynomial } from "@x/base";
import type { Value } from "@x/ir";
import { reading, type Signedness } from "@x/scev";
import { less } from "../formula";
import type { Terms } from "../terms";
import type { Target } from "./values";

/** Longer tables are treated as data. */
const MAX_ENTRIES = 16;

/** An integer loaded from a short constant array, as a choice among its entries. */
export function tableEntry(
  terms: Terms,
  load: Value,
  { origin, offset }: Target,
  signedness: Signedness,
): Polynomial | undefined {
  const isFixed = origin.kind === "global" && origin.constant && origin.defined && !origin.interposable;
  if (!isFixed || origin.valueType.kind !== "array" || origin.valueType.element.text !== load.type.text)
    return undefined;
  const { quotient: index, remainder } = offset.dividedBy(load.type.size);
  const table = origin.valueType.length <= MAX_ENTRIES && remainder.isZero ? origin.initializer() : undefined;
  if (table?.kind !== "aggregate" || table.elements.length === 0) return undefined;
  const entries: bigint[] = [];
  for (const entry of table.elements) {
    if (entry.kind !== "int") return undefined;
    entries.push(reading(entry.value, entry.type.bits, signedness));
  }
  const among = (low: number, high: number): Polynomial | bigint => {
    const middle = (low + high) >> 1;
    return low === middle
      ? entries[low]!
      : terms.choice(less(index, BigInt(middle)), among(low, middle), among(middle, high));
  };
  return Polynomial.of(among(0, entries.length));
}
