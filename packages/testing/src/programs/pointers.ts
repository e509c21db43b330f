// The ways in which a generated program gets memory, and hands a pointer on.
import type { Sources } from "./sources";

/** The elements of each block of data. */
export const BLOCK = 40;

/** An expression that allocates `count` elements of a type, directly or through wrappers. */
export function allocation(sources: Sources, type: string, count: string | number): string {
  const bytes = `${count} * sizeof(${type})`;
  const wrapper = () =>
    sources.define(
      "void *@(unsigned long n)",
      "void *p = malloc(n);\nif (!p) exit(1);\nreturn p;",
      undefined,
    );
  return sources.oneOf([
    () => `malloc(${bytes})`,
    () => `${wrapper()}(${bytes})`,
    () => `${sources.define("void *@(unsigned long n)", `return ${wrapper()}(n);`, undefined)}(${bytes})`,
  ]);
}

/** Functions that give zeroed blocks. Some only look like allocators. */
export function blockMaker(sources: Sources): string {
  const fresh = `calloc(${BLOCK}, sizeof(int))`;
  const define = (body: string) => sources.define("int *@(void)", body, undefined);
  return sources.oneOf([
    () => define(`return ${fresh};`),
    () => define(`return ${fresh};`),
    () =>
      define(
        `int *p = ${allocation(sources, "int", BLOCK)};\nmemset(p, 0, ${BLOCK} * sizeof *p);\nreturn p;`,
      ),
    () => define(`int *p = ${fresh};\nfor (int k = 0; k < 3; k++) p[k] = k;\nreturn p;`),
    () => define(`static int *kept;\nif (!kept) kept = ${fresh};\nreturn kept;`),
    () => define(`static int pool[${BLOCK} + 24], used;\nreturn pool + used++ % 24;`),
    () => define(`static int *last, turn;\nif (turn++ % 2 == 0) last = ${fresh};\nreturn last;`),
  ]);
}

/** A pointer to a block of integers that all have values. */
export function block(sources: Sources, maker: () => string): string {
  return sources.oneOf([
    () => sources.global(`int @[${BLOCK}]`),
    () => sources.local(`static int @[${BLOCK}]`),
    () => sources.local(`int @[${BLOCK}]`, "{0}"),
    () => sources.local("int *@", `calloc(${BLOCK}, sizeof(int))`),
    () => sources.local("int *@", `${maker()}()`),
    () => sources.local("int *@", `${maker()}()`),
  ]);
}

/**
 * An expression for the same pointer after it has been somewhere else.
 * @param other Goes the same way, where the way has room for two.
 */
export function conveyed(sources: Sources, pointer: string, other: string): string {
  const { statements, random } = sources;
  const define = (head: string, body: string) => sources.define(head, body, "main.c");
  const result = (value: string) => sources.local("int *@", value);
  const box = () => sources.local("Box @", `{3, ${pointer}, ${other}}`);
  const after = (statement: string, value: string): string => {
    statements.push(statement);
    return result(value);
  };
  return sources.oneOf([
    () => result(`${define("int *@(int *p)", "return p;")}(${pointer})`),
    () =>
      result(
        `${define("int *@(int *p, int *q, int k)", "return k ? @(q, p, k - 1) : p;")}(${other}, ${pointer}, 3)`,
      ),
    () => result(`${sources.global("int @", "1")} ? ${pointer} : ${other}`),
    () => result(`(int *)${sources.local("unsigned long @", `(unsigned long)${pointer}`)}`),
    () =>
      result(`(int *)${define("unsigned long @(int *p)", "return (unsigned long)p + 8;")}(${pointer}) - 2`),
    () => result(`${define("int *@(Box b)", "return b.first;")}(${box()})`),
    () =>
      result(`${define("int *@(Box b)", "b.second = b.first;\nBox *p = &b;\nreturn p->second;")}(${box()})`),
    () =>
      result(
        `${define("Box @(int *p, int *q)", "Box b = {1, q, p};\nreturn b;")}(${other}, ${pointer}).first == 0 ? 0 : ${pointer}`,
      ),
    () =>
      result(
        `${define("Box @(int *p, int *q)", "Box b = {1, q, p};\nreturn b;")}(${pointer}, ${other}).second`,
      ),
    () => result(`${define("int *@(int **slot)", "return slot[-1];")}(&${box()}.second)`),
    () => {
      const slot = sources.global("int *@");
      return after(`${slot} = ${pointer};`, `${define("int *@(void)", `return ${slot};`)}()`);
    },
    () => {
      const out = sources.local("int *@", other);
      return after(`${define("void @(int **to, int *p)", "*to = p;")}(&${out}, ${pointer});`, out);
    },
    () => {
      const [from, to] = [box(), sources.global("Box @")];
      const copy = sources.oneOf([
        () => "*to = *from;",
        () => "memcpy(to, from, sizeof *to);",
        () => "unsigned long n = sizeof *to - 8;\nmemcpy((char *)to + 8, &from->first, n);",
        () => "for (unsigned k = 8; k < sizeof *to; k++) ((char *)to)[k] = ((char *)from)[k];",
      ]);
      return after(`${define("void @(Box *to, Box *from)", copy)}(&${to}, &${from});`, `${to}.first`);
    },
    () => {
      const [from, to] = [sources.global("Pun @"), sources.global("Pun @")];
      return after(`${from}.pointer = ${pointer}; ${to}.bits = ${from}.bits;`, `${to}.pointer`);
    },
    () => {
      const [bits, out] = [sources.global("unsigned long @"), sources.global("int *@")];
      return after(`${bits} = (unsigned long)${pointer}; memcpy(&${out}, &${bits}, sizeof ${out});`, out);
    },
    () => {
      const [list, at] = [
        sources.local("int *@[3]", `{${other}, ${pointer}, ${other}}`),
        sources.global("int @", "1"),
      ];
      return result(`${list}[${at}]`);
    },
    () => {
      const boxes = sources.local("Box *@", "calloc(3, sizeof(Box))");
      return after(
        `for (int k = 0; k < 3; k++) { ${boxes}[k].first = ${other}; ${boxes}[k].second = ${pointer}; }`,
        `${boxes}[2].second`,
      );
    },
    () => {
      const choices = [
        define("int *@(int *p, int *q)", "return p;"),
        define("int *@(int *p, int *q)", "return q;"),
      ];
      const table = sources.local(
        `${random.pick(["", "static "])}int *(*const @[2])(int *, int *)`,
        `{${choices}}`,
      );
      return result(`${table}[${sources.global("int @", "1")}](${other}, ${pointer})`);
    },
    () => {
      const make = define(
        "Box *@(int *p)",
        `Box *b = ${allocation(sources, "Box", 1)};\nb->count = 2;\nb->first = p;\nreturn b;`,
      );
      statements.push(`${make}(${other});`);
      return result(`${make}(${pointer})->first`);
    },
  ]);
}
