import { formatName } from "@x/tensor";
import { Block } from "../code/block";
import { convert, isConstant, load, variable } from "../code/expressions";
import type { Expr } from "../code/ir";
import { arraysOf, type Port, type Program } from "../code/program";
import { prune } from "../code/prune";
import { seekRoutine, sortRoutine } from "../code/routines";
import { tensorsRead } from "../notation/script";
import { deriveSizes, type Givens, inputsGiveShape } from "../notation/sizes";
import type { Statement } from "../notation/statement";
import { dimensionIndex } from "../notation/subscript";
import { access, accessesOf, show } from "../notation/term";
import type { Plan, Step } from "../plan/planner";
import { byLevel, type Stage } from "../plan/stage";
import { assembleByAppending } from "./appended-target";
import { assembleInBuckets } from "./bucketed-target";
import { checkShortcuts, checkSubscripts } from "./checks";
import type { Context, LoweringOptions, Storage } from "./context";
import { assembleDense } from "./dense-target";
import { Job } from "./job";
import type { LoopLattices } from "./lattices";
import { assembleByPattern } from "./pattern-target";
import { assembleBySorting } from "./sorted-target";
import { declareStorage } from "./storage";

const assemblers = {
  dense: assembleDense,
  pattern: assembleByPattern,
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

function showStatement({ left, right, accumulates }: Statement): string {
  return `${show(left)} ${accumulates ? "+=" : "="} ${show(right)}`;
}

/** Emits the checks on shapes, and returns the size of every index and dimension, and the scalars in subscripts. */
function lowerSizes(statement: Statement, givens: Givens, block: Block) {
  const { indices, outputShape, requirements, symbols } = deriveSizes(statement, givens);
  for (const { condition } of requirements)
    if (!isConstant(condition, 1)) block.push({ kind: "require", condition });
  const named = (name: string, size: Expr) => block.let(`${name}_size`, convert(size, "index"));
  const sizes = new Map([...indices, ...symbols].map(([name, size]) => [name, named(name, size)]));
  const shape = outputShape.map((size) => named(statement.left.tensor, size));
  for (const [dimension, size] of shape.entries()) sizes.set(dimensionIndex("", dimension), size);
  return { sizes, ofIndices: [...indices.keys()].map((name) => sizes.get(name)!), shape };
}

interface Extras {
  /** Hears of the lattices of each loop. */
  observe?(stage: Stage, lattices: LoopLattices): void;
  readonly fallback?: Program;
}

/** Emits the stages of a statement, and returns the job of the last. */
function lowerStages(
  { stages, densifier }: Step,
  shared: Omit<Context, "observe">,
  block: Block,
  { observe }: Extras,
): Job {
  const { storage, size } = shared;
  const reads = (some: readonly Stage[]) =>
    some.flatMap(({ body }) => accessesOf(body).map(({ tensor }) => tensor));
  const results = stages.map((stage, at) => {
    const { name, format, indices } = stage.target;
    const isLast = at === stages.length - 1;
    const context: Context = { ...shared, observe: (lattices) => observe?.(stage, lattices) };
    // The result is new memory even if an input has its name.
    const arrays = declareStorage(
      isLast && storage.has(name) ? `${name}_new` : name,
      stage.target,
      byLevel(format, indices).map(size),
    );
    const description = isLast ? `the result ${name}` : `the temporary ${showStage(stage)}`;
    block.push({ kind: "comment", text: describe(stage) });
    const job = new Job(context, stage, arrays, { description, cause: densifier });
    assemblers[stage.assembly](job, block);
    if (!isLast) storage.set(name, arrays);
    const [now, later] = [reads([stage]), reads(stages.slice(at + 1))];
    const spent = stages
      .slice(0, at)
      .filter(({ target }) => now.includes(target.name) && !later.includes(target.name));
    block.free(...spent.flatMap(({ target }) => arraysOf(storage.get(target.name)!)));
    return job;
  });
  return results.at(-1)!;
}

export function lowerPlan(
  { problem, steps, outputs: targets }: Plan,
  options: LoweringOptions,
  extras: Extras = {},
): Program {
  const { script } = problem;
  const storage = new Map<string, Storage>();
  const shapeVariables = (name: string, order: number) =>
    Array.from({ length: order }, (_, dimension) => variable(`${name}_size${dimension}`, "index"));
  const inputs = script.inputs.map(({ name, order }): Port => {
    const kind = problem.inputs.get(name)!;
    const shape = shapeVariables(name, order);
    storage.set(name, declareStorage(name, kind, byLevel(kind.format, shape)));
    return { name, ...kind, shape, ...storage.get(name)! };
  });
  const last = steps.at(-1)!.statement;
  const givenShape = inputsGiveShape(last) ? undefined : shapeVariables("out", last.left.subscripts.length);
  const [threads, grain] = [variable("threads", "index"), variable("grain", "index")];
  const routines = {
    seek: seekRoutine("coordinate"),
    seekFibre: seekRoutine("position"),
    sort: sortRoutine(),
  };
  const asNumbers = (shape: readonly Expr[]) => shape.map((size) => convert(size, "f64"));
  /** The present value of each name, and those of them that the kernel has allocated. */
  const current = new Map<string, Port<Expr>>(inputs.map((port) => [port.name, port]));
  const owned = new Set<Port<Expr>>();
  const block = new Block();

  for (const [at, step] of steps.entries()) {
    const { statement, stages, sparsity } = step;
    const givens: Givens = {
      shapeOf: (name) => asNumbers(current.get(name)!.shape),
      scalar: (name) => convert(load(current.get(name)!.values, 0), "f64"),
      outputShape: statement === last && givenShape !== undefined ? asNumbers(givenShape) : undefined,
    };
    const { sizes, ofIndices, shape } = lowerSizes(statement, givens, block);
    // The planner's indices over a whole dimension differ from its name by primes.
    const size = (name: string) => sizes.get(name) ?? sizes.get(name.replace(/'+$/, ""))!;
    const context = {
      options,
      sparsity,
      arithmetic: sparsity.arithmetic,
      storage,
      threads,
      grain,
      routines,
      size,
      observe() {},
    };
    checkSubscripts(context, block, statement);
    const job = lowerStages(step, context, block, extras);
    const arrays = job.storage;
    checkShortcuts(job, block, step, ofIndices);

    const result = { ...stages.at(-1)!.target, ...arrays, shape };
    current.set(result.name, result);
    storage.set(result.name, arrays);
    owned.add(result);
    const needed = [
      ...steps.slice(at + 1).flatMap((later) => tensorsRead(later.statement)),
      ...script.outputs.map(({ name }) => name),
    ];
    for (const port of owned) {
      if (current.get(port.name) === port && needed.includes(port.name)) continue;
      block.free(...arraysOf(port));
      owned.delete(port);
    }
  }
  const outputs = targets.map(({ name, fill }) => ({ ...current.get(name)!, fill }));
  return {
    title: script.statements.map(showStatement).join("; "),
    inputs,
    outputs,
    givenShape,
    threads,
    grain,
    body: prune(
      block.statements,
      outputs.flatMap(({ shape }) => shape),
    ),
    fallback: extras.fallback,
  };
}
