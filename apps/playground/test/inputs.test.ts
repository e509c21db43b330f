import { toDense } from "@x/tensor";
import { expect, test } from "vitest";
import { sparseState } from "../src/state";
import { bindInputs } from "../src/workers/inputs";
import { patternOf } from "../src/workers/pattern";

const ones = (length) => Array.from({ length }, (_, at) => `${at + 1} 1\n`).join("");

/** Runs a statement as the page does, on samples of size 24 and on `.tns` files with these texts. */
async function run(expression, texts = {}, rest = {}) {
  const files = new Map(Object.entries(texts).map(([name, text]) => [name, new File([text], `${name}.tns`)]));
  const { kernel, inputs, shape } = await bindInputs({ ...sparseState({ expression, ...rest }), files });
  return kernel.run(inputs, { shape });
}

test.each([
  ["O(i) = I(i+p) * F(p)", { I: ones(100), F: ones(3) }, [98]],
  ["O(i) = I(i+p) * F(p)", { I: ones(100) }, [77]],
  ["O(i) = I(i+p) * F(p)", { I: ones(11) }, [6]],
  ["O(i) = I(i+p) * F(p)", {}, [24]],
  ["y(i) = x(i) - x(i+1)", {}, [24]],
  ["y(i) = x(i) - x(i+1)", { x: ones(5) }, [4]],
  ["s = A(1,1) + A(2,2)", {}, []],
  ["s = A(i,i) + 0 * t", {}, []],
  ["y(i) = x(2*i)", {}, [24]],
  ["y(i) = A(i,3)", {}, [24]],
  ["y(i) = x(3 - i)", {}, [4]],
  ["B(i,j) = A(p(i),j)", { A: "1 1 1\n3 2 1" }, [24, 2]],
  ["t(i) = 2 * x(i); y(i) = t(i) + z(i)", { x: ones(3) }, [3]],
  ["y(i + 2) = x(i)", {}, [26]],
  ["Y(i,j) += T(i,j,k) * v(k)", { v: ones(3) }, [24, 24]],
])("%s has the result that its inputs give it", async (expression, texts, shape) => {
  expect((await run(expression, texts)).shape).toEqual(shape);
});

test("an index that no input has is an error, until the result is given a shape", async () => {
  const typo = "y(k) = A(i,j) * x(j)";
  await expect(run(typo)).rejects.toThrow("size of index k");
  expect((await run(typo, {}, { shapes: { y: "7" } })).shape).toEqual([7]);
});

test("a typed shape sizes a sample, or a file without a header", async () => {
  expect((await run("B(i,j) = A(i,j)", {}, { shapes: { A: "3 × 5" } })).shape).toEqual([3, 5]);
  expect((await run("B(i,j) = A(i,j)", { A: "1 1 2" }, { shapes: { A: "3x5" } })).shape).toEqual([3, 5]);
  await expect(run("B(i,j) = A(i,j)", {}, { shapes: { A: "3" } })).rejects.toThrow("3 is not a shape for A");
});

test("a Matrix Market file is read as one, whatever its name", async () => {
  const A = "%%MatrixMarket matrix coordinate real symmetric\n2 2 1\n2 1 5\n";
  expect([...toDense(await run("B(i,j) = A(i,j)", { A }))]).toEqual([0, 5, 5, 0]);
});

test.each([["dense"], ["s"]])("under min-plus, 0 is an entry of a %s result, and ∞ is none", async (y) => {
  // From node 0, node 0 is at 0, node 1 is at the lesser of two edges, and node 2 is out of reach.
  const texts = { A: "1 1 0\n2 1 4\n2 1 3\n3 3 1\n", x: "1 0\n" };
  const rest = { semiring: "min-plus", formats: { y, x: "s" }, shapes: { x: "3" } };
  const result = await run("y(i) = A(i,j) * x(j)", texts, rest);
  expect(patternOf("y", result, Number.POSITIVE_INFINITY)).toMatchObject({
    absent: "∞",
    count: 2,
    first: ["y(0) = 0", "y(1) = 3"],
  });
});

test("a format that fits another order is passed over, and one that fits none is refused", async () => {
  expect((await run("y(i) = x(i)", {}, { formats: { x: "csr" } })).shape).toEqual([24]);
  await expect(run("y(i) = x(i)", {}, { formats: { x: "bcsr" } })).rejects.toThrow("bcsr");
});
