// Nests in the idioms that the optimiser must first see through: moving pointers, helpers, local arrays and edges.

import type { Family } from "./families";
import { isReal } from "./style";
import { blend, combine, namesOf, perhapsGuarded, read } from "./values";
import type { BodyWriter, Index } from "./writer";

/** A new flat array, and C for the address of one of its elements. */
function flatArray(writer: BodyWriter, count: string, isWritten = false): (index: string) => string {
  const array = writer.array([`${count} + 1`]);
  if (isWritten) writer.written.add(array);
  return (index) => `&${writer.element(array, [index])}`;
}

function stored(writer: BodyWriter, value: string): string {
  return isReal(writer.style) ? value : `(${value}) & 31`;
}

/** A product whose operands are reached through pointers and indices that move, at times irregularly. */
const walk: Family = (writer, size) => {
  const { random, style } = writer;
  const [n, m, p] = [size(), size(), size()];
  const [left, right] = [flatArray(writer, `${n} * ${p}`), flatArray(writer, `(${p} + 1) * ${m}`)];
  const result = flatArray(writer, `2 * ${n} * ${m}`, true);
  const next = writer.scalar("0", random.pick(["int", "long", "unsigned"]));
  const isPointer = random.chance(0.5);
  if (isPointer) writer.line(`${style.element} *out = ${result("0")};`);
  const put = (value: string): void =>
    writer.line(`${isPointer ? "*out++" : result(`${next}++`).slice(1)} = ${stored(writer, value)};`);
  writer.loop(n, {}, (i) =>
    writer.loop(m, { descending: random.chance(0.1) }, (j) => {
      const sum = writer.scalar("0");
      const step = random.pick(["after", "before", "apart"]);
      const isBackward = step === "before";
      writer.line(`const ${style.element} *a = ${left(`(${i.name} + ${Number(isBackward)}) * ${p}`)};`);
      writer.line(`const ${style.element} *b = ${right(j.name)};`);
      writer.loop(p, { margin: random.chance(0.1) ? 1 : 0, continues: true }, (k) => {
        const value = writer.scalar({ after: "*a++", before: "*--a", apart: "a[0]" }[step]!);
        const isEarly = random.chance(0.3);
        if (isEarly) writer.line(`b += ${m};`);
        perhapsGuarded(writer, 0.1, () => writer.line(`${sum} += ${combine(writer, value, "(*b)")};`));
        if (random.chance(0.06)) writer.line(`if (${k.name} == 2) continue;`);
        if (!isEarly) perhapsGuarded(writer, 0.06, () => writer.line(`b = b + ${m};`));
        if (step === "apart") writer.line("++a;");
      });
      perhapsGuarded(writer, 0.06, () => put(sum));
      if (random.chance(0.2)) put(`${sum} + ${next}`);
    }),
  );
  if (random.chance(0.5)) put("7");
};

/** The innermost loop is in a function, whose names clash with its caller's. */
const helper: Family = (writer, size) => {
  const { random, style } = writer;
  const [n, m, p] = [size(), size(), size()];
  const [left, right] = [flatArray(writer, `${n} * ${p}`), flatArray(writer, `${m} * ${p}`)];
  const type = isReal(style) ? style.element : "int";
  const loop = random.pick([
    `for (${style.size} i = 0; i < n; i++) { BODY }`,
    `${style.size} j;\n  for (j = 0; j < n; j++) { BODY }`,
    "while (n-- > 0) { BODY x++; y++; }",
  ]);
  const at = /\b([ij]) = 0/.exec(loop)?.[1] ?? "0";
  const define = (head: string, ...lines: string[]): void =>
    void writer.helpers.push(`static ${head} {\n${lines.map((line) => `  ${line}\n`).join("")}}\n`);
  writer.volumes.push([n, m, p]);
  if (random.chance(0.35)) {
    const result = flatArray(writer, `${n} * ${p}`, true);
    const update = `y[${at}] = ${stored(writer, `y[${at}] + ${combine(writer, "a", `x[${at}]`)}`)};`;
    define(
      `void helper_SEED(${style.size} n, ${type} a, ${type} alpha, const ${style.element} *x, ${style.element} *y)`,
      loop.replace("BODY", update),
    );
    writer.loops(
      [n, m],
      () => ({}),
      ([i, j]) => {
        const rows = `${right(`${j!.name} * ${p}`)}, ${result(`${i!.name} * ${p}`)}`;
        perhapsGuarded(writer, 0.15, () =>
          writer.line(`helper_SEED(${p}, ${read(writer, [i!, j!])}, alpha, ${rows});`),
        );
      },
    );
    return;
  }
  define(
    `${type} helper_SEED(const ${style.element} *x, const ${style.element} *y, ${style.size} n, ${type} alpha)`,
    `${type} s0 = 0;`,
    loop.replace("BODY", `s0 += ${combine(writer, `x[${at}]`, `y[${at}]`)};`),
    `return ${random.pick(["s0", "s0 * alpha + 1"])};`,
  );
  const result = writer.array([n, m]);
  writer.loops(
    [n, m],
    () => ({}),
    (indices) => {
      const [i, j] = namesOf(indices);
      const call = (other: string): string => `helper_SEED(${left(`${i} * ${p}`)}, ${other}, ${p}, alpha)`;
      const value = call(right(`${j} * ${p}`));
      const forms = [value, `${value} - ${call(right("0"))}`, `${j} > 1 ? ${value} : 0`];
      perhapsGuarded(writer, 0.15, () =>
        writer.store(result, [i!, j!], "=", random.chance(0.3) ? writer.scalar(value) : random.pick(forms)),
      );
    },
  );
};

/** Sums over pairs, with the components in small local arrays. */
const components: Family = (writer, size) => {
  const { random, style } = writer;
  const [n, m, count] = [size(), size(), random.pick(["2", "3", "4"])];
  const [from, to, result] = [n, m, n].map((each) => writer.array([each, count]));
  const type = isReal(style) ? style.element : "int";
  const each = (body: (c: Index) => void): void =>
    writer.loop(count, { descending: random.chance(0.15) }, body);
  writer.loop(n, {}, (i) => {
    writer.line(`${type} sum[${count}] = {${random.pick(["0", "1, 2", "alpha"])}};`);
    writer.loop(m, {}, (j) => {
      writer.line(`${type} gap[${count}];`);
      const square = writer.scalar("1");
      each(({ name }) => {
        const gap = `${writer.element(from!, [i.name, name])} - ${writer.element(to!, [j.name, name])}`;
        writer.line(`gap[${name}] = ${random.chance(0.3) ? writer.scalar(gap) : gap};`);
        writer.line(`${square} += gap[${name}] * gap[${name}];`);
      });
      each(({ name }) =>
        perhapsGuarded(writer, 0.15, () =>
          writer.line(
            `sum[${name}] += gap[${random.pick([name, "0", `${count} - 1 - ${name}`])}] * 9 / ${square};`,
          ),
        ),
      );
    });
    each(({ name }) =>
      writer.store(random.chance(0.1) ? from! : result!, [i.name, name], "=", `sum[${name}]`),
    );
  });
};

/** A stencil over a whole grid, whose neighbours are clamped to it or wrap around. */
const edges: Family = (writer, size) => {
  const { random } = writer;
  const sizes = Array.from({ length: random.pick([2, 2, 2, 3]) }, size);
  const [from, to] = [writer.array(sizes), writer.array(sizes)];
  const beside = ({ name, size }: Index): string => {
    const value = random.pick([
      `(${name} + 1) % ${size}`,
      `(${name} + 2) % ${size}`,
      `(${name} + ${size} - 1) % ${size}`,
      `(${name} > 0 ? ${name} - 1 : 0)`,
      `(${name} == 0 ? ${size} - 1 : ${name} - 1)`,
      `(${name} + 1 != ${size} ? ${name} + 1 : 0)`,
      `(${name} + 2 < ${size} ? ${name} + 2 : ${name})`,
    ]);
    return random.chance(0.4) ? writer.scalar(value, "int") : value;
  };
  writer.loops(
    sizes,
    () => ({ descending: random.chance(0.05) }),
    (indices) => {
      const values = Array.from({ length: random.between(2, 4) }, () =>
        writer.element(
          from,
          indices.map((index) => (random.chance(0.5) ? beside(index) : index.name)),
        ),
      );
      const target = random.chance(0.05) ? from : to;
      perhapsGuarded(writer, 0.08, () => writer.store(target, namesOf(indices), "=", blend(writer, values)));
    },
  );
};

/** A product in the order i, k, j, whose rows start from `memset` or `memmove`. */
const rowCalls: Family = (writer, size) => {
  const { random, style } = writer;
  const [n, m, p] = [size(), size(), size()];
  const [result, first] = [flatArray(writer, `${n} * ${m}`, true), flatArray(writer, m)];
  writer.loop(n, {}, (i) => {
    const row = result(`${i.name} * ${m}`);
    const bytes = `${m} * ${random.pick([`sizeof(${style.element})`, `sizeof ${row.slice(1)}`])}`;
    writer.line(
      random.chance(0.6) ? `memset(${row}, 0, ${bytes});` : `memmove(${row}, ${first("0")}, ${bytes});`,
    );
    writer.loop(p, {}, (k) =>
      perhapsGuarded(writer, 0.4, () =>
        writer.loop(m, {}, (j) => {
          const element = result(`${i.name} * ${m} + ${j.name}`).slice(1);
          const value = combine(writer, read(writer, [i, k]), read(writer, [k, j]));
          writer.line(`${element} = ${stored(writer, `${element} + ${value}`)};`);
        }),
      ),
    );
  });
};

export const IDIOMS: readonly Family[] = [rowCalls, walk, walk, helper, helper, components, edges, edges];
