import type { Valuation, Variable } from "@x/domain";
import { type Holder, identityOf } from "../variables/holder";
import type { Placement } from "./types";

/**
 * Places each pointer of a tied set from the lowest, or from the variable that they point into.
 * Undefined if a pointer would need two places, or a variable would have to move.
 */
export function placePointers(
  ties: readonly (readonly Variable[])[],
  values: Valuation,
  holderOf: (pointer: Variable) => Holder | undefined,
): Placement[] | undefined {
  const groups: Set<Variable>[] = [];
  for (const tie of ties) {
    const joined = groups.filter((group) => tie.some((pointer) => group.has(pointer)));
    for (const group of joined) groups.splice(groups.indexOf(group), 1);
    groups.push(new Set([...joined.flatMap((group) => [...group]), ...tie]));
  }
  const placements = new Map<string, Placement>();
  for (const group of groups) {
    const members = [...group].flatMap((variable) => {
      const holder = holderOf(variable);
      return holder === undefined ? [] : [{ holder, address: values.value(variable.name) }];
    });
    const [anchor, ...others] = members.sort(
      (a, b) => Number(b.holder.isObject) - Number(a.holder.isObject) || Number(a.address - b.address),
    );
    for (const { holder, address } of others) {
      const bytes = address - anchor!.address;
      const identity = identityOf(holder);
      const isKnown = identity === identityOf(anchor!.holder) || placements.has(identity);
      if (isKnown ? bytes !== (placements.get(identity)?.bytes ?? 0n) : holder.isObject) return undefined;
      if (!isKnown) placements.set(identity, { pointer: holder, base: anchor!.holder, bytes });
    }
  }
  return [...placements.values()];
}
