import {
  asWritten,
  formatBody,
  formatOperand,
  outermostPosition,
  prepareForAnalysis,
  promoteLocals,
} from "@x/ir";
import { expect, test } from "vitest";
import { readModule } from "../../src";
import { named, sample } from "../support";

const properties = ["declaredInside", "written", "alwaysWritten", "readBeforeWritten", "liveAfter"];

function scalars(prepared, loop = prepared.loops.loops[0]) {
  return prepared
    .scalarsOf(loop)
    .map((use) => [use.local.name, ...properties.filter((key) => use[key])].join(" "));
}

const module = readModule(sample);
const total = module.symbol("total");
const prepared = prepareForAnalysis(total);
const [loop] = prepared.loops.loops;

test("the body as written is left alone", () => {
  expect(formatBody(asWritten(total).body)).toBe(formatBody(readModule(sample).symbol("total").body()));
  expect(prepared.original(named(prepared.body, "arrayidx"))).toBe(named(total.body(), "arrayidx"));
  expect(prepared.originalBlock(loop.header)).toBe(total.body().blocks[1]);
});

test("without markers, a variable is fresh where its debug scope is entered", () => {
  expect(scalars(prepared).sort()).toEqual([
    "i written alwaysWritten readBeforeWritten",
    "n declaredInside written alwaysWritten",
    "n readBeforeWritten",
    "sum written alwaysWritten readBeforeWritten liveAfter",
  ]);
  const scratch = named(prepared.body, "scratch");
  expect([scratch.block.id, prepared.lifetimeLoop(scratch)?.id, prepared.localOf(scratch).inMemory]).toEqual([
    0,
    0,
    true,
  ]);
});

test("a variable whose scope outlasts the iteration is not fresh", () => {
  const outer = prepareForAnalysis(
    readModule(sample.replace('"scratch", scope: !5', '"scratch", scope: !4')).symbol("total"),
  );
  expect(outer.lifetimeLoop(named(outer.body, "scratch"))).toBeUndefined();
});

test("names and values just before the loop", () => {
  const uses = prepared.scalarsOf(loop);
  const visible = uses.filter(({ local }) => prepared.isVisible(local.variable, loop));
  expect(
    visible.map(({ local }) => `${local.name} = ${formatOperand(prepared.valueOnEntry(local, loop))}`).sort(),
  ).toEqual(["n = %n", "sum = 0"]);
  expect(total.arguments.map((argument) => prepared.localHolding(argument, loop).name)).toEqual(["p", "n"]);
  expect(
    uses
      .filter(({ phi }) => phi)
      .map(({ phi }) => prepared.localOf(phi).name)
      .sort(),
  ).toEqual(["i", "sum"]);
  expect(prepared.isVisible(module.symbol("limit").variable(), loop)).toBe(true);
});

test.each([
  ["hidden by a local", '!DILocalVariable(name: "sum", scope: !3', '!DILocalVariable(name: "n", scope: !4'],
  ["assigned since", "store i32 0, ptr %i,", "store i32 1, ptr %n.addr\nstore i32 0, ptr %i,"],
])("a parameter that is %s doesn't name its argument", (_name, from, to) => {
  const fn = readModule(sample.replace(from, to)).symbol("total");
  const changed = prepareForAnalysis(fn);
  expect(changed.localHolding(fn.arguments[1], changed.loops.loops[0])).toBeUndefined();
});

test("inlined code keeps its own line and the caller's", () => {
  const { position } = named(prepared.body, "mul");
  expect([position.line, outermostPosition(position).line]).toEqual([20, 8]);
});

function aroundLoop({ before = "", inside, after = "" }) {
  return readModule(`
    declare void @llvm.lifetime.start.p0(ptr)
    declare void @llvm.lifetime.end.p0(ptr)
    declare ptr @llvm.stacksave.p0()
    declare void @llvm.stackrestore.p0(ptr)
    declare void @leak(ptr)
    define void @f(i1 %c, i32 %n) {
      %t = alloca i32
      ${before}
      br label %loop
    loop:
      ${inside}
      br i1 %c, label %loop, label %exit
    exit:
      ${after}
      ret void
    }`).symbol("f");
}

const write = "store i32 0, ptr %t";
const read = "load i32, ptr %t";
const start = "call void @llvm.lifetime.start.p0(ptr %t)";
const end = "call void @llvm.lifetime.end.p0(ptr %t)";
const sometimes = (code) => `br i1 %c, label %then, label %join\nthen:\n${code}\nbr label %join\njoin:`;

test.each([
  ["written first", { inside: `${write}\n${read}` }, "written alwaysWritten", false],
  ["read after the loop", { inside: write, after: read }, "written alwaysWritten liveAfter", false],
  [
    "overwritten after the loop",
    { inside: write, after: `${write}\n${read}` },
    "written alwaysWritten",
    false,
  ],
  [
    "uninitialised and sometimes written",
    { inside: `${sometimes(write)}\n${read}` },
    "written readBeforeWritten",
    true,
  ],
  [
    "given the value that it had",
    { before: write, inside: `${read}\n${write}` },
    "written alwaysWritten readBeforeWritten",
    true,
  ],
  [
    "sometimes written and read afterwards",
    { inside: sometimes(write), after: read },
    "written liveAfter",
    true,
  ],
  [
    "started anew",
    { inside: `${start}\n${sometimes(write)}\n${read}\n${end}` },
    "declaredInside written",
    false,
  ],
])("a scalar that is %s", (_name, parts, expected, hasPhi) => {
  for (const prepare of [promoteLocals, prepareForAnalysis]) {
    const result = prepare(aroundLoop(parts));
    expect(scalars(result)).toEqual([`t ${expected}`]);
    expect(result.scalarsOf(result.loops.loops[0])[0].phi !== undefined).toBe(hasPhi);
  }
});

const throughPointer = "%q = load ptr, ptr %p\nstore i32 1, ptr %q";

test.each([
  ["volatile", { inside: "store volatile i32 0, ptr %t" }, true],
  ["passed to a call", { inside: "call void @leak(ptr %t)" }, true],
  ["read in part", { inside: `${write}\nload i8, ptr %t` }, true],
  [
    "pointed to from before the loop",
    { before: "%p = alloca ptr\nstore ptr %t, ptr %p", inside: throughPointer },
    true,
  ],
  [
    "pointed to within the iteration",
    { before: "%p = alloca ptr", inside: `store ptr %t, ptr %p\n${throughPointer}` },
    false,
  ],
  ["read as a float", { inside: `${write}\nload float, ptr %t` }, false],
])("whether a scalar that is %s stays in memory", (_name, parts, stays) => {
  expect(named(prepareForAnalysis(aroundLoop(parts)).body, "t") !== undefined).toBe(stays);
});

const leak = "call void @leak(ptr %t)";
const dynamic = "%v = alloca i32, i32 %n\ncall void @leak(ptr %v)";

test.each([
  ["starts and ends inside", { inside: `${start}\n${leak}\n${end}` }, "t", true],
  ["starts before", { before: start, inside: leak, after: end }, "t", false],
  ["may outlive the iteration", { inside: `${start}\n${leak}\n${sometimes(end)}` }, "t", false],
  [
    "is a VLA",
    { inside: `%s = call ptr @llvm.stacksave.p0()\n${dynamic}\ncall void @llvm.stackrestore.p0(ptr %s)` },
    "v",
    true,
  ],
  [
    "clang made for one expression",
    { before: "%agg.tmp = alloca i32", inside: "call void @leak(ptr %agg.tmp)" },
    "agg.tmp",
    true,
  ],
  ["has no markers", { inside: leak }, "t", false],
  ["comes from alloca()", { inside: dynamic }, "v", false],
])("whether an object that %s is fresh", (_name, parts, name, fresh) => {
  const result = prepareForAnalysis(aroundLoop(parts));
  expect(result.lifetimeLoop(named(result.body, name)) !== undefined).toBe(fresh);
});

test("the members of a split struct are named from its debug type", () => {
  const text = sample
    .replace("%sum = alloca float", "%sum = alloca %struct.cell")
    .replace(
      "store float 0.000000e+00, ptr %sum",
      "%at = getelementptr i8, ptr %sum, i64 12\nstore float 0.0, ptr %at",
    )
    .replace(/(load float|store float %add), ptr %sum/g, "$1, ptr %at")
    .replace("line: 4, type: !7", "line: 4, type: !34");
  const split = prepareForAnalysis(readModule(text).symbol("total"));
  const { local } = split.scalarsOf(split.loops.loops[0]).find(({ liveAfter }) => liveAfter);
  expect([local.name, local.whole.name, local.offset, local.type.name]).toEqual([
    "sum.level[2]",
    "sum",
    12,
    "unsigned int",
  ]);
});
