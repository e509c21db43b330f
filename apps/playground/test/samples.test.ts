import { compile } from "@x/sparsify";
import { expect, test } from "vitest";
import { sampleShapes, sampleTensor } from "../src/workers/samples";

test.each([
  ["y(i) = x(i)", { x: [5] }],
  ["y(i) = x(i + 2)", { x: [7] }],
  ["y(i) = x(2*i)", { x: [9] }],
  ["y(i) = I(i*3 + p) * F(p)", { I: [17], F: [5] }],
  ["y(i) = A(i, 3)", { A: [5, 4] }],
])("the samples for %s have room for every subscript", (statement, shapes) => {
  const kernel = compile(statement);
  const shapeOf = sampleShapes(statement, [], 5);
  expect(Object.fromEntries(kernel.inputs.map((input) => [input.name, shapeOf(input)]))).toEqual(shapes);
  const inputs = Object.entries(shapes).map(([name, shape]) => [name, sampleTensor(name, shape, true)]);
  expect(kernel.run(Object.fromEntries(inputs), { shape: shapeOf(kernel.output) }).shape).toEqual([5]);
});
