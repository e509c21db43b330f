// Index arrays, prefix sums and tables of rows: each as programs build them, and with the slips that spoil its fact.
import { allocation, BLOCK } from "./pointers";
import type { Sources } from "./sources";

/** The elements of each table. A kernel uses at most the first 6, and one more of a prefix sum. */
const LENGTH = 8;

function storage(sources: Sources): string {
  return sources.oneOf([
    () => sources.global(`int @[${LENGTH}]`),
    () => sources.global(`int @[${LENGTH}]`),
    () => sources.local(`static int @[${LENGTH}]`),
    () => sources.local(`int @[${LENGTH}]`),
    () => sources.local("int *@", allocation(sources, "int", LENGTH)),
    () => sources.local("int *@", allocation(sources, "int", LENGTH)),
    () => sources.local("int *@", `calloc(${LENGTH}, sizeof(int))`),
  ]);
}

/** A table, and code with `$` for it that may run at any later time. */
export interface Table {
  readonly name: string;
  readonly parameter: string;
  readonly later: readonly string[];
}

export function indexArray(sources: Sources): Table {
  const name = storage(sources);
  const upTo = (end: number, body: string) => `for (int k = 0; k < ${end}; k++) ${body}`;
  const identity = upTo(LENGTH, "$[k] = k;");
  const fill = sources.mostly(
    [
      identity,
      identity,
      upTo(LENGTH, "$[k] = 7 - k;"),
      upTo(LENGTH, "$[7 - k] = 2 * k;"),
      `int c = 0; ${upTo(16, "if (k % 2) $[c++] = k;")}`,
    ],
    [
      upTo(LENGTH, "$[k] = k / 2;"),
      upTo(LENGTH, "$[k] = 3;"),
      upTo(LENGTH, "$[k] = k * 2 % 8;"),
      upTo(3, "$[k] = k;"),
      upTo(LENGTH, "if (k != 2) $[k] = k;"),
      upTo(LENGTH, "{ if (k == 4) break; $[k] = k; }"),
      upTo(LENGTH, "{ $[k] = k + 1; int j = (k + 3) % 8; int u = $[k]; $[k] = $[j]; $[j] = u; }"),
      `for (int r = 0; r < 2; r++) ${upTo(4, "$[4 * r + k] = k;")}`,
      "",
    ],
  );
  sources.run(fill, "int *", name);
  const shuffle = upTo(LENGTH, "{ int j = (5 * k + 3) % 8; int u = $[k]; $[k] = $[j]; $[j] = u; }");
  const later = [
    shuffle,
    shuffle,
    shuffle,
    identity,
    upTo(2, "$[k] = k;"),
    upTo(3, "{ int u = $[k]; $[k] = $[k + 1]; $[k + 2] = u; }"),
    "int u = $[0]; $[0] = $[$[1] % 8]; $[$[1] % 8] = u;",
    "int u = $[1]; $[1] = $[$[1] % 8]; $[$[1] % 8] = u;",
    "$[1] = $[0];",
    "memset($, 0, 8);",
    "memcpy($, $ + 2, 8);",
    "((char *)$)[4] = 0;",
  ];
  return { name, parameter: "int *", later };
}

/** @param first What the sums start from. */
export function prefixSums(sources: Sources, first: number): Table {
  const [name, counts] = [storage(sources), sources.global(`int @[${LENGTH}]`)];
  const count = sources.mostly(["= 2", "++", "+= k"], ["", "= 2 - k % 2 * 3", "-= k % 2", "= 1 - k % 3"]);
  if (count) sources.run(`for (int k = 0; k < 3; k++) $[k] ${count};`, "int *", counts);
  const each = (body: string, end = LENGTH - 1) => `for (int k = 0; k < ${end}; k++) ${body}`;
  const [opening, total] = [`$[0] = ${first};`, `int s = ${first};`];
  const counted = `${opening} ${each(`$[k + 1] = ${counts}[k];`)}`;
  const fill = sources.mostly(
    [
      `${opening} ${each(`$[k + 1] = $[k] + ${counts}[k];`)}`,
      `${total} ${each(`{ $[k] = s; s += ${counts}[k]; }`)} $[7] = s;`,
      `${total} ${opening} ${each("{ for (int j = 0; j < k; j++) if (j % 2) s++; $[k + 1] = s; }")}`,
      `${counted} ${each("$[k + 1] += $[k];")}`,
    ],
    [
      `${opening} ${each(`$[k + 1] = $[k] + ${counts}[k];`, 3)}`,
      `${each(`$[k + 1] = $[k] + ${counts}[k] + 1;`)} ${opening}`,
      `${total} ${each(`{ $[k] = s; s += ${counts}[k]; }`, 4)}`,
      `${total} ${each("{ $[k] = s; s += 2; }", 4)} $[2] = s;`,
      `int s = 0; $[0] = 3; ${each("{ s++; $[k + 1] = s; }")}`,
      `${total} ${each("{ $[k] = s + 3 * (k % 2); s++; }", LENGTH)}`,
      `${total} ${each(`{ $[k] = s; if (k == 2) s = ${first}; else s += 2; }`, LENGTH)}`,
      `${counted} ${each("$[k + 1] += $[k];", 2)}`,
      `${counted} ${each("if (k != 1) $[k + 1] += $[k];")}`,
      `${each("$[k + 1] = 1;")} ${each("$[k + 1] += $[k];")} ${opening}`,
    ],
  );
  sources.run(fill, "int *", name);
  return { name, parameter: "int *", later: ["$[2] = $[0];", "int u = $[1]; $[1] = $[3]; $[3] = u;", fill] };
}

/** @param maker Names a function that gives a block. */
export function rowTable(sources: Sources, width: string, maker: () => string, data: () => string): Table {
  const { random } = sources;
  const name = sources.oneOf([
    () => sources.global(`int *@[${LENGTH}]`),
    () => sources.local("int **@", allocation(sources, "int *", LENGTH)),
    () => sources.local("int **@", `calloc(${LENGTH}, sizeof(int *))`),
  ]);
  const each = (body: string) => `for (int k = 0; k < ${LENGTH}; k++) ${body}`;
  const onward = (body: string) => `for (int k = 1; k < ${LENGTH}; k++) ${body}`;
  const fresh = `calloc(${BLOCK}, sizeof(int))`;
  const inEntry = (code: string): string => {
    sources.statements.push(code.replaceAll("$", name));
    return "";
  };
  const fill = sources.oneOf([
    () => each(`$[k] = ${fresh};`),
    () => each(`$[k] = ${fresh};`),
    () => each(`$[k] = ${maker()}();`),
    () => `int *p = ${fresh}; ${each("$[k] = p;")}`,
    () => `int *p = 0; ${each(`{ if (k % 2 == 0) p = ${fresh}; $[k] = p; }`)}`,
    () => `for (int k = 0; k < 4; k++) { int *p = ${fresh}; $[2 * k] = p; $[2 * k + 1] = p; }`,
    () => `for (int k = 0; k < 4; k++) { int *p = ${fresh}; for (int j = 0; j < 2; j++) $[2 * k + j] = p; }`,
    () => `int *p = ${fresh}; ${each(`{ $[k] = p; p += ${random.between(1, 4)}; }`)}`,
    () => inEntry(`{ int *p = ${fresh}; ${each(`$[k] = p + k * ${width};`)} }`),
    () => inEntry(`{ int *p = ${fresh}; ${each(`$[k] = p + k * (${width} - 1);`)} }`),
    () => inEntry(`$[0] = ${fresh}; ${onward(`$[k] = $[k - 1] + ${width};`)}`),
    () => inEntry(`$[0] = ${fresh}; ${onward(`$[k] = $[k - 1] + (${width} - 1);`)}`),
    () => `$[0] = ${fresh}; ${onward(`$[k] = $[k - 1] + ${random.between(0, 4)};`)}`,
    () =>
      `$[0] = ${fresh}; ${onward(`$[k] = $[0] + ${random.pick(["4 * k", "4 * k", "4 * (k - 1)", "k"])};`)}`,
    () => `$[0] = ${fresh}; ${onward(`$[k] = $[k - 1] + 4;`)} $[0] += 4;`,
    () => `$[0] = $[1] = ${fresh}; ${onward(`if (k != 1) $[k] = $[k - 1] + 4;`)}`,
    () => inEntry(each(`$[k] = ${data()} + k * ${random.between(0, 4)};`)),
  ]);
  if (fill) sources.run(fill, "int **", name);
  const swap = "int *u = $[1]; $[1] = $[3]; $[3] = u;";
  return {
    name,
    parameter: "int **",
    later: [swap, swap, "$[2] = $[1];", "memcpy($, $ + 2, 16);", `$[1] = ${fresh};`],
  };
}
