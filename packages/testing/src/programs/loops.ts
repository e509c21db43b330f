// The statements of a kernel's loop over `i`, and the helpers that they call.
import { allocation } from "./pointers";
import type { Sources } from "./sources";

/**
 * A statement that may use `n`, `m`, the data `a` and `b`, the tables `ids`, `start` and `ends`, the rows `g` and `h`, a
 * `box` and a `list`. A comment in it holds code that must run before the loop.
 */
export function statement(sources: Sources): string {
  const { random } = sources;
  const define = (head: string, body: string) => sources.define(head, body, "kernels.c");
  const shift = () => random.pick(["", "", " + 1", " + m", " + n"]);
  const pitch = () => random.pick(["m", "m", "2", "3", "4"]);
  const length = () => random.pick(["m", "m", "2", "3"]);
  return sources.oneOf([
    () => `a[i${shift()}] = b[i${shift()}] + 1;`,
    () => `a[i${shift()}] = b[i${shift()}] + 1;`,
    () => `a[i] = a[i + ${random.pick(["m", "n", "2 * m"])}] + 1;`,
    () => `for (int j = 0; j < m; j++) a[${pitch()} * i + j] += b[j];`,
    () => `a[ids[i]] = ${random.pick(["i", "b[i]", "a[ids[i]] / 2"])};`,
    () => `a[ids[i]] = i;`,
    () => "a[i] = b[ids[i]];",
    () => "for (int e = start[i]; e < start[i + 1]; e++) a[e] = i;",
    () => "for (int e = start[i]; e < start[i + 1]; e++) a[e] += b[i];",
    () => "for (int j = 0; j < start[i + 1] - start[i]; j++) a[start[i] + j] = i;",
    () => "if (start[i] > start[i + 1] || start[i] > start[n]) a[0] = i;",
    () => "if (ends[i] > ends[n]) a[0] = i;",
    () => "for (unsigned e = ends[i]; e < ends[i + 1] && e < 30; e++) a[e] = i;",
    () =>
      `for (int j = 0; j < ${length()}; j++) g[i][j] = ${random.pick(["i", "h[i][j]", "h[i + 1][j]", "b[j]"])} + 1;`,
    () => `for (int j = 0; j < m; j++) g[i][j] = i;`,
    () => `for (unsigned long j = 1; j <= m; j++) g[i][j] = ${random.pick(["i", "g[i][j - 1]", "h[i][j]"])};`,
    () =>
      `${sectionHelper(sources)}(a + i * ${pitch()}, ${random.pick(["a", "b", "b"])} + i * ${pitch()}, ${length()});`,
    () => `${sectionHelper(sources)}(a + i * m, b, m);`,
    () => {
      const type = random.pick(["unsigned long", "unsigned long", "long", "unsigned"]);
      const fill = define(
        `void @(int *to, ${type} n)`,
        `for (${type} j = 0; j ${random.pick(["<", "<", "<="])} n; j++) to[j] = 1;`,
      );
      return `${fill}(a + (${type})i * ${pitch()}, ${length()});`;
    },
    () => `${sectionHelper(sources)}(g[i], ${random.pick(["b", "h[i]"])}, m);`,
    () =>
      `${define("void @(int **t, int r, int m)", `for (int j = 0; j < m; j++) t[r${random.pick(["", " / 2", " + j"])}][j] = r;`)}(g, i, 2);`,
    () => {
      const work = sources.global("int @[12]");
      const sum = `for (int j = 0; j < ${length()}; j++) a[i] += ${work}[j];`;
      return `${sectionHelper(sources)}(${work}, b, ${length()}); ${sum} ${work}[${random.between(0, 3)}] = i;`;
    },
    () => {
      const step = random.pick(["to[j]", "to[-j]"]);
      const upTo = sources.define(
        "void @(int *to, unsigned long most)",
        `for (unsigned long j = 0; j < most; j++) { if (${step} > 90 || to == 0) break; ${step} = 1; if (j * j == 4) break; }`,
        undefined,
      );
      return `${upTo}(a + 2 + i * ${pitch()}, ${random.pick(["-1", "m", "m - 3L"])});`;
    },
    () => `${boxHelper(sources)}(&box, i);`,
    () => accessorStatement(sources),
    () => accessorStatement(sources),
    () =>
      `${define("void @(Box c, int r)", `${random.pick(["", "c.first = c.second;\n", "c.count = 1;\n"])}for (int j = 0; j < 2; j++) c.first[r * c.count + j] = c.second[0];`)}(box, i);`,
    () =>
      `a[i] = ${define("int @(Link *l)", "int s = 0;\nfor (; l; l = l->next) s += l->values[1];\nreturn s % 7;")}(&list);`,
    () => `a[i] = ${define("int @(Link *l)", "return l ? (l->values[2] + @(l->next)) % 7 : 0;")}(&list);`,
    () => `a[i] = ${scratchHelper(sources)}(b, i);`,
    () =>
      `{ int *t = ${allocation(sources, "int", 2)}; t[0] = b[i]; t[1] = 1; a[i] = t[0] + t[1]; free(t); }`,
    () => {
      const source = random.pick([
        "calloc(2, sizeof(int))",
        "calloc(2, sizeof(int))",
        "p",
        "r % 2 ? p : calloc(2, sizeof(int))",
      ]);
      const make = define(
        "void @(Box *c, int *p, int r)",
        `c->first = ${source};\nfor (int j = 0; j < 2; j++) c->first[j] = r;`,
      );
      return `{ Box t; ${make}(&t, b, i); t.first[0]++; a[i] = t.first[0]; }`;
    },
    () => {
      const counter = sources.global("int @");
      const choices = ["return x + 1;", random.pick(["return 2 * x % 7;", `return ${counter} += 1;`])].map(
        (body) => sources.define("int @(int x)", body, undefined),
      );
      const table = sources.global("int (*@[2])(int)", `{${choices}}`);
      return random.chance(0.5)
        ? `a[i] = ${table}[i % 2](i);`
        : `a[i] = ${define("int @(int (*f)(int), int x)", "return f(x);")}(${random.pick(choices)}, i);`;
    },
    () => {
      const kept = sources.global("int *@");
      const read = define("int @(int r)", `return ${kept} ? ${kept}[r + 1] : 0;`);
      return `/*${kept} = b;*/ a[i] = ${read}(i);`;
    },
  ]);
}

/** A statement that reaches the box's rows through functions that only read and compute, or that seem to. */
function accessorStatement(sources: Sources): string {
  const { random } = sources;
  const define = (head: string, ...bodies: string[]) =>
    sources.define(head, random.pick(bodies), undefined, "library.c");
  const type = random.pick(["int", "long", "unsigned", "unsigned long"]);
  const width = () =>
    define(
      `${type} @(Box *c)`,
      "return c->count;",
      "return c->count;",
      "return c->count + 1;",
      "return c->count > 2 ? 3 : c->count;",
      "if (c->count < 0) exit(1);\nreturn c->count;",
      "int w = c->count;\nc->count = 1;\nreturn w;",
    );
  const row = () =>
    define(
      `int *@(Box *c, ${type} r)`,
      "return c->first + r * c->count;",
      "return c->first + r * c->count;",
      "return c->second + r * (c->count - 1);",
      "return c->first + r * c->second[0] % 3;",
      "return (r % 2 ? c->first : c->second) + 4 * r;",
    );
  const index = () =>
    define(
      `${type} @(${type} r, ${type} j, ${type} w)`,
      "return r * w + j;",
      "return r * w + j;",
      "return (r + 1) * (w - 1) + j;",
      "return (unsigned char)(r * 128) / 64 + j;",
    );
  const set = () =>
    define(
      `void @(Box *c, ${type} r, ${type} j)`,
      "c->first[r * c->count + j] = c->second[j];",
      "c->first[j * c->count + r] = 1;",
    );
  const body = sources.oneOf([
    () => `${row()}(&box, i)[j] = b[j];`,
    () => `a[${index()}(i, j, m)] = i;`,
    () => `${set()}(&box, i, j);`,
  ]);
  return `for (int j = 0; j < (int)${width()}(&box); j++) ${body}`;
}

/** A function of `(to, from, n)` that works on about `n` elements of each. */
function sectionHelper(sources: Sources, depth = 0): string {
  const { random } = sources;
  const inner = () => sectionHelper(sources, depth + 1);
  const direct = [
    "for (int j = 0; j < n; j++) to[j] = from[j] + 1;",
    "for (int j = 0; j <= n; j++) to[j] = 1;",
    "for (int j = n - 1; j >= 0; j--) to[j] += from[j + 1] % 3;",
    "for (int j = 0; j < n; j += 2) to[j] = to[j + 1] = 2;",
    "for (unsigned j = 1; j != (unsigned)n + 1; j++) to[j - 1] = 3;",
    "int j = 0;\ndo to[j] = 4; while (++j < n - 1);",
    "while (n--) *to++ = *from++;",
    "for (int j = 0; j < 2; j++)\n  for (int k = 0; k < n / 2; k++) to[j * (n / 2) + k] = j;",
    "for (int j = 0; j < n; j++)\n  for (int k = 0; k < j; k++) to[j + k] = 1;",
    "memset(to, 0, n * sizeof *to);",
    "for (int j = 0; j < n; j++) to[j] = j;",
    "for (int j = n; j > 0; j--) to[j - 1] = j;",
    "for (int j = 0; j < n; j++) if (j != 1) to[j] = j;",
    "if (n > 2) return;\nto[0] = to[1] = 1;",
    "for (int j = 0; j < n; j++) { if (j == 2) break; to[j] = j; }",
    "if (n > 0) { to[0] = from[0]; @(to + 1, from + 1, n - 1); }",
    "if (n < 0) exit(2);\nfor (int j = 0; j < n; j++) (j % 2 ? to : from)[j] = 5;",
    "int j = 0;\nfor (; j < n; j++) to[j] = 0;\nto[j] = 1;",
  ];
  const body =
    depth < 2 && random.chance(0.3)
      ? sources.oneOf([
          () => `${inner()}(to, from, n);`,
          () => `${inner()}(to + 1, from, n - 1);`,
          () => `${inner()}(from, to, n);`,
          () => `for (int j = 0; j < n; j++) ${inner()}(to + j, from, 1);`,
          () => `for (int j = 1; j < n; j++) ${inner()}(to, from, j + 1);`,
          () => `Box c = {n, to, from};\n${boxHelper(sources)}(&c, 0);`,
        ])
      : random.pick(direct);
  return sources.define("void @(int *to, int *from, int n)", body, undefined);
}

/** A function of `(box, r)` that works on a row of what the box points to. */
function boxHelper(sources: Sources): string {
  const row = "for (int j = 0; j < c->count; j++) c->first[r * c->count + j] = c->second[j] + 1;";
  const body = sources.random.pick([
    row,
    row,
    "int w = c->count;\nint *p = c->first + r * w;\nfor (int j = 0; j < w; j++) p[j] = c->second[r];",
    "c->first[r] = c->second[r + 1];",
    "int *p = c->first;\nc->first = c->second;\nc->first[r] = 1;\nc->first = p;",
    "Box d = *c;\nd.first = d.second;\nd.first[r + 1] = c->first[r];",
  ]);
  // Inlined, a member that is changed and put back becomes an induction, which the oracle knows only in scalars.
  return sources.define(
    "void @(Box *c, int r)",
    body,
    undefined,
    body.endsWith("= p;") ? "library.c" : undefined,
  );
}

/** A function of `(from, r)` that needs memory for a moment. */
function scratchHelper(sources: Sources): string {
  const [take, release] = sources.oneOf([
    () => [`int *t = ${allocation(sources, "int", 3)};`, "free(t);"],
    () => [
      `Box *c = malloc(sizeof *c);\nc->first = ${allocation(sources, "int", 3)};\nint *t = c->first;`,
      "free(t);\nfree(c);",
    ],
    () => ["Box *c = malloc(sizeof *c);\nc->first = from;\nint *t = c->first;", "free(c);"],
    () => ["static int *t;\nif (!t) t = malloc(3 * sizeof *t);", ""],
    () => ["int t[3];", ""],
    () => ["static int t[3];", ""],
  ]);
  const body = `${take}\nfor (int j = 0; j < 3; j++) t[j] = from[j] + r;\nint s = t[0] + t[2];\n${release}\nreturn s % 7;`;
  return sources.define("int @(int *from, int r)", body, undefined);
}
