import { expect, test } from "vitest";
import { checkNest, parseTransformation } from "../src";

test.each([
  [" Interchange( 12 , 13 ) ", { kind: "interchange", loops: ["12", "13"] }],
  ["skew(t, i)", { kind: "skew", loops: ["t", "i"], factor: 1n }],
  ["tile(3, 4, 32)", { kind: "tile", loops: ["3", "4"], sizes: [32n, 32n] }],
  ["tile(3, 4, 32x8)", { kind: "tile", loops: ["3", "4"], sizes: [32n, 8n] }],
  ["unroll_and_jam(f#1, 4)", { kind: "unroll-and-jam", loops: ["f#1"], factor: 4n }],
  ["vectorise(i)", { kind: "vectorize", loops: ["i"], width: undefined }],
  ["schedule({ S0[i, j] -> [j, i] })", { kind: "schedule", loops: [], text: "{ S0[i, j] -> [j, i] }" }],
])("%s is read", (text, expected) => {
  expect(parseTransformation(text)).toEqual(expected);
});

test.each([
  ["", /not a transformation/],
  ["constructor(1)", /not a transformation/],
  ["reverse(1", /not a transformation/],
  ["reverse()", /don't fit/],
  ["interchange(1)", /don't fit/],
  ["tile(1, 0)", /whole number from 1/],
  ["tile(1, 2, 3, 4x4)", /one for each loop/],
  ["vectorize(1, 2.5)", /whole number/],
  ["shift(1, 99999999999)", /whole number/],
])("%j is refused", (text, message) => {
  expect(() => parseTransformation(text)).toThrow(message);
});

const copy = {
  loops: [{ name: "i", to: "n" }],
  accesses: [
    { kind: "read", array: "b", subscripts: ["i"] },
    { kind: "write", array: "a", subscripts: ["i"] },
  ],
};

test("a schedule stands alone", () => {
  expect(() => checkNest(copy, ["reverse(i)", "{ S0[i] -> [i] }"])).toThrow(/cannot be combined/);
});

test("arrays that may overlap need a check", () => {
  expect(checkNest(copy, ["reverse(i)"]).legality).toBe("legal");
  const { legality, check } = checkNest({ ...copy, mayAlias: () => true }, ["reverse(i)"]);
  const holds = new Function("a", "b", "n", `return ${check}`);
  expect([legality, holds(0, 10, 10), holds(0, 9, 10)]).toEqual(["conditional", true, false]);
});

test("running out of steps is unknown", () => {
  const shifted = {
    ...copy,
    accesses: copy.accesses.map((access, at) => ({ ...access, array: "a", subscripts: [`i + ${at}`] })),
  };
  expect(checkNest(shifted, ["reverse(i)"], 1)).toMatchObject({
    legality: "unknown",
    reasons: [expect.stringMatching(/limit/)],
  });
});
