// Ways to write a loop over 0 to n - 1, or some of those numbers. `index` is the number, `before` comes ahead of the
// loop, `result` is read afterwards, `step` ends the body of a loop that has no increment, and `top` is at file scope.
// Each `$` becomes the case's number.

const counted = (head, more = {}) => ({ head, index: "i", ...more });

export const HEADERS = [
  ...Array(8).fill(counted("for (int i = 0; i < n; i++)")),
  counted("for (int i = 0; i <= n - 1; ++i)"),
  counted("for (int i = n - 1; i >= 0; i--)"),
  counted("for (int i = n - 1; 0 <= i; i = i - 2)"),
  counted("for (int i = 1; n > i; i += 3)"),
  counted("for (int i = m; i < n; i++)"),
  counted("for (int i = 0; i + 1 < n; i++)"),
  counted("for (int i = 0; i < n; i += m)"),
  counted("for (size_t i = 0; i < (size_t)n; i++)"),
  counted("for (unsigned i = 0; i != (unsigned)n; i++)"),
  counted("for (long i = 0; i < n; i++)"),
  counted("for (unsigned i = 0; i < wide; i++)", { before: "long wide = n - 1;" }),
  counted("for (short i = 0; i < (n & 255); i++)"),
  counted("for (unsigned char i = 0; i < (n & 127); i += 5)"),
  counted("for (int i = 0; i < n * 0.5; i++)"),
  counted("for (int i = 0; (i) < (n); (i)++)"),
  counted("for (i = 0; i < n; i++)", { before: "int i = -1;", result: "i" }),
  counted("for (i = i + 1; i < n; i += 2)", { before: "int i = m;", result: "i" }),
  counted("for (; i < n; i++)", { before: "int i = m / 2;", result: "i" }),
  counted("for (int i = 0, end = n; i < end; i++)"),
  counted("for (i = 0, back = n; i < n; i++, back--)", {
    before: "int i = -1, back = -1;",
    result: "i * 3 + back",
  }),
  counted("for (int i = 0; i < box.size; i++)", { before: "struct Box box = { n, p };" }),
  counted("for (int i = 0; i < boxed->size; i++)", {
    before: "struct Box box = { n, p }, *boxed = keep(&box);",
  }),
  counted("for (int i = 0; i < limit$; i++)", { top: "int limit$;", before: "limit$ = n;" }),
  counted("for (int i = p[3] & 3; i < n; i++)"),
  counted("for (int i = calls$++ & 1; i < n; i++)", { top: "int calls$;", result: "calls$" }),
  counted("for (int i = next$(); i < n; i++)", {
    top: "int ticks$; static int next$(void) { return ticks$++ & 1; }",
    result: "ticks$",
  }),
  counted("EACH(i, n)"),
  counted("for (int i = 0; i < TWICE(n) / 2; i++)"),
  counted("for (int i = 0; i BELOW_N; i++)"),
  counted("while (i < n)", { before: "int i = 0;", step: "i++;", result: "i" }),
  counted("for (int i = 0; i < n; i++)", { step: "i++;" }),
  { head: "while (left--)", before: "int left = n;", index: "left", result: "left" },
  { head: "for (int *at = p; at < p + n; at++)", index: "(at - p)" },
  { head: "for (const int *at = ORDER + n; at != ORDER; --at)", index: "(at - ORDER - 1)" },
  {
    head: "for (int w = -2000000000; w < 2000000000; w += 100000000)",
    index: "(int)((w + 2000000000LL) / 100000000)",
  },
  counted("for (int i{0}; i < n; ++i)", { cpp: true }),
  counted("for (auto i = decltype(n)(0); i < n; ++i)", { cpp: true }),
  counted("for (size_t i = 0; i < items.size(); ++i)", { cpp: true, before: "std::vector<int> items(n);" }),
  {
    cpp: true,
    head: "for (int &item : items)",
    before: "std::vector<int> items(n);",
    index: "(&item - items.data())",
  },
  {
    cpp: true,
    head: "for (auto it = items.begin(); it != items.end(); ++it)",
    before: "std::vector<int> items(n);",
    index: "(it - items.begin())",
  },
];

/** Where a loop stands. */
export const PLACES = [
  ...Array(6).fill((loop) => loop),
  (loop) => `if (m > 1) ${loop} else p[0]++;`,
  (loop) => `if (m > 1) p[0]++; else\n${loop}`,
  (loop) => `switch (m) { case 1: p[1]++; default: ${loop} }`,
  (loop) =>
    `for (int pass = 0; pass < (n < 50 ? 2 : 1); pass++, p[0] += p[1] & 1) { ${loop.replaceAll("\n", " \n")} }`,
  (loop) => `/* caf\u00e9 */ ${loop} // done`,
  (loop) => `#pragma GCC ivdep\n${loop.replace(/^EACH\(i, n\)/, "for (int i = 0; i < n; i++)")}`,
  (loop) =>
    `${loop}\nfor (int z = 0; z < n; z++) OUT[z] += z;\nfor (int z = 0; z < n; z++) REAL[z] += OUT[n - 1 - z] & 7;`,
];
