import { InputError, Polynomial } from "@x/base";
import { IntegerSet, Relation } from "@x/presburger";
import { expect, test } from "vitest";

test.each([
  "{ }",
  "{ : }",
  "{ S[] }",
  "[n] -> { : n > 0 }",
  "[n] -> { S[i, j] : 0 <= i < n and i < j <= 2n; T[n - 1] }",
  "{ [i] : i mod 4 = 1 }",
  "{ [i, j] : 3*floor(i/4) >= j }",
  "{ [i] : i < 0 or i >= 18446744073709551616 }",
])("%s prints as it was written", (text) => {
  expect(`${IntegerSet.parse(text)}`).toBe(text);
});

test.each([
  ["{ S[i,j] -> [j, i+1] }", "{ S[i, j] -> [j, i + 1] }"],
  ["{ S[i] -> S[i] }", "{ S[i] -> S[i] }"],
  ["{ S[i] -> T[j = 2*i] : TRUE }", "{ S[i] -> T[2i] }"],
  ["[n, m] -> { [i] -> [] : 0 <= i < min(n, m) }", "[n, m] -> { [i] -> [] : 0 <= i < n and i < m }"],
  ["\uFEFF# a comment\r\n{ [i] -> [j] :\r\n  i < j && !(j > 9); }\r\n", "{ [i] -> [j] : i < j <= 9 }"],
])("%j is the relation %s", (text, expected) => {
  expect(`${Relation.parse(text)}`).toBe(expected);
});

test.each([
  ["2i mod 3 = 2", [-2, 1, 4]],
  ["(2i) mod 3 = 2", [-2, 1, 4]],
  ["2i mod 3 = 4", [-4, -1, 2]],
  ["-i % 3 = -2", [-4, -1, 2]],
  ["i/2 = 1", [2]],
  ["i // 2 = -1", [-2, -1]],
  ["[i/3] = 1", [3, 4]],
  ["ceild(i, 3) = floord(i, 2)", [0, 2, 3, 4]],
  ["exists k = floor(i/2) : k = 1", [2, 3]],
  ["i >= -3 implies i > 3", [-4, 4]],
  ["(i + 1) * 2 > 6", [3, 4]],
])("the condition %s", (condition, expected) => {
  const points = IntegerSet.parse(`{ [i] : -4 <= i <= 4 and (${condition}) }`).points();
  expect(points.map(({ coordinates }) => Number(coordinates[0]))).toEqual(expected);
});

test.each([
  ["", "s.isl:1:1: expected '{', found the end of the text"],
  ["{ [i] :\r\n i < n }", "s.isl:2:6: unknown name 'n'"],
  ["{ [i, j] : i * j > 0 }", "s.isl:1:14: this product is not affine"],
  ["{ [i] : i mod 0 = 0 }", "s.isl:1:15: a divisor must be a positive number"],
  ["{ [i] : i ≤ 3 }", "s.isl:1:11: unexpected character '≤'"],
  ["{ [i] : i }", "s.isl:1:11: expected a comparison, found '}'"],
  ["{ [i] -> [j] }", "s.isl:1:7: expected a set, found a relation"],
  ["{ [[i] -> [j]] }", "s.isl:1:4: nested tuples are not supported"],
  ["[n, n] -> { }", "s.isl:1:5: the parameter 'n' is declared twice"],
  ["{ [i] } x", "s.isl:1:9: expected the end of the text, found 'x'"],
  [`{ [i] : ${"(".repeat(5000)}`, "nested more than 200 deep"],
  [`{ [i] : i < ${Array(40).fill("min(i, 1)").join(" + ")} }`, "s.isl:1:3: this set is too complex"],
])("error %#", (text, message) => {
  expect(() => IntegerSet.parse(text, "s.isl")).toThrow(InputError);
  expect(() => IntegerSet.parse(text, "s.isl")).toThrow(message);
});

test("names that isl would refuse are respelt, and stay distinct", () => {
  const form = ["p->n", "p__n", "min", "0"].map(Polynomial.variable).reduce((a, b) => a.plus(b));
  const set = IntegerSet.of({ name: "for.body", dimensions: ["0"] }, [{ kind: "nonnegative", form }]);
  expect(`${set}`).toBe("[_min, p__n', p__n] -> { for_body[_0] : _0 >= -_min - p__n' - p__n }");
  expect(`${IntegerSet.parse(`${set}`)}`).toBe(`${set}`);
});
