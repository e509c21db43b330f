import { compileC } from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

const many = (count, text, separator = "") =>
  Array.from({ length: count }, (_, k) => text(k)).join(separator);

const module = await compileC(
  `struct item { int key; struct { unsigned char tag; unsigned low : 1, middle : 2, high : 3; } flags; };
  double x[3000], y[3000];

  void product(int n, const double *restrict a, const double *restrict b, double *restrict c) {
    for (int i = 0; i < n; i++)
      for (int j = 0; j < n; j++)
        for (int k = 0; k < n; k++) c[i * n + j] = c[i * n + j] * a[i * n + k] + b[k * n + j];
  }
  void contradiction(int n, double limit, double *restrict a) {
    for (int i = 0; i < n; i++) if (limit > 1) if (limit < 0) a[i + 1] = a[i];
  }
  void bits(int n, const struct item *restrict items, int *restrict a) {
    for (int i = 0; i < n; i++) if (items[i].flags.middle) a[i + 1] = a[i];
  }

  static void shift(double *p, int n) { for (int i = 0; i < n; i++) p[i + 1] = p[i]; }
  static void far(double *p, int n, int gap) { for (int i = 0; i < n; i++) p[i] = p[i + gap]; }
  static void near(double *p, int n, int gap) { for (int i = 0; i < n; i++) p[i] = p[i + gap]; }
  static void clear(double *p, int n) { for (int i = 0; i < n; i++) p[i] = 0; }
  static unsigned short lane[100];
  static void lanes(double *restrict p) { for (int i = 0; i < 100; i++) p[4 * i + lane[i]] = 1; }
  static unsigned short wide[100];
  static void spills(double *restrict p) { for (int i = 0; i < 100; i++) p[4 * i + wide[i]] = 1; }
  void callers(int k) {
    shift(x, 1000); shift(y, 500);
    far(x, 100, 200); far(y, 150, 400);
    near(x, 100, 200); near(y, 150, 149);
    clear(x, 77);
    lane[k] = 3; lanes(x);
    wide[k] = 4; spills(x);
  }

  void pointers(int n, ${many(40, (k) => `int *p${k}`, ", ")}) {
    for (int i = 0; i < n; i++) { ${many(40, (k) => `p${k}[i] = i;`)} }
  }`,
  { flags: ["--target=x86_64-linux-gnu"] },
);
const loopsOf = (name) => analyzeModule(module, { only: (fn) => fn.name === name })[0].loops;
const witnessOf = (loop) => loop.dependences[0].witness;

test("a witness has the smallest values", () => {
  expect(witnessOf(loopsOf("product")[2]).values).toEqual({ n: "2" });
});

test("a witness has the smallest values that the callers pass", () => {
  expect(witnessOf(loopsOf("shift")[0]).values).toEqual({ n: "500" });
});

test("no witness takes branches that contradict each other", () => {
  expect(loopsOf("contradiction")[0].verdict).not.toBe("carried");
});

test("bit-fields go by their names", () => {
  expect(witnessOf(loopsOf("bits")[0]).memory.map(({ element }) => element)).toContain(
    "items[0].flags.{low..high}",
  );
});

test.each([
  ["far", "parallel", true],
  ["lanes", "parallel", true],
  ["clear", "parallel", undefined],
])("with the values that the program gives, %s is %s", (name, verdict, restsOnCallers) => {
  const [loop] = loopsOf(name);
  expect([loop.verdict, loop.restsOnCallers]).toEqual([verdict, restsOnCallers]);
});

test.each(["near", "spills"])("%s is not parallel, since one value is just too large", (name) => {
  expect(loopsOf(name)[0].verdict).not.toBe("parallel");
});

test("of many pointers, each pair gets a check and only some a dependence", () => {
  const [{ verdict, requires, dependences }] = loopsOf("pointers");
  expect([verdict, requires.length, dependences.length]).toEqual(["conditional", (40 * 39) / 2, 64]);
});
