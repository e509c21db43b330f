// Array sections: the memory that a call may touch, in terms of its parameters.
import { groupBy } from "@x/base";
import { type Atom, difference, keyOf, type Loaded, type Sum, type TagName } from "./sums";

/** The bytes from `start` up to `end`, counted from a pointer. It is empty unless `start` is less. */
export interface Section {
  readonly start: Sum;
  readonly end: Sum;
}

/** Memory that a function may read or write. */
export interface Touch {
  readonly kind: "read" | "write";
  readonly base: Atom;
  /** Undefined for anywhere in the object. */
  readonly section?: Section;
  readonly tag?: TagName;
}

/** The most separate sections of one object that are kept. */
const MAX_SECTIONS = 12;

const POINTER_TYPE = /^(any (p\d+ )?pointer|p\d+ .*|vtable pointer)$/;

/** The scalar types that have one name in C and C++, and that alias no other. */
const PLAIN_TYPE = /^(short|int|long|long long|float|double)$/;

/** Accesses of two different classes never see each other's values. Undefined for one that may see any. */
export function typeClassOf(tag: TagName | undefined): string | undefined {
  if (tag === undefined) return undefined;
  return POINTER_TYPE.test(tag.access) ? "pointer" : PLAIN_TYPE.test(tag.access) ? tag.access : undefined;
}

/** Whether a write may change what an atom is loaded from. */
export function mayOverwrite(write: Touch, { from, offset, bytes, tag }: Loaded): boolean {
  const [written, read] = [typeClassOf(write.tag), typeClassOf(tag)];
  if (written !== undefined && read !== undefined && written !== read) return false;
  if (keyOf(write.base) !== keyOf(from)) return write.base.kind !== "global" || from.kind !== "global";
  if (write.section === undefined) return true;
  const [before, after] = [difference(offset, write.section.end), difference(write.section.start, offset)];
  return !((before !== undefined && before >= 0) || (after !== undefined && after >= bytes));
}

/** As few touches as cover the same, or a little more. */
export function merge(touches: readonly Touch[]): Touch[] {
  return groupBy(touches, ({ kind, base, tag }) => kind + keyOf(base) + keyOf(tag)).flatMap((group) => {
    const { kind, base, tag } = group[0]!;
    const sections = group.map(({ section }) => section);
    const covering = sections.includes(undefined) ? undefined : cover(sections as Section[]);
    return (covering ?? [undefined]).map((section) => ({ kind, base, section, tag }));
  });
}

/** Joins the sections that meet, and others too if there are many. */
function cover(sections: readonly Section[]): Section[] | undefined {
  const fewest = (gap: number, open: readonly Section[]): Section[] => {
    const kept: Section[] = [];
    for (const section of open) {
      const at = kept.findIndex((other) => hull(other, section, gap) !== undefined);
      if (at < 0) kept.push(section);
      else kept[at] = hull(kept[at]!, section, gap)!;
    }
    return kept.length < open.length ? fewest(gap, kept) : kept;
  };
  const distinct = groupBy(sections, ({ start, end }) => keyOf(start) + keyOf(end)).map(([first]) => first!);
  const tight = distinct.length > 20 * MAX_SECTIONS ? distinct : fewest(0, distinct);
  const loose = tight.length > MAX_SECTIONS ? fewest(Number.POSITIVE_INFINITY, tight) : tight;
  return loose.length > MAX_SECTIONS ? undefined : loose;
}

/** The least section that holds both, if their ends can be compared and no more than `gap` bytes lie between them. */
function hull(a: Section, b: Section, gap: number): Section | undefined {
  const [starts, ends] = [difference(a.start, b.start), difference(a.end, b.end)];
  if (starts === undefined || ends === undefined) return undefined;
  const between = Math.max(difference(a.start, b.end) ?? 0, difference(b.start, a.end) ?? 0);
  return between > gap ? undefined : { start: (starts <= 0 ? a : b).start, end: (ends >= 0 ? a : b).end };
}
