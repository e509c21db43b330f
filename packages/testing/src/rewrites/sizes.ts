import type { Random } from "../random";

/** One call of a function. */
export interface Run {
  readonly sizes: Readonly<Record<string, number>>;
  /** Added to each leading dimension. Below 0, rows overlap. */
  readonly padding: number;
  /** If not 0, the arrays share storage, and this seeds where each begins. */
  readonly overlap: number;
}

/** What limits a function's runs. */
export interface Demands {
  /** Products of sizes and numbers that bound the iterations of each loop. */
  readonly volumes: readonly (readonly string[])[];
  readonly smallest: number;
  readonly largest: number;
  readonly mayOverlap: boolean;
  /** About how many iterations a large run has. */
  readonly large: number;
}

export const SIZES: readonly string[] = ["n", "m", "p", "steps"];

/** The sizes of register and cache tiles, and some multiples. */
const TILES = [2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 256, 512, 1024];

/** Runs with each size at 0 and at 1, with sizes on both sides of the tiles', and with overlapping arrays. */
export function runsFor(
  random: Random,
  { volumes, smallest, largest, mayOverlap, large: largeVolume }: Demands,
): Run[] {
  const used = SIZES.filter((size) => volumes.some((volume) => volume.includes(size)));
  const volumeOf = (sizes: Run["sizes"]): number =>
    Math.max(
      ...volumes.map((volume) =>
        volume.reduce((all, size) => all * Math.max(sizes[size] ?? Number(size), 1), 1),
      ),
    );
  const nearTile = (tiles: readonly number[]): number => random.pick(tiles) + random.between(-1, 1);
  /** Grows the other sizes at random while the volume allows. */
  const around = (fixed: Run["sizes"], volume: number): Run["sizes"] => {
    const sizes = { ...Object.fromEntries(SIZES.map((size) => [size, 2])), ...fixed };
    for (let free = used.filter((size) => !(size in fixed)); free.length > 0; ) {
      const size = random.pick(free);
      const grown = sizes[size]! + random.between(1, Math.ceil(sizes[size]! / 2));
      if (grown <= largest && volumeOf({ ...sizes, [size]: grown }) <= volume) sizes[size] = grown;
      else free = free.filter((other) => other !== size);
    }
    return sizes;
  };
  const large = (): Run["sizes"] => {
    const fixed = { [random.pick(used)]: Math.min(nearTile(TILES), largest) };
    return around(volumeOf(around(fixed, 0)) <= 2 * largeVolume ? fixed : {}, largeVolume);
  };
  const small = (): Run["sizes"] => around({}, random.pick([30, 300, 3000]));
  const apart = [
    ...used.flatMap((size) =>
      [smallest, 1].map((value) => around({ [size]: value }, random.pick([100, largeVolume / 15]))),
    ),
    small(),
    small(),
    around({}, largeVolume),
    ...Array.from({ length: 3 }, large),
    // Tiles across time need a large grid, which leaves room for few steps.
    ...(used.includes("steps") ? [around({ steps: used.length > 2 ? 9 : 33 }, 3 * largeVolume)] : []),
  ];
  const runs = apart.map((sizes) => ({ sizes, padding: random.pick([0, 0, 1, 5]), overlap: 0 }));
  const overlapping = [small(), around({}, largeVolume), large()].map((sizes) => ({
    sizes,
    padding: random.pick([0, 0, -2]),
    overlap: mayOverlap ? random.between(1, 1000) : 0,
  }));
  return [...runs, ...overlapping];
}
