import { expect, test } from "vitest";
import { combine, examine, programOf } from "./programs";

const BLOCKS = "int *a = malloc(40), *b = malloc(40);";

// Where a row says `may`, its two arguments are, or can be, one array.
const ROWS = [
  ["two allocations", "disjoint", "", `${BLOCKS} copy#(a, b);`],
  ["one allocation", "may", "", `${BLOCKS} copy#(a, a + 1);`],
  ["exchanged in the next call", "disjoint", "", `${BLOCKS} copy#(a, b); copy#(b, a);`],
  ["one bad call among good ones", "may", "", `${BLOCKS} copy#(a, b); copy#(b, b);`],
  [
    "two calls of a constructor with a loop",
    "disjoint",
    "Pair *make#(int n) { Pair *m = malloc(sizeof *m); m->p = malloc(4 * n); for (int i = 0; i < n; i++) m->p[i] = i; return m; }",
    "copy#(make#(9)->p, make#(9)->p);",
  ],
  [
    "a wrapper that keeps its block",
    "may",
    "int *get#(void) { static int *p; if (!p) p = malloc(40); return p; }",
    "copy#(get#(), get#());",
  ],
  [
    "two members beside one that MPI receives",
    "disjoint",
    "int MPI_Bcast(void *, int, int, int, int);",
    `${BLOCKS} Pair s; s.p = a; s.q = b; MPI_Bcast(&s.n, 1, 0, 0, 0); copy#(s.p, s.q);`,
  ],
  [
    "a pointer that MPI receives",
    "may",
    "int MPI_Bcast(void *, int, int, int, int);",
    `${BLOCKS} Pair s; s.p = a; s.q = b; MPI_Bcast(&s.p, 1, 0, 0, 0); copy#(s.p, s.q);`,
  ],
  ["two members", "disjoint", "Pair s#;", `${BLOCKS} s#.p = a; s#.q = b; copy#(s#.p, s#.q);`],
  [
    "two members of each element",
    "disjoint",
    "Pair s#[9];",
    `${BLOCKS} for (int i = 0; i < 9; i++) { s#[i].p = a; s#[i].q = b; } copy#(s#[1].p, s#[2].q);`,
  ],
  [
    "a member reached from another",
    "may",
    "Pair s#;",
    `${BLOCKS} s#.p = a; s#.q = b; copy#((&s#.q)[-1], a);`,
  ],
  [
    "a copy of a struct",
    "disjoint",
    "Pair s#, t#;",
    `${BLOCKS} s#.p = a; s#.q = b; t# = s#; copy#(t#.p, t#.q);`,
  ],
  ["a shifted copy", "may", "Pair s#, t#;", `${BLOCKS} s#.q = b; memcpy(&t#.p, &s#.q, 8); copy#(t#.p, b);`],
  [
    "a table that has grown",
    "may",
    "",
    `${BLOCKS} int **t = malloc(8); *t = a; t = realloc(t, 16); copy#(*t, a);`,
  ],
  [
    "a table that is sorted",
    "may",
    "void qsort(void *, unsigned long, unsigned long, int (*)()); int order#(int **p, int **q) { return **p - **q; }",
    `${BLOCKS} int *t[2] = {a, b}; qsort(t, 2, 8, order#); copy#(t[0], b);`,
  ],
  ["through an integer", "may", "long k#;", `${BLOCKS} k# = (long)a; copy#((int *)k#, a);`],
  ["another one through an integer", "disjoint", "long k#;", `${BLOCKS} k# = (long)b; copy#((int *)k#, a);`],
  [
    "through a union",
    "may",
    "union { int *p; double d; } u#, v#;",
    `${BLOCKS} u#.p = a; v#.d = u#.d; copy#(v#.p, a);`,
  ],
  [
    "byte by byte",
    "may",
    "int *x#, *y#;",
    `${BLOCKS} x# = a; for (int i = 0; i < 8; i++) ((char *)&y#)[i] = ((char *)&x#)[i]; copy#(y#, a);`,
  ],
  [
    "through varargs",
    "may",
    "int *last#(int n, ...) { __builtin_va_list l; __builtin_va_start(l, n); int *p = __builtin_va_arg(l, int *); __builtin_va_end(l); return p; }",
    `${BLOCKS} copy#(last#(1, a), a);`,
  ],
  ["through unknown code", "may", "", `${BLOCKS} hide(a); copy#(reveal(), a);`],
  ["inside what unknown code gets", "may", "", `${BLOCKS} Pair s = {0, a, 0}; hide(&s); copy#(reveal(), a);`],
  [
    "stored after unknown code has got it",
    "may",
    "",
    `${BLOCKS} Pair *s = reveal(); s->p = a; copy#(reveal(), a);`,
  ],
  ["a block that unknown code never gets", "disjoint", "", `${BLOCKS} hide(b); copy#(reveal(), a);`],
  ["through text", "may", "", `${BLOCKS} int *c; printf("%p", a); scanf("%p", &c); copy#(c, a);`],
  [
    "beside members that are read as text",
    "disjoint",
    "struct { int n; char name[8]; int *p, *q; } s#;",
    `${BLOCKS} s#.p = a; s#.q = b; scanf("%d", &s#.n); strcpy(s#.name, reveal()); copy#(s#.p, s#.q);`,
  ],
  [
    "over a member that is read as text",
    "may",
    "struct { int n; int *p, *q; } s#;",
    `${BLOCKS} s#.p = a; s#.q = b; scanf("%d %24c", &s#.n, (char *)&s#); copy#(s#.p, s#.q);`,
  ],
  [
    "over members that are read by a format from a table",
    "may",
    'struct { int n; int *p, *q; } s#; static const char formats#[2][8] = {"%d", "%24c"};',
    `${BLOCKS} s#.p = a; s#.q = b; scanf(formats#[*a], &s#); copy#(s#.p, s#.q);`,
  ],
  [
    "over the members after a first one that is text",
    "may",
    "struct { char tag[8]; int *p, *q; } s#;",
    `${BLOCKS} s#.p = a; s#.q = b; scanf("%24c", (char *)&s#); copy#(s#.p, s#.q);`,
  ],
  [
    "through an atomic exchange",
    "may",
    "int *x#;",
    `${BLOCKS} x# = a; copy#(__atomic_exchange_n(&x#, b, 5), a);`,
  ],
  ["through assembly", "may", "", `${BLOCKS} int *c; __asm__("" : "=r"(c) : "0"(a)); copy#(c, a);`],
  ["called through a pointer", "disjoint", "void (*f#)(int *, int *) = copy#;", `${BLOCKS} f#(a, b);`],
  ["called by unknown code too", "may", "", `${BLOCKS} copy#(a, b); hide(copy#);`],
  [
    "called with other types",
    "may",
    "",
    `${BLOCKS} copy#(a, b); ((void (*)(long, long))copy#)((long)a, (long)a);`,
  ],
  [
    "set by a constructor function",
    "may",
    "int g#[9], h#[9], *x# = h#; __attribute__((constructor)) static void init#(void) { x# = g#; }",
    "copy#(x#, g#);",
  ],
];

const sources = programOf(
  ROWS,
  () => "void copy#(int *to, int *from) { for (int i = 0; i < 8; i++) to[i] = from[i]; }",
  ([, , definitions, statements]) =>
    `void copy#(int *, int *); ${definitions}\nvoid run#(void) { ${statements} }`,
);
const whole = await combine(sources);

function aliasOfArguments(combined, name) {
  const { effects, fn } = examine(combined, name);
  return effects.alias(...fn.arguments);
}

test.each(ROWS.map(([name, kind], k) => [name, kind, k]))("%s: %s", (_name, kind, k) => {
  expect(aliasOfArguments(whole, `copy${k}`)).toMatchObject(
    kind === "may" ? { kind } : { kind, restsOnCallers: true },
  );
});

test("a caller that passes one array twice is seen to", () => {
  const isSame = (k) => {
    const { effects, fn } = examine(whole, `copy${k}`);
    return effects.mustAlias(...fn.arguments);
  };
  expect([isSame(0), isSame(3)]).toEqual([false, true]);
});

test("without the whole program, only the callers of a static function are all known", async () => {
  const loop = "(int *to, int *from) { for (int i = 0; i < 8; i++) to[i] = from[i]; }";
  const open = await combine(
    [
      `void exported${loop} static void own${loop} static void leaked${loop} static void unused${loop} static void relayed${loop}
       int a[9], b[9];
       void *run(int *p, int *q) { exported(a, b); own(a, b); leaked(a, b); relayed(p, q); return leaked; }`,
    ],
    { wholeProgram: false },
  );
  const kinds = ["exported", "own", "leaked", "unused", "relayed"].map(
    (name) => aliasOfArguments(open, name).kind,
  );
  expect(kinds).toEqual(["may", "disjoint", "may", "may", "may"]);
});

test("more objects than a set holds are not lost", async () => {
  const names = Array.from({ length: 100 }, (_, k) => `g${k}`);
  const combined = await combine([
    `int ${names.map((name) => `${name}[9]`)}, *table[] = {${names}};
     static void copy(int *to, int *from) { for (int i = 0; i < 8; i++) to[i] = from[i]; }
     int main(int n, char **v) { copy(table[n], g99); }`,
  ]);
  expect(aliasOfArguments(combined, "copy").kind).toBe("may");
});
