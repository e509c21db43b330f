import { tagsForbidRead } from "@x/effects";
import type { AliasTag } from "@x/ir";
import type { IrAccess } from "./accesses";

/** The struct in which `std::vector` keeps its pointers, by its name in the type tags of libstdc++ and libc++. */
const VECTOR = /^_ZTSNSt(12_Vector_baseI.*17_Vector_impl_dataE|\d__(ndk)?\d6vectorI.*)$/;

const MAX_MEMBER_DEPTH = 32;

function isOfVector(tag: AliasTag | undefined): boolean {
  let offset = tag?.offset ?? 0n;
  for (
    let type = tag?.base, depth = 0;
    type !== undefined && type !== tag?.access && depth < MAX_MEMBER_DEPTH;
    depth++
  ) {
    if (VECTOR.test(type.name)) return true;
    const member = type.members.findLast((candidate) => candidate.offset <= offset);
    offset -= member?.offset ?? 0n;
    type = member?.type;
  }
  return false;
}

/** A vector's storage holds only its elements, so an element of another type is not a vector's own pointer. */
function isInVector({ origin }: IrAccess): boolean {
  return origin?.kind === "instruction" && origin.op === "load" && isOfVector(origin.tag);
}

/** Whether one access is to a vector's elements, and the other to a vector's pointers, which have another type. */
export function areElementAndHeader(a: IrAccess, b: IrAccess): boolean {
  return (
    ((isInVector(a) && isOfVector(b.tag)) || (isInVector(b) && isOfVector(a.tag))) && tagsForbidRead(a, b)
  );
}
