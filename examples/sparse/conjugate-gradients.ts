import { compile, Engine, type ResidentTensor } from "@x/sparsify";
import { convert, type Tensor, zeros } from "@x/tensor";

const multiply = compile("y(i) = A(i,j) * x(j)", { formats: { y: "dense" } });
const dot = compile("s = u(i) * v(i)");
const addScaled = compile("y(i) = u(i) + scale * v(i)");

/**
 * Solves A·x = b for a symmetric positive definite A, until the residual is at most `tolerance` times b in norm.
 * The matrix and the four vectors stay in the engine's memory, and are updated in place.
 */
export function conjugateGradients(
  matrix: Tensor,
  b: Tensor,
  tolerance = 1e-10,
  maxIterations = 10 * b.shape[0]!,
): { x: Tensor; iterations: number } {
  const engine = new Engine();
  const inner = (u: ResidentTensor, v: ResidentTensor) => {
    const result = engine.run(dot, { u, v });
    const value = Number(result.tensor.values[0]);
    result.free();
    return value;
  };
  try {
    const A = engine.store(matrix);
    const [x, product] = [engine.store(zeros(b.shape)), engine.store(zeros(b.shape))];
    const [residual, direction] = [engine.store(convert(b, "dense")), engine.store(convert(b, "dense"))];
    let squaredNorm = inner(residual, residual);
    const goal = tolerance ** 2 * squaredNorm;
    let iterations = 0;
    for (; !(squaredNorm <= goal); iterations++) {
      if (iterations === maxIterations) throw new Error(`no convergence in ${maxIterations} iterations`);
      engine.run(multiply, { A, x: direction }, { into: product });
      const step = squaredNorm / inner(direction, product);
      engine.run(addScaled, { u: x, scale: step, v: direction }, { into: x });
      engine.run(addScaled, { u: residual, scale: -step, v: product }, { into: residual });
      const previous = squaredNorm;
      squaredNorm = inner(residual, residual);
      engine.run(
        addScaled,
        { u: residual, scale: squaredNorm / previous, v: direction },
        { into: direction },
      );
    }
    return { x: x.copy(), iterations };
  } finally {
    engine.dispose();
  }
}
