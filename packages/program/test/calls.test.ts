import { Interpreter, Memory } from "@x/ir";
import { expect, test } from "vitest";
import { combine, examine, programOf } from "./programs";

// Each callee is `f(int *p, int n)`, in another file than its caller. The bytes are those of `p` for n = 5.
const SECTIONS = [
  ["forwards", "for (int i = 0; i < n; i++) p[i] = 0;", ["sure write 0 20"]],
  ["backwards", "for (int i = n; i > 0; i--) p[i] = 0;", ["sure write 4 24"]],
  ["every other", "for (int i = 0; i < n; i += 2) p[i] = 0;", ["write 0 20"]],
  ["under a test", "for (int i = 0; i < n; i++) if (p[i + 1]) p[i] = 0;", ["read 4 24", "write 0 20"]],
  ["a matrix", "for (int i = 0; i < n; i++) for (int j = 0; j < n; j++) p[i * n + j] = 0;", ["write 0 100"]],
  [
    "rows of three",
    "for (int i = 0; i < n; i++) for (int j = 0; j < 3; j++) p[i * 3 + j] = 0;",
    ["sure write 0 60"],
  ],
  ["a walking pointer", "for (int i = 0; i < n; i++) *p++ = 0;", ["sure write 0 20"]],
  ["through another callee", "void f0(int *, int); f0(p + 2, n - 1);", ["sure write 8 24"]],
  ["a callee in a loop", "void f0(int *, int); for (int i = 0; i < n; i++) f0(p + i, 2);", ["write 0 24"]],
  ["recursion", "if (n) { p[0] = 1; f#(p + 1, n - 1); }", ["write 0 all"]],
  ["a subscript from memory", "p[p[n]] = 1;", ["read 20 24", "write 0 all"]],
  ["an error path", 'if (n < 0) { printf("bad"); exit(1); } p[1] = 0;', ["sure write 4 8"]],
  [
    "memory of its own",
    "int *t = malloc(4 * n); for (int i = 0; i < n; i++) t[i] = i; *p = t[1]; free(t);",
    ["sure write 0 4"],
  ],
];

const sections = await combine(
  programOf(
    SECTIONS,
    () => "void f#(int *, int); void loop#(int *p, int n) { for (int i = 0; i < 1; i++) f#(p, n); }",
    ([, body]) => `void f#(int *p, int n) { ${body} } void run#(void) {}`,
  ),
  { wholeProgram: false },
);

/** Runs the caller's prepared body, and reads the sections off the instructions before the call. */
function sectionsOf({ prepared, effects, call }) {
  const memory = new Memory();
  const found = [];
  new Interpreter().run(prepared.body, [memory.buffer("p"), 5n], {
    memory,
    external: () => 0n,
    jump(from, _to, activation) {
      for (const { kind, pointer, size, certain } of from === call.block
        ? effects.effectOf(call).accesses
        : []) {
        const start = activation.read(pointer).offset;
        const bytes = size.kind === "value" ? activation.read(size.bytes) : size.bytes;
        found.push(
          `${certain ? "sure " : ""}${kind} ${start} ${bytes === undefined ? "all" : start + bytes}`,
        );
      }
    },
  });
  return found.sort();
}

test.each(SECTIONS.map(([name, , expected], k) => [name, expected, k]))(
  "sections: %s",
  (_name, expected, k) => {
    const examined = examine(sections, `loop${k}`);
    expect(examined.effects.obstacleOf(examined.call)).toBeUndefined();
    expect(sectionsOf(examined)).toEqual(expected);
  },
);

const OBSTACLES = [
  ["a count", "for (int i = 0; i < n; i++) s += i;", undefined],
  [
    "a binary search",
    "int lo = 0, hi = n; while (lo < hi) { int mid = lo + (hi - lo) / 2; if (t[mid]) hi = mid; else lo = mid + 1; } s = lo;",
    undefined,
  ],
  [
    "a search that may stay put",
    "int lo = 0, hi = n; while (lo < hi) { int mid = lo + (hi - lo) / 2; if (t[mid]) hi = mid; else lo = mid; } s = lo;",
    /was not shown to return/,
  ],
  [
    "a search that keeps its length",
    "int lo = 0, hi = n, length = hi - lo; while (length > 1) { int mid = lo + length / 2; if (t[mid]) hi = mid; else lo = mid; length = hi - lo; } s = lo;",
    undefined,
  ],
  [
    "a sort",
    "void qsort(void *, unsigned long, unsigned long, int (*)(const void *, const void *)); int order(const void *, const void *); int w[2] = {n, *t}; qsort(w, 2, 4, order); s = *w;",
    undefined,
  ],
  ["digits", "while (n) { n /= 10; s++; }", undefined],
  ["a step of two to zero", "unsigned u = n; while (u) u -= 2;", /was not shown to return/],
  ["output", 'printf("%d", n);', /f\d+ calls printf/],
  ["an end without an error", "if (n) exit(0);", /calls exit/],
  ["an end with any status", "if (*t) exit(n);", /calls exit/],
  [
    "a result that is left for the end",
    "static int found; if (t[n]) { found = n; exit(1); }",
    /writes memory/,
  ],
  ["a callee that isn't seen", "hide(0);", /calls hide/],
  ["a callee that the linker may replace", "int weak(int); s = weak(n);", /calls weak/],
  ["a static of its own", "static int calls; s = calls++;", /writes memory/],
  ["a pointer that it changes", "int **slot = (int **)t; *slot = reveal(); **slot = 1;", /calls reveal/],
];

const obstacles = await combine(
  programOf(
    OBSTACLES,
    () =>
      "int f#(int *, int); int loop#(int *t) { int s = 0; for (int i = 0; i < 9; i++) s += f#(t, i); return s; }",
    ([, body]) => `int f#(int *t, int n) { int s = 0; ${body} return s; } void run#(void) {}`,
  ).map((text, file) =>
    file === 1
      ? `${text} __attribute__((weak)) int weak(int n) { return n; } int order(const void *a, const void *b) { return *(int *)a - *(int *)b; }`
      : text,
  ),
  { wholeProgram: false, flags: ["-std=c99"] },
);

test.each(OBSTACLES.map(([name, , message], k) => [name, message, k]))(
  "in C99, %s: %s",
  (_name, message, k) => {
    const { effects, call } = examine(obstacles, `loop${k}`);
    if (message) expect(effects.obstacleOf(call).message).toMatch(message);
    else expect(effects.obstacleOf(call)).toBeUndefined();
  },
);

test("a name that two files define is not followed, and nor is a library's that the program takes over", async () => {
  const caller =
    "int f(int); int g(int); void one(int *a) { for (int i = 0; i < 9; i++) a[i] = f(i); } void two(int *a) { for (int i = 0; i < 9; i++) a[i] = g(i); }";
  const combined = await combine(
    [
      caller,
      "int f(int i) { return 1; } int g(int i) { return sqrt(i); }",
      "int f(int i) { return 2; } int n; double sqrt(double x) { return n++; }",
    ],
    { wholeProgram: false },
  );
  for (const name of ["one", "two"]) {
    const { effects, call } = examine(combined, name);
    expect(effects.obstacleOf(call), name).toBeDefined();
  }
});

test("a call's work, and the state of its thread, are known across files", async () => {
  const combined = await combine([
    `double deep(int), plain(int);
     void one(double *a, int n) { for (int i = 0; i < 9; i++) a[i] = deep(n); }
     void two(double *a) { for (int i = 0; i < 9; i++) a[i] = plain(i); }`,
    `_Thread_local double scale;
     static double root(int n) { double big[1000] = {0}; for (int i = 0; i < n; i++) big[i] = sqrt(i); return big[n / 2] * scale; }
     double deep(int n) { double s = 0; for (int k = 0; k < 100; k++) s += root(n); return s; }
     double plain(int n) { return n; }
     int fork(void); int spawn(void) { return fork(); }`,
  ]);
  const [one, two] = ["one", "two"].map((name) => examine(combined, name));
  const [deep, plain] = [one, two].map(({ program, call }) => program.callOf(call));
  expect(deep.threadState).toEqual(["errno", "thread-local"]);
  expect(deep.stackBytes).toBeGreaterThanOrEqual(8000);
  const [perElement] = deep.work.terms.filter(({ factors }) => factors[0] === one.fn.arguments[1]);
  expect(perElement.coefficient).toBeGreaterThan(100);
  expect(plain).toMatchObject({ threadState: [], work: { isBounded: true } });
  expect(plain.work.typical).toBeLessThan(10);
  expect(one.program.observed).toEqual(["fork"]);
});
