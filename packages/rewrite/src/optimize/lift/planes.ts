// Planes of one array that parameters choose, as in `u[next][i] = u[now][i - 1]`, are arrays of their own where those
// parameters differ. Taken as one, they would seem to carry dependences that no real run has.

import { groupBy, type Polynomial } from "@x/base";
import { isWrite } from "../nest";
import type { Polyhedra } from "../polyhedra";
import type { Inputs, MemoryUse } from "./inputs";

/**
 * Gives each such plane its own array.
 * @param uses With their subscripts.
 * @returns The differences between each plane that is written and the others, none of which may then be 0.
 */
export function separatePlanes(uses: readonly MemoryUse[], inputs: Inputs, known: Polyhedra): Polynomial[] {
  return groupBy(uses, ({ place }) => inputs.keys.ofArray(place)).flatMap((own) => {
    const accesses = own.map(({ access }) => access);
    for (const position of accesses[0]!.subscripts.slice(0, -1).keys()) {
      const planes = groupBy(accesses, ({ subscripts }) => `${subscripts[position]}`);
      const indices = planes.map(([first]) => first!.subscripts[position]!);
      if (indices.some((index) => inputs.varies(index))) continue;
      const differences = indices
        .flatMap((index, at) =>
          indices
            .slice(0, at)
            .flatMap((other, before) =>
              [...planes[at]!, ...planes[before]!].some(isWrite) ? [index.minus(other)] : [],
            ),
        )
        .filter((difference) => known.admits([difference, difference.negated()]));
      if (differences.length === 0) continue;
      for (const plane of planes) {
        const array = { ...plane[0]!.array };
        for (const access of plane) access.array = array;
      }
      return differences;
    }
    return [];
  });
}
