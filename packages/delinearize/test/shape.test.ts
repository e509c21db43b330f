import { Polynomial } from "@x/base";
import fc from "fast-check";
import { expect, test } from "vitest";
import { collectParametricTerms, recoverShape } from "../src/index";

const isCounter = (name) => "ijk".includes(name);

/** Reads sums of products, such as `8*i*n + -8`. */
const polynomial = (text) =>
  text
    .split(" + ")
    .map((term) =>
      term
        .split("*")
        .map((factor) => (/\d/.test(factor) ? Polynomial.of(BigInt(factor)) : Polynomial.variable(factor)))
        .reduce((a, b) => a.times(b)),
    )
    .reduce((a, b) => a.plus(b));
const brackets = (list) => list.map((entry) => `[${entry}]`).join("");

test.each([
  ["rows", ["8*i*n + 8*j"], 8n, "[n]", ["[i][j]"]],
  ["three dimensions", ["i*n*m + j*m + k + m + 2"], 1n, "[n][m]", ["[i][j + 1][k + 2]"]],
  ["column-major walk", ["4*j*n + 4*i"], 4n, "[n]", ["[j][i]"]],
  ["rows of n + 1", ["i*n + i + j + n + 1", "i*n + i + j"], 1n, "[n + 1]", ["[i + 1][j]", "[i][j]"]],
  ["rows of n - 2", ["i*n + -2*i + j"], 1n, "[n - 2]", ["[i][j]"]],
  ["two sums", ["i*n*m + i*n + i*m + i + j*m + j + k"], 1n, "[n + 1][m + 1]", ["[i][j][k]"]],
  ["a diagonal beside a row", ["i*n + i", "i*n + j"], 1n, "[n]", ["[i][i]", "[i][j]"]],
  ["a row backwards", ["i*n + n + -1 + -1*j"], 1n, "[n]", ["[i][-j + n - 1]"]],
  ["the column before", ["i*n + j + -1"], 1n, "[n]", ["[i][j - 1]"]],
  ["constant rows", ["800*i + 8*j + 808", "808*i"], 8n, "[100]", ["[i + 1][j + 1]", "[i][i]"]],
  ["an antidiagonal", ["100*i + j", "99*i + 99"], 1n, "[100]", ["[i][j]", "[i][-i + 99]"]],
  ["a member of a struct", ["12*i*n + 12*j + 4"], 4n, "[n][3]", ["[i][j][1]"]],
  ["rows of 2n", ["2*i*n + j"], 1n, "[2*n]", ["[i][j]"]],
  ["a flat stride", ["16*i"], 8n, "", ["[2*i]"]],
])("%s", (_name, offsets, elementSize, sizes, subscripts) => {
  const shape = recoverShape(offsets.map(polynomial), elementSize, isCounter);
  expect([brackets(shape.sizes), shape.subscripts.map(brackets), shape.affine]).toEqual([
    sizes,
    subscripts,
    true,
  ]);
});

test("unrelated strides leave a subscript that is not affine", () => {
  const offsets = [polynomial("i*n + j*m + k")];
  expect(collectParametricTerms(offsets, isCounter).map(String).sort()).toEqual(["m", "n"]);
  expect(recoverShape(offsets, 1n, isCounter).affine).toBe(false);
});

test("subscripts multiply back to the offset", () => {
  const monomial = fc.record({
    coefficient: fc.bigInt(-24n, 24n),
    factors: fc.subarray(["i", "j", "k", "m", "n"], { maxLength: 3 }),
  });
  const offsets = fc.array(fc.array(monomial, { maxLength: 5 }).map(Polynomial.sum), {
    minLength: 1,
    maxLength: 3,
  });
  let shaped = 0;
  fc.assert(
    fc.property(offsets, fc.constantFrom(1n, 4n), fc.boolean(), (all, bytes, longRows) => {
      const { sizes, subscripts, elementSize } = recoverShape(all, bytes, isCounter, { longRows });
      shaped += Number(sizes.length > 0);
      return subscripts.every((access, index) =>
        access
          .reduce((total, subscript, dimension) => total.times(sizes[dimension - 1]).plus(subscript))
          .times(elementSize)
          .equals(all[index]),
      );
    }),
    { seed: 1, numRuns: 2000 },
  );
  expect(shaped).toBeGreaterThan(1000);
});
