import { formatOperand, promoteLocals } from "@x/ir";
import { readModule } from "@x/llvm";
import { compileC } from "@x/testing";
import { expect, test } from "vitest";
import { FunctionEffects, isFree, Summaries } from "../src";

const PRELUDE = `
typedef unsigned long size_t;
double sqrt(double), lgamma(double), frexp(double, int *); float powf(float, float); int rand(void), isalpha(int);
void *memcpy(void *, const void *, size_t), *memset(void *, int, size_t); size_t strlen(const char *);
int *__errno_location(void) __attribute__((const)); void perror(const char *);
static void complain(void) { perror(0); }
__attribute__((const)) int constant(int); __attribute__((pure)) int pure(int *); void external(void);
int counter, *held; volatile int port;
struct big { long a[4]; };
static int square(int x) { int t[1] = {x}; return t[0] * x; }
static void put(int *to, const int *from) { to[1] = from[-1] + from[2]; }
static void forward(int *p) { put(p + 2, &counter); }
static void wipe(int *p, int n) { for (int i = 0; i < n; i++) p[i] = 0; }
static int spin(int x) { for (;;) if (x++ == 7) return x; }
static int peek(void) { return *held; }
static void poke(void) { *held = 1; }
static int even(int); static int odd(int n) { return n && even(n - 1); } static int even(int n) { return !n || odd(n - 1); }
static void leak(void) { external(); } static void outer(void) { leak(); }
static void signal_port(void) { port = 1; }
static long first(struct big b) { b.a[1] = 0; return b.a[0]; }
static double root(double x) { return sqrt(x); }
static int failed(void) { return *__errno_location(); } static int fails(void) { return failed(); }
static double cbrt(double x) { return counter++; }
__attribute__((weak)) int replaceable(int x) { return x; }
`;

const CALLS = [
  ["sqrt(n) + powf(n, 2)", "free"],
  ["*__errno_location() = 0, sqrt(n)", "sqrt may set errno, which this function uses"],
  ["*__errno_location() = 0, root(n)", "root may set errno, which this function uses"],
  ["isalpha(n)", "maybe read @isalpha anywhere"],
  ["lgamma(n)", "lgamma is not defined here, so it may write anything"],
  ["rand()", "rand is not defined here, so it may write anything"],
  ["frexp(n, p)", "write %p 0+4"],
  ["cbrt(n)", "maybe read @counter 0+4, maybe write @counter 0+4"],
  ["memcpy(p, q, 12)", "read %q 0+12, write %p 0+12"],
  ["memset(p, 0, n)", "write %p 0+%n"],
  ["strlen((char *)p)", "maybe read %p anywhere"],
  ["constant(n)", "free"],
  ["pure(p)", "maybe read %p anywhere, reads anything"],
  ["square(n)", "free"],
  ["put(p, q)", "maybe read %q -4+16, maybe write %p 4+4"],
  ["forward(p)", "maybe read @counter -4+16, maybe write %p 12+4"],
  ["wipe(p, n)", "maybe write %p anywhere"],
  ["spin(n)", "may not return"],
  ["peek()", "maybe read @held 0+8, reads anything"],
  ["poke()", "poke writes through a pointer that it loads or computes"],
  ["odd(n)", "odd is recursive"],
  ["outer()", "outer leads to leak, which calls external"],
  ["signal_port()", "signal_port has a volatile or atomic access"],
  ["first(*(struct big *)p)", "read %p 0+32"],
  ["replaceable(n)", "the linker may replace replaceable"],
  ["((void (*)(void))p)()", "a call through a pointer may do anything"],
  ['({ __asm__ volatile(""); })', "inline assembly may do anything"],
];

const ERRNO = [
  ["sqrt(x); return fails();", "sqrt may set errno, which this function uses"],
  ["sqrt(x); return x ? square(1) : 0;", "free"],
  ["if (x < 0) return fails(); return sqrt(x);", "free"],
  ["sqrt(x); perror(0); return 0;", "sqrt may set errno, which this function uses"],
  ["sqrt(x); complain(); return 0;", "sqrt may set errno, which this function uses"],
  ["if (x < 0) return perror(0), 1; return sqrt(x);", "free"],
];

const source =
  PRELUDE +
  ERRNO.map(([code], k) => `int e${k}(double x) { ${code} }\n`).join("") +
  CALLS.map(([call], k) => `void f${k}(size_t n, int *p, int *q) { (void)(${call}); }\n`).join("");
const module = await compileC(source);

function describe(effect) {
  if (effect.obstacle) return effect.obstacle.message;
  if (isFree(effect)) return "free";
  const root = (value) => (value.op === "bitcast" ? root(value.operands[0]) : formatOperand(value));
  const accesses = effect.accesses.map(({ certain, kind, pointer, offset, size }) => {
    const range =
      size.kind === "unbounded"
        ? "anywhere"
        : `${offset}+${size.kind === "value" ? formatOperand(size.bytes) : size.bytes}`;
    return `${certain ? "" : "maybe "}${kind} ${root(pointer)} ${range}`;
  });
  return [...accesses, effect.readsAnything && "reads anything", !effect.returns && "may not return"]
    .filter(Boolean)
    .join(", ");
}

function lastCall(fn, summaries = new Summaries()) {
  const { body } = promoteLocals(fn);
  const call = body.blocks.flatMap((block) => block.instructions).findLast(({ op }) => op === "call");
  return describe(new FunctionEffects(body, summaries).effectOf(call));
}

test.each(CALLS.map((row, k) => [...row, k]))("%s: %s", (_call, expected, index) => {
  expect(lastCall(module.symbol(`f${index}`))).toBe(expected);
});

test.each(ERRNO.map((row, k) => [...row, k]))(
  "errno matters before a callee that reads it: %s",
  (_code, expected, index) => {
    const { body } = promoteLocals(module.symbol(`e${index}`));
    const call = body.blocks
      .flatMap((block) => block.instructions)
      .find(({ operands }) => operands[0]?.name === "sqrt");
    expect(describe(new FunctionEffects(body).effectOf(call))).toBe(expected);
  },
);

test("a library name means nothing under -fno-builtin", async () => {
  const plain = await compileC("double sqrt(double); double f(double x) { return sqrt(x); }", {
    flags: ["-fno-builtin"],
  });
  expect(lastCall(plain.symbol("f"))).toMatch(/may write anything/);
});

test.each([
  ["%v = load volatile i32, ptr %p", "this read is volatile"],
  ["store atomic i32 0, ptr %p seq_cst, align 4", "this write is atomic"],
  ["%v = atomicrmw add ptr %p, i32 1 seq_cst", "atomicrmw is atomic"],
  ["call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)", "memset is volatile"],
  ["store <4 x i32> zeroinitializer, ptr %p", "write %p 0+16"],
  [
    "call void @llvm.masked.store.v2i8.p0(<2 x i8> poison, ptr %p, i32 1, <2 x i1> poison)",
    "maybe write %p anywhere",
  ],
  ["call void @llvm.assume(i1 true)", "free"],
  ["call void @unwinds()", "may not return"],
])("%s: %s", (instruction, expected) => {
  const body = readModule(`
    declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
    declare void @llvm.masked.store.v2i8.p0(<2 x i8>, ptr, i32, <2 x i1>) nounwind willreturn memory(argmem: write)
    declare void @llvm.assume(i1)
    declare void @unwinds() willreturn memory(none)
    define void @f(ptr %p) {
      ${instruction}
      ret void
    }`).functions[0].body();
  expect(describe(new FunctionEffects(body).effectOf(body.blocks[0].instructions[0]))).toBe(expected);
});

test("a very long chain of calls ends in an answer", () => {
  const chain = Array.from(
    { length: 5000 },
    (_, k) => `define void @f${k}() {\ncall void @f${k + 1}()\nret void\n}\n`,
  );
  const long = readModule(`${chain.join("")}define void @f5000() {\nret void\n}`);
  expect(lastCall(long.symbol("f0"))).toMatch(/calls/);
  expect(lastCall(long.symbol("f4900"))).toBe("free");
});
