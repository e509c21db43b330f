import { Budget, InputError, Polynomial } from "@x/base";
import { CLASSIC_OUTLINES } from "@x/testing";
import { expect, test } from "vitest";
import * as S from "../src";
import { ample, problemOf } from "./run";

const statement = { name: "S", iterators: ["i"], domain: "[n] -> { S[i] : 0 <= i < n }" };
const create = (fields) => S.createModel({ statements: [statement], ...fields }, ample());
const withStatement = (fields) => create({ statements: [{ ...statement, ...fields }] });
const generate = (tree, model = create({})) => S.generateLoops(model, tree, {}, ample());
const over = (form) => S.band([{ values: { S: S.affine(form) } }], S.LEAF);
const i = Polynomial.variable("i");

test.each([
  ["statements must be an array", () => create({ statements: undefined })],
  ["statements has S twice", () => create({ statements: [statement, statement] })],
  ["statements[0].domain has S[i] where S[i, j] belongs", () => withStatement({ iterators: ["i", "j"] })],
  ["statements[0].domain:1:", () => withStatement({ domain: "{ S[i] : i < }" })],
  ["statements[0].iterators has n, which is also a parameter", () => withStatement({ iterators: ["n"] })],
  ["dependences have T[j], which is no statement", () => create({ dependences: "{ S[i] -> T[j] }" })],
  ["context holds for no value", () => create({ context: "[n] -> { : n < n }" })],
  ["model must come from createModel", () => generate(S.LEAF, { statements: [statement] })],
  ["tree.kind must be", () => generate({ kind: "set" })],
  ["tree.members[0].values has no value for S", () => generate(S.band([{ values: {} }], S.LEAF))],
  ["tree.members[0].values.S uses j", () => generate(over(Polynomial.variable("j")))],
  ["tree.members[0].values.S.affine is not affine", () => generate(over(i.times(i)))],
  ["tree.filters leave out S", () => generate({ kind: "sequence", filters: [] })],
  ["the domain of S is unbounded", () => generate(over(i), withStatement({ domain: "{ S[i] : i >= 0 }" }))],
  ["nests[0] puts S in 0 loops", () => S.originalOrder(create({}), ["S"])],
  ["options.fusion must be", () => S.computeSchedule(create({}), { fusion: "all" }, ample())],
])("%s", (message, attempt) => {
  expect(attempt).toThrow(InputError);
  expect(attempt).toThrow(message);
});

test("a budget that runs out, at any point, is a value", () => {
  const { model, original, ...problem } = problemOf(CLASSIC_OUTLINES["jacobi 1-d"]);
  for (const attempt of [
    (budget) => S.createModel(problem, budget),
    (budget) => S.computeSchedule(model, {}, budget),
    (budget) => S.annotate(model, original, budget),
    (budget) => S.findViolation(model, original, budget),
    (budget) => S.distributeInnermost(model, original, budget),
    (budget) => S.generateLoops(model, original, {}, budget),
  ]) {
    const needed = ample();
    attempt(needed);
    for (let tenths = 0; tenths < 10; tenths++) {
      const limit = Math.floor((needed.spent * tenths) / 10);
      expect(attempt(new Budget(limit))).toEqual({
        kind: "unknown",
        reason: `reached the limit of ${limit} solver steps`,
      });
    }
  }
});

test("a cycle of dependences has no order, and an instance doesn't depend on itself", () => {
  const schedule = (dependences) => S.computeSchedule(create({ dependences }), {}, ample());
  expect(schedule("{ S[i] -> S[j] }")).toEqual({ kind: "unknown", reason: "found no order for S" });
  expect(schedule("{ S[i] -> S[i] }").members[0].coincident).toBe(true);
});

test("the bounds of a type don't change the schedule", () => {
  const outline = CLASSIC_OUTLINES["jacobi 2-d"];
  const [plain, bounded] = [undefined, "[n, m] -> { : -2147483648 <= n, m <= 2147483647 }"].map((context) => {
    const { model } = problemOf(outline, context);
    return S.flatSchedule(model, S.computeSchedule(model, {}, ample()));
  });
  expect(bounded).toBe(plain);
});

test.each(["lu", "cholesky", "jacobi 2-d"])("constant sizes don't change the schedule of %s", (name) => {
  const outline = CLASSIC_OUTLINES[name];
  const [plain, fixed] = [outline, outline.replace(/\bn\b/g, "1000").replace(/\bm\b/g, "500")].map((each) => {
    const { model } = problemOf(each);
    return S.flatSchedule(model, S.computeSchedule(model, {}, ample()));
  });
  expect(fixed).toBe(plain);
});

test("an order that is legal only at the given sizes is found", () => {
  const dependences = "{ S[i] -> S[j] : i <= 99 and 2j >= i + 160 }";
  const model = S.createModel({ statements: [statement], dependences }, ample());
  expect(S.findViolation(model, S.computeSchedule(model, {}, ample()), ample())).toBeUndefined();
});
