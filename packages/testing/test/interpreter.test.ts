import { Interpreter, iterationVector, Memory, POISON } from "@x/ir";
import { readModule } from "@x/llvm";
import { describe, expect, test } from "vitest";

// These tests live here because they need the reader, which is a layer above the interpreter.

const PRELUDE = `
@g = global [4 x i32] [i32 1, i32 2, i32 3, i32 4]
@k = constant i32 7
@next = global ptr getelementptr (i32, ptr @g, i64 2)
declare void @llvm.assume(i1)
declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memmove.p0.p0.i64(ptr, ptr, i64, i1)
declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)
declare i8 @llvm.umin.i8(i8, i8)
declare i8 @llvm.abs.i8(i8, i1)
declare i8 @llvm.ctlz.i8(i8, i1)
declare i8 @llvm.uadd.sat.i8(i8, i8)
declare i8 @llvm.fshl.i8(i8, i8, i8)
declare i8 @llvm.bitreverse.i8(i8)
declare double @sqrt(double)
declare ptr @malloc(i64)
declare void @free(ptr)
declare i32 @outside(i32)
define void @copy(ptr noalias %to, ptr %from) {
  %v = load i32, ptr %from
  store i32 %v, ptr %to
  ret void
}
!0 = !{!"Simple C/C++ TBAA"}
!1 = !{!"omnipotent char", !0, i64 0}
!2 = !{!"int", !1, i64 0}
!3 = !{!"float", !1, i64 0}
!11 = !{!1, !1, i64 0}
!12 = !{!2, !2, i64 0}
!13 = !{!3, !3, i64 0}
`;

/** Runs instructions separated by `;`, with a buffer `%p`, and gives `%r` or how the run ended. */
function run(type, code, options = {}) {
  const text = `${PRELUDE}define ${type} @f(ptr %p) {\n${code.replaceAll("; ", "\n")}\nret ${type} %r\n}`;
  const memory = new Memory();
  const outcome = new Interpreter().run(readModule(text).symbol("f"), [memory.buffer("p")], {
    memory,
    ...options,
  });
  return outcome.kind === "returned" ? outcome.value : outcome.kind;
}

test.each([
  ["add i8 127, 1", -128n],
  ["add nsw i8 126, 1", 127n],
  ["add nsw i8 127, 1", POISON],
  ["add nuw i8 127, 1", -128n],
  ["add nuw i8 -1, 1", POISON],
  ["sub nuw i8 0, 1", POISON],
  ["mul nsw i8 -64, 2", -128n],
  ["mul nsw i8 64, 2", POISON],
  ["sdiv i8 -7, 2", -3n],
  ["udiv i8 -7, 2", 124n],
  ["srem i8 -7, 2", -1n],
  ["urem i8 -7, 10", 9n],
  ["sdiv exact i8 7, 2", POISON],
  ["sdiv i8 1, 0", "undefined"],
  ["srem i8 -128, -1", "undefined"],
  ["shl i8 1, 7", -128n],
  ["shl nsw i8 1, 7", POISON],
  ["shl nuw i8 1, 7", -128n],
  ["shl i8 1, 8", POISON],
  ["lshr i8 -1, 1", 127n],
  ["ashr i8 -3, 1", -2n],
  ["or disjoint i8 3, 1", POISON],
  ["trunc i32 384 to i8", -128n],
  ["trunc nuw i32 256 to i8", POISON],
  ["zext i1 true to i8", 1n],
  ["fptosi double -3.9 to i8", -3n],
  ["fptoui double 256.0 to i8", POISON],
  ["select i1 true, i8 1, i8 poison", 1n],
  ["freeze i8 poison", 0n],
  ["call i8 @llvm.umin.i8(i8 -1, i8 3)", 3n],
  ["call i8 @llvm.abs.i8(i8 -128, i1 false)", -128n],
  ["call i8 @llvm.abs.i8(i8 -128, i1 true)", POISON],
  ["call i8 @llvm.ctlz.i8(i8 5, i1 false)", 5n],
  ["call i8 @llvm.fshl.i8(i8 15, i8 15, i8 11)", 120n],
  ["call i8 @llvm.bitreverse.i8(i8 6)", 96n],
  ["call i8 @llvm.uadd.sat.i8(i8 -2, i8 9)", -1n],
])("%s", (instruction, expected) => {
  expect(run("i8", `%r = ${instruction}`)).toBe(expected);
});

test.each([
  ["icmp ult i8 1, -1", -1n],
  ["icmp slt i8 1, -1", 0n],
  ["icmp samesign ult i8 1, -1", POISON],
  ["fcmp olt double 0x7FF8000000000000, 1.0", 0n],
  ["fcmp ult double 0x7FF8000000000000, 1.0", -1n],
  ["icmp eq ptr %p, null", 0n],
])("%s", (instruction, expected) => {
  expect(run("i1", `%r = ${instruction}`)).toBe(expected);
});

const at = (name, base, bytes, flags = "") =>
  `%${name} = getelementptr ${flags} i8, ptr ${base}, i64 ${bytes}`;
const move = (name) => `call void @llvm.${name}.p0.p0.i64(ptr %q, ptr @g, i64 8, i1 false)`;

test.each([
  ["an initializer", `${at("q", "@g", 12)}; %r = load i32, ptr %q`, 4n],
  ["past a global", `${at("q", "@g", 16)}; %r = load i32, ptr %q`, "undefined"],
  ["out and back", `${at("q", "@g", 20)}; ${at("s", "%q", -20)}; %r = load i32, ptr %s`, 1n],
  [
    "out and back, inbounds",
    `${at("q", "@g", 20, "inbounds")}; ${at("s", "%q", -20)}; %r = load i32, ptr %s`,
    "undefined",
  ],
  ["a pointer in an initializer", "%q = load ptr, ptr @next; %r = load i32, ptr %q", 3n],
  [
    "through an integer",
    "%a = ptrtoint ptr @g to i64; %b = add i64 %a, 4; %q = inttoptr i64 %b to ptr; %r = load i32, ptr %q",
    2n,
  ],
  ["misaligned", `${at("q", "@g", 2)}; %r = load i32, ptr %q, align 4`, "undefined"],
  ["across two values", `${at("q", "@g", 2)}; %r = load i32, ptr %q, align 1`, 2n << 16n],
  ["the bits of a float", "store float 1.0, ptr %p; %r = load i32, ptr %p", 0x3f800000n],
  [
    "a byte of a local",
    `%a = alloca i32; store i32 0, ptr %a; ${at("q", "%a", 1)}; store i8 1, ptr %q; %r = load i32, ptr %a`,
    256n,
  ],
  [
    "far into a buffer",
    `${at("q", "%p", -(2n ** 60n), "inbounds")}; store i32 5, ptr %q; %r = load i32, ptr %q`,
    5n,
  ],
  ["never written", "%a = alloca i32; %r = load i32, ptr %a", POISON],
  ["a constant", "store i32 0, ptr @k; %r = add i32 0, 0", "undefined"],
  ["null", "%r = load i32, ptr null", "undefined"],
  [
    "a new lifetime",
    "%a = alloca i32; store i32 1, ptr %a; call void @llvm.lifetime.start.p0(ptr %a); %r = load i32, ptr %a",
    POISON,
  ],
  [
    "after a lifetime",
    "%a = alloca i32; call void @llvm.lifetime.end.p0(ptr %a); %r = load i32, ptr %a",
    "undefined",
  ],
  ["after free", "%a = call ptr @malloc(i64 4); call void @free(ptr %a); %r = load i32, ptr %a", "undefined"],
  [
    "memset",
    "call void @llvm.memset.p0.i64(ptr %p, i8 1, i64 4, i1 false); %r = load i32, ptr %p",
    0x01010101n,
  ],
  ["memmove", `${at("q", "@g", 4)}; ${move("memmove")}; ${at("s", "@g", 8)}; %r = load i32, ptr %s`, 2n],
  ["overlapping memcpy", `${at("q", "@g", 4)}; ${move("memcpy")}; %r = add i32 0, 0`, "undefined"],
  [
    "read as another type",
    "store float 1.0, ptr %p, !tbaa !13; %r = load i32, ptr %p, !tbaa !12",
    "undefined",
  ],
  ["read as char", "store float 0.0, ptr %p, !tbaa !13; %r = load i32, ptr %p, !tbaa !11", 0n],
  [
    "retyped",
    "store float 1.0, ptr %p, !tbaa !13; store i32 3, ptr %p, !tbaa !12; %r = load i32, ptr %p, !tbaa !12",
    3n,
  ],
  ["a declared type", "store float 1.0, ptr @g, !tbaa !13; %r = add i32 0, 0", "undefined"],
  ["restrict kept", `${at("q", "@g", 4)}; call void @copy(ptr @g, ptr %q); %r = load i32, ptr @g`, 2n],
  ["restrict broken", "call void @copy(ptr @g, ptr @g); %r = load i32, ptr @g", "undefined"],
  ["a false assumption", "call void @llvm.assume(i1 false); %r = add i32 0, 0", "undefined"],
  ["a branch on poison", "br i1 poison, label %a, label %a; a:; %r = add i32 0, 0", "undefined"],
  ["unreachable", "unreachable; a:; %r = add i32 0, 0", "undefined"],
  ["libm", "%s = call double @sqrt(double 81.0); %r = fptosi double %s to i32", 9n],
  ["an unknown callee", "%r = call i32 @outside(i32 1)", "unsupported"],
  ["an endless loop", "br label %a; a:; br label %a; b:; %r = add i32 0, 0", "out-of-steps"],
])("memory and control: %s", (_name, code, expected) => {
  expect(run("i32", code, { steps: 1000 })).toBe(expected);
});

test("the caller plays external functions", () => {
  expect(run("i32", "%r = call i32 @outside(i32 20)", { external: (_, [x]) => x + 1n })).toBe(21n);
});

describe("loops", () => {
  const module = readModule(`
    define void @row(ptr %a, i64 %n) {
    entry:
      br label %loop
    loop:
      %j = phi i64 [ 0, %entry ], [ %next, %loop ]
      %at = getelementptr i16, ptr %a, i64 %j
      store i16 0, ptr %at
      %next = add i64 %j, 1
      %more = icmp slt i64 %j, %n
      br i1 %more, label %loop, label %done
    done:
      ret void
    }
    define i64 @triangle(ptr %a) {
    entry:
      br label %loop
    loop:
      %i = phi i64 [ 0, %entry ], [ %other, %loop ]
      %other = phi i64 [ 1, %entry ], [ %i, %loop ]
      call void @row(ptr %a, i64 %i)
      %more = icmp eq i64 %i, 0
      br i1 %more, label %loop, label %done
    done:
      ret i64 %other
    }`);
  const memory = new Memory();
  const exits = [];
  const exit = ({ index }, _from, activation) => exits.push([activation.function.name, index]);
  const result = new Interpreter().trace(module.symbol("triangle"), [memory.buffer("a")], { memory, exit });

  test("phis read their operands together", () => expect(result.value).toBe(0n));

  test("accesses carry the iterations of the caller's loops", () => {
    expect(result.accesses.map(({ iteration, offset }) => [iterationVector(iteration), offset])).toEqual([
      [[0, 0], 0n],
      [[1, 0], 0n],
      [[1, 1], 2n],
    ]);
  });

  test("each exit tells how many back edges were taken", () => {
    expect(exits).toEqual([
      ["row", 0],
      ["row", 1],
      ["triangle", 1],
    ]);
  });
});
