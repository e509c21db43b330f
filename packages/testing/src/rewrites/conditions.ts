// Nests whose order turns on a condition: a row that is skipped, planes that may be one, and windows that leave their array.

import type { Family } from "./families";
import { isReal } from "./style";
import { blend, combine, read } from "./values";

/** Each row but the pivot's is updated from that. At times the wrong row is skipped, which leaves a dependence. */
const elimination: Family = (writer, size) => {
  const { random } = writer;
  const [n, m] = [size(), size()];
  const matrix = writer.array([n, m]);
  writer.loop(n, {}, (k) =>
    writer.loop(n, { continues: true, descending: random.chance(0.1) }, (i) => {
      const skipped = random.chance(0.8) ? k.name : random.pick([`${k.name} + 1`, "0"]);
      const update = (): void =>
        writer.loop(m, {}, (j) => {
          const values = [i, k].map(({ name }) => writer.element(matrix, [name, j.name]));
          writer.store(matrix, [i.name, j.name], "=", blend(writer, [...values, read(writer, [i, k])]));
        });
      if (random.chance(0.5)) writer.block(`if (${i.name} != ${skipped})`, update);
      else {
        writer.line(`if (${i.name} == ${skipped}) continue;`);
        update();
      }
    }),
  );
};

/** A stencil from one plane of an array to another. For some sizes they are the same plane. */
const planes: Family = (writer, size) => {
  const { random } = writer;
  const [n, m] = [size(), size()];
  const grid = writer.array(["3", n, m]);
  const from = writer.scalar(`${n} % 3`, "int");
  const to = random.chance(0.2) ? "1" : writer.scalar(`${m} % 2`, "int");
  writer.loops(
    [n, m],
    () => ({ margin: 1 }),
    (indices) => {
      const near = (): string =>
        writer.element(grid, [random.chance(0.9) ? from : to, ...indices.map((index) => writer.near(index))]);
      const values = Array.from({ length: random.between(2, 4) }, near);
      if (random.chance(0.5)) {
        // A window whose loops run over the subscripts themselves.
        const sum = writer.scalar("0");
        const [rows, columns] = indices.map(
          ({ name }, k) =>
            `for (${random.pick(["int", "long"])} w${k} = ${name} - 1; w${k} <= ${name} + 1; w${k}++)`,
        );
        writer.block(rows!, () =>
          writer.block(columns!, () => writer.line(`${sum} += ${writer.element(grid, [from, "w0", "w1"])};`)),
        );
        values.push(sum);
      }
      writer.store(grid, [to, ...indices.map(({ name }) => name)], "=", blend(writer, values));
    },
  );
};

/** Filters that slide over a padded signal, with a stride and a dilation that are known only at run time. */
const paddedFilters: Family = (writer, size) => {
  const { random } = writer;
  const [n, m, p] = [size(), size(), size()];
  const [signal, weights, result] = [writer.array([p, m]), writer.array([n, p, "3"]), writer.array([n, m])];
  const [stride, dilation] = [n, p].map((each) =>
    random.chance(0.6) ? writer.scalar(`${each} % 2 + 1`, "int") : "1",
  );
  const padding = random.pick(["0", "1", "2", "40"]);
  writer.loops(
    [n, m],
    () => ({}),
    ([f, x]) => {
      const sum = writer.scalar("0");
      writer.loop(p, {}, (c) =>
        writer.loop("3", { continues: true }, (k) => {
          const at = writer.scalar(
            `(int)${x!.name} * ${stride} + (int)${k.name} * ${dilation} - ${padding}`,
            "int",
          );
          const term = combine(
            writer,
            writer.element(weights, [f!.name, c.name, k.name]),
            writer.element(signal, [c.name, at]),
          );
          writer.line(
            `if (${at} < 0${random.chance(0.5) ? ` || ${at} >= (int)${m}) continue;` : `) continue;`}`,
          );
          writer.block(`if (${at} < (int)${m})`, () => writer.line(`${sum} += ${term};`));
        }),
      );
      writer.store(result, [f!.name, x!.name], "=", sum);
    },
  );
};

/** Sums over the pairs that pass a test. The tested value is then changed, and the sums are stored as one struct. */
const cutOff: Family = (writer, size) => {
  const { random, style } = writer;
  const [n, m] = [size(), size()];
  const result = writer.array([`2 * ${n} + 1`]);
  writer.written.add(result);
  writer.helpers.push(`typedef struct { ${style.element} x, y; } pair_SEED;\n`);
  writer.line(`pair_SEED *out = (pair_SEED *)&${writer.element(result, ["0"])};`);
  const [limit, least] = isReal(style) ? ["0.4", "-0.2"] : ["400", "30"];
  writer.loop(n, {}, (i) => {
    writer.line(`pair_SEED sum = ${random.pick(["{0, 1}", `out[${i.name}]`])};`);
    writer.loop(m, { continues: true }, (j) => {
      const value = writer.scalar(combine(writer, read(writer, [i]), read(writer, [j])));
      writer.line(`if (${value} > ${limit}) continue;`);
      if (random.chance(0.7)) writer.line(`if (${value} < ${least}) ${value} = ${least};`);
      writer.line(`sum.x = ${isReal(style) ? `sum.x + ${value}` : `(sum.x + ${value}) & 31`};`);
      if (random.chance(0.5)) writer.line(`sum.y = ${blend(writer, ["sum.y", read(writer, [j, i])])};`);
    });
    writer.line(`out[${i.name}] = sum;`);
  });
};

export const CONDITIONS: readonly Family[] = [elimination, planes, paddedFilters, cutOff];
