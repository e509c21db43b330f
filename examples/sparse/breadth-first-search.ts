import { fromCoo, fromDense, type Tensor, toCoo } from "@x/tensor";
import { compile } from "./backend";

// The frontier is sparse, so a step reads only the rows of its nodes. What a wide one reaches is best kept dense.
const step = `reached(j) = frontier(i) * stored(A(i,j), 1)
              frontier(j) = (reached(j) > 0) * (level(j) < 0)`;
const [narrow, wide] = ["s", "dense"].map((reached) =>
  compile(step, { formats: { reached, frontier: "s" } }),
);

/** The number of edges on a shortest path from `source` to each node, or −1. Each stored `A(i,j)` is an edge from i to j. */
export function breadthFirstSearch(A: Tensor, source: number): Tensor {
  const shape = [A.shape[0]!];
  const level = new Float64Array(shape[0]!).fill(-1);
  let frontier = fromCoo({ shape, coordinates: [[source]], values: [1] });
  for (let depth = 0; frontier.values.length > 0; depth++) {
    const nodes = toCoo(frontier).coordinates[0]!;
    for (let at = 0; at < nodes.length; at++) level[nodes[at]!] = depth;
    frontier = (100 * nodes.length < level.length ? narrow : wide)!.run({ A, frontier, level });
  }
  return fromDense(shape, level);
}
