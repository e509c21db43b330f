import { entryOf } from "@x/base";

/** Gives each thing a number, for use in keys. */
export function numbering(): (thing: unknown) => number {
  const ids = new Map<unknown, number>();
  return (thing) => entryOf(ids, thing, () => ids.size);
}
