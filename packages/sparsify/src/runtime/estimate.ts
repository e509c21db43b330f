/** How much a run has to do, which decides its threads and its back end. */
import { isDense, storedCount, type Tensor } from "@x/tensor";
import { foldRegion } from "../algebra/sparsity";
import { constant } from "../code/expressions";
import type { Constant } from "../code/ir";
import type { Sizes } from "../notation/shapes";
import { indicesOf, plainIndex } from "../notation/subscript";
import { type Access, accessesOf, freeIndices } from "../notation/term";
import type { Plan, Step } from "../plan/planner";
import { byLevel, type Stage } from "../plan/stage";
import { isSplittable, workOf } from "../plan/work";

export interface Estimate {
  /** The steps of a sparse loop that all the stages take. */
  readonly work: number;
  /** The most of them in a stage that threads could share. */
  readonly sharedWork: number;
  /** For each input, about how many of its entries are read. */
  readonly entriesRead: readonly number[];
}

export function estimateRun({ problem, steps }: Plan, tensors: readonly Tensor[], sizes: Sizes): Estimate {
  const inputs = new Map(problem.script.inputs.map(({ name }, at) => [name, tensors[at]!]));
  const counts = tensors.map(storedCount);
  // A temporary is taken to be as large as the largest input.
  const entries = (name: string) =>
    inputs.has(name) ? storedCount(inputs.get(name)!) : Math.max(0, ...counts);
  const shares = new Map([...inputs.keys()].map((name) => [name, 0]));
  let [work, sharedWork] = [0, 0];
  for (const step of steps) {
    const own =
      sizes.indices[problem.script.statements.findIndex(({ left }) => left === step.statement.left)]!;
    const size = (index: string) =>
      own.get(index) ?? sizes.indices.find((other) => other.has(index))?.get(index);
    for (const stage of step.stages) {
      const measures = {
        entries: (name: string) => constant("f64", entries(name)),
        size: (index: string) => constant("f64", size(index) ?? 1),
      };
      const steps = Number((workOf(stage, step.sparsity, measures) as Constant).value);
      work += steps;
      if (isSplittable(stage)) sharedWork = Math.max(sharedWork, steps);
      for (const operand of accessesOf(stage.body)) {
        const tensor = inputs.get(operand.tensor);
        if (tensor !== undefined)
          shares.set(
            operand.tensor,
            shares.get(operand.tensor)! + shareRead(operand, tensor, stage, step, size, entries),
          );
      }
    }
  }
  return { work, sharedWork, entriesRead: [...shares.values()].map((share, at) => share * counts[at]!) };
}

/** The part of its first level that an access visits: a slice, some chosen rows, or those that a sparser factor has. */
function shareRead(
  operand: Access,
  { shape, format }: Tensor,
  stage: Stage,
  { sparsity }: Step,
  size: (index: string) => number | undefined,
  entries: (tensor: string) => number,
): number {
  const [first] = byLevel(format, operand.subscripts);
  if (first === undefined || first.clipped) return 1;
  const rows = Math.max(1, shape[format.order[0]!]!);
  const index = plainIndex(first);
  if (index === undefined)
    return indicesOf(first).reduce((count, name) => count * (size(name) ?? rows), 1) / rows;
  const visited = foldRegion(sparsity.support(stage.body).region, {
    all: rows,
    none: 0,
    leaf: (leaf) => {
      if (leaf.kind !== "access" || leaf.band !== undefined || leaf.tensor === operand.tensor) return rows;
      return !isDense(sparsity.tensor(leaf.tensor).format) && freeIndices(leaf).includes(index)
        ? entries(leaf.tensor)
        : rows;
    },
    and: Math.min,
    or: (left, right) => left + right,
  });
  return Math.min(1, visited / rows);
}
