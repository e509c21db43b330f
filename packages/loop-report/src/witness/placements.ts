import type { Valuation, Variable } from "@x/domain";
import type { DebugType } from "@x/ir";
import { readablePlacement } from "../names/containers";
import type { Root } from "../names/path";
import type { Placement } from "../report";

/**
 * Places each pointer of a tied set from the lowest, or from the variable that they point into.
 * Undefined if a pointer would need two places, or a variable would have to move.
 */
export function placePointers(
  ties: readonly (readonly Variable[])[],
  values: Valuation,
  describe: (pointer: Variable) => Root | undefined,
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
      const root = describe(variable);
      return root === undefined ? [] : [{ ...root, address: values.value(variable.name) }];
    });
    const [anchor, ...others] = members.sort(
      (a, b) => Number(b.isObject) - Number(a.isObject) || Number(a.address - b.address),
    );
    for (const { text, address, type, isObject } of others) {
      const bytes = address - anchor!.address;
      const isKnown = text === anchor!.text || placements.has(text);
      if (isKnown ? bytes !== BigInt(placements.get(text)?.bytes ?? 0) : isObject) return undefined;
      if (!isKnown)
        placements.set(text, {
          text: readablePlacement(`${text} = ${shifted(anchor!, type, bytes)}`),
          pointer: text,
          base: anchor!.text,
          bytes: `${bytes}`,
        });
    }
  }
  return [...placements.values()];
}

/** A base moved by some bytes, in C. */
function shifted({ text, type, isObject }: Root, target: DebugType | undefined, bytes: bigint): string {
  const address = isObject && type?.kind !== "array" ? `&${text}` : text;
  if (bytes === 0n) return address;
  const element =
    type?.kind === "array"
      ? type.element
      : isObject
        ? type
        : type?.kind === "pointer"
          ? type.pointee
          : undefined;
  const size = BigInt(element?.bytes ?? 0);
  const isWhole =
    size > 0n &&
    bytes % size === 0n &&
    (target?.kind !== "pointer" || target.pointee.bytes === element?.bytes);
  const amount = isWhole ? bytes / size : bytes;
  return `${isWhole ? address : `(char *)${address}`} ${amount < 0n ? `- ${-amount}` : `+ ${amount}`}`;
}
