import { fromDense, toDense } from "@x/tensor";
import fc from "fast-check";
import { expect, test } from "vitest";
import { conjugateGradients } from "../sparse/conjugate-gradients";
import { pageRank } from "../sparse/pagerank";
import { countTriangles } from "../sparse/triangles";

const size = 30;
const nodes = Array.from({ length: size }, (_, node) => node);
const table = (element) => nodes.map((i) => nodes.map((j) => element(i, j)));
const stored = (rows, format) => fromDense([size, size], rows.flat(), { format });
const sum = (term) => nodes.reduce((total, node) => total + term(node), 0);
const coins = fc
  .sample(fc.noBias(fc.nat(4)), { seed: 6, numRuns: size * size })
  .map((roll) => Number(roll === 0));
const symmetric = table((i, j) => coins[Math.max(i, j) * size + Math.min(i, j)]);

test.each(["csr", "csc", "coo"])("PageRank on %s is the fixed point of the random surfer", (format) => {
  const links = table((i, j) => (i % 7 === 0 ? 0 : coins[i * size + j] * (1 + (j % 3))));
  const ranks = pageRank(stored(links, format));
  const chance = (i, j) => (links[i].some(Boolean) ? links[i][j] / sum((k) => links[i][k]) : 1 / size);
  for (const j of nodes)
    expect(ranks[j]).toBeCloseTo(0.15 / size + 0.85 * sum((i) => ranks[i] * chance(i, j)), 10);
  expect(sum((node) => ranks[node])).toBeCloseTo(1, 10);
});

test.each(["csr", "dcsr", "dense"])("triangles on %s are those that enumeration finds", (format) => {
  const expected = sum((i) =>
    sum((j) => sum((k) => Number(i > j && j > k) * symmetric[i][j] * symmetric[j][k] * symmetric[i][k])),
  );
  expect(expected).toBeGreaterThan(5);
  expect(countTriangles(stored(symmetric, format))).toBe(expected);
});

test("conjugate gradients recovers a known solution", () => {
  const rows = table((i, j) => (i === j ? 1 + sum((k) => symmetric[i][k]) : -symmetric[i][j]));
  const solution = nodes.map(Math.sin);
  const b = fromDense(
    [size],
    rows.map((row) => sum((j) => row[j] * solution[j])),
  );
  const { x, iterations } = conjugateGradients(stored(rows, "csr"), b);
  for (const [node, value] of toDense(x).entries()) expect(value).toBeCloseTo(solution[node], 8);
  expect(iterations).toBeLessThanOrEqual(size);
  expect(() => conjugateGradients(stored(rows, "csr"), b, 1e-10, 2)).toThrow("no convergence");
});
