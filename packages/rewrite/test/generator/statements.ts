// What a loop's body may do. `I` becomes the index, `#` a number that no other statement of the case has, and `$` the
// case's. `before`, `after` and `result` stand around the loop, and `top` at file scope. Floats hold only small whole
// numbers, so their sums are exact in any order.

const hash = (array, length) => `digest(${array}, (${length}) * sizeof (${array})[0])`;

const MAPS = [
  { body: "p[I] = q[I] + 1;" },
  { body: "p[I] = (p[I] * 3 + q[I + 1] - q[I]) & 255;" },
  { body: "p[I + m] = (q[I] + p[I]) & 255;" },
  { body: "OUT[I] = p[I] + q[I];" },
  { body: "OUT[I + 1] = (OUT[I] + 1) & 63;" },
  { body: "REAL[I] = floor(sqrt(p[I] & 255));" },
  { body: "WIDE[I] = twice(q[I]);" },
  { body: "if (q[I] & 1) WIDE[I] += 2; else WIDE[I] = m;" },
  { body: "switch (q[I] & 3) { case 0: WIDE[I]++; break; case 1: break; default: WIDE[I] = 1; }" },
  { body: "for (int j# = 0; j# < (I & 15); j#++) WIDE[I] += q[j#];" },
  { body: "for (int j# = 0; j# < 3; j#++) p[I * 3 + j#] = q[j# * m + I];" },
  { before: "int j#;", body: "for (j# = 0; j# < m; j#++) GRID[I][j#] = j# + q[I];" },
  { body: "{ int row#[m + 1]; for (int j = 0; j <= m; j++) row#[j] = q[I] + j; WIDE[I] = row#[m]; }" },
  { body: "assert(q[I] < 1000000); WIDE[I] = 7;" },
  { body: "if (q[I] & 2) goto skip#; WIDE[I]++; skip#: ;" },
  { body: "{ static const int table#[] = { 1, 2, 3, 5 }; WIDE[I] += table#[q[I] & 3]; }" },
  { body: "if (q[I] == 17) break;" },
  { cpp: true, body: "if constexpr (sizeof(n) > 4) { break; } WIDE[I] += 3;" },
  { body: "\n#ifdef _OPENMP\nWIDE[I + 1] = WIDE[I] + 1;\n#else\nWIDE[I] = 1;\n#endif\n" },
  {
    before: "int count = 2, k = 3, use_threads = 4, i_first = 5;",
    once: true,
    body: "p[I] = q[I] + count * k + use_threads + i_first;",
  },
  { before: "struct Box in# = { n, q }, *from# = keep(&in#);", body: "p[I] = from#->data[I] + 2;" },
  { body: "OUT[ORDER[I]] = q[I];" },
  { body: "WIDE[q[I] & 1023] += I;" },
  { body: "p[ORDER[I] / 2] += 1;" },
  { body: "OUT[q[I] + m] = OUT[q[I] + m] + 2;" },
  { body: "for (int e = START[I]; e < START[I + 1]; e++) for (int j = 0; j < 8; j++) WIDE[e] += q[j];" },
  { body: "for (int j = 0; j < 40; j++) OUT[ORDER[I] / m] += q[j] * j; " },
];

const TEMPORARIES = [
  { before: "int t#;", body: "t# = q[I] + 1; WIDE[I] = t# * t#;" },
  { before: "int t# = -1;", body: "t# = q[I]; WIDE[I] = t#;", result: "t#" },
  { before: "int t# = -1;", body: "if (q[I] & 1) t# = I;", result: "t#" },
  { before: "int t#, *alias# = &t#;", body: "t# = q[I]; WIDE[I] = *alias#;" },
  { before: "int t#;", body: "{ int *alias# = &t#; *alias# = q[I]; WIDE[I] = t#; }" },
  { before: "int t# = 0, *kept# = &t#;", body: "t# = I; kept# = &t#; WIDE[I] = t#;", result: "*kept#" },
  { before: "int t#;", body: "put(&t#, q[I]); WIDE[I] = t#;" },
  { before: "int t#; struct Box box#; bind(&box#, &t#);", body: "t# = I; WIDE[I] = *box#.data;" },
  { before: "struct Pair s# = { 1, 2 };", body: "s#.x = q[I]; WIDE[I] = s#.x + s#.y;", result: "s#.y" },
  {
    before: "struct Pair s# = { 1, 2 };",
    body: "s#.x = q[I]; s#.y = I; WIDE[I] = s#.x * s#.y;",
    result: "s#.x",
  },
  { before: "union { float f; unsigned u; } bits#;", body: "bits#.f = q[I]; WIDE[I] = bits#.u >> 20;" },
  { top: "int global$_#;", body: "global$_# = q[I]; WIDE[I] = global$_#;", result: "global$_#" },
  {
    top: "static int hidden$_#; static int peek$_#(void) { return hidden$_#; }",
    body: "hidden$_# = q[I]; WIDE[I] = peek$_#();",
  },
  { c: true, before: "int *t# = (int[2]){ 0 };", body: "t#[0] = q[I]; WIDE[I] = t#[0] + t#[1];" },
  {
    cpp: true,
    top: "struct Holder$_# { static inline int t; };",
    body: "Holder$_#::t = q[I]; WIDE[I] = Holder$_#::t;",
    result: "Holder$_#::t",
  },
  { cpp: true, before: "int &&t# = 0;", body: "t# = q[I]; WIDE[I] = t#;" },
  { before: "int step# = 0;", body: "WIDE[I] = step#; step# += 3;", result: "step#" },
  {
    before: "int step# = 1, by# = m + 1;",
    body: "by# += 0; WIDE[I] = step#; step# += by#;",
    result: "step#",
  },
  { before: "unsigned char wrap# = 250;", body: "WIDE[I] = wrap#++;", result: "wrap#" },
  { before: "long *to# = WIDE;", body: "*to#++ = q[I];", result: "to# - WIDE" },
  { top: "static THREAD_LOCAL int own$_#;", before: "own$_# = 5;", body: "WIDE[I] = own$_#;" },
  {
    top: "static THREAD_LOCAL struct Pair own$_#; static int get$_#(void) { return own$_#.x; }",
    before: "own$_#.x = 6;",
    body: "WIDE[I] = get$_#();",
  },
  { cpp: true, before: "int t#; int &ref#{t#};", body: "t# = q[I]; WIDE[I] = ref#;" },
  { cpp: true, before: "int t#; auto get# = [&] { return t# + 1; };", body: "t# = q[I]; WIDE[I] = get#();" },
  {
    cpp: true,
    before: "int t# = 3; auto get# = [=] { return t#; };",
    body: "t# = q[I]; WIDE[I] = get#() + t#;",
  },
  { cpp: true, before: "union { float f#; unsigned u#; };", body: "f# = q[I]; WIDE[I] = u# >> 20;" },
  { cpp: true, before: "Counted c#;", body: "c#.value = q[I]; WIDE[I] = c#.value;", result: "Counted::made" },
  { cpp: true, before: "Pair pair# = { 3, 4 }; auto [x#, y#] = pair#;", body: "WIDE[I] = x# + y#;" },
];

const scratch = (before, name, more = {}) => ({
  before,
  body: `for (int j = 0; j < m + 2; j++) ${name}[j] = q[I] + j; for (int j = 0; j < m + 2; j++) WIDE[I] += ${name}[m + 1 - j] * j;`,
  ...more,
});
const fixed = (before, name, more = {}) => ({
  before,
  body: `for (int j = 0; j < 4; j++) ${name}[j] = q[I] + j; WIDE[I] = ${name}[q[I] & 3];`,
  ...more,
});

const SCRATCH = [
  scratch("int w#[8];", "w#"),
  scratch("int w#[m + 2];", "w#"),
  scratch("int w#[8] = { 0 };", "w#", { result: hash("w#", 8) }),
  scratch("int *w# = (int *)calloc(8, sizeof(int));", "w#", { result: hash("w#", 8), after: "free(w#);" }),
  scratch("int *w# = (int *)keep(SPARE);", "w#"),
  scratch("static int w#[300000];", "w#", { result: "w#[1]" }),
  scratch("std::vector<int> w#(8);", "w#", { cpp: true, result: "w#[0]" }),
  fixed("int w#[4];", "w#"),
  fixed("std::array<int, 4> w#{};", "w#", { cpp: true }),
  fixed("struct Table t#;", "t#.bins"),
  fixed("", "work$_#", { top: "static int work$_#[4];" }),
  {
    before: "int w#[2][2], *row# = w#[1];",
    body: "w#[0][0] = w#[0][1] = w#[1][0] = w#[1][1] = I; WIDE[I] = row#[q[I] & 1];",
  },
  { before: "int w#[4];", body: "fill(w#, q[I]); WIDE[I] = w#[q[I] & 3];" },
  {
    before: "int *w# = SPARE, *view# = w# + 1;",
    body: "w#[0] = I; w#[1] = q[I]; WIDE[I] = view#[0] + w#[0];",
  },
];

const sum = (before, target, more = {}) => ({ before, body: `${target} += q[I];`, result: target, ...more });
const histogram = (before, name, more = {}) => ({
  before,
  body: `${name}[q[I] & 15]++;`,
  result: hash(`&${name}[0]`, 16),
  ...more,
});

const REDUCTIONS = [
  sum("long s# = 5;", "s#"),
  sum("double s# = 1;", "s#"),
  sum("long double s# = 1;", "s#"),
  sum("unsigned char s# = 9;", "s#"),
  sum("unsigned __int128 s# = 0;", "s#"),
  sum("struct Pair s# = { 1, 2 };", "s#.y"),
  sum("struct Pair s# = { 1, 2 }, *to# = (struct Pair *)keep(&s#);", "to#->x"),
  sum("", "total$_#", { top: "long total$_#;" }),
  sum("", "Static$_#::total", { cpp: true, top: "struct Static$_# { static inline long total; };" }),
  sum("", "SPARE[m]"),
  sum("", "p[2000]"),
  sum("long s# = 0; long &ref# = s#;", "ref#", { cpp: true }),
  sum("std::vector<long> s#(2);", "s#[1]", { cpp: true }),
  { before: "int *maybe# = m > 1 ? SPARE : NULL;", body: "if (maybe#) *maybe# += q[I];" },
  { before: "long s# = 0;", body: "ADD(s#, q[I]);", result: "s#" },
  { before: "struct Pair s# = { 0, 0 };", body: "ADD(s#.x, q[I]); s#.y ^= I;", result: "s#.x + s#.y" },
  { before: "long s# = 0, *alias# = &s#;", body: "s# += I; *alias# += 1;", result: "s#" },
  { before: "long s# = 0;", body: "s# += q[I]; WIDE[I] = s#;", result: "s#" },
  { before: "unsigned s# = 1;", body: "s# *= q[I] | 1;", result: "s#" },
  { before: "int s# = 0;", body: "s#++;", result: "s#" },
  { before: "int ok# = 1;", body: "if (q[I] == 13) ok# = 0;", result: "ok#" },
  { before: "int ok# = 1;", body: "ok# = ok# && q[I] != 13;", result: "ok#" },
  { before: "int most# = -1;", body: "if (q[I] > most#) most# = q[I];", result: "most#" },
  {
    before: "double most# = -INFINITY;",
    body: "if (REAL[I + 2000] > most#) most# = REAL[I + 2000];",
    result: "isinf(most#) ? 77 : most#",
  },
  {
    before: "int least# = 99, at# = -1;",
    body: "if (q[I] < least#) { least# = q[I]; at# = I; }",
    result: "least# * 10000 + at#",
  },
  {
    before: "int most# = q[5], at# = 5;",
    body: "if (q[I] >= most#) { most# = q[I]; at# = I; }",
    result: "most# * 10000 + at#",
  },
  { before: "int best# = 0;", body: "if (q[I] > q[best#]) best# = I;", result: "best#" },
  { cpp: true, before: "int most# = 0;", body: "most# = std::max(most#, q[I]);", result: "most#" },
  {
    cpp: true,
    before: "std::complex<double> z#;",
    body: "z# += std::complex<double>(q[I], 1);",
    result: "z#.real() + z#.imag()",
  },
  histogram("int h#[16] = { 0 };", "h#"),
  histogram("static long h#[2000000];", "h#"),
  histogram("int *h# = (int *)keep(SPARE);", "h#"),
  histogram("struct Table t# = { { 0 } };", "t#.bins"),
  histogram("extern int later$_#[];", "later$_#", { bottom: "int later$_#[16];" }),
  histogram("std::array<int, 16> h#{};", "h#", { cpp: true }),
  histogram("std::vector<int> h#(16);", "h#", { cpp: true }),
  {
    before: "int *h# = (int *)calloc(100, sizeof(int));",
    body: "h#[BYTES[I]]++;",
    result: hash("h#", 100),
    after: "free(h#);",
  },
  { body: "for (int j = 0; j < I % 20; j++) { SPARE[j] += 1; SPARE[j + 1] -= q[I]; }" },
];

export const STATEMENTS = [...MAPS, ...TEMPORARIES, ...SCRATCH, ...REDUCTIONS];
