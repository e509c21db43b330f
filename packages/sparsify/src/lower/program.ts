import { formatName } from "@x/tensor";
import { Block } from "../code/block";
import { convert, isConstant, variable } from "../code/expressions";
import type { Expr } from "../code/ir";
import { arraysOf, type Port, type Program } from "../code/program";
import { prune } from "../code/prune";
import { seekRoutine, sortRoutine } from "../code/routines";
import { plainIndex } from "../notation/affine";
import { deriveSizes } from "../notation/sizes";
import type { Statement } from "../notation/statement";
import { access, accessesOf, show } from "../notation/term";
import type { Plan } from "../plan/planner";
import { byLevel, dimensionIndex, type Stage } from "../plan/stage";
import { assembleByAppending } from "./appended-target";
import { assembleInBuckets } from "./bucketed-target";
import type { Context, LoweringOptions, Storage } from "./context";
import { assembleDense } from "./dense-target";
import { lowerFallback } from "./fallback";
import { Job } from "./job";
import type { LoopLattices } from "./lattices";
import { assembleBySorting } from "./sorted-target";
import { declareStorage } from "./storage";

const assemblers = {
  dense: assembleDense,
  append: assembleByAppending,
  workspace: assembleByAppending,
  buckets: assembleInBuckets,
  sort: assembleBySorting,
};

export function showStage({ target, body, accumulates }: Stage): string {
  return `${show(access(target.name, target.indices))} ${accumulates ? "+=" : "="} ${show(body)}`;
}

function describe(stage: Stage): string {
  const loops = stage.loops.length === 0 ? "" : `, for ${stage.loops.join(", ")}`;
  return `${showStage(stage)}${loops}, into ${formatName(stage.target.format)}`;
}

/** Whether each dimension of the output is as long as some dimension of an input. */
function inputsGiveShape({ left, right, accumulates }: Statement): boolean {
  const sized = accessesOf(right).flatMap(({ subscripts }) => subscripts.map(plainIndex));
  return (
    accumulates ||
    left.subscripts.map(plainIndex).every((index) => index !== undefined && sized.includes(index))
  );
}

/** Emits the checks on shapes, and returns the size of every index. */
function lowerSizes(
  statement: Statement,
  inputs: readonly Port[],
  given: readonly Expr[] | undefined,
  block: Block,
) {
  const asNumbers = (shape: readonly Expr[]) => shape.map((size) => convert(size, "f64"));
  const shapeOf = (input: string) => asNumbers(inputs.find(({ name }) => name === input)!.shape);
  const known = statement.accumulates ? shapeOf(statement.left.tensor) : given && asNumbers(given);
  const { indices, outputShape, requirements } = deriveSizes(statement, shapeOf, known);
  for (const { condition } of requirements)
    if (!isConstant(condition, 1)) block.push({ kind: "require", condition });
  const sizes = new Map(
    [...indices].map(([name, size]) => [name, block.let(`${name}_size`, convert(size, "index"))]),
  );
  const ofIndices = [...sizes.values()];
  const shape = outputShape.map((size) => convert(size, "index"));
  for (const port of [...inputs, { name: "", shape }]) {
    for (const [dimension, size] of port.shape.entries())
      sizes.set(dimensionIndex(port.name, dimension), size);
  }
  return { sizes, ofIndices, shape };
}

interface Extras {
  /** Hears of the lattices of each loop. */
  observe?(stage: Stage, lattices: LoopLattices): void;
  readonly fallback?: Program;
}

export function lowerPlan(plan: Plan, options: LoweringOptions, { observe, fallback }: Extras = {}): Program {
  const { problem, stages, sparsity, densifier } = plan;
  const { statement } = problem;
  const storage = new Map<string, Storage>();
  const shapeVariables = (name: string, order: number) =>
    Array.from({ length: order }, (_, dimension) => variable(`${name}_size${dimension}`, "index"));
  const inputs = statement.inputs.map(({ name, order }): Port => {
    const kind = problem.inputs.get(name)!;
    const shape = shapeVariables(name, order);
    storage.set(name, declareStorage(name, kind, byLevel(kind.format, shape)));
    return { name, ...kind, shape, ...storage.get(name)! };
  });
  const givenShape = inputsGiveShape(statement)
    ? undefined
    : shapeVariables("out", statement.left.subscripts.length);
  const block = new Block();
  const { sizes, ofIndices, shape } = lowerSizes(statement, inputs, givenShape, block);
  const size = (index: string) => sizes.get(index)!;
  const [threads, grain] = [variable("threads", "index"), variable("grain", "index")];
  const routines = { seek: seekRoutine(), sort: sortRoutine() };
  let arrays: Storage | undefined;
  for (const [at, stage] of stages.entries()) {
    const { name, format, indices, isResult } = stage.target;
    const { arithmetic } = sparsity;
    const context: Context = {
      options,
      sparsity,
      arithmetic,
      storage,
      threads,
      grain,
      routines,
      size,
      observe: (lattices) => observe?.(stage, lattices),
    };
    // The result is new memory even if an input has its name.
    arrays = declareStorage(
      storage.has(name) ? `${name}_new` : name,
      stage.target,
      byLevel(format, indices).map(size),
    );
    const description = isResult ? `the result ${name}` : `the temporary ${showStage(stage)}`;
    block.push({ kind: "comment", text: describe(stage) });
    assemblers[stage.assembly](new Job(context, stage, arrays, { description, cause: densifier }), block);
    if (!isResult) storage.set(name, arrays);
    const reads = (some: readonly Stage[]) =>
      some.flatMap(({ body }) => accessesOf(body).map(({ tensor }) => tensor));
    const [now, later] = [reads([stage]), reads(stages.slice(at + 1))];
    const spent = stages
      .slice(0, at)
      .filter(({ target }) => now.includes(target.name) && !later.includes(target.name));
    block.free(...spent.flatMap(({ target }) => arraysOf(storage.get(target.name)!)));
  }
  if (fallback !== undefined) {
    const operands = inputs.map(({ name }) => storage.get(name)!);
    lowerFallback(plan, block, operands, arrays!, ofIndices);
  }
  const output = { ...stages.at(-1)!.target, ...arrays!, shape };
  const title = `${show(statement.left)} ${statement.accumulates ? "+=" : "="} ${show(statement.right)}`;
  return { title, inputs, output, givenShape, threads, grain, body: prune(block.statements), fallback };
}
