import { InputError, Polynomial } from "@x/base";
import { delinearize } from "@x/delinearize";
import { analyzeNest, strongSiv } from "@x/dependence";
import { findPoint } from "@x/presburger";
import { Context, exitCount, Facts } from "@x/scev";
import { expect, test } from "vitest";
import { checkNest, modelNest, regionOf, validateCondition } from "../src";

const loops = [{ name: "i", from: 1, to: "n" }];
const read = { kind: "read", array: "a", subscripts: ["i - 1"] };
const write = { kind: "write", array: "a", subscripts: ["i"] };
const shift = { loops, accesses: [read, write] };
const context = new Context();
const loop = context.loop("L");
const [k, n] = [context.counter(loop, 32), context.unknown("n", 32)];

const questions = [
  ["question.accesses[1].kind", { loops, accesses: [read, { ...write, kind: "store" }] }],
  ["question.accesses[1].kind", { loops, accesses: [read, { ...write, kind: "Write" }] }],
  ["question.accesses[0].subscripts", { loops, accesses: [{ ...read, subscripts: "i" }] }],
  ["question.loops[0].to", { ...shift, loops: [{ name: "i" }] }],
  ["question.loops[0].stride", { ...shift, loops: [{ name: "i", to: 9, stride: 2 }] }],
  ["question.loops[0].to", { ...shift, loops: [{ name: "i", to: 2.5 }] }],
  ["question.parameters.n.width", { ...shift, parameters: { n: { width: "32" } } }],
  ["question.accesses", { loops }],
];

test.each(questions)("a malformed question names %s", (field, question) => {
  for (const ask of [analyzeNest, modelNest, (each) => checkNest(each, ["reverse(i)"])]) {
    expect(() => ask(question)).toThrow(InputError);
    expect(() => ask(question)).toThrow(`${field}:`);
  }
});

test("the same question, well formed, is answered", () => {
  expect(analyzeNest(shift)[0].verdict).toBe("carried");
  expect(checkNest(shift, [{ kind: "reverse", loops: ["i"] }]).legality).toBe("illegal");
});

test.each([
  ["transformations[0].kind", () => checkNest(shift, [{ kind: "Reverse", loops: ["i"] }])],
  ["transformations[0].amount", () => checkNest(shift, [{ kind: "shift", loops: ["i"], amount: 1 }])],
  ["transformations must be a list", () => checkNest(shift, "reverse(i)")],
  ["an operand must be an expression", () => context.add(n, 1)],
  ["value must be a bigint", () => context.constant(1, 32)],
  ["signedness must be", () => context.extend(n, "s", 64)],
  ["facts must be", () => exitCount(loop, ["slt", k, n])],
  ["predicate must be", () => exitCount(loop, ["<", k, n], Facts.from())],
  ["accesses[0].offset", () => delinearize([n], 4n)],
  ["elementSize", () => delinearize([{ offset: n }], 4)],
  ["a pair's source", () => strongSiv({ source: "i", sink: "i" }, { counter: "i" })],
  ["definitions.x.kind", () => regionOf([], { x: { kind: "Load" } })],
  ["condition.kind", () => validateCondition({ kind: "lt", operands: [k, n] }, regionOf([]))],
  ["a constraint's kind", () => findPoint([{ kind: "equal", form: Polynomial.of(1n) }])],
])("an error says: %s", (field, call) => {
  expect(call).toThrow(InputError);
  expect(call).toThrow(field);
});
