import { isCall, type Value } from "@x/ir";
import { whyUnassociated } from "./association";
import type { BodyKnowledge } from "./knowledge";
import type { MemoryObject } from "./objects";
import { storageFieldOf } from "./vectors";

/** Why two pointers cannot conflict. `restrict` and `constant memory` say nothing about two reads. */
export type DisjointReason =
  | "distinct objects"
  | "newer than the argument"
  | "does not escape"
  | "restrict"
  | "constant memory"
  | "points-to sets";

/** `disjoint`: in one call of the function, no byte is reached through both pointers with one of them writing. */
export type Alias =
  | { readonly kind: "may" }
  | {
      readonly kind: "disjoint";
      readonly reason: DisjointReason;
      /** It holds for what this program passes and stores, and another caller could make it false. */
      readonly restsOnCallers?: true;
    };

const MAY: Alias = { kind: "may" };

/** Every pair of objects must be apart, since two iterations may take different arms of one `select`. */
export function aliasObjects(
  these: readonly MemoryObject[],
  those: readonly MemoryObject[],
  escapes: (object: MemoryObject) => boolean,
  knowledge?: BodyKnowledge,
): Alias {
  let reason: DisjointReason = "distinct objects";
  let restsOnCallers = false;
  const ofEither = (a: MemoryObject, b: MemoryObject) => whyApart(a, b, escapes) ?? whyApart(b, a, escapes);
  for (const a of these) {
    for (const b of those) {
      if (a === b) return MAY;
      let own = ofEither(a, b) ?? whyUnassociated(a, b, ofEither) ?? whyUnassociated(b, a, ofEither);
      if (!own) {
        if (!knowledge?.areApart(a.value, b.value)) return MAY;
        own = "points-to sets";
        restsOnCallers ||= comesFromOutside(a.value) || comesFromOutside(b.value);
      }
      // Report a reason that holds only for writes, if any pair needs one.
      if (reason !== "restrict" && reason !== "constant memory" && own !== "distinct objects") reason = own;
    }
  }
  return restsOnCallers ? { kind: "disjoint", reason, restsOnCallers } : { kind: "disjoint", reason };
}

/** Whether a pointer may be an argument, or be loaded from what an argument or a global leads to. */
function comesFromOutside(pointer: Value): boolean {
  let value = pointer;
  while (value.kind === "instruction" && (value.op === "load" || value.op === "getelementptr"))
    value = value.operands[0];
  return value.kind !== "instruction" || !(value.op === "alloca" || isCall(value));
}

/** One direction of a symmetric relation: what `a`, being what it is, excludes. */
function whyApart(
  a: MemoryObject,
  b: MemoryObject,
  escapes: (object: MemoryObject) => boolean,
): DisjointReason | undefined {
  switch (a.kind) {
    case "local":
    case "allocation":
      if (b.kind === "unknown") return escapes(a) ? undefined : "does not escape";
      return b.kind === "argument" || b.kind === "restrict" ? "newer than the argument" : "distinct objects";
    case "global":
      if (b.kind === "argument" || b.kind === "restrict" || b.kind === "unknown") {
        return a.constant ? "constant memory" : undefined;
      }
      return "distinct objects";
    case "locale":
      return "constant memory";
    case "restrict":
      if (b.kind === "local" || b.kind === "allocation") return "newer than the argument";
      return b.kind === "unknown" && escapes(a) ? undefined : "restrict";
    case "argument":
      return undefined;
    case "unknown":
      return areUnlikeStorage(a, b) ? "distinct objects" : undefined;
  }
}

/** The storage of a `std::vector` is never that of a vector of another type, and on the heap it is no variable. */
function areUnlikeStorage(a: MemoryObject, b: MemoryObject): boolean {
  const [ours, theirs] = [storageFieldOf(a.value), storageFieldOf(b.value)];
  if (ours === undefined) return false;
  return theirs ? theirs.type !== ours.type : ours.isOnHeap && (b.kind === "local" || b.kind === "global");
}
