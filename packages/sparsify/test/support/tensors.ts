import { checkTensor, fromCoo, fromDense, toDense } from "@x/tensor";
import { Random } from "@x/testing/sparse";
import { expect } from "vitest";
import { compile } from "../../src/index";

export const vector = (values, format = "dense", type = "f64") =>
  fromDense([values.length], values, { format, type });

export const matrix = (rows, format = "csr", type = "f64") =>
  fromDense([rows.length, rows[0].length], rows.flat(), { format, type });

/** The result's elements in row-major order, on which both back ends must agree. */
export function evaluate(source, inputs, { shape, ...options } = {}) {
  const kernel = compile(source, options);
  const [wasm, js] = ["wasm", "js"].map((backend) => {
    const result = kernel.run(inputs, { shape, backend });
    checkTensor(result);
    return [...toDense(result)].map((value) => (value === 0 ? 0 : value));
  });
  expect(js).toEqual(wasm);
  return wasm;
}

/** Small whole values at random places, so that sums are exact. */
export function scattered(shape, count, format, seed = 1) {
  const random = new Random(seed);
  const coordinates = shape.map((size) => new Int32Array(count).map(() => random.below(size)));
  return fromCoo(
    { shape, coordinates, values: new Float64Array(count).map(() => 1 + random.below(4)) },
    { format },
  );
}

export function filled(shape, element = (at) => 1 + (at % 5)) {
  return fromDense(
    shape,
    new Float64Array(shape.reduce((a, b) => a * b, 1)).map((_, at) => element(at)),
  );
}

/** Those of the tensors that a kernel reads. */
export const readBy = (kernel, tensors) =>
  Object.fromEntries(kernel.inputs.map(({ name }) => [name, tensors[name]]));
