import type { Operand } from "@x/sparsify";
import { fromCoo, fromDense, type Tensor } from "@x/tensor";

/** A sample has at most about so many entries, however large its shape. */
const MAX_ENTRIES = 2_000_000;

/** The subscripts of each use of a tensor, as written. Precondition: the statement compiled. */
function usesOf(statement: string, { name }: Operand): string[][] {
  return [...statement.matchAll(/([\p{L}_][\p{L}\p{N}_]*)\s*\(([^()]*)\)/gu)]
    .filter(([, used]) => used === name)
    .map(([, , subscripts]) => subscripts!.split(",").map((subscript) => subscript.trim()));
}

/**
 * Chooses shapes for samples. An index has the size that a file gives it, or else `size`, and a subscript such as
 * `2*i + p` gets room for all its values.
 */
export function sampleShapes(
  statement: string,
  given: readonly (readonly [Operand, Tensor])[],
  size: number,
): (operand: Operand) => number[] {
  const sizes = new Map(
    given.flatMap(([operand, { shape }]) =>
      usesOf(statement, operand).flatMap((use) =>
        use.map((subscript, at) => [subscript, shape[at] ?? 1] as const),
      ),
    ),
  );
  const greatest = (term: string): number =>
    (term.match(/[\p{L}\p{N}_]+/gu) ?? ["0"])
      .map((factor) => (/^\d/.test(factor) ? Number(factor) : (sizes.get(factor) ?? size) - 1))
      .reduce((product, factor) => product * factor);
  const reach = (subscript: string): number =>
    subscript.split(/[+-]/).reduce((sum, term) => sum + greatest(term), 1);
  return (operand) => {
    const [use = []] = usesOf(statement, operand);
    return Array.from({ length: operand.order }, (_, at) => sizes.get(use[at]!) ?? reach(use[at] ?? "i"));
  };
}

/** Park and Miller's generator, seeded by a name, so that a link shows everyone the same sample. */
function randomFor(name: string): (below: number) => number {
  let state =
    [...name].reduce((seed, letter) => (seed * 7919 + letter.codePointAt(0)! * 104_729) % 2_147_483_646, 17) +
    1;
  return (below) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

/** Digits from 1 to 9: everywhere, or else at a few places in each row. Undefined if a dense one would be too large. */
export function sampleTensor(name: string, shape: readonly number[], isDense: boolean): Tensor | undefined {
  const random = randomFor(name);
  const cells = shape.reduce((product, size) => product * size, 1);
  if (isDense)
    return cells > MAX_ENTRIES
      ? undefined
      : fromDense(
          shape,
          Float64Array.from({ length: cells }, () => 1 + random(9)),
        );
  const length = Math.min(
    Math.ceil(cells / 3),
    2 * Math.max(...shape) * (shape.length - 1 || 1),
    MAX_ENTRIES,
  );
  const places = new Map(
    Array.from({ length }, () => shape.map(random)).map((place) => [place.join(), place]),
  );
  return fromCoo({
    shape,
    coordinates: shape.map((_, at) => Int32Array.from(places.values(), (place) => place[at]!)),
    values: Float64Array.from(places, () => 1 + random(9)),
  });
}
