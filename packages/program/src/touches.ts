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
  /** It touches every byte of its section, in every call that returns. */
  readonly isCertain?: true;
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
  if (write.tag?.access === "Fortran data" && tag?.access === "Fortran descriptor") return false;
  if (write.base.kind === "load" && write.base.isOwned && from.kind === "global") return false;
  if (keyOf(write.base) !== keyOf(from)) return write.base.kind !== "global" || from.kind !== "global";
  if (write.section === undefined) return true;
  const [before, after] = [difference(offset, write.section.end), difference(write.section.start, offset)];
  return !((before !== undefined && before >= 0) || (after !== undefined && after >= bytes));
}

/** As few touches as cover the same, or a little more. */
export function merge(touches: readonly Touch[]): Touch[] {
  return groupBy(touches, ({ kind, base, tag }) => kind + keyOf(base) + keyOf(tag)).flatMap(
    (group): Touch[] => {
      const { kind, base, tag } = group[0]!;
      const sections = group.map(({ section }) => section);
      const covering = sections.includes(undefined) ? undefined : cover(sections as Section[]);
      const certain = joined(
        group.flatMap(({ section, isCertain }) => (section && isCertain ? [section] : [])),
        abut,
      );
      const isCertain = (section: Section | undefined): boolean =>
        certain.some((each) => section && areEqual(each, section));
      return [
        ...certain
          .slice(0, MAX_SECTIONS)
          .map((section) => ({ kind, base, section, tag, isCertain: true as const })),
        ...(covering ?? [undefined])
          .filter((section) => certain.length > MAX_SECTIONS || !isCertain(section))
          .map((section) => ({ kind, base, section, tag })),
      ];
    },
  );
}

function areEqual(a: Section, b: Section): boolean {
  return keyOf(a.start) === keyOf(b.start) && keyOf(a.end) === keyOf(b.end);
}

/** The union of two sections, if it is seen to be one. */
function abut(a: Section, b: Section): Section | undefined {
  if (areEqual(a, b)) return a;
  return [a, b].every(({ start, end }) => (difference(end, start) ?? 0) > 0) ? hull(a, b, 0) : undefined;
}

/** Joins pairs of sections until no more can be. */
function joined(
  sections: readonly Section[],
  join: (a: Section, b: Section) => Section | undefined,
): Section[] {
  const kept: Section[] = [];
  for (const section of sections) {
    const at = kept.findIndex((other) => join(other, section) !== undefined);
    if (at < 0) kept.push(section);
    else kept[at] = join(kept[at]!, section)!;
  }
  return kept.length < sections.length ? joined(kept, join) : kept;
}

/** Joins the sections that meet, and others too if there are many. */
function cover(sections: readonly Section[]): Section[] | undefined {
  const fewest = (gap: number, open: readonly Section[]) => joined(open, (a, b) => hull(a, b, gap));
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
