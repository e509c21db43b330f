import { InputError } from "@x/base";
import fc from "fast-check";
import { describe, expect, test } from "vitest";
import * as t from "../src";

const market = (kind, body) => `%%MatrixMarket matrix ${kind}\n${body}\n`;
const general = (body) => market("coordinate real general", body);
const elements = (tensor) => [...t.toDense(tensor)];
const bytewise = (text) => Array.from(new TextEncoder().encode(text), (byte) => Uint8Array.of(byte));

test("the banner tells Matrix Market from FROSTT, whose lines look the same", () => {
  expect(elements(t.parseTensorText(general("2 2 1\n1 1 5")))).toEqual([5, 0, 0, 0]);
  expect(elements(t.parseTensorText("% a comment\n2 2 1\n1 1 5"))).toEqual([5, 0, 0, 1]);
});

const marketFiles = [
  ["unsorted duplicates", general("2 2 3\n2 1 1.5\n1 2 -.5\n2 1 1e1"), [0, -0.5, 11.5, 0]],
  [
    "special values",
    general("1 4 4\n1 1 nan\n1 2 -Inf\n1 3 +infinity\n1 4 1.5D+02"),
    [Number.NaN, -Infinity, Infinity, 150],
  ],
  ["no entries", general("1 2 0"), [0, 0]],
  ["size zero", general("0 2 0"), []],
  ["pattern", market("coordinate pattern symmetric", "2 2 2\n2 1\n2 2"), [0, 1, 1, 1]],
  [
    "both triangles, each entry once",
    market("coordinate integer symmetric", "3 3 2\n1 2 5\n3 1 6"),
    [0, 5, 6, 5, 0, 0, 6, 0, 0],
  ],
  ["skew", market("coordinate real skew-symmetric", "2 2 1\n2 1 3"), [0, -3, 3, 0]],
  ["hermitian", market("coordinate complex hermitian", "2 2 2\n1 1 4 0\n2 1 1 2"), [4, 0, 1, -2, 1, 2, 0, 0]],
  ["complex symmetric", market("coordinate complex symmetric", "2 2 1\n2 1 1 2"), [0, 0, 1, 2, 1, 2, 0, 0]],
  ["array", market("array real general", "2 3\n1\n2\n3\n4\n5\n6"), [1, 3, 5, 2, 4, 6]],
  ["symmetric array", market("array real symmetric", "2 2\n1\n2\n3"), [1, 2, 2, 3]],
  ["skew array", market("array integer skew-symmetric", "3 3\n1\n2\n3"), [0, -1, -2, 1, 0, -3, 2, 3, 0]],
  ["vector", "%%MatrixMarket vector coordinate real general\n3 1\n2 7\n", [0, 7, 0]],
];
const frosttFiles = [
  ["order 3", "# comment\n1 1 2 1.5\n2 1 1 2\n1 1 2 1\n", [0, 2.5, 2, 0]],
  ["coordinates as NumPy saves them", "2.000e+00 5.0e-01\n", [0, 0.5]],
  ["scalar", "0.85\n", [0.85]],
  ["complex", "# values: real imaginary\n2 1 -1\n", [0, 0, 1, -1]],
];
const spellings = [
  (text) => text,
  (text) => text.replaceAll("\n", "\r\n"),
  (text) => text.replaceAll("\n", "\r"),
  (text) => text.toUpperCase(),
  (text) => text.replaceAll(" ", "\t ").replaceAll("\n", " \n\n\t"),
  (text) => `\ufeff${text.trimEnd()}`,
  (text) => `% first\n${text.replaceAll("\n", "\n% é\n")}`,
];

describe.each([
  ["Matrix Market", t.parseMatrixMarket, marketFiles],
  ["FROSTT", t.parseFrostt, frosttFiles],
])("%s", (_kind, parse, files) => {
  test.each(files)("%s, however it is saved or split", (_name, text, expected) => {
    for (const respell of spellings) {
      expect(elements(parse(respell(text)))).toEqual(expected);
      expect(elements(parse(bytewise(respell(text))))).toEqual(expected);
    }
  });

  test("a damaged file gives a valid tensor or a diagnostic", () => {
    const edit = fc.tuple(
      fc.nat(200),
      fc.nat(3),
      fc.constantFrom("", " ", "\n", "\r", "0", "9", "-", ".", "e", "%", "x", "\0", "99999999999", "1e400"),
    );
    const seen = { read: 0, refused: 0 };
    fc.assert(
      fc.property(
        fc.constantFrom(...files),
        fc.array(edit, { minLength: 1, maxLength: 3 }),
        fc.constantFrom(undefined, ...t.valueTypes),
        ([, text], edits, type) => {
          const damaged = edits.reduce((old, [back, cut, insert]) => {
            const at = old.length - (back % Math.min(old.length + 1, 40));
            return old.slice(0, at) + insert + old.slice(at + cut);
          }, text);
          try {
            t.checkTensor(parse(damaged, { type }));
            seen.read++;
          } catch (error) {
            if (!(error instanceof InputError)) throw error;
            expect(error.diagnostic.line).toBeGreaterThan(0);
            seen.refused++;
          }
        },
      ),
      { seed: 6, numRuns: 3000 },
    );
    expect(Math.min(seen.read, seen.refused)).toBeGreaterThan(100);
  });
});

test.each([
  ["", "1: the file is empty"],
  ["2 2 0\n", "1: the Matrix Market banner is missing"],
  [market("coordinate quaternion general", ""), "1: unknown field 'quaternion'"],
  [general("% only"), "2: the file ends before the line with its sizes"],
  [general("2 2"), "2: expected the number of entries, but the line ends"],
  [general("2 2 2\n1 1 1"), "3: the file ends after 1 of the 2 entries"],
  [general("2 2 1\n1 1 1\n2 2 2"), "4: more entries than the 1"],
  [general("2 2 1\n3 1 1"), "3: '3' is out of range for a row: the size is 2"],
  [general("2 2 1\n1 0 1"), "3: found the coordinate 0"],
  [general("2 2 1\n1 -1 1"), "3: expected a column, a whole number, but found '-1'"],
  [general("2 2 1\r\n\r\n1 1"), "4: expected a value, but the line ends"],
  [general("2 2 1\n1 1 1,5"), "3: expected a value, but found '1,5'\nSeparate"],
  [general("2 2 1\n1 1 1e"), "3: expected a value, but found '1e'"],
  [general("2 2 1\n1 1 \x1b[0m"), "3: expected a value, but found '\\u{1b}[0m'"],
  [general("2 2 1\n1 1 1 2"), "3: unexpected '2'"],
  [general("9 9 99999999999"), "2: the header claims 99999999999 entries"],
  [general("2147483648 1 0"), "2: the number of rows, '2147483648', is past the limit"],
  [market("array real general", "1000000 1000000"), "2: the header claims"],
  [market("array real general", "2 2\n1 2\n3 4"), "3: unexpected '2'"],
  [market("coordinate real symmetric", "2 3 0"), "2: a symmetric matrix must be square"],
  [market("coordinate real symmetric", "2 2 2\n2 1 1\n1 2 1"), "4: this symmetric file uses both triangles"],
  [market("coordinate real skew-symmetric", "2 2 1\n1 1 1"), "3: a skew-symmetric matrix must have zeros"],
  [
    market("coordinate complex hermitian", "2 2 1\n1 1 1 1"),
    "3: a hermitian matrix must have a real diagonal",
  ],
  [market("coordinate complex general", "1 1 1\n1 1 0 1e400"), "3: complex cannot hold '1e400'"],
  [Uint8Array.of(0x1f, 0x8b, 8), "1: the file is compressed"],
])("bad Matrix Market %#", (text, message) => {
  expect(() => t.parseMatrixMarket(text, { file: "a.mtx" })).toThrow(`a.mtx:${message}`);
});

test.each([
  ["1 1 1\n1 1\n", {}, "2: expected a value"],
  ["1 1\n1 1 1\n", {}, "2: unexpected '1'"],
  ["1 0 1\n", {}, "1: found the coordinate 0"],
  ["1 3 1\n", { shape: [2, 2] }, "1: '3' is out of range for coordinate 2"],
  ["1 1\n", { shape: [2, 2] }, "1: the line has 1 coordinate, but the shape 2x2 needs 2"],
  ["1\n2\n", {}, "2: a scalar file holds one number"],
  ["# nothing\n", {}, "1: the file has no entries"],
  ["1 1\n2 1\n3 1\n", { memoryLimit: 24 }, "3: the entries need more than"],
  ["2 2 1\n", { order: 1 }, " the file holds a tensor of order 2 (2x2), but one of order 1 is needed"],
])("bad FROSTT %#", (text, options, message) => {
  expect(() => t.parseFrostt(text, { file: "a.tns", ...options })).toThrow(`a.tns:${message}`);
});

test("a row, a column or a single element binds to a lower order", () => {
  expect(t.parseMatrixMarket(general("1 3 1\n1 2 5"), { order: 1 }).shape).toEqual([3]);
  expect(
    elements(t.parseMatrixMarket(market("array real general", "2 1\n4\n5"), { order: 1, format: "s" })),
  ).toEqual([4, 5]);
  expect(elements(t.parseMatrixMarket(general("1 1 0"), { order: 0 }))).toEqual([0]);
  expect(t.parseFrostt("", { shape: [4, 1], order: 1 }).shape).toEqual([4]);
});

describe("numbers", () => {
  const read = (text, type) => t.parseFrostt(text, { type }).values[0];

  test.each([
    ["9007199254740992", "f64", 2 ** 53],
    ["9007199254740993.0", "f64", 2 ** 53],
    ["-9223372036854775808", "i64", -(2n ** 63n)],
    ["9.007199254740993e15", "i64", 2n ** 53n + 1n],
    ["2147483647", "i32", 2 ** 31 - 1],
    ["3.000", "i32", 3],
    ["1.00000005960464477539062500001", "f32", 1 + 2 ** -23],
    ["1.000000059604644775390625", "f32", 1],
  ])("%s as %s", (text, type, expected) => {
    expect(read(text, type)).toBe(expected);
  });

  test.each([
    ["9007199254740993", "f64"],
    ["16777217", "f32"],
    ["9223372036854775808", "i64"],
    ["2147483648", "i32"],
    ["1.5", "i32"],
    ["1.00000000000000000001", "i64"],
    ["1e-999", "i32"],
    ["nan", "i64"],
    ["1e39", "f32"],
  ])("%s is refused as %s", (text, type) => {
    expect(() => read(text, type)).toThrow(`1: ${type} cannot hold`);
  });

  test("decimals are rounded as the language rounds them", () => {
    const digits = fc.stringMatching(/^\d{1,34}$/, { size: "large" });
    const decimal = fc
      .tuple(digits, fc.nat(34), fc.integer({ min: -340, max: 270 }))
      .map(([text, point, power]) => `${text.slice(0, point)}.${text.slice(point)}e${power}`);
    const printed = fc
      .tuple(fc.double({ noNaN: true, min: -1e308, max: 1e308 }), fc.integer({ min: 14, max: 24 }))
      .map(([value, places]) => value.toExponential(places));
    const midway = fc
      .tuple(fc.bigInt(2n ** 52n, 2n ** 53n - 1n), fc.bigInt(0n, 30n), fc.constantFrom(".", ".00001"))
      .map(([below, shift, end]) => `${(2n * below + 1n) << shift}${end}`);
    const texts = fc.sample(fc.oneof(decimal, printed, midway), { seed: 6, numRuns: 20000 });
    const { values } = t.parseMatrixMarket(
      market("array real general", `${texts.length} 1\n${texts.join("\n")}`),
    );
    expect(texts.filter((text, at) => !Object.is(values[at], Number(text)))).toEqual([]);
  });
});
