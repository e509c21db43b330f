import { promoteLocals } from "@x/ir";
import { compileC } from "@x/testing";
import { expect, test } from "vitest";
import { FunctionEffects, tagsForbidRead } from "../src";

const PRELUDE = `
typedef unsigned long size_t;
void *malloc(size_t); void *memcpy(void *, const void *, size_t); char *strchr(const char *, int);
int g[8], h[8], *held; extern int same[8] __attribute__((alias("g"))); extern const int table[8];
char pool[64]; union { int i[4]; float f[4]; } either;
struct list { int n; int other; int *data; float weight; };
void publish(int *);
static void clear(int *p) { *p = 0; }
static void keep(int *p) { held = p; }
static int *identity(int *p) { return p; }
`;
const PARAMETERS =
  "int k, int *p, int *q, int *restrict r, int **rows, float *f, char *c, struct list *s, struct list *t";

/** Each body ends with `return (W = 1), R`: one write, then one read. */
const ALIASES = [
  ["p[k]", "q[k]", "may"],
  ["p[k]", "g[k]", "may"],
  ["g[k]", "h[k]", "distinct objects"],
  ["g[k]", "same[k]", "may"],
  ["p[k]", "table[k]", "constant memory"],
  ["r[k]", "p[k]", "restrict"],
  ["r[k]", "g[k]", "restrict"],
  ["r[k]", "r[k + 1]", "may"],
  ["r[k]", "rows[k][k]", "restrict"],
  ["r[k]", "rows[k][k]", "may", "held = r + 1;"],
  ["r[k]", "*(int *)((size_t)r + 4)", "may"],
  ["r[k]", "*(k ? p : q)", "restrict"],
  ["r[k]", "*(k ? p : r)", "may"],
  ["*(k ? g : h)", "*(k ? h : g)", "may"],
  ["*(k ? g : 0)", "h[k]", "distinct objects"],
  ["*w", "p[k]", "restrict", "int *w = r; while (*w) w++;"],
  ["a[k]", "p[k]", "newer than the argument", "int a[4]; publish(a);"],
  ["a[k]", "*held", "does not escape", "int a[4]; memcpy(a, p, k); clear(a);"],
  ["a[k]", "*held", "may", "int a[4]; publish(a);"],
  ["a[k]", "*held", "may", "int a[4]; keep(a);"],
  ["a[k]", "*identity(a)", "may", "int a[4];"],
  ["a[k]", "*strchr(a, 1)", "may", "char a[4];"],
  ["m[k]", "p[k]", "newer than the argument", "int *m = malloc(64);"],
  ["m[k]", "n[k]", "distinct objects", "int *m = malloc(64), *n = malloc(64);"],
  ["m[k]", "rows[0][0]", "may", "int *m = malloc(64); rows[k] = m;"],
];

const TAGS = [
  ["p[k]", "q[k]", "nothing"],
  ["f[k]", "p[k]", "the read"],
  ["c[k]", "p[k]", "nothing"],
  ["p[k]", "c[k]", "nothing"],
  ["((unsigned *)p)[k]", "q[k]", "nothing"],
  ["t->data[k]", "s->n", "nothing"],
  ["p[k]", "s->data", "the read"],
  ["t->other", "s->n", "the read"],
  ["t->n", "s->n", "nothing"],
  ["s->weight", "f[k]", "nothing"],
  ["f[k]", "g[k]", "any overlap"],
  ["f[k]", "((int *)pool)[k]", "the read"],
  ["f[k]", "either.i[k]", "nothing"],
];

const module = await compileC(
  PRELUDE +
    [...ALIASES, ...TAGS]
      .map(
        ([write, read, , setup = ""], k) =>
          `_Bool f${k}(${PARAMETERS}) { ${setup} return (${write} = 1), ${read}; }\n`,
      )
      .join(""),
);

function lastAccesses(index) {
  const { body } = promoteLocals(module.symbol(`f${index}`));
  const effects = new FunctionEffects(body);
  const last = (op) =>
    body.blocks.flatMap((block) => block.instructions).findLast((instruction) => instruction.op === op);
  return {
    effects,
    write: effects.effectOf(last("store")).accesses[0],
    read: effects.effectOf(last("load")).accesses[0],
  };
}

test.each(ALIASES.map(([write, read, expected, setup = ""], index) => [setup, write, read, expected, index]))(
  "%s %s against %s: %s",
  (_setup, _write, _read, expected, index) => {
    const { effects, write, read } = lastAccesses(index);
    for (const alias of [
      effects.alias(write.pointer, read.pointer),
      effects.alias(read.pointer, write.pointer),
    ]) {
      expect(alias.reason ?? alias.kind).toBe(expected);
    }
  },
);

test.each(TAGS.map((row, k) => [...row, ALIASES.length + k]))(
  "tags of %s and %s exclude %s",
  (_write, _read, expected, index) => {
    const { effects, write, read } = lastAccesses(index);
    const excluded = effects.tagsForbidOverlap(write, read)
      ? "any overlap"
      : tagsForbidRead(write, read)
        ? "the read"
        : "nothing";
    expect(excluded).toBe(expected);
  },
);
