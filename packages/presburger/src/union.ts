import type { Budget } from "@x/base";
import { concatenate } from "./pieces/difference";
import { extent } from "./pieces/divisions";
import { simplifyAll } from "./pieces/simplify";
import { mapRows, type System } from "./solver/system";

/** A named list of coordinates, such as `S[i, j]`. Only the name and the number of dimensions identify it. */
export interface Tuple {
  /** Empty for an anonymous tuple. */
  readonly name: string;
  readonly dimensions: readonly string[];
}

/**
 * The pieces in one space: no tuple for conditions on parameters, one for a set and two for a relation.
 * Their variables are the parameters, then the dimensions of each tuple, then locals.
 */
export interface Part {
  readonly tuples: readonly Tuple[];
  /** Simplified, so none is empty. */
  readonly pieces: readonly System[];
}

/** What sets and relations are made of. Each part has its own space and at least one piece. */
export interface Union {
  readonly parameters: readonly string[];
  readonly parts: readonly Part[];
}

export const EVERYTHING: System = { equalities: [], inequalities: [] };

export function sameTuple(a: Tuple, b: Tuple): boolean {
  return a.name === b.name && a.dimensions.length === b.dimensions.length;
}

export function sameSpace(a: readonly Tuple[], b: readonly Tuple[]): boolean {
  return a.length === b.length && a.every((tuple, k) => sameTuple(tuple, b[k]!));
}

export function sizeOf(tuples: readonly Tuple[]): number {
  return tuples.reduce((size, { dimensions }) => size + dimensions.length, 0);
}

export function anonymous(size: number, stem: string): Tuple {
  return { name: "", dimensions: Array.from({ length: size }, (_, k) => `${stem}${k}`) };
}

/** Gathers parts by space, and drops those with no piece. */
export function unionOf(parameters: readonly string[], parts: readonly Part[]): Union {
  const spaces = new Map<string, Part>();
  for (const part of parts) {
    if (part.pieces.length === 0) continue;
    const key = part.tuples
      .map(({ name, dimensions }) => `${name.length}:${name}/${dimensions.length}`)
      .join();
    const known = spaces.get(key);
    spaces.set(key, known ? { tuples: known.tuples, pieces: [...known.pieces, ...part.pieces] } : part);
  }
  return { parameters, parts: [...spaces.values()] };
}

export function mapParts(union: Union, change: (part: Part, width: number) => readonly System[]): Union {
  const { parameters, parts } = union;
  const changed = parts.map((part) => ({
    tuples: part.tuples,
    pieces: change(part, parameters.length + sizeOf(part.tuples)),
  }));
  return unionOf(parameters, changed);
}

export function piecesIn(union: Union, tuples: readonly Tuple[]): readonly System[] {
  return union.parts.find((part) => sameSpace(part.tuples, tuples))?.pieces ?? [];
}

/** Moves variable k to places[k], and the locals that follow them to `firstLocal` and up. */
export function relocate(piece: System, places: readonly number[], firstLocal: number): System {
  if (firstLocal === places.length && places.every((place, k) => place === k)) return piece;
  return mapRows(piece, (row) => row.renamed((v) => places[v] ?? v - places.length + firstLocal));
}

export function counting(first: number, count: number): number[] {
  return Array.from({ length: count }, (_, k) => first + k);
}

function over(union: Union, parameters: readonly string[]): Union {
  if (
    union.parameters.length === parameters.length &&
    union.parameters.every((name, k) => name === parameters[k])
  )
    return union;
  const moved = mapParts(union, ({ tuples, pieces }) => {
    const places = [
      ...union.parameters.map((name) => parameters.indexOf(name)),
      ...counting(parameters.length, sizeOf(tuples)),
    ];
    return pieces.map((piece) => relocate(piece, places, parameters.length + sizeOf(tuples)));
  });
  return { parameters, parts: moved.parts };
}

/** Both unions over one list of parameters, which are matched by name. */
export function align(a: Union, b: Union): [Union, Union] {
  const parameters = [...new Set([...a.parameters, ...b.parameters])];
  return [over(a, parameters), over(b, parameters)];
}

/** How to lay the tuples of one or two parts side by side, and which of them to keep. */
export interface Layout {
  /** The tuples of the result. */
  readonly kept: readonly Tuple[];
  /** Tuples that follow them and are projected out. */
  readonly hidden?: readonly Tuple[];
  /** For each operand and each of its tuples, its place among the kept and then the hidden. */
  readonly slots: readonly (readonly number[])[];
  /** Further conditions, as alternatives, given the first variable of each place. */
  readonly cases?: (starts: readonly number[]) => readonly System[];
}

function assemble(operands: readonly Part[], layout: Layout, parameters: number, budget: Budget): Part {
  const all = [...layout.kept, ...(layout.hidden ?? [])];
  const starts = all.map((_, slot) => parameters + sizeOf(all.slice(0, slot)));
  const end = parameters + sizeOf(all);
  let systems = layout.cases?.(starts) ?? [EVERYTHING];
  operands.forEach(({ pieces }, k) => {
    const dimensions = layout.slots[k]!.flatMap((slot) =>
      counting(starts[slot]!, all[slot]!.dimensions.length),
    );
    const places = [...counting(0, parameters), ...dimensions];
    budget.spend(systems.length * pieces.length);
    const firstLocal = systems.reduce((next, system) => extent(system, next), end);
    const moved = pieces.map((piece) => relocate(piece, places, firstLocal));
    systems = systems.flatMap((system) => moved.map((piece) => concatenate(system, piece)));
  });
  return { tuples: layout.kept, pieces: simplifyAll(systems, parameters + sizeOf(layout.kept), budget) };
}

/** Rearranges each part for which `plan` gives a layout, and drops the others. */
export function rearrange(
  union: Union,
  plan: (tuples: readonly Tuple[]) => Layout | undefined,
  budget: Budget,
): Union {
  const parts = union.parts.flatMap((part) => {
    const layout = plan(part.tuples);
    return layout === undefined ? [] : assemble([part], layout, union.parameters.length, budget);
  });
  return unionOf(union.parameters, parts);
}

/** The relational join of each two parts for which `plan` gives a layout. */
export function join(
  first: Union,
  second: Union,
  plan: (a: readonly Tuple[], b: readonly Tuple[]) => Layout | undefined,
  budget: Budget,
): Union {
  const [left, right] = align(first, second);
  const parts = left.parts.flatMap((a) =>
    right.parts.flatMap((b) => {
      const layout = plan(a.tuples, b.tuples);
      return layout === undefined ? [] : assemble([a, b], layout, left.parameters.length, budget);
    }),
  );
  return unionOf(left.parameters, parts);
}
