import type { AliasTag, AliasType, Type } from "@x/ir";
import type { Access } from "./effect";
import type { MemoryObject } from "./objects";

/**
 * Whether type tags rule out that `read` sees a value that `write` stored. That is all they say: allocated
 * memory takes a new type from each store, so the write may still come after the read, or after another write.
 */
export function tagsForbidRead(write: Pick<Access, "tag">, read: Pick<Access, "tag">): boolean {
  return write.tag !== undefined && read.tag !== undefined && !areCompatible(write.tag, read.tag);
}

const compatibility = new WeakMap<AliasTag, Map<AliasTag, boolean>>();

function areCompatible(a: AliasTag, b: AliasTag): boolean {
  let known = compatibility.get(a);
  if (!known) {
    known = new Map();
    compatibility.set(a, known);
  }
  let result = known.get(b);
  if (result === undefined) {
    result = compatible(a, b);
    known.set(b, result);
  }
  return result;
}

/**
 * Whether every access to this object must have its declared type. That holds in C but not in C++, where
 * placement `new` reuses storage; the root of the tags tells them apart. Unions and byte buffers are left out.
 */
export function keepsItsType({ value }: MemoryObject, tag: AliasTag): boolean {
  if (tag.access.isPermanent) return true;
  const declared =
    value.kind === "global"
      ? value.valueType
      : value.kind === "instruction" && value.op === "alloca"
        ? value.allocated
        : undefined;
  return (
    declared !== undefined &&
    holdsOneType(declared) &&
    ancestors(tag.access).at(-1)!.name === "Simple C/C++ TBAA"
  );
}

function holdsOneType(type: Type): boolean {
  switch (type.kind) {
    case "int":
      return type.bits > 8;
    case "float":
    case "pointer":
      return true;
    case "array":
      return holdsOneType(type.element);
    case "struct":
      // The initializer of a union has a literal struct type.
      return (type.name?.startsWith("struct.") ?? false) && type.fields.every(holdsOneType);
    default:
      return false;
  }
}

/** LangRef, "tbaa Metadata": two tags alias if one can be reached from the other by descending into members. */
function compatible(a: AliasTag, b: AliasTag): boolean {
  const [aboveA, aboveB] = [ancestors(a.access), ancestors(b.access)];
  if (aboveA.at(-1) !== aboveB.at(-1)) return true;
  // A plain `char` or `int` access can be to that member of any struct.
  const covers = (tag: AliasTag, above: readonly AliasType[]) =>
    tag.base === tag.access && above.includes(tag.access);
  return covers(a, aboveB) || covers(b, aboveA) || reaches(a, b) || reaches(b, a);
}

function reaches(from: AliasTag, to: AliasTag): boolean {
  let { base: type, offset } = from;
  for (const seen = new Set<AliasType>(); !seen.has(type); ) {
    if (type === to.base) return offset === to.offset || type === from.access || type === to.access;
    seen.add(type);
    const member = type.members.findLast((candidate) => candidate.offset <= offset);
    if (!member) break;
    type = member.type;
    offset -= member.offset;
  }
  return false;
}

/** A scalar type, its parent and so on, up to the root. */
function ancestors(type: AliasType): AliasType[] {
  const chain = new Set([type]);
  for (const { members } of chain) if (members[0]) chain.add(members[0].type);
  return [...chain];
}
