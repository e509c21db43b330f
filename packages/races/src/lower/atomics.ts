import type { Instruction, Value } from "@x/ir";
import { clauseOf } from "../directives/directive";
import { ValueNumbers } from "./addresses";
import type { Extent } from "./extents";

/**
 * The accesses to the `x` of an `atomic` construct. Those to `v`, and those that evaluate `expr` or find `x`, are
 * ordinary ones (OpenMP 5.2, section 15.8.4).
 */
export function atomicAccesses({ blocks, directive }: Extent): Instruction[] {
  const numbers = new ValueNumbers();
  const accesses = blocks.flatMap(({ instructions }) =>
    instructions.filter(({ op }) => op === "load" || op === "store"),
  );
  const addressOf = ({ operands }: Instruction) => numbers.of(operands[0]!);
  const loaded = new Set(accesses.filter(({ op }) => op === "load").map(addressOf));
  const stores = accesses.filter(({ op }) => op === "store");
  const last = stores.at(-1);
  if (last === undefined) return [];
  if (clauseOf(directive, "read")) return loadBehind(last.operands[1]!);
  const updated = clauseOf(directive, "capture")
    ? stores.findLast((store) => loaded.has(addressOf(store)))
    : last;
  return accesses.filter((access) => updated !== undefined && addressOf(access) === addressOf(updated));
}

/** The load whose value this is, converted or cut out of a bit-field. */
function loadBehind(value: Value | undefined): Instruction[] {
  if (value?.kind !== "instruction") return [];
  return value.op === "load" ? [value] : loadBehind(value.operands[0]);
}
