import { Budget, mod, Polynomial } from "@x/base";
import { extremum, findPoint, hasPoint, LabelledSystem, shadow } from "@x/presburger";
import { expect, test } from "vitest";
import { grid, seeded } from "./random";

const form = (terms, constant = 0) =>
  Object.entries(terms).reduce(
    (sum, [name, c]) => sum.plus(Polynomial.variable(name).times(BigInt(c))),
    Polynomial.of(BigInt(constant)),
  );
const atLeast = (terms, constant = 0) => ({ kind: "nonnegative", form: form(terms, constant) });
const zero = (terms, constant = 0) => ({ kind: "zero", form: form(terms, constant) });
const between = (low, terms, high) => [
  atLeast(terms, -BigInt(low)),
  { kind: "nonnegative", form: form(terms).negated().plus(BigInt(high)) },
];
const holds = (constraints, value) =>
  constraints.every(({ kind, form }) =>
    kind === "zero" ? form.evaluate(value) === 0n : form.evaluate(value) >= 0n,
  );
const budget = () => new Budget(200_000);
const NAMES = ["x", "y", "z"];
const POINTS = grid(3, 4).map((tuple) => (name) => BigInt(tuple[NAMES.indexOf(name)]));

function randomSystem(random) {
  const size = [1, 3, 9][random(0, 2)];
  const terms = () => Object.fromEntries(NAMES.map((name) => [name, random(-size, size)]));
  const rows = Array.from({ length: random(1, 5) }, () =>
    (random(0, 5) ? atLeast : zero)(terms(), random(-9, 9)),
  );
  return [...rows, ...NAMES.flatMap((name) => between(-4, { [name]: 1 }, 4))];
}

test("points, extrema and shadows agree with enumeration", () => {
  const random = seeded(1);
  const seen = { point: 0, empty: 0, exact: 0, inexact: 0 };
  for (let run = 0; run < 1200; run++) {
    const system = randomSystem(random);
    const inside = POINTS.filter((point) => holds(system, point));
    const found = findPoint(system, budget());
    expect(found.kind).toBe(inside.length > 0 ? "point" : "empty");
    seen[found.kind]++;
    if (found.kind === "empty") continue;
    expect(holds(system, (name) => found.point.get(name))).toBe(true);
    const objective = form({ x: random(-5, 5), y: random(-5, 5), z: random(-5, 5) });
    const values = inside.map((point) => Number(objective.evaluate(point)));
    expect(extremum(system, objective, "max", budget()).value).toBe(BigInt(Math.max(...values)));
    const kept = NAMES.slice(0, random(1, 2));
    const key = (point) => kept.map(point).join();
    const cast = shadow(system, (name) => kept.includes(name), budget());
    expect(cast.constraints.some(({ form }) => form.mentions((name) => !kept.includes(name)))).toBe(false);
    expect(inside.every((point) => holds(cast.constraints, point))).toBe(true);
    const covered = new Set(POINTS.filter((point) => holds(cast.constraints, point)).map(key));
    if (cast.exact) expect(covered.size).toBe(new Set(inside.map(key)).size);
    seen[cast.exact ? "exact" : "inexact"]++;
  }
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(100);
});

test("the constraints that a labelled system blames have no point among them", () => {
  const random = seeded(7);
  const seen = { point: 0, blamed: 0, spared: 0 };
  for (let run = 0; run < 600; run++) {
    const rows = randomSystem(random);
    // The box has no label, and so is always among the blamed.
    const labelOf = (index) => (index < rows.length - 2 * NAMES.length ? 1 << index : 0);
    const system = new LabelledSystem();
    for (const [index, { kind, form }] of rows.entries()) {
      const coefficients = NAMES.map((name) => Number(form.linearIn(name).slope.constantTerm));
      const variable = coefficients.findIndex((c) => c !== 0);
      if (labelOf(index) === 0)
        system.addBound(variable, coefficients[variable], -4 * coefficients[variable], 0);
      else system.add(kind, [0, 1, 2], coefficients, Number(form.constantTerm), labelOf(index));
    }
    const found = system.solve(budget(), run % 2 ? 1000 : 0);
    if (typeof found !== "number") {
      expect(holds(rows, (name) => BigInt(found[NAMES.indexOf(name)] ?? 0))).toBe(true);
      seen.point++;
      continue;
    }
    const blamed = rows.filter((_, index) => (labelOf(index) & ~found) === 0);
    expect(POINTS.some((point) => holds(blamed, point))).toBe(false);
    seen.blamed++;
    if (blamed.length < rows.length) seen.spared++;
  }
  expect(Math.min(...Object.values(seen))).toBeGreaterThan(50);
});

test("a change of basis with huge entries and an unbounded extra direction keeps the answer", () => {
  const random = seeded(2);
  const seen = { point: 0, empty: 0 };
  for (let run = 0; run < 300; run++) {
    let system = randomSystem(random);
    const expected = POINTS.some((point) => holds(system, point)) ? "point" : "empty";
    system.push(atLeast({ w: random(2, 9), x: random(-9, 9) }, -50));
    for (let step = 0; step < 6; step++) {
      const [target, source] = [0, random(1, 3)].map((k) => [...NAMES, "w"][(step + k) % 4]);
      const value = form({ [target]: 1, [source]: random(-9999, 9999) }, random(-99, 99));
      const replace = (name) => (name === target ? value : undefined);
      system = system.map(({ kind, form }) => ({ kind, form: form.substitute(replace) }));
    }
    const found = findPoint(system, budget());
    expect(found.kind).toBe(expected);
    if (found.kind === "point") expect(holds(system, (name) => found.point.get(name))).toBe(true);
    seen[found.kind]++;
  }
  expect(Math.min(seen.point, seen.empty)).toBeGreaterThan(50);
});

test.each([32n, 64n])("the first k at which a %d-bit product wraps into a window", (bits) => {
  const random = seeded(3);
  const modulus = 1n << bits;
  for (let run = 0; run < 40; run++) {
    const step = mod(BigInt(random(1, 2 ** 30)) ** 3n, modulus);
    const [low, high] = [modulus / 3n, modulus / 3n + modulus / 500n];
    let first = 0n;
    while (mod(step * first, modulus) < low || mod(step * first, modulus) > high) first++;
    const system = [atLeast({ k: 1 }), ...between(low, { k: step, q: -modulus }, high)];
    expect(extremum(system, form({ k: 1 }), "min", budget())).toEqual({ kind: "value", value: first });
    expect(hasPoint([...system, atLeast({ k: -1 }, first - 1n)], new Budget(2000))).toBe(false);
  }
});

test.each([
  ["a free variable", [atLeast({ x: 1 }, 5)], { x: 0n }],
  ["a negative range", between(-9, { x: 1 }, -3), { x: -3n }],
  [
    "a chain",
    [atLeast({ i: 1 }), atLeast({ j: 1, i: -1 }, -1), atLeast({ n: 1, j: -1 }, -1)],
    { i: 0n, j: 1n, n: 2n },
  ],
  ["no unit coefficient", [zero({ x: 7, y: -5 }, -4)], { x: 2n, y: 2n }],
  ["past 2⁵³", [zero({ x: 1, y: -(2n ** 52n) }, -1), atLeast({ y: 1 }, -2)], { x: 2n ** 53n + 1n, y: 2n }],
])("small point: %s", (_name, system, expected) => {
  expect(Object.fromEntries(findPoint(system, budget()).point)).toEqual(expected);
});

test("a shadow has no redundant constraint", () => {
  const system = [
    ...between(0, { i: 1 }, 99),
    atLeast({ n: 1, i: -2 }, -1),
    atLeast({ m: 1, n: -1 }),
    atLeast({ m: 1 }),
  ];
  const { constraints, exact } = shadow(system, (name) => name !== "i", budget());
  expect([constraints.map(({ form }) => `${form}`).sort(), exact]).toEqual([["m - n", "n - 1"], true]);
});

test("unbounded and empty extrema, and a budget that runs out", () => {
  const x = form({ x: 1 });
  expect(extremum([atLeast({ x: 1 })], x, "max", budget())).toEqual({ kind: "unbounded" });
  expect(extremum(between(1, { x: 3, y: 3 }, 2), x, "max", budget())).toEqual({ kind: "empty" });
  expect(findPoint([atLeast({ x: 1 }, -1)], new Budget(0))).toEqual({
    kind: "unknown",
    reason: "reached the limit of 0 solver steps",
  });
});
