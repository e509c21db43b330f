import { Budget, Polynomial } from "@x/base";
import { IntegerProgram, rationalShadow } from "@x/presburger";
import { expect, test } from "vitest";
import { grid, seeded } from "./random";

const NAMES = ["x", "y", "z"];
const budget = () => new Budget(200_000);

function constraint(kind, coefficients, constant) {
  const terms = coefficients.map((c, k) => ({ coefficient: BigInt(c), factors: [NAMES[k]] }));
  return { kind, form: Polynomial.sum(terms).plus(BigInt(constant)) };
}

function randomRows(random, size) {
  return Array.from({ length: random(1, 5) }, () =>
    constraint(
      random(0, 6) ? "nonnegative" : "zero",
      NAMES.map(() => random(-size, size)),
      random(-9, 9),
    ),
  );
}

/** At the point whose coordinates are these numerators over a denominator. */
function holds(constraints, point, denominator = 1n) {
  return constraints.every(({ kind, form }) => {
    const value =
      form.evaluate((name) => BigInt(point[NAMES.indexOf(name)])) + form.constantTerm * (denominator - 1n);
    return kind === "zero" ? value === 0n : value >= 0n;
  });
}

test("an integer program has the first point that enumeration finds, as constraints are added", () => {
  const random = seeded(7);
  const points = grid(3, 3).map((point) => point.map((value) => value + 3));
  const box = NAMES.map((_, k) =>
    constraint(
      "nonnegative",
      NAMES.map((_, j) => (j === k ? -1 : 0)),
      6,
    ),
  );
  const start = IntegerProgram.over(NAMES).with(box, budget());
  const seen = { moved: 0, empty: 0 };
  for (let run = 0; run < 1000; run++) {
    const rows = randomRows(random, [2, 7][run % 2]);
    let program = start;
    for (let count = 1; program !== undefined && count <= rows.length; count++) {
      program = program.with([rows[count - 1]], budget());
      const least = points.find((point) => holds(rows.slice(0, count), point));
      expect(program && NAMES.map((name) => Number(program.value(name)))).toEqual(least);
      seen.moved += least?.some((value) => value > 0) ?? false;
      seen.empty += least === undefined;
    }
  }
  expect(Math.min(seen.moved, seen.empty)).toBeGreaterThan(300);
});

test("a program refuses a variable that it doesn't have", () => {
  expect(() => IntegerProgram.over(["x"]).with([constraint("zero", [1, 1], 0)], budget())).toThrow(
    "no variable y",
  );
});

test("a rational shadow holds exactly where some fraction extends the point", () => {
  const random = seeded(8);
  const seen = { inside: 0, outside: 0 };
  for (let run = 0; run < 150; run++) {
    // With coefficients up to 2 and x and y in halves, any bound on z is a whole number of quarters, under 20 in size.
    const rows = randomRows(random, 2);
    const { constraints } = rationalShadow(rows, (name) => name !== "z", budget());
    for (const [x, y] of grid(2, 3)) {
      const isInside = grid(1, 80).some(([z]) => holds(rows, [2 * x, 2 * y, z], 4n));
      expect(holds(constraints, [x, y], 2n)).toBe(isInside);
      seen[isInside ? "inside" : "outside"]++;
    }
  }
  expect(Math.min(seen.inside, seen.outside)).toBeGreaterThan(1000);
});
