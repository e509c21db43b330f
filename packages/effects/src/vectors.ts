// What `std::vector` guarantees: each has storage of its own, which holds only its elements.
import type { AliasTag, Value } from "@x/ir";

/** The struct in which a vector keeps its pointers, by its name in the type tags of libstdc++ and libc++. */
const HEADER = /^_ZTSNSt(12_Vector_baseI.*17_Vector_impl_dataE|\d__(ndk)?\d6vectorI.*)$/;

/** The names of those whose storage comes from `std::allocator`, and so from the heap. */
const ON_HEAP = /(SaI\w*E17_Vector_impl_dataE|9allocatorI\w*EEE)$/;

const MAX_MEMBER_DEPTH = 32;

/** One of the pointers of a vector. */
export interface VectorField {
  /** The same for vectors of one type. */
  readonly type: string;
  /** From the first of them, which points to the first element. */
  readonly offset: bigint;
  readonly isOnHeap: boolean;
}

/** The pointer of a vector that a tag is for. */
export function vectorFieldOf(tag: AliasTag | undefined): VectorField | undefined {
  let offset = tag?.offset ?? 0n;
  for (let type = tag?.base, depth = 0; type && type !== tag?.access && depth < MAX_MEMBER_DEPTH; depth++) {
    if (HEADER.test(type.name)) return { type: type.name, offset, isOnHeap: ON_HEAP.test(type.name) };
    const member = type.members.findLast((candidate) => candidate.offset <= offset);
    offset -= member?.offset ?? 0n;
    type = member?.type;
  }
  return undefined;
}

/** The field that a pointer into a vector's storage is loaded from. */
export function storageFieldOf(pointer: Value | undefined): VectorField | undefined {
  return pointer?.kind === "instruction" && pointer.op === "load" && pointer.type.kind === "pointer"
    ? vectorFieldOf(pointer.tag)
    : undefined;
}
