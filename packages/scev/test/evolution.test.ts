import { asWritten } from "@x/ir";
import { instructionText, readModule } from "@x/llvm";
import { expect, test } from "vitest";
import { print } from "../src/index";
import { printScalarEvolution, ScalarEvolution } from "../src/ir/index";

/** One loop, `%loop`, that goes on while `%c` holds. Statements are separated by semicolons. */
function source(body, { before = "br label %loop", attributes = "" } = {}) {
  return `@table = constant [4 x i32] [i32 3, i32 2, i32 0, i32 1]
declare void @f()
declare void @llvm.assume(i1)
declare { i32, i1 } @llvm.sadd.with.overflow.i32(i32, i32)
define void @g(i32 %n, i32 %m, ptr %p, ptr %q) ${attributes} {
entry:
  ${before.replaceAll("; ", "\n  ")}
loop:
  ${body.replaceAll("; ", "\n  ")}
  br i1 %c, label %loop, label %exit
exit:
  ret void
}
!0 = !{i32 0, i32 50}`;
}

function analyse(body, options) {
  const code = asWritten(readModule(source(body, options)).functions[0]);
  const evolution = new ScalarEvolution(code, options);
  const value = (name) =>
    code.body.blocks.flatMap((block) => block.instructions).find((each) => each.name === name);
  const [loop] = code.loops.loops;
  return {
    evolution,
    value,
    loop,
    counts: evolution.backedgeCount(loop),
    text: (name) => print(evolution.expressionOf(value(name))),
  };
}

const counter = (step, latch = "loop") => `%i = phi i32 [ 0, %entry ], [ %next, %${latch} ]; %next = ${step}`;
const POINTER = "%a = phi ptr [ %p, %entry ], [ %b, %loop ]; %b = getelementptr inbounds i32, ptr %a, i64 1";
const PROGRESS = { attributes: "mustprogress" };

test.each([
  ["<", `${counter("add i32 %i, 1")}; %c = icmp slt i32 %i, %n`, {}, "(0 smax %n)"],
  [
    "a guard",
    `${counter("add i32 %i, 1")}; %c = icmp slt i32 %next, %n`,
    { before: "%g = icmp sgt i32 %n, 0; br i1 %g, label %loop, label %exit" },
    "(-1 + %n)",
  ],
  [
    "an assumption",
    `${counter("add i32 %i, 1")}; %c = icmp ule i32 %i, %n`,
    { before: "%g = icmp ult i32 %n, 9; call void @llvm.assume(i1 %g); br label %loop" },
    "(1 + %n)",
  ],
  ["<= that may wrap", `${counter("add i32 %i, 1")}; %c = icmp sle i32 %i, %n`, {}, undefined],
  ["<= with nsw", `${counter("add nsw i32 %i, 1")}; %c = icmp sle i32 %i, %n`, {}, "(1 + (-1 smax %n))"],
  [
    "<= that must end",
    `${counter("add i32 %i, 1")}; %c = icmp sle i32 %i, %n`,
    PROGRESS,
    "(1 + (-1 smax %n)) if it ends",
  ],
  [
    "<= with a side effect",
    `${counter("add i32 %i, 1")}; store volatile i32 0, ptr %p; %c = icmp sle i32 %i, %n`,
    PROGRESS,
    undefined,
  ],
  ["!= that may be skipped", `${counter("add i32 %i, 2")}; %c = icmp ne i32 %i, %n`, {}, undefined],
  [
    "!= that must end",
    `${counter("add i32 %i, 2")}; %c = icmp ne i32 %i, %n`,
    PROGRESS,
    "(%n /u 2) if it ends",
  ],
  ["!= with nuw", `${counter("add nuw i32 %i, 3")}; %c = icmp ne i32 %i, %n`, {}, "(%n /u 3)"],
  [
    "!= with a call that may leave",
    `${counter("add nuw i32 %i, 2")}; call void @f(); %c = icmp ne i32 %i, %n`,
    {},
    undefined,
  ],
  [
    "pointers",
    `${POINTER}; %c = icmp ne ptr %a, %q`,
    {},
    "(((-1 * (ptrtoint ptr %p to i64)) + (ptrtoint ptr %q to i64)) /u 4)",
  ],
  [
    "two conditions",
    `${counter("add i32 %i, 1")}; %x = icmp ult i32 %i, %n; %y = icmp ne i32 %i, %m; %c = select i1 %x, i1 %y, i1 false`,
    {},
    "(%n umin_seq %m)",
  ],
  [
    "an overflow check",
    "%i = phi i32 [ 2147483640, %entry ], [ %next, %loop ]; %s = call { i32, i1 } @llvm.sadd.with.overflow.i32(i32 %i, i32 1); %next = extractvalue { i32, i1 } %s, 0; %o = extractvalue { i32, i1 } %s, 1; %c = xor i1 %o, true",
    {},
    "7",
  ],
  [
    "a step that the exit test selects",
    "%i = phi i32 [ 0, %entry ], [ %next, %loop ]; %c = icmp slt i32 %i, 1000; %s = select i1 %c, i32 2, i32 1; %next = add i32 %i, %s",
    {},
    "500",
  ],
  [
    "a constant table",
    `${counter("add i32 %i, 1")}; %e = getelementptr i32, ptr @table, i32 %i; %v = load i32, ptr %e; %c = icmp ne i32 %v, 0`,
    {},
    "2",
  ],
  [
    "doubling",
    "%i = phi i32 [ 1, %entry ], [ %next, %loop ]; %next = mul i32 %i, 2; %c = icmp ult i32 %i, 1000",
    {},
    "10",
  ],
  [
    "a bound that is computed in the loop",
    `${counter("add i32 %i, 1")}; %h = sdiv i32 %n, 2; %c = icmp slt i32 %i, %h`,
    {},
    "(0 smax %h)",
  ],
])("exact count: %s", (_name, body, options, expected) => {
  const { exact } = analyse(body, options).counts;
  expect(exact && `${print(exact.expression)}${exact.needsProgress ? " if it ends" : ""}`).toBe(expected);
});

test.each([
  [
    "a loaded bound",
    `${counter("add i32 %i, 1")}; %v = load i32, ptr %p, !range !0; %c = icmp slt i32 %i, %v`,
    49n,
  ],
  [
    "a shift",
    "%i = phi i32 [ %n, %entry ], [ %next, %loop ]; %next = lshr i32 %i, 1; %c = icmp ne i32 %i, 0",
    32n,
  ],
  [
    "a shift that keeps the sign",
    "%i = phi i32 [ %n, %entry ], [ %next, %loop ]; %next = ashr i32 %i, 1; %c = icmp ne i32 %i, 0",
    undefined,
  ],
])("only a maximum: %s", (_name, body, expected) => {
  const { exact, constantMax } = analyse(body).counts;
  expect([exact, constantMax]).toEqual([undefined, expected]);
});

test("a flag on one addition says nothing about an equal one", () => {
  const { text, evolution, value } = analyse(
    "%x = add nsw i32 %n, 1; %y = add i32 %n, 1; %wx = sext i32 %x to i64; %wy = sext i32 %y to i64; %c = load i1, ptr %p",
  );
  expect(evolution.expressionOf(value("x")) === evolution.expressionOf(value("y"))).toBe(true);
  expect([text("wx"), text("wy")]).toEqual(["(1 + (sext i32 %n to i64))", "(sext i32 (1 + %n) to i64)"]);
});

test("an induction that both arms advance alike, and a phi that is a maximum", () => {
  const { text } = analyse(
    "%i = phi i32 [ 0, %entry ], [ %next, %merge ]; %t = icmp sgt i32 %i, %m; br i1 %t, label %yes, label %no; yes:; %a = add i32 %i, 2; br label %merge; no:; %b = sub i32 %i, -2; br label %merge; merge:; %next = phi i32 [ %a, %yes ], [ %b, %no ]; %top = phi i32 [ %i, %yes ], [ %m, %no ]; %c = load i1, ptr %p",
  );
  expect([text("i"), text("top")]).toEqual(["{0,+,2}<%loop>", "({0,+,2}<%loop> smax %m)"]);
});

test("loads are opaque unless the caller calls them invariant", () => {
  const body = `${counter("add i32 %i, 1")}; %x = load i32, ptr %p; %y = load i32, ptr %p; %c = icmp ult i32 %i, %x`;
  expect(analyse(body).counts.exact).toBeUndefined();
  const { counts, text } = analyse(body, { isInvariantLoad: () => true });
  expect([print(counts.exact.expression), text("y")]).toEqual(["%x", "%x"]);
});

test("an address is exact only under inbounds", () => {
  const { evolution, value } = analyse(
    `${POINTER}; %w = getelementptr i8, ptr %a, i32 %n; %c = icmp ne ptr %a, %q`,
  );
  const { base, offset, exact } = evolution.addressOf(value("b"));
  expect([print(base), print(offset), exact]).toEqual(["%p", "{4,+,4}<%loop>", true]);
  expect(evolution.addressOf(value("w")).exact).toBe(false);
});

test("a guard gives the trip multiple", () => {
  const before =
    "%r = urem i32 %n, 12; %g = icmp eq i32 %r, 0; %h = icmp ne i32 %n, 0; %b = and i1 %g, %h; br i1 %b, label %loop, label %exit";
  const { evolution, loop } = analyse(`${counter("add i32 %i, 1")}; %c = icmp ult i32 %next, %n`, { before });
  expect(evolution.tripMultiple(loop)).toBe(12n);
});

test("the printer has LLVM's layout", () => {
  const module = readModule(source(`${counter("add i32 %i, 1")}; %c = icmp slt i32 %next, 100`));
  expect(
    printScalarEvolution(module.functions[0], (each) => instructionText(module, each)).split("\n"),
  ).toEqual([
    "Printing analysis 'Scalar Evolution Analysis' for function 'g':",
    "Classifying expressions for: @g",
    "  %i = phi i32 [ 0, %entry ], [ %next, %loop ]",
    "  -->  {0,+,1}<nuw><nsw><%loop> U: [0,100) S: [0,100)\t\tExits: 99\t\tLoopDispositions: { %loop: Computable }",
    "  %next = add i32 %i, 1",
    "  -->  {1,+,1}<nuw><nsw><%loop> U: [1,101) S: [1,101)\t\tExits: 100\t\tLoopDispositions: { %loop: Computable }",
    "Determining loop execution counts for: @g",
    "Loop %loop: backedge-taken count is i32 99",
    "Loop %loop: constant max backedge-taken count is i32 99",
    "Loop %loop: symbolic max backedge-taken count is i32 99",
    "Loop %loop: Trip multiple is 100",
    "",
  ]);
});

test("a counter is known not to wrap, whichever question comes first", () => {
  const body = `${counter("add i32 %i, 1")}; %c = icmp ult i32 %i, %n`;
  const code = asWritten(readModule(source(body)).functions[0]);
  const first = new ScalarEvolution(code).integerOf(code.loops.loops[0].header.instructions[0], "unsigned");
  const { evolution, value } = analyse(body);
  expect([print(first), print(evolution.integerOf(value("i"), "unsigned"))]).toEqual(
    Array(2).fill("{0,+,1}<%loop>"),
  );
});
