/** Which stages may run on threads, and how much there is to share. */
import { isDense } from "@x/tensor";
import type { Sparsity } from "../algebra/sparsity";
import { add, constant, max, mul } from "../code/expressions";
import type { Expr } from "../code/ir";
import { accessesOf, freeIndices } from "../notation/term";
import type { Assembly, Stage } from "./stage";

/** With fewer grains of work, a stage ends before a second thread could repay waking it. */
export const fewestGrains = 8;

/** A stage is split into at most so many chunks for each thread. */
export const chunksPerThread = 64;

/** A workspace is slow for each entry. Appended chunks must be moved together, which takes back much of the gain. */
const weights: Readonly<Record<Assembly, number>> = {
  dense: 1,
  pattern: 1,
  append: 0.5,
  workspace: 10,
  buckets: 5,
  sort: 20,
};

/** Steps of a dense loop, which runs in SIMD, that take as long as one of a sparse loop. */
const denseStepsPerStep = 4;

/** Whether different coordinates of the stage's first loop write different memory, in a way that can be split. */
export function isSplittable({ target, loops, equations, assembly }: Stage): boolean {
  if (
    equations.length > 0 ||
    !target.indices.includes(loops[0]!) ||
    assembly === "buckets" ||
    assembly === "sort"
  )
    return false;
  return assembly === "dense" || target.format.levels.join() === "dense,compressed";
}

/** The sizes of a run as f64, which are code inside a kernel and constants outside it. */
export interface Measures {
  entries(tensor: string): Expr;
  size(index: string): Expr;
}

/** In steps of a sparse loop: the entries of the sparse operands, times the sizes of the indices that none has. */
export function workOf(stage: Stage, sparsity: Sparsity, { entries, size }: Measures): Expr {
  const one = constant("f64", 1);
  const operands = accessesOf(stage.body);
  const sparse = operands.filter(({ tensor }) => !isDense(sparsity.tensor(tensor).format));
  const covered = sparse.flatMap(freeIndices);
  const others = [...new Set([...stage.loops, ...operands.flatMap(freeIndices)])].filter(
    (index) => !covered.includes(index),
  );
  const denseSteps = max(mul(others.map(size).reduce(mul, one), 1 / denseStepsPerStep), 1);
  return mul(
    mul(
      sparse
        .map((operand) =>
          operand.band === undefined ? entries(operand.tensor) : size(freeIndices(operand)[0]!),
        )
        .reduce(add, one),
      denseSteps,
    ),
    weights[stage.assembly],
  );
}
