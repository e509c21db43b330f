/** Finds room for a sparse target before it is computed, so that it is allocated once and never grows. */
import { foldRegion } from "../algebra/sparsity";
import { differs } from "../algebra/value";
import type { Block } from "../code/block";
import { add, array, constant, convert, eq, le, max, min, TRUE, variable } from "../code/expressions";
import type { Expr, Purpose, Variable } from "../code/ir";
import { plainIndex } from "../notation/subscript";
import { accessesOf, freeIndices, show, subterms } from "../notation/term";
import { hasPlainSubscripts } from "../plan/rearrange";
import { storageOrder } from "../plan/stage";
import type { Chunks } from "./chunks";
import type { Sink } from "./context";
import type { Job } from "./job";
import { entriesOf } from "./storage";
import type { Workspace } from "./workspace";

const none = constant("f64", 0);

/** The purpose of an array whose length is a capacity. */
export function estimatedPurpose({ purpose, context, stage }: Job): Purpose {
  const { fill } = context.sparsity.support(stage.body);
  // A background holds no zeros, so it too fills all the room that is found for it.
  const { body } = stage;
  const hasBackground =
    body.kind === "apply" && body.operator === "either" && body.operands[0]!.kind === "apply";
  const isFull = hasBackground || (fill !== undefined && !context.arithmetic.isZero(fill));
  return { ...purpose, estimated: !context.options.exactSizes && !isFull };
}

/** An element-wise result has no more entries than the operands that make up its region. */
function capacityFromOperands({ context, stage }: Job): Expr | undefined {
  if (stage.accumulates || !context.sparsity.keepsZero(stage.body)) return undefined;
  return foldRegion<Expr | undefined>(context.sparsity.support(stage.body).region, {
    all: undefined,
    none,
    leaf: (leaf) => {
      const own = freeIndices(leaf);
      const coversLoops =
        own.length === stage.loops.length && own.every((name) => stage.loops.includes(name));
      const isPlain =
        leaf.kind === "access" &&
        leaf.band === undefined &&
        leaf.subscripts.every((part) => part.clipped || plainIndex(part) !== undefined);
      return coversLoops && isPlain ? entriesOf(context.storage.get(leaf.tensor)!) : undefined;
    },
    and: (left, right) => (left && right ? min(left, right) : (left ?? right)),
    or: (left, right) => left && right && add(left, right),
  });
}

/** Skips the loops down to depth `deepest` once the total is hopeless, so that a refusal comes at once. */
function stoppingEarly(job: Job, total: Variable, deepest: number): NonNullable<Sink["around"]> {
  return (block, depth, _scope, body) =>
    block.if(depth > 0 && depth <= deepest ? le(total, job.context.options.entryLimit) : TRUE, body);
}

/** Adds up bounds on the last loop in place of running it. A workspace holds no more than its length. */
function boundingSink(job: Job, total: Variable): Sink {
  const { stage, levels, storage } = job;
  const stop = stoppingEarly(job, total, stage.loops.length - (stage.assembly === "workspace" ? 3 : 2));
  let counter = total;
  return {
    needsPresence: false,
    put: (block) => block.increase(counter),
    tally: (block, iterations) => block.increase(counter, iterations),
    around: (outer, depth, scope, body) =>
      stop(outer, depth, scope, (block) => {
        if (stage.assembly !== "workspace" || depth !== levels.length - 1) return body(block);
        counter = block.mutable("in_fibre", none);
        body(block);
        block.increase(total, min(counter, convert(storage.sizes.at(-1)!, "f64")));
      }),
  };
}

function countingSink(job: Job, total: Variable, workspace: Workspace | undefined): Sink {
  const { stage, context, levels } = job;
  const dropsZeros = stage.target.isResult && stage.assembly !== "sort";
  const sink: Sink = {
    needsPresence: !dropsZeros,
    put: (block, _scope, value) =>
      block.if(dropsZeros ? differs(value, context.arithmetic.zero) : TRUE, (kept) => kept.increase(total)),
    around: stoppingEarly(job, total, (workspace === undefined ? stage.loops : levels).length - 1),
  };
  return workspace?.before(sink) ?? sink;
}

/**
 * Refuses a product of sparse operands without counting it, if a lower bound is too large already: where one
 * operand drives the last loop, a fibre of the target has at least as many entries as any that goes into it.
 */
function refuseFullProduct(job: Job, block: Block): void {
  const { stage, context, levels, storage } = job;
  const parts = subterms(stage.body);
  const isSparseProduct = parts.every((part) =>
    part.kind === "access"
      ? context.sparsity.keepsZero(part)
      : part.kind === "apply" && part.operator === "mul",
  );
  const drivers = accessesOf(stage.body).filter((operand) =>
    freeIndices(operand).includes(stage.loops.at(-1)!),
  );
  const format = drivers.length === 1 ? context.sparsity.tensor(drivers[0]!.tensor).format : undefined;
  if (!isSparseProduct || parts.length === 1 || format === undefined || format.levels.at(-1) === "dense")
    return;
  if (!hasPlainSubscripts(drivers[0]!) || storageOrder(drivers[0]!, format).at(-1) !== stage.loops.at(-1))
    return;
  const total = block.mutable("least", none);
  let longest: Variable | undefined;
  job.run(block, {
    needsPresence: true,
    put: (inner) => inner.increase(total),
    tally: (inner, iterations) =>
      longest ? inner.assign(longest, max(longest, iterations)) : inner.increase(total, iterations),
    around: (inner, depth, _scope, body) => {
      if (stage.assembly !== "workspace" || depth !== levels.length - 1) return body(inner);
      longest = inner.mutable("longest", none);
      body(inner);
      inner.increase(total, longest);
    },
  });
  const purpose = { ...job.purpose, cause: `'*' in ${show(stage.body)} makes it dense` };
  block.free(block.allocate(array("trial", storage.values.element!), total, purpose));
}

/** An f64 that is at least the number of entries that reach the target. */
export function capacityOf(job: Job, block: Block, workspace?: Workspace): Expr {
  const { exactSizes } = job.context.options;
  const known = exactSizes ? undefined : capacityFromOperands(job);
  if (known !== undefined) return block.let("capacity", known);
  if (exactSizes) refuseFullProduct(job, block);
  const total = block.mutable("capacity", none);
  job.run(block, exactSizes ? countingSink(job, total, workspace) : boundingSink(job, total));
  return total;
}

/** An array of the capacity that each chunk needs. */
export function chunkCapacities(job: Job, block: Block, chunks: Chunks): Variable {
  const capacities = block.allocate(array("capacities", "f64"), chunks.count, job.purpose);
  block.fill(capacities, chunks.count);
  const total = variable("capacity", "f64", true);
  const bounded = (counting: Block) =>
    job.run(counting, {
      ...boundingSink(job, total),
      split: (outer, loop) =>
        chunks.run(outer, (inner, { chunk, window }) => {
          inner.push({ kind: "let", variable: total, value: none });
          loop(inner, window);
          inner.store(capacities, chunk, total);
        }),
    });
  const whole = capacityFromOperands(job);
  if (whole === undefined) bounded(block);
  else block.if(eq(chunks.count, 1), (single) => single.store(capacities, 0, whole), bounded);
  return capacities;
}
