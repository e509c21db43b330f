import { expect, test } from "vitest";
import { SCALE } from "./support/trees";
import { tryProgram } from "./support/trial";

test("expressions, ranges and counts of random loops agree with the interpreter", {
  timeout: 60_000 * SCALE,
}, () => {
  const tally = {};
  for (let seed = 0; seed < 120 * SCALE; seed++) expect(tryProgram(seed, 6, tally)).toBeUndefined();
  expect(tally.runs).toBeGreaterThan(300);
  expect(tally.recurrences).toBeGreaterThan(10_000);
  expect(tally.exact).toBeGreaterThan(200);
  expect(tally.symbolic).toBeGreaterThan(50);
  expect(tally.bounded).toBeGreaterThan(20);
});
