import type { AliasTag, AliasType } from "../model/debug";
import type { Type } from "../model/types";

/** Whether a load with one tag may read what a store with the other wrote (LangRef, "tbaa Metadata"). */
export function tagsAgree(a: AliasTag, b: AliasTag): boolean {
  if (a === b) return true;
  const [belowA, belowB] = [descent(a), descent(b)];
  return (
    [...belowA.keys()].at(-1) !== [...belowB.keys()].at(-1) ||
    belowA.get(b.base) === b.offset ||
    belowB.get(a.base) === a.offset ||
    (a.base === a.access && belowB.has(a.base)) ||
    (b.base === b.access && belowA.has(b.base))
  );
}

/** Each type that holds the accessed member, from the outermost struct to the root, with the offset in it. */
function descent({ base, offset }: AliasTag): Map<AliasType, bigint> {
  const path = new Map([[base, offset]]);
  for (const [type, at] of path) {
    const member = type.members.findLast((candidate) => candidate.offset <= at);
    if (member && !path.has(member.type)) path.set(member.type, at - member.offset);
  }
  return path;
}

/** Whether C forbids an access of type `accessed` at this offset in an object that was declared otherwise. */
export function contradictsDeclaration(
  declared: Type,
  offset: bigint,
  accessed: Type,
  tag: AliasTag,
): boolean {
  if (declared.kind === "array") {
    const { element } = declared;
    return element.size > 0n && contradictsDeclaration(element, offset % element.size, accessed, tag);
  }
  if (declared.kind === "struct") {
    const field = declared.offsets.findLastIndex((start) => start <= offset);
    if (field < 0 || !declared.name?.startsWith("struct.")) return false;
    return contradictsDeclaration(declared.fields[field]!, offset - declared.offsets[field]!, accessed, tag);
  }
  if (declared.text === accessed.text || declared.text === "i8" || tag.access.name === "omnipotent char")
    return false;
  return accessed.kind !== "vector" && [...descent(tag).keys()].at(-1)!.name === "Simple C/C++ TBAA";
}
