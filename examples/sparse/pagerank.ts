import { compile, Engine } from "@x/sparsify";
import { fromDense, type Tensor, toDense } from "@x/tensor";

const outWeights = compile("w(i) = A(i,j)", { formats: { w: "dense" } });
const deadEndRank = compile("s = r(i) * (w(i) == 0)");
// A dead end has no entries to share its rank among, so any divisor but zero will do there.
const shares = compile("q(i) = r(i) / (w(i) + (w(i) == 0))");
const spread = compile("next(j) = damping * A(i,j) * q(i) + jump", { formats: { next: "dense" } });
const distance = compile("s = sum(i, abs(next(i) - r(i)))");

/**
 * The PageRank of each node, by power iteration. `links(i,j)` is the weight, at least 0, of the link from i to j.
 * A node with no links passes its rank to all nodes alike.
 */
export function pageRank(links: Tensor, damping = 0.85, tolerance = 1e-12): number[] {
  const size = links.shape[0]!;
  const engine = new Engine();
  const number = (result: ReturnType<Engine["run"]>) => {
    const value = Number(result.tensor.values[0]);
    result.free();
    return value;
  };
  try {
    const A = engine.store(links);
    const w = engine.run(outWeights, { A });
    let r = engine.store(fromDense([size], new Float64Array(size).fill(1 / size)));
    for (let change = Infinity; change > tolerance; ) {
      const jump = (1 - damping + damping * number(engine.run(deadEndRank, { r, w }))) / size;
      const q = engine.run(shares, { r, w });
      const next = engine.run(spread, { A, q, damping, jump });
      change = number(engine.run(distance, { next, r }));
      q.free();
      r.free();
      r = next;
    }
    return [...toDense(r.tensor)].map(Number);
  } finally {
    engine.dispose();
  }
}
