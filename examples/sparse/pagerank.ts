import { fromDense, type Tensor } from "@x/tensor";
import { compile } from "./backend";

// Stored by columns, the links into a node are together, so threads can share the product.
const transitions = compile("w(i) = A(i,j); T(i,j) = stored(A(i,j) / w(i))", {
  formats: { w: "dense", T: "csc" },
  outputs: ["w"],
});
const iteration = compile(
  `jump = (1 - damping + damping * sum(i, r(i) * (w(i) == 0))) / size
   next(j) = damping * sum(i, T(i,j) * r(i)) + jump
   change = sum(i, abs(next(i) - r(i)))`,
  { outputs: ["next"] },
);

/**
 * The PageRank of each node, by power iteration. `A(i,j)` is the weight, above 0, of the link from i to j.
 * A node with no links passes its rank to all nodes alike.
 */
export function pageRank(A: Tensor, damping = 0.85, tolerance = 1e-12): Tensor {
  const size = A.shape[0]!;
  const { w, T } = transitions.runAll({ A }) as Record<"w" | "T", Tensor>;
  let r = fromDense([size], new Float64Array(size).fill(1 / size));
  for (;;) {
    const { next, change } = iteration.runAll({ T, w, r, damping, size });
    if (Number(change!.values[0]) <= tolerance) return next!;
    r = next!;
  }
}
