import { expect, test } from "vitest";
import { auditProgram, compileC } from "../src";

const module = await compileC(`int data[9], ids[] = {2, 1, 1};
void kernel(int n, int *a, int *b) {
  for (int i = 0; i < n; i++) a[i] = b[ids[i]];
}
void apart(void) { int other[9] = {0}; kernel(3, data, other); }
void same(void) { kernel(3, data, data); }
void overrun(void) { kernel(4, data, data); }`);

const loop = {
  line: 3,
  column: 3,
  depth: 1,
  tripCount: null,
  private: [],
  requires: [],
  reasons: [],
  dependences: [],
};
const parallel = { loops: [{ ...loop, verdict: "parallel" }], loads: [], argumentRanges: [] };
const ofIds = (claim) => ({ ...parallel, loads: [{ line: 3, column: 40, ...claim }] });

test.each([
  ["a true verdict", "apart", parallel, undefined],
  ["a false verdict", "same", parallel, /anti on data|flow on data/],
  ["a true range", "apart", ofIds({ range: { min: 1n, max: 2n } }), undefined],
  ["a false range", "apart", ofIds({ range: { min: 2n, max: 2n } }), /gives 1/],
  ["a false `unique`", "apart", ofIds({ isUnique: true }), /twice/],
  ["a false `increasing`", "apart", ofIds({ isIncreasing: true }), /not increasing/],
  [
    "a false range of an argument",
    "apart",
    { ...parallel, argumentRanges: [{ min: 0n, max: 2n }] },
    /argument 0 is 3/,
  ],
])("the audit of a program tells %s", (_name, entry, claims, fault) => {
  const { isDefined, faults } = auditProgram(module.symbol(entry), module.symbol("kernel"), claims);
  expect(isDefined).toBe(true);
  if (fault) expect(faults[0]).toMatch(fault);
  else expect(faults).toEqual([]);
});

test("a run with undefined behaviour shows nothing", () => {
  expect(auditProgram(module.symbol("overrun"), module.symbol("kernel"), parallel).isDefined).toBe(false);
});
