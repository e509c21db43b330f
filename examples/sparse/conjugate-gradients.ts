import { convert, type Tensor } from "@x/tensor";
import { compile, createEngine } from "./backend";

const engine = createEngine();
const start = compile("r(i) = b(i); p(i) = b(i); x(i) = 0 * b(i); residual = b(i) * b(i)");
const iteration = compile(`
  q(i) = A(i,j) * p(j)
  step = residual / sum(i, p(i) * q(i))
  x(i) += step * p(i)
  r(i) = r(i) - step * q(i)
  next = r(i) * r(i)
  p(i) = r(i) + next / residual * p(i)
  residual = next`);

/** Solves A·x = b for a symmetric positive definite A, until the residual is at most `tolerance` times b in norm. */
export function conjugateGradients(
  A: Tensor,
  b: Tensor,
  tolerance = 1e-10,
  maxIterations = 10 * b.shape[0]!,
): { x: Tensor; iterations: number } {
  let state = engine.runAll(start, { b: convert(b, "dense") });
  // Freed vectors are reused, where those of `iteration.runAll` would each take fresh memory.
  const free = () => Object.values(state).map((tensor) => tensor.free());
  const residual = () => Number(state.residual!.values[0]);
  try {
    const goal = tolerance ** 2 * residual();
    for (let iterations = 0; iterations <= maxIterations; iterations++) {
      if (residual() <= goal) return { x: state.x!.copy(), iterations };
      const next = engine.runAll(iteration, { A, ...state });
      free();
      state = next;
    }
    throw new Error(`no convergence in ${maxIterations} iterations`);
  } finally {
    free();
  }
}
