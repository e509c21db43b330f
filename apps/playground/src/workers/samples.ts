import { InputError } from "@x/base";
import { fromCoo, fromDense, type Tensor } from "@x/tensor";

/** A sample has at most about so many entries, however large its shape. */
const MAX_ENTRIES = 2_000_000;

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

/**
 * Digits from 1 to 9: everywhere, or else at a few places in each row. Throws if a dense one is too large.
 * @param below For a tensor that holds subscripts, which then run from 0 up to this.
 */
export function sampleTensor(
  name: string,
  shape: readonly number[],
  isDense: boolean,
  below?: number,
): Tensor {
  const random = randomFor(name);
  const value = (): number => (below ? random(below) : 1 + random(9));
  const cells = shape.reduce((product, size) => product * size, 1);
  if (isDense && cells > MAX_ENTRIES)
    throw new InputError({
      message: `a dense sample of ${shape.join(" × ")} is too large. Give ${name} a file or a sparse format, or choose a smaller size.`,
    });
  if (isDense) return fromDense(shape, Float64Array.from({ length: cells }, value));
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
    values: Float64Array.from(places, value),
  });
}
