import { expect, test } from "vitest";
import { COMPILERS, outputOf, patch } from "./harness";

/** What comes before a loop, the loop, and whether it gets a pragma. Each counts its work in `a`, and returns `t`. */
const LOOPS = [
  ["", "for (int i = 0; i < n; i++) t = a[i] + i;", true],
  ["int i;", "for (i = 0; i < n; i++) for (t = 0; t < m; t++) a[i] += t;", true],
  ["", "for (int i = 0; i < n; i++) { a[i] = t; t += 3; }", true],
  ["t = 1;", "for (int i = 0; i < n; i++) t = a[i] != i && t;", true],
  ["", "for (unsigned i = 0; i != (n & 15u); i++) a[i]++;", true],
  ["", "for (unsigned i = n & 15u; i != 0; i--) a[i]++;", true],
  ["if (n < m) return 0;", "for (int i = m; i != n; i++) a[i - m]++;", false],
  ["", "for (int i = 0; i < n; i += 32) a[i]++;", true],
  ["", "for (int i = 0; i < n; i++) a[i] = toupper('a' + i) + !isalpha('V' + i);", true],
  ["if (n < 0) return 0;", "for (unsigned long i = n - 1; i != -1ul; i--) a[i]++;", false],
  ["unsigned from = -3, to = n & 7;", "for (unsigned i = from; i != to; i++) a[i - from]++;", false],
  ["", "for (signed char i = -100; i < 100; i++) a[i + 100]++;", false],
  ["", "for (unsigned char i = 0; i < 255; i += 15) a[i]++;", false],
  ["long k = n;", "for (unsigned i = 0; i < k; i++) a[i]++;", false],
  [
    "int lo = -n * 150000000, hi = -lo;",
    "for (int i = lo; i < hi; i += 100000000) a[((long)i - lo) / 100000000]++;",
    false,
  ],
];

const text = `int printf(const char *, ...), toupper(int), isalpha(int);
${LOOPS.map(([before, loop], at) => `int f${at}(int n, int m, int *restrict a) { int t = 7; ${before}\n${loop}\nreturn t; }`).join("\n")}
int (*const all[])(int, int, int *) = { ${LOOPS.map((_, at) => `f${at}`)} };
int main(void) {
  static const int sizes[] = { -1, 0, 1, 10 };
  for (int k = 0; k < ${LOOPS.length} * 4; k++) {
    int a[256] = { 0 }, sum = all[k / 4](sizes[k % 4], 2 - k % 4, a);
    for (int at = 0; at < 256; at++) sum += a[at] * (at + 1);
    printf("f%d(%d) = %d\\n", k / 4, sizes[k % 4], sum);
  }
}`;
const { functions, patched } = await patch(text, { minWork: 0 });

test("just the loops that OpenMP counts as C does get a pragma", () => {
  const own = functions.filter(({ name }) => name !== "main");
  expect(own.map(({ loops }) => loops[0].pragma !== null)).toEqual(LOOPS.map(([, , hasPragma]) => hasPragma));
});

test.each(COMPILERS)("built by %s, the patched program prints what the serial one does", (compiler) => {
  const serial = outputOf(compiler, { "a.c": text });
  expect(serial).toMatch(/^f0\(/);
  expect(outputOf(compiler, { "a.c": patched })).toBe(serial);
});

test("a C++ class gets no reduction clause", async () => {
  const source = `struct Complex { _Complex double value; void add(const Complex &other) { value += other.value; } };
Complex total(const Complex *a, int n) { Complex s = {};
for (int i = 0; i < n; i++) s.add(a[i]);
return s; }`;
  const [{ loops }] = (await patch(source, { file: "test.cpp" })).functions;
  expect(loops[0]).toMatchObject({
    verdict: "conditional",
    pragma: null,
    advice: [{ message: expect.stringMatching(/plain/) }],
  });
});

test("a global gets no clause in a template, where clang would not redirect its uses", async () => {
  const source = `long bins[64], total;
template <class T> void count(T n, const unsigned char *a) {
  for (int i = 0; i < n; i++) { bins[a[i] & 63]++; total += a[i]; }
}
template void count(int, const unsigned char *);`;
  const [{ loops }] = (await patch(source, { file: "test.cpp" })).functions;
  expect(loops[0].rewrite).toMatch(/reduction\(\+:total_total\)/);
  expect(loops[0].rewrite).toMatch(/bins = \(long \*\)__builtin_calloc\(64,/);
});
