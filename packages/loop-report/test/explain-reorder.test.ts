import { InputError } from "@x/base";
import { readModule } from "@x/llvm";
import { compileC, generateNest, printIr, Random } from "@x/testing";
import { expect, test } from "vitest";
import { explainLoop } from "../src";

/** A longer run sets these. */
const FIRST = Number(process.env.FIRST_SEED ?? 0);
const NESTS = Number(process.env.NESTS ?? 50);

/** A nest with statements before, between and after its inner loops, some on one line, and sums in scalars. */
function imperfectNest(seed) {
  const random = new Random(seed);
  const subscript = (names) => `${random.pick(names)} + ${random.pick([0, 1, 1, 1, 1, 2])}`;
  const element = (names, arrays) =>
    `${random.pick(arrays)}[${names[0]} + ${random.pick([1, 1, 1, 0])}][${subscript(names.slice(-2))}]`;
  const statement = (names, sums) => {
    const value =
      random.chance(0.5) && sums.length > 0 ? random.pick(sums) : element(names, ["a", "b", "in", "in"]);
    const guard = random.chance(0.15) ? `if (${random.pick([`${names.at(-1)} > 1`, "in[0][0] > 0"])}) ` : "";
    return random.chance(0.5) && sums.length > 0
      ? `${guard}${random.pick(sums)} += ${element(names, ["a", "in", "in"])};`
      : `${guard}${element(names, ["a", "b"])} = ${value};`;
  };
  const loop = (outer, outerSums) => {
    const name = "ijk"[outer.length];
    const names = [...outer, name];
    const header = random.pick([
      `int ${name} = 0; ${name} < n; ${name}++`,
      `int ${name} = 0; ${name} < n; ${name}++`,
      `int ${name} = n - 1; ${name} >= 0; ${name}--`,
      `int ${name} = ${outer.at(-1) ?? 1}; ${name} < n; ${name}++`,
    ]);
    const inner =
      outer.length === 0 ? random.pick([1, 1, 1, 2]) : Number(outer.length === 1 && random.chance(0.5));
    const sums = inner > 0 && random.chance(0.5) ? [...outerSums, `s${name}`] : outerSums;
    const parts = sums === outerSums ? [] : [`int s${name} = ${random.pick(["0", "in[i][0]"])};`];
    for (let count = 0; count < inner; count++)
      parts.push(...(random.chance(0.3) ? [statement(names, sums)] : []), loop(names, sums));
    if (inner === 0 || random.chance(0.3)) parts.push(statement(names, sums));
    if (sums !== outerSums) parts.push(`${element(names, ["b"])} = s${name};`);
    return `for (${header}) {${parts.map((part) => random.pick(["\n", "\n", " "]) + part).join("")}\n}`;
  };
  return `void f${seed}(int n, int a[restrict][20], int b[restrict][20], const int in[][20]) {\n${loop([], [])}\n}`;
}

/** One or two of the playground's moves, on loops that lie inside one another. */
function movesFor({ loops }, random) {
  const move = () => {
    const inner = random.pick(loops);
    const parent = loops.find(({ id }) => id === inner.parent);
    if (parent === undefined) return `${random.pick(["reverse", "distribute"])}(${inner.id})`;
    const both = `${(random.chance(0.3) && parent.parent) || parent.id},${inner.id}`;
    return random.pick([
      `interchange(${both})`,
      `interchange(${both})`,
      `skew(${both},1)`,
      `tile(${both},2)`,
      `reverse(${inner.id})`,
      `distribute(${inner.id})`,
    ]);
  };
  return Array.from({ length: random.between(1, 2) }, move);
}

/** Holds the picture against the ruling, which the solver finds without running anything. */
function check(explanation, moves, counts, context) {
  let transformed: ReturnType<typeof explanation.transform>;
  try {
    transformed = explanation.transform(explanation.fit(moves));
  } catch (error) {
    if (error instanceof InputError && /has only one part/.test(error.message)) return;
    throw error;
  }
  const { legality, dependence } = transformed.legality;
  if (legality !== "legal" && legality !== "illegal") return;
  const input = explanation.sampleInput(dependence ?? undefined);
  if (legality === "legal" && "n" in input.values) input.values.n = 4n;
  const space = explanation.run(input, dependence ?? undefined);
  const reordering = transformed.reorder(space, input);
  if (reordering === null) return;
  const { order, reversed, isSplit, isWitnessReversed } = reordering;
  const message = `${moves} in\n${context}`;
  const isImperfect = new Set(space.points.map(({ stretch }) => stretch)).size > 1;
  if (legality === "legal") {
    expect(reversed, message).toEqual([]);
    const backward = space.arrows.filter(
      ({ from, to, isUncertain }) =>
        !isUncertain && order.includes(to) && order.indexOf(from) > order.indexOf(to),
    );
    if (!isSplit) expect(backward, message).toEqual([]);
    if (space.arrows.length > 0) counts[isImperfect ? "imperfect" : "legal"]++;
  } else if (space.witness !== null) {
    // Tiles with no fixed start may begin anywhere, and the picture shows only one choice.
    if (!`${moves}`.includes("tile")) expect(isWitnessReversed, message).toBe(true);
    const { sourceIteration, sinkIteration } = dependence.witness;
    const { from, to } = space.witness;
    if (!space.points[to].label.includes("#") && !space.points[from].label.includes("#"))
      expect([space.points[from].label, space.points[to].label], message).toEqual([
        expect.stringContaining(sourceIteration),
        expect.stringContaining(sinkIteration),
      ]);
    counts.illegal++;
  } else counts.undrawn++;
}

const seeds = Array.from({ length: NESTS }, (_, at) => FIRST + at);

test("on imperfect nests, a legal order reverses no arrow, and an illegal one reverses its witness", async () => {
  const counts = { legal: 0, imperfect: 0, illegal: 0, undrawn: 0 };
  const module = await compileC(seeds.map(imperfectNest).join("\n"));
  for (const seed of seeds) {
    const explanation = explainLoop(module, `f${seed}#1`);
    const random = new Random(seed);
    for (let count = 0; count < 3; count++)
      check(explanation, movesFor(explanation, random), counts, imperfectNest(seed));
  }
  expect(Math.min(counts.imperfect, counts.illegal), JSON.stringify(counts)).toBeGreaterThan(NESTS / 3);
  expect(counts.undrawn).toBeLessThan(counts.illegal / 10);
});

test("the same holds with guards, jumps, wrap-around and aliasing", () => {
  const counts = { legal: 0, imperfect: 0, illegal: 0, undrawn: 0 };
  for (const seed of seeds) {
    const explanation = explainLoop(readModule(printIr(generateNest(seed))), `nest${seed}#1`);
    const random = new Random(seed);
    for (let count = 0; count < 2; count++)
      check(explanation, movesFor(explanation, random), counts, `nest ${seed}`);
  }
  expect(Math.min(counts.legal + counts.imperfect, counts.illegal), JSON.stringify(counts)).toBeGreaterThan(
    NESTS / 12,
  );
});
