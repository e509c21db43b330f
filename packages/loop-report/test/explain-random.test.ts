import { iterationVector } from "@x/ir";
import { readModule } from "@x/llvm";
import { dependenceVectors, generateNest, printIr, Random, TraceOracle } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule, explainLoop } from "../src";

/** For each point, all that its arrows lead to. Arrows run forwards, so one pass from the end finds them. */
function reachable({ points, arrows }) {
  const sets = points.map(() => new Set());
  for (const { from, to } of arrows.toSorted((a, b) => b.from - a.from))
    for (const next of [to, ...sets[to]]) sets[from].add(next);
  return sets;
}

test("on random nests, every arrow is a conflict in the interpreter's trace, and every conflict follows from arrows", () => {
  const counts = { runs: 0, arrows: 0, free: 0, witnesses: 0, drawn: 0 };
  for (let seed = 0; seed < 45; seed++) {
    const module = readModule(printIr(generateNest(seed)));
    const loops = analyzeModule(module).flatMap((fn) => fn.loops);
    if (loops.filter(({ depth }) => depth === 1).length !== 1) continue;
    const explanation = explainLoop(module, loops[0].id);
    for (const dependence of loops
      .flatMap((loop) => loop.dependences.slice(0, 1))
      .filter(({ witness }) => witness)) {
      counts.witnesses++;
      counts.drawn += Number(
        explanation.run(explanation.sampleInput(dependence), dependence).witness !== null,
      );
    }

    const random = new Random(seed);
    const values = Object.fromEntries(
      explanation.parameters.map(({ name }) => [name, BigInt(random.between(2, 5))]),
    );
    const space = explanation.run({ values });
    const oracle = new TraceOracle(module.functions[0]);
    const { outcome, accesses } = oracle.observe({ values, seed });
    if (outcome.kind !== "returned" || space.caveats.length > 0 || accesses.length > 5000) continue;

    // Stretches and sibling loops can share an iteration vector, so a conflict may match several pairs of points.
    const inLoops = accesses.filter((access) => access.iteration !== undefined && !oracle.isScalar(access));
    const conflicts = dependenceVectors(inLoops).map(({ kind, source, sink }) => [
      kind,
      `${iterationVector(source.iteration)}`,
      `${iterationVector(sink.iteration)}`,
    ]);
    const vectorOf = (at) => `${space.points[at].iterations}`;
    const seen = new Set(conflicts.map((conflict) => conflict.join(" ")));
    const arrows = space.arrows.filter(({ kind }) => kind !== "scalar");
    expect(
      arrows.filter(({ kind, from, to }) => !seen.has(`${kind} ${vectorOf(from)} ${vectorOf(to)}`)),
      `seed ${seed}`,
    ).toEqual([]);
    const follows = new Set(
      reachable({ ...space, arrows }).flatMap((set, from) =>
        [...set].map((to) => `${vectorOf(from)} ${vectorOf(to)}`),
      ),
    );
    expect(
      conflicts.filter(([, from, to]) => from !== to && !follows.has(`${from} ${to}`)),
      `seed ${seed}`,
    ).toEqual([]);
    counts.runs++;
    counts.arrows += arrows.length;
    counts.free += Number(arrows.length === 0);
  }

  expect(counts.runs).toBeGreaterThan(25);
  expect(counts.arrows).toBeGreaterThan(200);
  expect(counts.free).toBeGreaterThan(5);
  expect(counts.drawn / counts.witnesses).toBeGreaterThan(0.95);
});
