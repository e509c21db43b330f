import { Context, evaluate, parse, print } from "@x/scev";
import { expect, test } from "vitest";
import { extractConstantFactor, regionOf, scalarDependences, validate, validateCondition } from "../src";

const context = new Context();
const outer = context.loop("%t");
const i = context.loop("%i", outer);
const j = context.loop("%j", i);
const inside = ["%x", "%half", "%rest", "%ratio", "%share", "%length", "%stale", "%element", "%address"];
const names = inside.map((name) => context.unknown(name, 64, { loop: i }));
const read = (text) => parse(context, text, { loops: [outer, i, j], names }).expr;
const region = regionOf([i], {
  "%half": { kind: "sdiv", operands: [read("{0,+,1}<%i>"), read("2")] },
  "%rest": { kind: "srem", operands: [read("{%n,+,1}<%i>"), read("3")] },
  "%ratio": { kind: "sdiv", operands: [read("%n"), read("%m")] },
  "%share": { kind: "urem", operands: [read("{0,+,1}<%i>"), read("%m")] },
  "%length": { kind: "load", address: read("(8 + %p)"), isUnchanged: true },
  "%stale": { kind: "load", address: read("%p"), isUnchanged: false },
  "%element": { kind: "load", address: read("{%p,+,8}<%i>"), isUnchanged: true },
  "%address": { kind: "cast", operand: read("{%p,+,8}<%i>") },
});

test.each([
  ["7", "integer", []],
  ["(4 + %n)", "parameter", ["%n"]],
  ["(3 * %n)", "parameter", ["%n"]],
  ["(%n * %m)", "parameter", ["(%n * %m)"]],
  ["(%n /u %m)", "parameter", ["(%n /u %m)"]],
  ["(%n umin %m)", "parameter", ["(%n umin %m)"]],
  ["(sext i32 %w to i64)", "parameter", ["%w"]],
  ["(zext i32 %w to i64)", "parameter", ["(zext i32 %w to i64)"]],
  ["{%n,+,%m}<%t>", "parameter", ["%n", "{0,+,%m}<%t>"]],
  ["{0,+,1,+,1}<%t>", "parameter", ["{0,+,1,+,1}<%t>"]],
  ["%ratio", "parameter", ["%ratio"]],
  ["%length", "parameter", ["%length"]],
  ["{{%n,+,2}<%i>,+,-1}<%j>", "induction", ["%n"]],
  ["({0,+,1}<%i> smax %n)", "induction", ["%n"]],
  ["({0,+,1}<%i> smin %n)", "induction", ["%n"]],
  ["({0,+,1}<%i> /u 4)", "induction", []],
  ["(zext i8 {0,+,1}<%i> to i64)", "induction", []],
  ["%half", "induction", []],
  ["%rest", "induction", ["%n"]],
  ["%address", "induction", ["%p"]],
])("%s is of the kind %s", (text, kind, parameters) => {
  const result = validate(read(text), region, j);
  expect(result.kind).toBe(kind);
  expect(new Set(result.parameters)).toEqual(
    new Set(parameters.map((each) => (each === "%w" ? context.unknown(each, 32) : read(each)))),
  );
});

test.each([
  ["(1 + {0,+,%n}<%i>)", "{1,+,%n}<%i>", /step that is not a constant/],
  ["{0,+,1,+,1}<%i>", "{0,+,1,+,1}<%i>", /not linear/],
  ["(%n * %half)", "(%half * %n)", /multiplies an induction/],
  ["(2 + ({0,+,1}<%i> umax %n))", "({0,+,1}<%i> umax %n)", /unsigned/],
  ["(%n /u {1,+,1}<%i>)", "(%n /u {1,+,1}<%i>)", /divides by more than a constant/],
  ["%share", "%share", /divides by more than a constant/],
  ["(%n + (2 * %x))", "%x", /computed inside/],
  ["%stale", "%stale", /may change/],
  ["%element", "%element", /address that changes/],
])("%s is invalid because of %s", (text, culprit, reason) => {
  const result = validate(read(text), region, j);
  expect(print(result.culprit)).toBe(print(read(culprit)));
  expect(result.reason).toMatch(reason);
});

test("null is an integer, and undef is invalid", () => {
  expect(validate(context.nullPointer(64), region).kind).toBe("integer");
  expect(validate(context.unknown("undef", 64), region)).toMatchObject({
    kind: "invalid",
    reason: "is undefined",
  });
});

test("a recurrence of the region is affine only inside its loop", () => {
  expect([j, i, undefined].map((scope) => validate(read("{0,+,1}<%j>"), region, scope).kind)).toEqual([
    "induction",
    "invalid",
    "invalid",
  ]);
});

test("the loads that were taken as parameters are listed", () => {
  expect(validate(read("(%length + {0,+,1}<%i>)"), region, i).loads).toEqual([read("%length")]);
});

test("a condition is affine if all its comparisons are", () => {
  const compare = (left, right) => ({ kind: "compare", operands: [read(left), read(right)] });
  const both = (...operands) => validateCondition({ kind: "and", operands }, region, i);
  expect(
    both(compare("{0,+,1}<%i>", "%n"), { kind: "not", operands: [compare("%m", "0")] }).parameters,
  ).toEqual([read("%n"), read("%m")]);
  expect(both(compare("%n", "0"), compare("%x", "0")).culprit).toBe(read("%x"));
});

test.each([
  ["{%n,+,%m}<%i>", []],
  ["(%length + %half)", []],
  ["(%x + %stale)", ["%x", "%stale"]],
  ["{0,+,1}<%j>", ["{0,+,1}<%j>"]],
])("the scalar dependences of %s in loop i are %j", (text, expected) => {
  expect(new Set(scalarDependences(read(text), region, i))).toEqual(new Set(expected.map(read)));
});

test.each([
  ["12", 12n],
  ["%n", 1n],
  ["(6 * %n * %m)", 6n],
  ["((4 * %n) + (6 * %m))", 2n],
  ["(-4 + (-8 * %n))", -4n],
  ["(3 + (4 * %n))", 1n],
  ["{0,+,(8 * %n)}<%i>", 8n],
  ["{4,+,6}<%i>", 2n],
])("the constant factor of %s is %s", (text, expected) => {
  const { factor, rest } = extractConstantFactor(read(text));
  const at = { unknown: ({ name }) => BigInt(name.charCodeAt(1)), iteration: () => 5n };
  expect(factor).toBe(expected);
  expect(BigInt.asIntN(64, factor * evaluate(rest, at))).toBe(BigInt.asIntN(64, evaluate(read(text), at)));
});
