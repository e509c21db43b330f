import fc from "fast-check";
import { expect, test } from "vitest";
import * as t from "../src";

const matrix = t.fromDense([3, 4], [1, 0, 2, 0, 0, 0, 0, 0, 0, 3, 0, 4]);
const arrays = (tensor) =>
  [...tensor.levels.flatMap((level) => [level.positions, level.coordinates]), tensor.values]
    .filter(Boolean)
    .map((array) => [...array]);

test.each([
  [
    "csr",
    [
      [0, 2, 2, 4],
      [0, 2, 1, 3],
      [1, 2, 3, 4],
    ],
  ],
  [
    "CSC",
    [
      [0, 1, 2, 3, 4],
      [0, 2, 0, 2],
      [1, 3, 2, 4],
    ],
  ],
  [
    "dcsr",
    [
      [0, 2],
      [0, 2],
      [0, 2, 4],
      [0, 2, 1, 3],
      [1, 2, 3, 4],
    ],
  ],
  [
    "coo",
    [
      [0, 4],
      [0, 0, 2, 2],
      [0, 2, 1, 3],
      [1, 2, 3, 4],
    ],
  ],
  [
    "sd",
    [
      [0, 2],
      [0, 2],
      [1, 0, 2, 0, 0, 3, 0, 4],
    ],
  ],
  ["dd:1,0", [[1, 0, 0, 0, 0, 3, 2, 0, 0, 0, 0, 4]]],
])("the arrays of %s", (format, expected) => {
  expect(arrays(t.convert(matrix, format))).toEqual(expected);
});

test.each([
  ["csr", 3, "is for tensors of order 2"],
  ["dx", 2, "unknown format 'dx'"],
  ["constructor", 2, "unknown format"],
  ["ds:0,0", 2, "each of 0 to 1 once"],
  ["ds:1,", 2, "each of 0 to 1 once"],
  [{ levels: ["dense", "singleton"], order: [0, 1] }, 2, "below a compressed level"],
])("the format %j is refused at order %i", (format, rank, message) => {
  expect(() => t.parseFormat(format, rank)).toThrow(message);
});

test("formats have their usual names", () => {
  expect(["ds:1,0", "ss", "dd", "sd:1,0", "coo"].map((name) => t.formatName(t.parseFormat(name, 2)))).toEqual(
    ["csc", "dcsr", "dense", "sd:1,0", "coo"],
  );
});

const cases = fc.array(fc.integer({ min: 0, max: 4 }), { maxLength: 4 }).chain((shape) => {
  const dimensions = shape.map((_, dimension) => dimension);
  const order = fc.shuffledSubarray(dimensions, { minLength: shape.length });
  const levels = fc.oneof(
    fc.tuple(...shape.map(() => fc.constantFrom("dense", "compressed"))),
    fc.constant(t.parseFormat("coo", shape.length).levels),
  );
  const entry = fc.tuple(
    fc.tuple(...shape.map((size) => fc.nat(Math.max(size - 1, 0)))),
    fc.integer({ min: -3, max: 3 }),
  );
  return fc.record({
    shape: fc.constant(shape),
    list: fc.array(entry, { maxLength: shape.includes(0) ? 0 : 20 }),
    formats: fc.array(fc.record({ levels, order }), { minLength: 3, maxLength: 3 }),
    permutation: order,
    type: fc.constantFrom(...t.valueTypes),
  });
});

test("every format, conversion and transposition holds the same elements", () => {
  const real = (value) => Number(value.re ?? value);
  let checked = 0;
  fc.assert(
    fc.property(cases, ({ shape, list, formats, permutation, type }) => {
      const offset = (keys) => keys.reduce((sum, key, dimension) => sum * shape[dimension] + key, 0);
      const expected = new Array(shape.reduce((a, b) => a * b, 1)).fill(0);
      for (const [keys, value] of list) expected[offset(keys)] += value;
      const coordinates = shape.map((_, dimension) => list.map(([keys]) => keys[dimension]));
      let tensor = t.fromCoo(
        { shape, coordinates, values: list.map(([, value]) => value) },
        { format: formats[0], type },
      );
      for (const format of formats) {
        tensor = t.convert(tensor, format);
        t.checkTensor(tensor);
        expect([...t.toDense(t.castTensor(tensor, "f64"))]).toEqual(expected);
        for (const [keys, value] of t.entries(tensor)) expect(real(value)).toBe(expected[offset(keys)]);
      }
      const transposed = t.convert(t.transpose(tensor, permutation), formats[0]);
      for (const [keys] of list) {
        expect(
          real(
            t.elementAt(
              transposed,
              permutation.map((dimension) => keys[dimension]),
            ),
          ),
        ).toBe(expected[offset(keys)]);
        checked++;
      }
    }),
    { seed: 6, numRuns: 500 },
  );
  expect(checked).toBeGreaterThan(1000);
});

test("memory follows the entries, not the shape", () => {
  const size = 2 ** 31 - 1;
  const huge = t.fromCoo({
    shape: [size, size],
    coordinates: [
      [size - 1, 70000, 5, 70000],
      [0, 65537, size - 1, 3],
    ],
    values: [1, 2, 3, 4],
  });
  expect(t.formatName(huge.format)).toBe("dcsr");
  expect([...t.convert(huge, "ss:1,0").values]).toEqual([1, 4, 2, 3]);
  expect([t.elementAt(huge, [70000, 3]), t.elementAt(huge, [70000, 4])]).toEqual([4, 0]);
  expect(() => t.convert(huge, "csr")).toThrow("in format 'csr' needs 8 GiB");
  expect(() => t.toDense(huge)).toThrow("the limit is 4 GiB");
});

test("a fill takes the place of zero in dense levels", () => {
  const distances = t.fromCoo({ shape: [3], coordinates: [[0, 2]], values: [0, 5] });
  const padded = t.convert(distances, "dense", Infinity);
  expect([...padded.values]).toEqual([0, Infinity, 5]);
  expect(t.convert(padded, "s", Infinity)).toEqual({ ...distances, fill: Infinity });
});

test("CSR arrays go in unsorted and come out canonical", () => {
  const tensor = t.fromCsr({ shape: [2, 3], indptr: [0, 3, 3], indices: [2, 0, 2], data: [1, 2, 3] });
  expect(t.toCsr(tensor)).toEqual({
    shape: [2, 3],
    indptr: Int32Array.of(0, 2, 2),
    indices: Int32Array.of(0, 2),
    data: Float64Array.of(2, 4),
  });
  expect(t.toCoo(tensor).coordinates).toEqual([Int32Array.of(0, 0), Int32Array.of(0, 2)]);
});

test.each([
  [() => t.fromCsr({ shape: [2, 2], indptr: [0, 1], indices: [0], data: [1] }), "2 rows need 3"],
  [() => t.fromCsr({ shape: [2, 2], indptr: [0, 2, 1], indices: [0], data: [1] }), "ascending"],
  [() => t.fromCoo({ shape: [2], coordinates: [[2]], values: [1] }), "entry 0 has coordinate 2"],
  [() => t.fromCoo({ shape: [2], coordinates: [[0.5]], values: [1] }), "coordinate 0.5"],
  [
    () => t.fromCoo({ shape: [1], coordinates: [[0, 0]], values: Int32Array.of(2 ** 30, 2 ** 30) }),
    "add up to 2147483648",
  ],
  [() => t.fromDense([2, 2], [1, 2, 3]), "4 elements, but 3"],
  [() => t.zeros([-1]), "must be an integer from 0"],
  [() => t.castTensor(t.scalar(2n ** 53n + 1n), "f64"), "f64 cannot hold the value 9007199254740993"],
  [() => t.castTensor(t.scalar(2 ** 24 + 1, "i32"), "f32"), "f32 cannot hold"],
  [() => t.scalar(1.5, "i32"), "i32 cannot hold the value 1.5"],
  [() => t.scalar({ re: 1, im: -2 }, "f64"), "1-2i"],
  [() => t.checkTensor({ ...t.convert(matrix, "csr"), values: new Float64Array(3) }), "3 values, not 4"],
  [
    () =>
      t.checkTensor({
        ...t.fromDense([2], [1, 2], { format: "s" }),
        levels: [{ kind: "compressed", positions: Int32Array.of(0, 2), coordinates: Int32Array.of(1, 1) }],
      }),
    "unsorted or repeated",
  ],
])("refusal %#", (act, message) => {
  expect(act).toThrow(message);
});
