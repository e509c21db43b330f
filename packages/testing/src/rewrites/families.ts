// The kinds of nest that the optimiser transforms, each with near misses that it must not get wrong.

import { isReal } from "./style";
import {
  blend,
  combine,
  constant,
  namesOf,
  perhapsGuarded,
  read,
  readAgain,
  shuffled,
  subscriptsFor,
} from "./values";
import type { BodyWriter, Index, LoopShape } from "./writer";

/** Writes one nest, with sizes from `size`. */
export type Family = (writer: BodyWriter, size: () => string) => void;

function times<T>(count: number, make: () => T): T[] {
  return Array.from({ length: count }, make);
}

/** Mostly a whole range; at times with a margin, backwards or a triangle. */
function anyShape({ random, indices }: BodyWriter, size: string): LoopShape {
  const partner = indices.findLast((index) => index.size === size);
  const descending = random.chance(0.08);
  if (partner === undefined || random.chance(0.6)) return { margin: random.chance(0.12) ? 1 : 0, descending };
  return random.chance(0.6) ? { below: partner, descending } : { above: partner, descending };
}

/** Scaled down where it feeds back into itself. */
function damped(writer: BodyWriter, value: string): string {
  return isReal(writer.style) ? `${constant(writer, 0.01)} * ${value}` : value;
}

/** Products, distances, convolutions and column sums. */
const accumulation: Family = (writer, size) => {
  const { random } = writer;
  const shape = (each: string): LoopShape => anyShape(writer, each);
  const sizes = times(random.pick([1, 1, 2, 2, 2, 2, 3]), size);
  const order = random.chance(0.25) ? shuffled(writer, [...sizes.keys()]) : [...sizes.keys()];
  const result = writer.array(order.map((k) => sizes[k]!));
  writer.loops(sizes, shape, (free) => {
    const at = order.map((k) => free[k]!.name);
    const summed = times(random.pick([1, 1, 1, 2]), () => (random.chance(0.1) ? "3" : size()));
    const term = (inner: Index[]): string => {
      const cut = random.between(0, free.length);
      const first = read(writer, [...free.slice(0, cut), ...inner]);
      return combine(writer, first, read(writer, [...inner, ...free.slice(cut)]));
    };
    if (random.chance(0.3)) {
      if (random.chance(0.7))
        writer.store(result, at, "=", random.pick(["0", `alpha * ${writer.element(result, at)}`]));
      perhapsGuarded(writer, 0.15, () =>
        writer.loops(summed, shape, (inner) =>
          perhapsGuarded(writer, 0.15, () =>
            writer.store(result, at, random.pick(["+=", "+=", "-="]), term(inner)),
          ),
        ),
      );
      return;
    }
    const start = (): string => (random.chance(0.7) ? "0" : read(writer, free.slice(-1)));
    const sums = times(random.pick([1, 1, 1, 2]), () => writer.scalar(start()));
    writer.loops(summed, shape, (inner) => {
      for (const sum of sums) {
        const value = random.chance(0.3) ? writer.scalar(term(inner)) : term(inner);
        const updates = [
          `${sum} += ${value};`,
          `${sum} = ${sum} - ${value};`,
          `if (${value} > ${sum}) ${sum} = ${value};`,
        ];
        if (isReal(writer.style)) updates.push(`${sum} = ${sum} * alpha + ${value};`);
        perhapsGuarded(writer, 0.15, () =>
          writer.line(random.chance(0.6) ? updates[0]! : random.pick(updates)),
        );
      }
    });
    const total = sums.join(" - ");
    const ending = random.pick([total, total, `${total} > 0 ? ${total} : 0`, `alpha * (${total})`]);
    perhapsGuarded(writer, 0.08, () => writer.store(result, at, random.pick(["=", "=", "+="]), ending));
  });
};

/** The nearest of several candidates, as in k-means. */
const search: Family = (writer, size) => {
  const outer = size();
  const [distances, places] = [writer.array([outer]), writer.array([outer])];
  writer.loop(outer, {}, (i) => {
    const [best, place] = [writer.scalar("1000000"), writer.scalar("0", "int")];
    writer.loop(size(), {}, (j) => {
      const sum = writer.scalar("0");
      writer.loop(size(), {}, (k) =>
        writer.line(`${sum} += ${combine(writer, read(writer, [i, k]), read(writer, [j, k]))};`),
      );
      writer.block(`if (${sum} ${writer.random.pick(["<", "<="])} ${best})`, () => {
        writer.line(`${best} = ${sum};`);
        writer.line(`${place} = ${j.name};`);
      });
    });
    writer.store(distances, [i.name], "=", best);
    writer.store(places, [i.name], "=", place);
  });
};

/** Sweeps over a grid, in place or between two arrays, with or without a loop over time. */
const stencil: Family = (writer, size) => {
  const { random } = writer;
  const sizes = times(random.pick([1, 2, 2, 2, 3]), size);
  const margin = random.pick([1, 1, 1, 2]);
  const kind = random.pick(["in place", "in place", "copy back", "two arrays", "staggered"]);
  const grid = writer.array(sizes);
  const other = kind === "in place" ? grid : writer.array(sizes);
  const sweep = (to: typeof grid, from: typeof grid, isCopy: boolean): void => {
    const isTransposed = random.chance(0.2);
    const shape = (): LoopShape => ({
      margin: isCopy && random.chance(0.3) ? 0 : margin,
      descending: random.chance(0.1),
    });
    writer.loops(isTransposed ? sizes.toReversed() : sizes, shape, (loops) => {
      const indices = isTransposed ? loops.toReversed() : loops;
      const neighbour = (): string =>
        writer.element(
          from,
          indices.map((index) => (random.chance(0.7) ? writer.near(index) : index.name)),
        );
      const values = times(random.between(2, 5), neighbour);
      if (!isCopy && random.chance(0.4)) values.push(read(writer, indices));
      let value = isCopy ? writer.element(from, namesOf(indices)) : blend(writer, values);
      if (random.chance(0.2)) value = writer.scalar(value);
      const isUpdate = kind === "staggered";
      perhapsGuarded(writer, 0.08, () =>
        writer.store(to, namesOf(indices), isUpdate ? "-=" : "=", isUpdate ? damped(writer, value) : value),
      );
    });
  };
  const step = (): void => {
    sweep(other, grid, false);
    if (other !== grid) sweep(grid, other, kind === "copy back");
  };
  if (random.chance(0.7)) writer.loop("steps", {}, step);
  else step();
};

/** Dynamic programmes: each cell of one or two tables comes from cells before it, so only a wavefront is parallel. */
const recurrence: Family = (writer, size) => {
  const { random } = writer;
  const sizes = times(random.pick([2, 2, 2, 3]), size);
  const margin = random.pick([1, 1, 2]);
  const tables = times(random.pick([1, 1, 2]), () => writer.array(sizes));
  const directions = sizes.map(() => (random.chance(0.15) ? -1 : 1));
  const pending = [...directions];
  writer.loops(
    sizes,
    () => ({ margin, descending: pending.shift()! < 0 }),
    (indices) => {
      const before = (axis: number): string =>
        writer.element(
          random.pick(tables),
          indices.map((index, k) =>
            k === axis
              ? `${index.name} ${directions[k]! < 0 ? "+" : "-"} ${random.between(1, margin)}`
              : k > axis && random.chance(0.3)
                ? writer.near(index)
                : index.name,
          ),
        );
      for (const table of tables) {
        const values = [...sizes.keys(), ...times(random.between(0, 1), () => 0)].map(before);
        if (random.chance(0.6))
          values.push(combine(writer, read(writer, indices.slice(0, 1)), read(writer, indices.slice(-1))));
        const value = random.chance(0.3) ? writer.scalar(blend(writer, values)) : blend(writer, values);
        perhapsGuarded(writer, 0.1, () => writer.store(table, namesOf(indices), "=", value));
      }
    },
  );
};

/** LU, triangular solves and Floyd–Warshall. */
const elimination: Family = (writer, size) => {
  const { random } = writer;
  const matrix = writer.array(["n", "n"]);
  const at = (row: Index, column: Index): string => writer.element(matrix, [row.name, column.name]);
  if (random.chance(0.5)) {
    const isTriangular = random.chance(0.7);
    writer.loop("n", {}, (k) => {
      const shape = isTriangular ? { above: k } : {};
      writer.loop("n", shape, (i) => {
        const factor = random.chance(0.5) ? writer.scalar(at(i, k)) : at(i, k);
        writer.loop("n", shape, (j) =>
          perhapsGuarded(writer, 0.15, () =>
            writer.store(matrix, [i.name, j.name], "-=", damped(writer, combine(writer, factor, at(k, j)))),
          ),
        );
      });
    });
    return;
  }
  const [columns, isBackward, isByColumn] = [size(), random.chance(0.3), random.chance(0.5)];
  const unknowns = writer.array(["n", columns]);
  const shapes = [{ descending: isBackward }, {}];
  const order = <T>(pair: T[]): T[] => (isByColumn ? pair.toReversed() : pair);
  const pending = order(shapes);
  writer.loops(
    order(["n", columns]),
    () => pending.shift()!,
    (indices) => {
      const [i, j] = order(indices) as [Index, Index];
      const rest = writer.scalar(writer.element(unknowns, [i.name, j.name]));
      writer.loop("n", isBackward ? { above: i } : { below: i }, (k) =>
        writer.line(
          `${rest} -= ${damped(writer, `${at(i, k)} * ${writer.element(unknowns, [k.name, j.name])}`)};`,
        ),
      );
      writer.store(unknowns, [i.name, j.name], "=", `${rest} / (${at(i, i)} + 2)`);
    },
  );
};

/** An imperfect nest of any statements, some of which pass a scalar from one iteration to the next. */
const medley: Family = (writer, size) => {
  const { random } = writer;
  const statement = (scalars: readonly string[]): void => {
    const operand = (): string =>
      (scalars.length > 0 && random.chance(0.4)
        ? random.pick(scalars)
        : random.chance(0.4) && readAgain(writer)) ||
      read(
        writer,
        writer.indices.filter(() => random.chance(0.75)),
      );
    const value = blend(writer, times(random.between(1, 3), operand));
    if (scalars.length > 0 && random.chance(0.3)) {
      writer.line(`${random.pick(scalars)} = ${isReal(writer.style) ? value : `(${value}) & 31`};`);
      return;
    }
    const known = shuffled(writer, writer.arrays).find((array) => subscriptsFor(writer, array) !== undefined);
    const indices = shuffled(writer, writer.indices).slice(0, random.between(2, 3));
    if (known !== undefined && random.chance(0.3))
      writer.store(known, subscriptsFor(writer, known)!, "=", value);
    else
      writer.store(
        writer.array(indices.map((index) => index.size)),
        namesOf(indices),
        random.pick(["=", "+="]),
        value,
      );
  };
  let loopsLeft = 4;
  const nest = (depth: number, outer: readonly string[]): void => {
    const each = size();
    loopsLeft--;
    writer.loop(each, anyShape(writer, each), () => {
      const scalars = random.chance(0.3) ? [...outer, writer.scalar(read(writer, writer.indices))] : outer;
      if (depth > 1 && random.chance(0.3)) statement(scalars);
      if (depth > 1) nest(depth - 1, scalars);
      if (depth > 1 && loopsLeft > 0 && random.chance(0.4)) nest(1, scalars);
      if (depth === 1 || random.chance(0.3)) perhapsGuarded(writer, 0.2, () => statement(scalars));
      if (depth === 1 && random.chance(0.3)) statement(scalars);
    });
  };
  nest(random.pick([2, 2, 3]), random.chance(0.15) ? [writer.scalar("1")] : []);
};

/** Each as often as it should be chosen. */
export const FAMILIES: readonly Family[] = [
  ...times(7, () => accumulation),
  ...times(5, () => stencil),
  ...times(3, () => recurrence),
  ...times(2, () => elimination),
  ...times(4, () => medley),
  search,
];
