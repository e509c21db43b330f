import { fromDense, toDense } from "@x/tensor";
import fc from "fast-check";
import { expect, test } from "vitest";
import { breadthFirstSearch } from "../sparse/breadth-first-search";
import { conjugateGradients } from "../sparse/conjugate-gradients";
import { graphAttention } from "../sparse/graph-attention";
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

test.each(["csr", "dcsr"])("PageRank on %s is the fixed point of the random surfer", (format) => {
  const links = table((i, j) => (i % 7 === 0 ? 0 : coins[i * size + j] * (1 + (j % 3))));
  const ranks = toDense(pageRank(stored(links, format)));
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

test("breadth-first search gives the levels that relaxing every edge does", () => {
  const edges = table((i, j) =>
    j % 9 === 8 || (i + j) % 5 === 0 ? 0 : coins[i * size + j] * (j % 2 ? 1 : -1),
  );
  let levels = nodes.map((node) => (node === 1 ? 0 : Infinity));
  for (const _ of nodes)
    levels = nodes.map((j) =>
      Math.min(levels[j], ...nodes.map((i) => (edges[i][j] ? levels[i] + 1 : Infinity))),
    );
  expect(new Set(levels).size).toBeGreaterThan(3);
  expect([...toDense(breadthFirstSearch(stored(edges, "csr"), 1))]).toEqual(
    levels.map((level) => (level === Infinity ? -1 : level)),
  );
});

test("graph attention is the softmax-weighted mean of each node's neighbours", () => {
  const edges = table((i, j) => (i === 3 ? 0 : symmetric[i][j]));
  const [features, weights, a, b] = [
    nodes.map((i) => [Math.sin(i), Math.cos(3 * i)]),
    [
      [300, 2],
      [-1, 0.5],
    ],
    [1, -2],
    [5, 1],
  ];
  const H = features.map(([u, v]) => [0, 1].map((k) => u * weights[0][k] + v * weights[1][k]));
  const vector = (values) => fromDense([2], values);
  const inputs = {
    A: stored(edges, "csr"),
    X: fromDense([size, 2], features.flat()),
    W: fromDense([2, 2], weights.flat()),
    a: vector(a),
    b: vector(b),
  };
  const result = toDense(graphAttention(inputs));
  for (const i of nodes) {
    const raw = nodes.map((j) => H[i][0] * a[0] + H[i][1] * a[1] + H[j][0] * b[0] + H[j][1] * b[1]);
    const scores = raw.map((score, j) => (edges[i][j] ? Math.max(score, 0.2 * score) : -Infinity));
    const share = (j) => (edges[i][j] ? Math.exp(scores[j] - Math.max(...scores)) : 0);
    for (const k of [0, 1])
      expect(result[2 * i + k]).toBeCloseTo(sum((j) => share(j) * H[j][k]) / (sum(share) || 1), 8);
  }
});
