import { expect, test } from "vitest";
import { combineSummaries } from "../src";
import { combine, examine, programOf } from "./programs";

const READ = 'scanf("%d", &size#);';

// Each kernel's loop is bounded by the global `size#`.
const RANGES = [
  ["set once before", "size# = 64; kernel#();", [64, 64]],
  ["set after the first call", "kernel#(); size# = 64; kernel#();", [0, 64]],
  ["set on one way", "if (reveal()) size# = 64; kernel#();", [0, 64]],
  ["set twice", "size# = 8; kernel#(); size# = 4 * 16; kernel#();", [8, 64]],
  ["read", `${READ} kernel#();`, undefined],
  ["read and checked", `${READ} if (size# < 1 || size# > 64) exit(1); kernel#();`, [1, 64]],
  ["checked after the call", `${READ} kernel#(); if (size# > 64) exit(1);`, undefined],
  ["checked and read again", `${READ} if (size# > 64) exit(1); ${READ} kernel#();`, undefined],
  ["handed to unknown code", "size# = 64; hide(&size#); kernel#();", undefined],
  ["changed as bytes", "size# = 64; ((char *)&size#)[1] = 1; kernel#();", undefined],
];

const ranges = await combine(
  programOf(
    RANGES,
    () => "int size#, out#[99]; void kernel#(void) { for (int i = 0; i < size#; i++) out#[i] = 0; }",
    ([, statements]) => `extern int size#; void kernel#(void); void run#(void) { ${statements} }`,
  ),
);

test.each(RANGES.map(([name, , range], k) => [name, range, k]))(
  "a size that is %s: %j",
  (_name, range, k) => {
    const { effects, inLoop } = examine(ranges, `kernel${k}`);
    const expected = range && { min: BigInt(range[0]), max: BigInt(range[1]) };
    expect(effects.rangeOf(inLoop.find(({ op }) => op === "load"))).toEqual(expected);
  },
);

test("a check counts in a loop whose callee has a loop too", async () => {
  const combined = await combine([
    `int size, out[99];
     static void clear(int *p) { for (int k = 0; k < 2; k++) p[k] = 0; }
     void kernel(void) { for (int i = 0; i < size; i++) clear(out + i); }
     int main(void) { scanf("%d", &size); if (size > 64) exit(1); kernel(); }`,
  ]);
  const { effects, inLoop } = examine(combined, "kernel");
  expect(effects.rangeOf(inLoop.find(({ op }) => op === "load")).max).toBe(64n);
});

const each = (body, end = 8) => `for (int k = 0; k < ${end}; k++) ${body}`;
const HEAP = "int *t = malloc(36);";
const STATIC = "static int t[8];";
const TABLE = "int **t = malloc(64); long number(void); int n = number();";
const SHUFFLE = each("{ int j = (int)(long)reveal(), u = t[k]; t[k] = t[j]; t[j] = u; }");

const ZEROED = "int *t = calloc(9, sizeof(int));";
const COUNT = "for (int k = 0; k < 99; k++) t[(long)reveal() + 1]++;";
const SUM = "t[k + 1] += t[k];";
const onward = (body) => `for (int k = 1; k < 8; k++) ${body}`;

const TABLES = [
  ["unique", "an identity", `${HEAP} ${each("t[k] = k;")}`, "proved"],
  ["unique", "a shuffled identity", `${HEAP} ${each("t[k] = k;")} ${SHUFFLE}`, "proved"],
  ["unique", "a shuffled static", `${STATIC} ${each("t[k] = k;")} ${SHUFFLE}`, "proved"],
  ["unique", "a selection", `${HEAP} int c = 0; ${each("if (reveal()) t[c++] = k;")}`, "proved"],
  ["unique", "a static with zeros left", `${STATIC} ${each("t[k] = k;", 6)}`, undefined],
  ["unique", "a static that is used first", `${STATIC} kernel#(t, 8); ${each("t[k] = k;")}`, undefined],
  ["unique", "an identity with a stray store", `${HEAP} ${each("t[k] = k;")} t[1] = 0;`, undefined],
  ["unique", "a second fill", `${HEAP} ${each("t[k] = k;")} ${SHUFFLE} ${each("t[k] = k;", 2)}`, undefined],
  ["unique", "halves", `${HEAP} ${each("t[k] = k / 2;")}`, "contradicted"],
  ["unique", "constants that repeat", "static int t[] = {1, 2, 1};", "contradicted"],
  [
    "increasing",
    "a prefix sum",
    `${HEAP} static int c[8]; c[(long)reveal()]++; t[0] = 0; ${each("t[k + 1] = t[k] + c[k];")}`,
    "proved",
  ],
  [
    "increasing",
    "a running total",
    `${HEAP} int s = 0; ${each("{ t[k] = s; if (reveal()) s += 2; }")} t[8] = s;`,
    "proved",
  ],
  [
    "increasing",
    "counts that may be negative",
    `${HEAP} static int c[8]; c[(long)reveal()]--; t[0] = 0; ${each("t[k + 1] = t[k] + c[k];")}`,
    undefined,
  ],
  [
    "increasing",
    "a total in the wrong place",
    `${HEAP} int s = 0; ${each("{ t[k] = s; if (reveal()) s += 2; }")} t[3] = s;`,
    undefined,
  ],
  ["unique", "zeroed memory that is filled", `${ZEROED} ${each("t[k] = k;", 9)}`, "proved"],
  ["unique", "zeroed memory with zeros left", `${ZEROED} ${each("t[k] = k;", 7)}`, undefined],
  ["increasing", "counts that are summed in place", `${ZEROED} ${COUNT} ${each(SUM)}`, "proved"],
  ["increasing", "counts that are summed in part", `${ZEROED} ${COUNT} ${each(SUM, 7)}`, undefined],
  ["increasing", "a count after the sum", `${ZEROED} ${each(SUM)} ${COUNT}`, undefined],
  ["rows", "a chain", `${TABLE} t[0] = malloc(32 * n); ${onward("t[k] = t[k - 1] + n;")}`, "proved"],
  [
    "rows",
    "a chain of short steps",
    `${TABLE} t[0] = malloc(32 * n); ${onward("t[k] = t[k - 1] + (n - 1);")}`,
    undefined,
  ],
  [
    "rows",
    "a chain whose start moves",
    `${TABLE} t[0] = malloc(32 * n); ${onward("t[k] = t[k - 1] + n;")} t[0]++;`,
    undefined,
  ],
  [
    "rows",
    "rows from the first",
    `${TABLE} t[0] = malloc(32 * n); ${onward("t[k] = t[0] + k * n;")}`,
    "proved",
  ],
  [
    "rows",
    "the first row twice",
    `${TABLE} t[0] = malloc(32 * n); ${onward("t[k] = t[0] + (k - 1) * n;")}`,
    undefined,
  ],
  ["rows", "an allocation for each", `${TABLE} ${each("t[k] = malloc(4 * n);")}`, "proved"],
  [
    "rows",
    "exchanged rows",
    `${TABLE} ${each("t[k] = malloc(4 * n);")} int *u = t[n]; t[n] = t[0]; t[0] = u;`,
    "proved",
  ],
  ["rows", "a copied row", `${TABLE} ${each("t[k] = malloc(4 * n);")} t[n] = t[0];`, undefined],
  [
    "rows",
    "rows cut from a block",
    `${TABLE} int *b = malloc(32 * n); ${each("t[k] = b + k * n;")}`,
    "proved",
  ],
  [
    "rows",
    "rows cut too close",
    `${TABLE} int *b = malloc(32 * n); ${each("t[k] = b + k * (n - 1);")}`,
    undefined,
  ],
  ["rows", "one row for all", `${TABLE} int *b = malloc(4 * n); ${each("t[k] = b;")}`, "contradicted"],
];

const kernelOf = (kind) =>
  kind === "rows"
    ? [
        "void kernel#(int **t, int n)",
        "for (int i = 0; i < 8; i++) for (int j = 0; j < n; j++) t[i][j] = 0;",
        "n",
      ]
    : ["void kernel#(int *t, int n)", "static int out[99]; for (int i = 0; i < n; i++) out[t[i]] = 0;", "8"];

const tables = await combine(
  programOf(
    TABLES,
    ([kind]) => `${kernelOf(kind)[0]} { ${kernelOf(kind)[1]} }`,
    ([kind, , statements]) =>
      `${kernelOf(kind)[0]}; void run#(void) { ${statements} kernel#(t, ${kernelOf(kind)[2]}); }`,
  ),
);

test.each(TABLES.map(([kind, name, , status], k) => [kind, name, status, k]))(
  "%s of %s: %s",
  (kind, _name, status, k) => {
    const { effects, inLoop } = examine(tables, `kernel${k}`);
    expect(
      effects.tableFact(
        kind,
        inLoop.find(({ op }) => op === "load"),
      ),
    ).toBe(status);
  },
);

test("a file's facts change only with what it uses", async () => {
  const factsWith = async (scale, other) => {
    const { facts } = await combine([
      "int scale(int); void kernel(int *a, int *b) { for (int i = 0; i < 99; i++) a[i] = scale(b[i]); }",
      `int calls; int scale(int x) { ${scale} }`,
      `void kernel(int *, int *); int main(void) { int *a = reveal(), *b = malloc(400); ${other} kernel(a, b); }`,
    ]);
    return facts[0];
  };
  const before = await factsWith("return x % 2;", "");
  expect(await factsWith("return x % 3;", "int *c = malloc(8); hide(c);")).toEqual(before);
  expect(await factsWith("return calls++;", "")).not.toEqual(before);
  expect(await factsWith("return x % 2;", "hide(b);")).not.toEqual(before);
});

test("a summary that is none is refused by name", () => {
  expect(() => combineSummaries([{}])).toThrow(/summaries\[0\]/);
});
