import type { DebugMember, DebugType, Prepared } from "@x/ir";
import { isLibraryName } from "@x/ir";
import type { RecordType } from "@x/loop-analysis/internal";

/** A member as the source writes it. */
export interface MemberName {
  readonly text: string;
  /** The function cannot name it: it is private or protected, another member has its name, or it is the word around bit-fields. */
  readonly isHidden: boolean;
}

/** The class of which a function is a method. */
export function classOf(prepared: Prepared): RecordType | undefined {
  const [first] = prepared.body.function.arguments;
  const local = first && prepared.localOf(first);
  const pointee = local?.name === "this" && local.type?.kind === "pointer" ? local.type.pointee : undefined;
  return pointee?.kind === "struct" ? pointee : undefined;
}

/** How many members have a name, those of base classes and anonymous unions included. */
function countNamed(type: DebugType, name: string): number {
  const members = type.kind === "struct" ? type.members : [];
  return members.reduce(
    (count, member) =>
      count + (member.name === "" ? countNamed(member.type, name) : Number(member.name === name)),
    0,
  );
}

/**
 * @param way The base classes and anonymous unions that lead from an object to a named member, and then that member.
 * @param self The class of which the function is a method.
 */
export function nameOfMember(
  object: RecordType,
  way: readonly DebugMember[],
  self: RecordType | undefined,
): MemberName {
  const { name, isBitField } = way.at(-1)!;
  if (isBitField) return { text: name, isHidden: true };
  const owners = [object, ...way.slice(0, -1).map(({ type }) => type as RecordType)];
  const isSelf = ({ members }: RecordType): boolean => members === self?.members;
  // A `shared_ptr` calls its pointer what a `span` does.
  if (name === "_M_ptr" && countNamed(object, "_M_refcount") > 0) return { text: "get()", isHidden: false };
  const base = way.findLast(({ isBase }) => isBase);
  if (base !== undefined && countNamed(object, name) > 1)
    return { text: isLibraryName(name) ? name : `${base.type.name}::${name}`, isHidden: true };
  const isOpen = ({ access }: DebugMember, index: number): boolean =>
    access === "public" || isSelf(owners[index]!) || (access === "protected" && isSelf(object));
  return { text: name, isHidden: !way.every(isOpen) };
}
