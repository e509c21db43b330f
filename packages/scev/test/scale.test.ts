import { asWritten } from "@x/ir";
import { readModule } from "@x/llvm";
import { expect, test } from "vitest";
import { Context, evaluate, Facts, print, substitute, unknownsOf } from "../src/index";
import { ScalarEvolution } from "../src/ir/index";

const range = (count, line) => Array.from({ length: count }, (_, k) => line(k)).join("\n");

function analyse(text) {
  const code = asWritten(readModule(text).functions[0]);
  const instructions = code.body.blocks.flatMap((block) => block.instructions);
  const value = (name) => instructions.find((instruction) => instruction.name === name);
  return { evolution: new ScalarEvolution(code), loops: code.loops.loops, value };
}

/** A loop whose phi comes back through `length` instructions. */
const chain = (length, operation) => `define void @f(i64 %n, i64 %m) {
entry:
  br label %loop
loop:
  %v0 = phi i64 [ 0, %entry ], [ %v${length}, %loop ]
${range(length, (k) => `  %v${k + 1} = ${operation(`%v${k}`, k)}`)}
  %c = icmp slt i64 %v${length}, %n
  br i1 %c, label %loop, label %exit
exit:
  ret void
}`;

const LONG = { timeout: 120_000 };

test("an induction through 100,000 additions", LONG, () => {
  const { evolution, loops, value } = analyse(chain(100_000, (x) => `add nsw i64 ${x}, 1`));
  expect(print(evolution.expressionOf(value("v100000")))).toBe("{100000,+,100000}<%loop>");
  expect(evaluate(evolution.backedgeCount(loops[0]).exact.integer, { unknown: () => 1_000_000n })).toBe(9n);
});

test("a long chain that doesn't fold is cut into unknowns", LONG, () => {
  const operations = [
    "mul i64 X, %m",
    "add i64 X, 1",
    "udiv i64 X, %n",
    "xor i64 X, %m",
    "add nsw i64 X, X",
    "lshr i64 X, 1",
  ];
  const { evolution, value } = analyse(chain(20_000, (x, k) => operations[k % 6].replaceAll("X", x)));
  expect(evolution.expressionOf(value("v20000")).size).toBeLessThan(500);
  expect(evolution.rangeOf(value("v19998"), "signed").min).toBeGreaterThanOrEqual(0n);
});

test("repeated squaring", LONG, () => {
  const { evolution, value } = analyse(
    chain(400, (x, k) => (k % 2 ? `mul i64 ${x}, ${x}` : `add i64 ${x}, %m`)),
  );
  expect(evolution.integerOf(value("v400"), "signed").size).toBeLessThan(500);
});

test("a counter that is advanced in a nest 50 deep", LONG, () => {
  const depth = 50;
  const { evolution, loops, value } = analyse(`define void @f() {
entry:
  br label %h0
${range(depth, (d) => {
  const [from, start] = d === 0 ? ["entry", "0"] : [`h${d - 1}`, `%s${d - 1}`];
  return `h${d}:
  %i${d} = phi i32 [ 0, %${from} ], [ %next${d}, %l${d} ]
  %s${d} = phi i64 [ ${start}, %${from} ], [ %sum, %l${d} ]
  br label %h${d + 1}
l${d}:
  %next${d} = add i32 %i${d}, 1
  %c${d} = icmp ult i32 %next${d}, 2
  br i1 %c${d}, label %h${d}, label %${d === 0 ? "exit" : `l${d - 1}`}`;
})}
h${depth}:
  %sum = add nsw i64 %s${depth - 1}, 1
  br label %l${depth - 1}
exit:
  %total = phi i64 [ %sum, %l0 ]
  ret void
}`);
  expect(print(evolution.expressionOf(value("total")))).toBe(String(2n ** 50n));
  expect(loops.map((loop) => evolution.backedgeCount(loop).constantMax)).toEqual(Array(depth).fill(1n));
});

test("a graph with 2^10,000 paths is walked once", LONG, () => {
  const context = new Context();
  const [x, y] = [context.unknown("%x", 32), context.unknown("%y", 32)];
  let expr = x;
  let plain = 1000n;
  for (let level = 0; level < 10_000; level++) {
    expr = context.add(context.udiv(expr, y), context.extremum("umax", expr, y));
    plain = BigInt.asUintN(32, plain / 7n + (plain > 7n ? plain : 7n));
  }
  const values = new Map([
    [x, 1000n],
    [y, 7n],
  ]);
  expect(unknownsOf(expr)).toHaveLength(2);
  expect(evaluate(expr, { unknown: (unknown) => values.get(unknown) }, "unsigned")).toBe(plain);
  const folded = substitute(expr, (node) =>
    values.has(node) ? context.constant(values.get(node), 32) : undefined,
  );
  expect(folded === context.constant(plain, 32)).toBe(true);
  expect(Facts.from().range(expr, "unsigned").max).toBeGreaterThanOrEqual(plain);
  expect(context.truncate(context.zeroExtend(expr, 64), 16).width).toBe(16);
});
