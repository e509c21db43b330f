import { checkOrder } from "@x/polyhedral-validate";
import { expect, test } from "vitest";

// for (i = 1; i < n; i++) for (j = 0; j < n; j++) a[i][j] = a[i - 1][j + 1];
const nest = {
  loops: [
    { name: "i", from: 1, to: "n" },
    { name: "j", to: "n" },
  ],
  accesses: [
    { kind: "read", array: "a", subscripts: ["i - 1", "j + 1"] },
    { kind: "write", array: "a", subscripts: ["i", "j"] },
  ],
};
const along = (value) => ({ terms: [{ value }] });
const tiles = (...values) => ({ terms: values.map((value) => ({ value, divisor: 4n })) });
const parallel = (coordinate) => ({ ...coordinate, isParallel: true });

// The one dependence has the distance (1, −1).
test.each([
  ["as written", [along("i"), along("j")], "legal"],
  ["interchanged", [along("j"), along("i")], "illegal"],
  ["the inner loop parallel", [along("i"), parallel(along("j"))], "legal"],
  ["the outer loop parallel", [parallel(along("i")), along("j")], "illegal"],
  ["no order between rows", [along("i + j")], "illegal"],
  ["tiled", [tiles("i"), tiles("j"), along("i"), along("j")], "illegal"],
  ["skewed, in wavefronts", [tiles("i", "i + j"), parallel(tiles("i")), along("i"), along("j")], "legal"],
])("%s", (_name, time, legality) => {
  expect(checkOrder(nest, () => time)).toBe(legality);
});

test("a name that is no loop and no parameter is an error", () => {
  expect(() => checkOrder(nest, () => [along("k")])).toThrow(/a loop or a parameter, not "k"/);
});
