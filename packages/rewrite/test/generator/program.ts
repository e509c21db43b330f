// Whole programs that mix the features by which a patch can go wrong. Each is valid by construction, and prints a line
// for each call of each of its cases, at several sizes and with arguments that do and don't overlap.

import { Random } from "@x/testing";
import { HEADERS, PLACES } from "./headers";
import { STATEMENTS } from "./statements";

const C_PRELUDE = "#define THREAD_LOCAL _Thread_local\n#define keep(x) kept(x)";
const CPP_PRELUDE = `#include <algorithm>
#include <array>
#include <complex>
#include <vector>
#define THREAD_LOCAL thread_local
#define keep(x) (decltype(+(x)))kept(x)
struct Counted { static int made; int value; Counted() { made++; } Counted(const Counted &) { made++; } ~Counted() { made += 100; } };
int Counted::made;`;

const COMMON = `#include <assert.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#define EACH(i, n) for (int i = 0; i < (n); i++)
#define TWICE(x) ((x) + (x))
#define BELOW_N < n
#define ADD(to, x) to += (x)
struct Box { int size; int *data; };
struct Pair { int x, y; };
struct Table { int bins[16]; };
int OUT[4096], ORDER[4096], START[4096], SPARE[64], GRID[1024][4], FIRST[4096], SECOND[4096];
long WIDE[4096];
double REAL[4096];
unsigned char BYTES[4096];
static void *volatile passed;
static void *kept(void *pointer) { passed = pointer; return passed; }
static int twice(int x) { return 2 * x; }
static void put(int *to, int x) { *to = x; }
static void bind(struct Box *box, int *data) { box->data = data; }
static void fill(int *w, int x) { w[0] = x; w[1] = x + 1; w[2] = 3; w[3] = -x; }
static unsigned digest(const void *start, size_t bytes) {
  unsigned hash = 1;
  for (size_t at = 0; at < bytes / 4; at++) { unsigned word; memcpy(&word, (const char *)start + 4 * at, 4); hash = hash * 31 + word; }
  return hash;
}`;

const MAIN = `int main(void) {
  static const int sizes[] = { 0, 1, 2, 1000, 37, 37, 37, 37 };
  for (size_t run = 0; run < 8 * sizeof cases / sizeof *cases; run++) {
    int n = sizes[run % 8], overlap = run % 8 < 5 ? 0 : run % 4;
    unsigned state = 7;
    for (int at = 0; at < 4096; at++) {
      state = state * 1103515245 + 12345;
      FIRST[at] = state >> 8 & 31, SECOND[at] = state >> 16 & 31, BYTES[at] = state % 100, ORDER[at] = at * 5 % 1001;
      START[at] = 2 * at + (overlap == 3 ? 9 * (at & 1) : 0);
      OUT[at] = WIDE[at] = SPARE[at % 64] = GRID[at / 4][at % 4] = 1, REAL[at] = at < 2500 ? -INFINITY : at % 9;
    }
    int *p = FIRST + 8, *q = overlap == 0 ? SECOND : p + overlap - 2;
    long result = cases[run / 8](n, 1 + run % 3, p, q);
    printf("case %d, n = %d, overlap %d: %ld %u %u %u %u %u %u\\n", (int)(run / 8), n, overlap, result, digest(FIRST, sizeof FIRST),
           digest(OUT, sizeof OUT), digest(WIDE, sizeof WIDE), digest(REAL, sizeof REAL), digest(SPARE, sizeof SPARE), digest(GRID, sizeof GRID));
  }
}`;

const PARAMETERS = "(int n, int m, int *p, int *q)";

/** What a case's code is the body of. */
const OWNERS = [
  ...Array(5).fill({ wrap: (code) => `long case$${PARAMETERS} {\n${code}\n}` }),
  {
    wrap: (code) =>
      `#define max 7\nlong case$${PARAMETERS} {\n${code.replaceAll("std::max(", "greater(")}\n}\n#undef max`,
  },
  {
    cpp: true,
    wrap: (code) =>
      `template <class T> long of$(T n, int m, int *p, int *q) {\n${code}\n}\nlong case$${PARAMETERS} { return m > 1 ? of$<int>(n, m, p, q) : of$<short>(n, m, p, q); }`,
  },
  { cpp: true, wrap: (code) => `long case$${PARAMETERS} { return [&]() -> long {\n${code}\n}(); }` },
  {
    cpp: true,
    wrap: (code) =>
      `class Job$ { int n, *p; public: Job$(int n, int *p) : n(n), p(p) {} long run(int m, int *q); };\nlong Job$::run(int m, int *q) {\n${code}\n}\nlong case$${PARAMETERS} { return Job$(n, p).run(m, q); }`,
  },
];

function generateCase(random, number, isCpp) {
  const pick = (choices) => random.pick(choices.filter(({ c, cpp }) => (isCpp ? !c : !cpp)));
  const header = pick(HEADERS);
  const chosen = [
    ...new Set(Array.from({ length: random.pick([1, 1, 1, 2, 2, 3]) }, () => pick(STATEMENTS))),
  ];
  const numbered = chosen.map((statement, at) =>
    JSON.parse(JSON.stringify(statement).replace(/(?<=\w)#(?!if|else|endif)/g, at)),
  );
  const parts = [header, ...numbered];
  const all = (key) => parts.flatMap((part) => part[key] || []);
  const statements = [...all("body").map((body) => body.replace(/\bI\b/g, header.index)), ...all("step")];
  const isSingle =
    statements.length === 1 && /^[^;{#]*;$/.test(statements[0]) && !statements[0].startsWith("if");
  const loop =
    isSingle && random.chance(0.5)
      ? `${header.head} ${statements[0]}`
      : `${header.head} {\n  ${statements.join("\n  ")}\n}`;
  const results = all("result").map((result) => `result = result * 31 + (long)(${result});`);
  const place =
    header.step || /left|\(;/.test(header.head)
      ? PLACES.filter((each) => !each("").includes("pass"))
      : PLACES;
  const code = [
    ...all("before"),
    random.pick(place)(loop),
    "unsigned long result = 0;",
    ...results,
    ...all("after"),
    "return result;",
  ];
  return [...all("top"), pick(OWNERS).wrap(code.join("\n").replace(/^(?!#)/gm, "  ")), ...all("bottom")]
    .join("\n")
    .replaceAll("$", number);
}

/** A program of `count` cases. Odd seeds give C++. */
export function generateProgram(seed, count) {
  const random = new Random(seed);
  const isCpp = seed % 2 === 1;
  const cases = Array.from({ length: count }, (_, number) => generateCase(random, number, isCpp));
  const table = `long (*const cases[])(int, int, int *, int *) = { ${cases.map((_, number) => `case${number}`).join(", ")} };`;
  const greater = isCpp
    ? "static const int &greater(const int &a, const int &b) { return a < b ? b : a; }"
    : "";
  return {
    file: isCpp ? "program.cpp" : "program.c",
    text: [isCpp ? CPP_PRELUDE : C_PRELUDE, COMMON, greater, ...cases, table, MAIN, ""].join("\n"),
  };
}
