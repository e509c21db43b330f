import { Random } from "@x/testing";
import { expect, test } from "vitest";
import {
  atIteration,
  atScope,
  Context,
  divide,
  evaluate,
  isInvariant,
  parse,
  pointerBase,
  print,
  stepOf,
  substitute,
  UNBOUNDED,
} from "../src/index";
import { points, randomTree, SCALE, world } from "./support/trees";

function setting() {
  const context = new Context();
  const i = context.loop("%i");
  const j = context.loop("%j", i);
  const names = [context.unknown("%A", 64, { pointer: true }), context.unknown("%v", 64, { loop: j })];
  return { context, i, j, read: (text) => parse(context, text, { names, loops: [i, j] }).expr };
}

test.each([
  ["((%a + %b) + (-1 * %a))", "%b"],
  ["((1 + %a) * (-1 + %a))", "(-1 + (%a * %a))"],
  ["({0,+,8}<%j> + %A + {0,+,(8 * %m)}<%i>)", "{{%A,+,(8 * %m)}<%i>,+,8}<%j>"],
  ["({1,+,1}<%i> * {1,+,1}<%i>)", "{1,+,3,+,2}<%i>"],
  ["({0,+,1}<%j> + %v)", "({0,+,1}<%j> + %v)"],
  ["({%a,+,2}<%i> + {%b,+,-2}<%i>)", "(%a + %b)"],
  ["((%a /u 4) /u 8)", "(%a /u 32)"],
  ["(trunc i64 (256 + (sext i8 %c to i64)) to i8)", "%c"],
  ["(sext i32 (1 + %a) to i64)", "(sext i32 (1 + %a) to i64)"],
  ["(%a smax (%a smin %b))", "%a"],
  ["(3 umin (%a umin 7))", "(3 umin %a)"],
  ["(-1 umax %a)", "-1"],
  ["(%b umin_seq (%a umin_seq %b))", "(%b umin_seq %a)"],
  ["(ptrtoint ptr (4 + %A) to i64)", "(4 + (ptrtoint ptr %A to i64))"],
])("%s folds to %s", (text, folded) => {
  expect(print(setting().read(text))).toBe(folded);
});

test("steps, bases, invariance and exit values", () => {
  const { context, i, j, read } = setting();
  const address = read("{{%A,+,(8 * %m)}<%i>,+,8}<%j>");
  expect(print(stepOf(read("{0,+,1,+,2}<%i>")))).toBe("{1,+,2}<%i>");
  expect(print(context.sub(address, pointerBase(address)))).toBe("{{0,+,(8 * %m)}<%i>,+,8}<%j>");
  expect([isInvariant(address.operands[0], j), isInvariant(address.operands[0], i)]).toEqual([true, false]);
  const triangle = (loop) => read(loop === j ? "{0,+,1}<%i>" : "9");
  expect(print(atScope(address, i, triangle))).toBe("{%A,+,(8 + (8 * %m))}<%i>");
  expect(print(atScope(address, undefined, triangle))).toBe("(72 + (72 * %m) + %A)");
  expect(atScope(address, undefined, () => undefined)).toBe(address);
});

test("division and substitution", () => {
  const { read } = setting();
  const { quotient, remainder } = divide(read("{{(3 + %m),+,%m}<%i>,+,1}<%j>"), read("%m"));
  expect([quotient, remainder].map((expr) => print(expr))).toEqual(["{1,+,1}<%i>", "{3,+,1}<%j>"]);
  const swap = (to) => (expr) => (expr === read("%m") ? read(to) : undefined);
  expect(substitute(read("{0,+,%m}<%j>"), swap("0"))).toBe(read("0"));
  expect(substitute(read("{0,+,%m}<%j>"), swap("{0,+,1}<%j>"))).toBe(read("{0,+,1,+,2}<%j>"));
});

test("broken preconditions throw", () => {
  const { context, j, read } = setting();
  const other = new Context();
  expect(() => context.add(read("%a"), other.constant(1n, 64))).toThrow("another context");
  expect(() => other.zeroExtend(read("%a"), 128)).toThrow("another context");
  expect(() => other.counter(j)).toThrow("another context");
  expect(() => context.add(read("%a"), context.constant(1n, 32))).toThrow("widths 64 and 32");
  expect(() => context.recurrence([read("%v"), read("1")], j)).toThrow("varies in its loop");
});

test("every fold agrees with plain evaluation on all values, and the text round-trips", () => {
  let compound = 0;
  for (let seed = 0; seed < 500 * SCALE; seed++) {
    const scene = world(1 + (seed % 3));
    const { expr, plain } = randomTree(scene, new Random(seed), 3);
    compound += Number(expr.size > 3);
    for (const point of points(scene, [0n, 3n, 9n])) {
      if (evaluate(expr, point, "unsigned") !== plain(point.values))
        expect.fail(`seed ${seed}: ${print(expr)}`);
    }
    expect(parse(scene.context, print(expr), scene).expr === expr, print(expr)).toBe(true);
  }
  expect(compound).toBeGreaterThan(250);
});

test("division multiplies back, and the value at an iteration has the right binomials", () => {
  for (let seed = 0; seed < 120 * SCALE; seed++) {
    const scene = world(3);
    const { context, loops, names } = scene;
    const random = new Random(seed);
    const chain = Array.from({ length: random.between(2, 7) }, () => randomTree(scene, random, 0).expr);
    const recurrence = context.recurrence(chain, loops[1]);
    const at = atIteration(recurrence, loops[1], context.unknown("%inner", random.pick([7, 8, UNBOUNDED])));
    const { quotient, remainder } = divide(recurrence, names[0]);
    const restored = context.add(context.mul(quotient, names[0]), remainder);
    expect(isInvariant(at, loops[1])).toBe(true);
    for (const point of points(scene, [BigInt(random.between(0, 9)), BigInt(random.between(10, 127))])) {
      const expected = evaluate(recurrence, point);
      if (evaluate(at, point) !== expected || evaluate(restored, point) !== expected)
        expect.fail(`seed ${seed}`);
    }
  }
});
