// The helpers that checks call. They need no header, and most are macros, which can be defined in any scope and dialect.

import type { SourceFile } from "@x/source";
import type { Edit } from "./edits";

/**
 * A range is its first address, its number of elements and their size. Addresses are subtracted modulo 2⁶⁴, and
 * distances divided rather than counts multiplied, so nothing overflows. A negative count is apart from nothing.
 */
function definitions(pointerBits: number): Readonly<Record<string, readonly string[]>> {
  const wide = "(unsigned long long)";
  const address = pointerBits === 64 ? wide : `${wide}(unsigned long)`;
  return {
    loopscope_range: [
      "/* A range is elements first to end - 1 of an array. Two ranges are apart if they share no byte. */",
      "#define loopscope_range(array, first, end, size) \\",
      `  { ${address}(array) + ${wide}(first) * (size), \\`,
      `    ${wide}(end) - (first), (size) }`,
      "#define loopscope_apart(a, b) \\",
      "  (((b)[0] - (a)[0]) / (a)[2] >= (a)[1] && ((a)[0] - (b)[0]) / (b)[2] >= (b)[1])",
    ],
    loopscope_rows_apart: [
      "#define loopscope_rows_apart(...) loopscope_rows_apart(__VA_ARGS__)",
      "/* Where a range starts in row i of a table of pointers, or in no table. */",
      "static inline unsigned long long loopscope_row(const void *table, int i, const unsigned long long *range) {",
      "  const char *row = 0;",
      "  if (table) table = (const char *)table + i * (long long)sizeof row;",
      "  for (unsigned k = 0; table && k < sizeof row; k++) ((char *)&row)[k] = ((const char *)table)[k];",
      `  return ${address}row + range[0];`,
      "}",
      "/* Whether range x in rows i to m - 1 of a shares no byte with range y in rows j to n - 1 of b, itself aside.",
      "   Rows that lie in the order of their addresses are merged. Others are compared in pairs, if that is allowed. */",
      "static inline int loopscope_rows_apart(const void *a, int i, int m, const unsigned long long *x,",
      "                                       const void *b, int j, int n, const unsigned long long *y, int in_pairs) {",
      "  const unsigned long long x_bytes = x[1] * x[2], y_bytes = y[1] * y[2];",
      "  int in_order = 1;",
      "  for (int k = i + 1; k < m; k++) in_order &= loopscope_row(a, k - 1, x) + x_bytes <= loopscope_row(a, k, x);",
      "  for (int k = j + 1; k < n; k++) in_order &= loopscope_row(b, k - 1, y) + y_bytes <= loopscope_row(b, k, y);",
      "  if (!in_order && !in_pairs && m - i > 1 && n - j > 1) return 0;",
      "  for (; i < m; i++) {",
      "    const unsigned long long p = loopscope_row(a, i, x);",
      "    while (in_order && j < n && loopscope_row(b, j, y) + y_bytes <= p) j++;",
      "    for (int k = j; k < (in_order && j < n ? j + 1 : n); k++) {",
      "      const unsigned long long q = loopscope_row(b, k, y);",
      "      if (p < q + y_bytes && q < p + x_bytes && (x != y || k != i)) return 0;",
      "    }",
      "  }",
      "  return 1;",
      "}",
    ],
    loopscope_size: ["#define loopscope_size(n) ((unsigned long long)(n) < 1 << 26 ? (int)(n) : -1)"],
    loopscope_lanes: [
      "/* The next loop has n independent iterations, and is to be vectorised before it is unrolled. */",
      "#define loopscope_pragma(text) _Pragma(#text)",
      "#if defined __clang__",
      "#define loopscope_lanes(n) loopscope_pragma(clang loop vectorize_width(n) unroll(disable))",
      "#elif defined __GNUC__",
      "#define loopscope_lanes(n) loopscope_pragma(GCC ivdep)",
      "#else",
      "#define loopscope_lanes(n)",
      "#endif",
    ],
    loopscope_floord: ["#define loopscope_floord(a, b) ((a) / (b) - ((a) % (b) < 0))"],
    loopscope_min: [
      "#define loopscope_min(a, b) ((a) < (b) ? (a) : (b))",
      "#define loopscope_max(a, b) ((a) > (b) ? (a) : (b))",
    ],
  };
}

/** The definitions of the helpers that some generated code calls. Each is guarded, so it may come twice. */
export function helpersFor(code: string, pointerBits: number): string[] {
  return Object.entries(definitions(pointerBits)).flatMap(([name, lines]) => {
    const defined = lines.flatMap((line) => /^#define (\w+\()/.exec(line)?.[1] ?? []);
    return defined.some((call) => code.includes(call)) ? [`#ifndef ${name}`, ...lines, "#endif"] : [];
  });
}

/**
 * The edit that defines, once, the helpers that a file's other edits call: after the last `#include` that comes before
 * them in every configuration, or else after the comments that open the file.
 */
export function helperEdits(file: SourceFile, edits: readonly Edit[], pointerBits: number): Edit[] {
  const callers = edits.filter(({ text }) => helpersFor(text, pointerBits).length > 0);
  if (callers.length === 0) return [];
  const first = Math.min(...edits.map(({ start }) => start));
  const { directives, conditionals } = file.layout();
  const lines = helpersFor(callers.map(({ text }) => text).join(), pointerBits);
  const newline = file.newlineAt(0);
  const isUnconditional = (index: number) =>
    !conditionals.some(({ start, end }) => start < index && index < end);
  const anchor = directives.findLast(
    ({ name, end }) =>
      /^(include|endif)$/.test(name) && end < first && isUnconditional(end) && isAmongIncludes(file, end),
  );
  if (file.text.slice(0, first).includes(lines.join(newline))) return [];
  if (anchor !== undefined)
    return [{ start: anchor.end, end: anchor.end, text: ["", "", ...lines].join(newline) }];
  const start = openingOf(file);
  return [{ start, end: start, text: [...lines, "", ""].join(newline) }];
}

/** Whether only comments and directives come before an index. */
function isAmongIncludes(file: SourceFile, index: number): boolean {
  return index <= startOfCode(file);
}

function startOfCode(file: SourceFile): number {
  const { directives, comments } = file.layout();
  let end = 0;
  for (const span of [...directives, ...comments].sort((a, b) => a.start - b.start)) {
    if (file.text.slice(end, span.start).trim() !== "") break;
    end = Math.max(end, span.end);
  }
  return end;
}

/** After a byte-order mark, and after a first comment that a blank line sets off, such as a licence. */
function openingOf({ text }: SourceFile): number {
  return /^\uFEFF?(?:(?:\/\*(?:[^*]|\*(?!\/))*\*\/[ \t]*\r?\n|(?:\/\/.*\r?\n)+)\r?\n)?/.exec(text)![0].length;
}
