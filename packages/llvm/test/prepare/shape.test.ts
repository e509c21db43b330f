import { Interpreter, prepareForAnalysis, verifyBody } from "@x/ir";
import { expect, test } from "vitest";
import { readModule } from "../../src";
import { instructionsOf, named } from "../support";

function prepare(text) {
  const prepared = prepareForAnalysis(readModule(text).symbol("f"));
  expect(verifyBody(prepared.body)).toBeUndefined();
  return prepared;
}

const opsOf = ({ body }) => instructionsOf(body).map(({ op }) => op);

/** `while (c) { int t; if (d) continue; … }`, with the slot in memory or already promoted. */
const withCleanup = (inMemory) =>
  `
  define i32 @f(i1 %c, i1 %d) {
  entry:
    ${inMemory ? "%cleanup.dest.slot = alloca i32" : ""}
    br label %head
  head:
    %count = phi i32 [ 0, %entry ], [ %next, %cleanup ], [ %next, %tail ]
    br i1 %c, label %body, label %exit
  body:
    br i1 %d, label %skip, label %work
  skip:
    ${inMemory ? "store i32 2, ptr %cleanup.dest.slot" : ""}
    br label %cleanup
  work:
    ${inMemory ? "store i32 0, ptr %cleanup.dest.slot" : ""}
    br label %cleanup
  cleanup:
    %cleanup.dest.slot.0 = ${inMemory ? "load i32, ptr %cleanup.dest.slot" : "phi i32 [ 2, %skip ], [ 0, %work ]"}
    switch i32 %cleanup.dest.slot.0, label %never [ i32 0, label %tail  i32 2, label %head ]
  tail:
    br label %head, !llvm.loop !0
  never:
    unreachable
  exit:
    ret i32 %count
  }
  !0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}`.replace(
    "br i1 %d",
    "%next = add i32 %count, 1\nbr i1 %d",
  );

test.each([true, false])("a continue past a cleanup is no exit (slot in memory: %s)", (inMemory) => {
  const prepared = prepare(withCleanup(inMemory));
  const [loop, ...others] = prepared.loops.loops;
  expect([loop.exiting.map(({ name }) => name), loop.latches.length, loop.mustProgress, others]).toEqual([
    ["head"],
    1,
    true,
    [],
  ]);
  expect(opsOf(prepared).filter((op) => op === "switch" || op === "phi")).toEqual(["phi"]);
});

test.each([
  [
    "two source loops stay two",
    ", !llvm.loop !1",
    [
      [1, false],
      [2, true],
    ],
  ],
  ["back edges of one loop are joined", ", !llvm.loop !0", [[1, true]]],
  ["an unmarked back edge need not make progress", "", [[1, false]]],
])("at a shared header, %s", (_name, outerMetadata, expected) => {
  const { loops } = prepare(`
    define void @f(i1 %c) {
    entry:
      br i1 %c, label %head, label %exit
    head:
      %k = phi i32 [ 0, %entry ], [ 1, %head ], [ 2, %tail ]
      br i1 %c, label %head, label %tail, !llvm.loop !0
    tail:
      br i1 %c, label %head, label %exit${outerMetadata}
    exit:
      ret void
    }
    !0 = distinct !{!0, !{!"llvm.loop.mustprogress"}}
    !1 = distinct !{!1}`).loops;
  expect(loops.map(({ depth, mustProgress }) => [depth, mustProgress])).toEqual(expected);
  expect(loops.every(({ preheader, latches }) => preheader && latches.length === 1)).toBe(true);
});

const caller = (callee, call = "call void @g(ptr %p)") => `
  declare void @leak(ptr)
  ${callee}
  define void @f(ptr %p, i1 %c) mustprogress personality ptr @leak {
    br label %loop
  loop:
    ${call}
    br i1 %c, label %loop, label %exit
  exit:
    ret void
  pad:
    landingpad { ptr, i32 } cleanup
    unreachable
  }`;
const invoke = "invoke void @g(ptr %p) to label %next unwind label %pad\nnext:";
const callee = (code, linkage = "") => `define ${linkage} void @g(ptr noalias %q) {\n${code}\nret void\n}`;

test.each([
  ["small", caller(callee("store i8 0, ptr %q")), true],
  ["interposable", caller(callee("store i8 0, ptr %q", "weak")), false],
  ["recursive", caller(callee("call void @g(ptr %q)")), false],
  ["large", caller(callee("store i8 0, ptr %q\n".repeat(200))), false],
  ["called with other arguments", caller(callee(""), "call void @g(i32 1)"), false],
  ["using alloca()", caller(callee("%n = load i32, ptr %q\n%v = alloca i8, i32 %n")), false],
  ["invoked, and cannot unwind", caller(callee("store i8 0, ptr %q"), invoke), true],
  ["invoked, and may unwind", caller(callee("call void @leak(ptr %q)"), invoke), false],
])("whether a callee that is %s is inlined", (_name, text, inlined) => {
  const callsCallee = instructionsOf(prepare(text).body).some(({ operands }) => operands[0]?.name === "g");
  expect(callsCallee).toBe(!inlined);
});

test("a callee's objects are new in each call, and its loops stay its own", () => {
  const prepared = prepare(
    caller(
      callee(
        "%v = alloca [8 x i8]\nbr label %spin\nspin:\ncall void @leak(ptr %v)\n%c = load i1, ptr %q\nbr i1 %c, label %spin, label %out\nout:",
      ),
    ),
  );
  expect(prepared.loops.loops.map(({ inlined, mustProgress }) => [inlined, mustProgress])).toEqual([
    [false, true],
    [true, false],
  ]);
  expect(prepared.lifetimeLoop(named(prepared.body, "v"))).toBe(prepared.loops.loops[0]);
});

test.each(["i64", "<2 x float>"])("a struct that is passed as %s leaves memory", (type) => {
  const second = `define float @second(${type} %both) {
    %copy = alloca { float, float }
    store ${type} %both, ptr %copy
    %at = getelementptr float, ptr %copy, i64 1
    %y = load float, ptr %at
    ret float %y
  }`;
  const prepared = prepare(
    caller(second, `%v = load ${type}, ptr %p\n%y = call float @second(${type} %v)\nstore float %y, ptr %p`),
  );
  expect(opsOf(prepared).filter((op) => op !== "br")).toEqual([
    "load",
    "getelementptr",
    "load",
    "store",
    "ret",
  ]);
});

test("a constant branch of the user's own keeps its loop", () => {
  const text = "define void @f() {\nbr i1 false, label %a, label %b\na:\nbr label %a\nb:\nret void\n}";
  expect(prepare(text).loops.loops).toHaveLength(1);
});

const repeat = (count, line) => Array.from({ length: count }, (_, k) => line(k)).join("\n");

test.each([
  [
    "a chain of 100,000 instructions",
    33_334,
    (k) => `%a${k} = load i32, ptr %x\n%b${k} = add i32 %a${k}, 1\nstore i32 %b${k}, ptr %x`,
  ],
  [
    "10,000 blocks that may each leave",
    10_000,
    (k) =>
      `%a${k} = load i32, ptr %x\n%b${k} = add i32 %a${k}, 1\nstore i32 %b${k}, ptr %x\nbr i1 %c, label %exit, label %n${k}\nn${k}:`,
  ],
])(
  "%s",
  (_name, count, line) => {
    const { body } = prepare(`define i32 @f(i1 %c) {
    %x = alloca i32\nstore i32 0, ptr %x\nbr label %loop
    loop:\n${repeat(count, line)}\nbr i1 %c, label %loop, label %exit
    exit:\n%r = load i32, ptr %x\nret i32 %r\n}`);
    expect(new Interpreter().run(body, [0n]).value).toBe(BigInt(count));
  },
  60_000,
);

test("a chain of 10,000 calls is not followed to its end", () => {
  const chain = repeat(
    10_000,
    (k) => `define void @g${k || ""}(ptr %q) {\ncall void @g${k + 1}(ptr %q)\nret void\n}`,
  );
  expect(opsOf(prepare(caller(`${chain}\ndeclare void @g10000(ptr)`)))).toContain("call");
});
