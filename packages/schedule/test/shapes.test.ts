import { CLASSIC_OUTLINES } from "@x/testing";
import { describe, expect, test } from "vitest";
import * as S from "../src";
import { ample, nodesOf, problemOf } from "./run";

const scheduled = (outline, options = {}) => {
  const { model } = problemOf(CLASSIC_OUTLINES[outline] ?? outline);
  return { model, tree: S.computeSchedule(model, options, ample()) };
};

const loopsOf = (model, tree, options = {}) => S.generateLoops(model, tree, options, ample());

/** Each band's members: `c` if coincident, `p` if parallel, and `-` otherwise. */
const flagsOf = (tree) =>
  S.bandsOf(tree)
    .map(({ members }) =>
      members.map((member) => (member.coincident ? "c" : member.parallel ? "p" : "-")).join(""),
    )
    .join(" ");

describe("the scheduler", () => {
  test.each([
    ["matrix product", "cc cc-"],
    ["jacobi 2-d", "---"],
    ["heat 3-d", "---p"],
    ["fdtd 2-d", "---"],
    ["gauss-seidel", "---"],
    ["cholesky", "---"],
    ["floyd-warshall", "- --"],
  ])("finds the known permutable bands of %s", (name, flags) => {
    expect(flagsOf(scheduled(name).tree)).toBe(flags);
  });

  const shifted = "for i 0 n\n  b[i] = a[i]\nfor i 0 n\n  c[i] = b[i+1] b[i]";
  test.each([
    ["keeps a free nest's order", "for i 0 n\n  for j 0 n\n    a[i,j] =", {}, "S0[i, j] -> [i, j]"],
    ["interchanges", "for i 0 n\n  for j 0 n\n    a[i,j] = a[i-1,j]", {}, "S0[i, j] -> [j, i]"],
    ["counts down", "down i 0 n\n  a[i] = a[i+1]", {}, "S0[i] -> [-i]"],
    ["skews and shifts", "jacobi 1-d", {}, "S0[t, i] -> [t, i + 2*t, 0]; S1[t, i] -> [t, i + 2*t + 1, 1]"],
    ["fuses with a shift", shifted, { fusion: "max" }, "S0[i] -> [i, 0]; S1[i] -> [i + 1, 1]"],
    ["won't lose a parallel loop to fusion", shifted, {}, "S0[i] -> [0, i]; S1[i] -> [1, i]"],
    ["fuses where it costs nothing", shifted.replace("b[i+1] ", ""), {}, "S0[i] -> [i, 0]; S1[i] -> [i, 1]"],
    [
      "distributes",
      "for i 0 n\n  a[i] = b[i-1]\n  b[i] =",
      { fusion: "none" },
      "S0[i] -> [1, i]; S1[i] -> [0, i]",
    ],
  ])("%s", (_name, outline, options, expected) => {
    const { model, tree } = scheduled(outline, options);
    expect(S.flatSchedule(model, tree)).toBe(`[n, m] -> { ${expected} }`);
  });
});

describe("generated loops", () => {
  const asWritten = (outline, change = (node) => node, context = undefined, options = {}) => {
    const { model, original } = problemOf(outline, context);
    return S.printLoops(loopsOf(model, S.mapBands(original, change), options)).replace(/\s+/g, " ");
  };
  const line = "for i 0 n\n  a[i] =";

  test.each([
    ["a stride", "for i 0 n\n  if i mod 3 = 1\n    a[i] =", "for (long i = 1; i < n; i += 3) S0(i);"],
    ["a loop that counts down", "down i 1 n\n  a[i] =", "for (long i = n - 1; i >= 1; i--) S0(i);"],
    ["a single value", "for i 0 n\n  if i = m\n    a[i] =", "if (m >= 0 && n >= m + 1) S0(m);"],
    [
      "an invariant guard",
      "for i 0 n\n  if m > 2\n    a[i] =",
      "if (m >= 3) for (long i = 0; i < n; i++) S0(i);",
    ],
    ["a statement that never runs", "for i 0 0\n  a[i] =", ""],
  ])("%s", (_name, outline, expected) => {
    expect(asWritten(outline)).toBe(expected);
  });

  test("an interchanged triangle has plain bounds", () => {
    expect(asWritten("for i 0 n\n  for j i n\n    a[i,j] =", (node) => S.permute(node, [1, 0]))).toBe(
      "for (long j = 0; j < n; j++) for (long i = 0; i < j + 1; i++) S0(i, j);",
    );
  });

  test("tiles count in elements, avoid reserved names, and use the context", () => {
    const tiled = (node) => S.tile(node, [64n]);
    expect(asWritten(line, tiled)).toBe(
      "for (long ii = 0; ii < n; ii += 64) for (long i = ii; i < min(ii + 64, n); i++) S0(i);",
    );
    expect(asWritten(line, tiled, "[n] -> { : n mod 64 = 0 }", { reserved: ["ii"] })).toBe(
      "for (long ii2 = 0; ii2 < n; ii2 += 64) for (long i = ii2; i < ii2 + 64; i++) S0(i);",
    );
  });

  test.each([
    ["a rectangle", "for i 0 n\n  for j 1 m\n"],
    ["a triangle", "for i 0 n\n  for j i n\n"],
  ])("full register tiles of %s have constant trip counts", (_name, head) => {
    const { model, original } = problemOf(`${head}    a[i,j] =\n    for k 0 m\n      a[i,j] = a[i,j]`);
    const tiles = S.tile(S.annotate(model, original, ample()), [4n, 16n], { separateFull: true });
    const sunk = S.mapBands(S.sink(tiles.child, 1), (node) => S.sink(node, 0));
    const test = nodesOf(loopsOf(model, { ...tiles, child: sunk })).find(({ otherwise }) => otherwise);
    const inside = nodesOf(test.body);
    expect(inside.filter(({ kind }) => kind === "for").map(({ trips }) => trips)).toEqual([
      16n,
      4n,
      undefined,
      16n,
      4n,
    ]);
    expect(inside.filter(({ kind }) => kind === "if")).toEqual([]);
  });

  test.each(["jacobi 2-d", "heat 3-d", "fdtd 2-d"])(
    "tiled %s has a parallel, guard-free loop for each statement",
    (name) => {
      const { model, tree } = scheduled(name);
      const waves = S.wavefront(
        S.tile(
          tree,
          tree.members.map(() => 32n),
        ),
      );
      const loops = nodesOf(loopsOf(model, S.distributeInnermost(model, waves, ample())));
      const innermost = loops.filter(({ kind, body }) => kind === "for" && body.kind === "call");
      expect(innermost.map(({ body, parallel }) => parallel && body.statement)).toEqual([
        ...model.statements.keys(),
      ]);
      expect(loops.filter(({ kind }) => kind === "for")[1].parallel).toBe(true);
    },
  );
});
