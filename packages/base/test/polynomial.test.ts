import fc from "fast-check";
import { expect, test } from "vitest";
import { Polynomial } from "../src";

const names = ["x", "y", "z"];
const polynomials = fc
  .array(fc.tuple(fc.bigInt(-6n, 6n), fc.array(fc.constantFrom(...names), { maxLength: 3 })), {
    maxLength: 5,
  })
  .map((terms) =>
    Polynomial.sum(terms.map(([coefficient, factors]) => ({ coefficient, factors: factors.toSorted() }))),
  );
const points = fc
  .array(fc.bigInt(-9n, 9n), { minLength: 3, maxLength: 3 })
  .map((values) => (name) => values[names.indexOf(name)]);
const settings = { seed: 1, numRuns: 300 };

test("arithmetic and substitution agree with evaluation", () => {
  fc.assert(
    fc.property(polynomials, polynomials, points, (a, b, at) => {
      const [x, y] = [a.evaluate(at), b.evaluate(at)];
      expect([a.plus(b), a.minus(b), a.times(b)].map((result) => result.evaluate(at))).toEqual([
        x + y,
        x - y,
        x * y,
      ]);
      const substituted = a.substitute((name) => (name === "y" ? b : undefined));
      expect(substituted.evaluate(at)).toBe(a.evaluate((name) => (name === "y" ? y : at(name))));
    }),
    settings,
  );
});

test("division and linear parts add up again, in canonical form", () => {
  fc.assert(
    fc.property(
      polynomials,
      polynomials.filter((b) => !b.isZero),
      (a, b) => {
        const { quotient, remainder } = a.dividedBy(b);
        expect(quotient.times(b).plus(remainder).toString()).toBe(a.toString());
        expect(a.times(b).dividedBy(b).quotient.equals(a)).toBe(true);
        const line = a.linearIn("x");
        expect(line?.slope.times(Polynomial.variable("x")).plus(line.rest).equals(a) ?? a.degree > 1).toBe(
          true,
        );
      },
    ),
    settings,
  );
});
