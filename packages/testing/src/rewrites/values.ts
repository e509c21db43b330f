// Reads and arithmetic. Reals are scaled so that they tend to stay finite.

import { isReal } from "./style";
import type { ArrayVariable, BodyWriter, Index } from "./writer";

/** So many arrays are enough for one function. */
const MOST_ARRAYS = 8;

export function shuffled<T>({ random }: BodyWriter, items: readonly T[]): T[] {
  const left = [...items];
  return items.map(() => left.splice(random.between(0, left.length - 1), 1)[0]!);
}

export function namesOf(indices: readonly Index[]): string[] {
  return indices.map(({ name }) => name);
}

/** Subscripts for an array from the indices in scope, if there is one of the right size for each extent. */
export function subscriptsFor(writer: BodyWriter, { extents }: ArrayVariable): string[] | undefined {
  const unused = shuffled(writer, writer.indices);
  const subscripts = extents.flatMap((extent) => {
    const index = unused.find(({ size }) => size === extent);
    if (index === undefined) return [];
    unused.push(...unused.splice(unused.indexOf(index), 1));
    return [writer.near(index)];
  });
  return subscripts.length === extents.length ? subscripts : undefined;
}

/** A read of an array that the function has already, which may well make a dependence. */
export function readAgain(writer: BodyWriter): string | undefined {
  for (const array of shuffled(writer, writer.arrays)) {
    const subscripts = subscriptsFor(writer, array);
    if (subscripts !== undefined) return writer.element(array, subscripts);
  }
  return undefined;
}

/** Mostly a read of a new array by these indices, in any order: some reversed, strided or added as in a convolution. */
export function read(writer: BodyWriter, indices: readonly Index[]): string {
  const { random } = writer;
  const isFull = writer.arrays.length >= MOST_ARRAYS;
  const again = isFull || random.chance(0.08) ? readAgain(writer) : undefined;
  if (again !== undefined || isFull || indices.length === 0) return again ?? "alpha";
  const left = (random.chance(0.5) ? shuffled(writer, indices) : [...indices]).slice(0, 4);
  const dimensions: [extent: string, subscript: string][] = [];
  for (let index = left.shift(); index !== undefined; index = left.shift()) {
    const { name, size } = index;
    const added = random.chance(0.12) ? left.pop() : undefined;
    if (added !== undefined) dimensions.push([`${size} + ${added.size}`, `${name} + ${added.name}`]);
    else if (random.chance(0.05)) dimensions.push([size, `${size} - 1 - ${name}`]);
    else if (random.chance(0.04)) dimensions.push([`2 * ${size}`, `2 * ${name} + ${random.between(0, 1)}`]);
    else dimensions.push([size, writer.near(index)]);
  }
  return writer.element(
    writer.array(dimensions.map(([extent]) => extent)),
    dimensions.map(([, subscript]) => subscript),
  );
}

export function constant({ style }: BodyWriter, value: number): string {
  return style.element === "float" ? `${value}f` : `${value}`;
}

/** An operation on two values. For integers from 0 to 31, its size is under 1,000. */
export function combine(writer: BodyWriter, a: string, b: string): string {
  const { random, style } = writer;
  const suffix = style.element === "float" ? "f" : "";
  const special = isReal(style)
    ? [
        `alpha * ${a} * ${b}`,
        `fabs${suffix}(${a} - ${b})`,
        `sqrt${suffix}(${a} * ${a} + ${b} * ${b})`,
        `square(${a}) * ${b}`,
      ]
    : [`abs(${a} - ${b})`, `(${a} ^ ${b})`, `(${b} != 0 ? ${a} / ${b} : 0)`];
  const common = [
    `(${a} - ${b}) * (${a} - ${b})`,
    `MAX(${a}, ${b})`,
    `${a} / (${b} * ${b} + 1)`,
    `(${a} + ${b})`,
  ];
  return random.chance(0.55) ? `${a} * ${b}` : random.pick([...special, ...common]);
}

/** A value that is no larger than the largest of these, and changes with their order. */
export function blend(writer: BodyWriter, values: readonly string[]): string {
  const signed = values.reduce((sum, value) => `${sum} ${writer.random.pick("+++-".split(""))} ${value}`);
  if (!isReal(writer.style))
    return values.length > 1 && writer.random.chance(0.3)
      ? `MAX(${values[0]}, ${signed}) + 1`
      : `${signed} + 1`;
  return `${constant(writer, Number((0.99 / values.length).toFixed(3)))} * (${signed})`;
}

/** Writes a statement, at times under a condition on data or on the indices. */
export function perhapsGuarded(writer: BodyWriter, probability: number, statement: () => void): void {
  const { random, indices } = writer;
  if (indices.length === 0 || !random.chance(probability)) {
    statement();
    return;
  }
  const [a, b] = [random.pick(indices).name, indices.at(-1)!.name];
  const onData = (): string =>
    `${read(
      writer,
      indices.filter(() => random.chance(0.7)),
    )} > ${isReal(writer.style) ? 0 : 12}`;
  const onIndices = [
    `${a} > 2`,
    `${a} % 2 == 0`,
    "alpha > 0",
    ...(a === b ? [] : [`${a} != ${b}`, `${a} <= ${b}`]),
  ];
  writer.block(`if (${random.chance(0.6) ? onData() : random.pick(onIndices)})`, statement);
}
