// The names by which a file's facts refer to the values of a body. An instruction's is its place in the body.
import { groupBy } from "@x/base";
import { keyOf, type Loaded, partsOf, type Result } from "./sums";
import type { Touch } from "./touches";

export function argumentKey(index: number): string {
  return `a${index}`;
}

export function globalKey(name: string): string {
  return `@${name}`;
}

/** For the pointer that stands for all that a call reads or writes beyond its sections. */
export function strayKey(call: string, kind: Touch["kind"]): string {
  return `${call}.${kind}`;
}

/** The pointers that a callee loads on the way to its sections and its result, each with its key at a call. */
export function loadedPointersOf(
  call: string,
  { touches, result }: { touches: readonly Touch[]; result?: Result },
): [key: string, pointer: Loaded][] {
  const loads = [...touches, ...(result ? [result] : [])]
    .flatMap(({ base }) => (base ? partsOf(base) : []))
    .filter((atom) => atom.kind === "load" && atom.isPointer);
  return groupBy(loads, keyOf).map(([load], index) => [`${call}.${index}`, load as Loaded]);
}
