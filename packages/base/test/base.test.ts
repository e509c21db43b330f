import { expect, test } from "vitest";
import { Budget, ceilDiv, extendedGcd, floorDiv, formatDiagnostic, gcd, mod, withinBudget } from "../src";

test("rounding and divisors agree with floating point on small integers", () => {
  for (let a = -12; a <= 12; a++) {
    for (const b of [-6, -4, -1, 1, 3, 8]) {
      const [x, y] = [BigInt(a), BigInt(b)];
      const floor = Math.floor(a / b);
      expect([floorDiv(x, y), ceilDiv(x, y), mod(x, y)]).toEqual(
        [floor, Math.ceil(a / b), a - b * floor].map(BigInt),
      );
      const greatest = BigInt([8, 6, 4, 3, 2, 1].find((divisor) => a % divisor === 0 && b % divisor === 0));
      const bezout = extendedGcd(x, y);
      expect([gcd(x, y), bezout.gcd, x * bezout.x + y * bezout.y]).toEqual([greatest, greatest, greatest]);
    }
  }
});

test.each([
  [10, 100, "done"],
  [9, 100, { kind: "unknown", reason: "reached the limit of 9 solver steps" }],
  [100, 9, { kind: "unknown", reason: "reached the limit of 9 shared steps" }],
])("ten steps within a budget of %i and a parent of %i", (limit, parent, expected) => {
  const budget = new Budget(limit, undefined, new Budget(parent, "shared steps"));
  expect(withinBudget(() => budget.spend(10) ?? "done")).toEqual(expected);
});

test("other errors pass through a budget", () => {
  expect(() => withinBudget(() => BigInt("x"))).toThrow(SyntaxError);
});

test("a diagnostic leads with as much of its place as it has", () => {
  expect(formatDiagnostic({ file: "a.c", line: 3, message: "bad", help: "fix it" })).toBe(
    "a.c:3: bad\nfix it",
  );
  expect(formatDiagnostic({ message: "bad" })).toBe("bad");
});
