import { InputError, Polynomial } from "@x/base";
import { expect, test } from "vitest";
import { parseCondition, parseInteger, printCondition, printInteger, Terms, typeRange } from "../src";

const types = {
  i: typeRange(32, "signed"),
  j: typeRange(32, "signed"),
  u: typeRange(32, "unsigned"),
  z: typeRange(64, "unsigned"),
  s: typeRange(16, "signed"),
};
const notation = {
  spell: ({ name }) => types[name] && { text: name, range: types[name] },
  wideTypes: [
    { name: "long", bits: 64 },
    { name: "__int128", bits: 128 },
  ],
};

function declared() {
  const terms = new Terms();
  for (const [name, range] of Object.entries(types)) terms.symbol(name, range);
  terms.symbol("hidden");
  return terms;
}

test.each([
  ["no arithmetic, no cast", "i - 1 >= j", "i > j"],
  ["narrow operands fit an int", "s + 5 >= i", "(long)s + 5 >= i"],
  ["a sum of ints can overflow", "i + j <= 0", "(long)i + j <= 0"],
  ["mixed signs", "u > i", "(long)u > i"],
  ["a literal widens a product", "4 * i >= j", "4L * i >= j"],
  ["64-bit operands need more", "8 * z >= i", "8 * (__int128)z >= i"],
  ["a maximum unfolds", "max(i, j) < 9", "i <= 8 && j <= 8"],
  ["nothing holds three 64-bit factors", "z * z * z >= i", undefined],
  ["a variable without a name", "hidden > 0", undefined],
])("a check in C: %s", (_name, text, expected) => {
  const terms = declared();
  expect(printCondition(terms, parseCondition(terms, text, Polynomial.variable), notation)).toBe(expected);
});

test("a value for a reader has no casts", () => {
  const terms = declared();
  expect(
    printInteger(terms, parseInteger(terms, "max(0, i * 2 - 1 - j)", Polynomial.variable), notation),
  ).toBe("max(2 * i - j - 1, 0)");
});

test.each(["i +", "i << 2", "1.5", "f(i)", "i / 0"])("%s is no integer expression", (text) => {
  expect(() => parseInteger(declared(), text, Polynomial.variable)).toThrow(InputError);
});
