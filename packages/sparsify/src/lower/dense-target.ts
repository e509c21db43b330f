import { loadValue, storeValue } from "../algebra/value";
import { Block } from "../code/block";
import { and, eq, FALSE, ge } from "../code/expressions";
import { type Expr, elementBytes } from "../code/ir";
import { Chunks, canSplit } from "./chunks";
import type { Sink } from "./context";
import type { Job } from "./job";
import { fillWithZero, volumeOf } from "./storage";
import { densePosition } from "./subscripts";

/** A result of so many bytes would push the operands out of the last cache, and not stay in it itself. */
const streamingBytes = 2 ** 23;

/** Whether the rows of a large matrix are stored once each, as whole cache lines. */
function isWorthStreaming({ context, stage, storage, levels }: Job, count: Expr): Expr {
  const { values, sizes } = storage;
  const isInOrder = !stage.accumulates && levels.length > 1 && stage.loops.join() === levels.join();
  if (!context.options.readsAhead || !isInOrder || (values.element !== "f64" && values.element !== "f32"))
    return FALSE;
  const bytes = elementBytes(values);
  return and(ge(count, streamingBytes / bytes), eq(and(sizes.at(-1)!, 64 / bytes - 1), 0));
}

/** Stores each value at its position. The target is zeroed first, unless every element is stored just once. */
export function assembleDense(job: Job, block: Block): void {
  const { context, stage, storage } = job;
  const count = block.let(`${stage.target.name}_count`, volumeOf(storage.sizes));
  const couldBeSparse = stage.target.isResult && context.sparsity.keepsZero(stage.body);
  const advice = `The expression keeps zero, so a sparse format for ${stage.target.name} may fit.`;
  block.allocate(
    storage.values,
    count,
    couldBeSparse ? { description: job.purpose.description, advice } : job.purpose,
  );
  const chunks = canSplit(job) ? new Chunks(job, block) : undefined;
  const streams = block.let("streams", isWorthStreaming(job, count));
  const sink: Sink = {
    needsPresence: false,
    freedom: stage.equations.length === 0 ? { kind: "independent" } : undefined,
    put: (inner, scope, value) => {
      const position = densePosition(job.coordinates(scope), storage.sizes);
      const total = stage.accumulates
        ? context.arithmetic.operate(inner, "add", [loadValue(storage.values, position), value])
        : value;
      if (streams.kind === "constant") storeValue(inner, storage.values, position, total);
      else
        inner.push({
          kind: "store",
          array: storage.values,
          index: position,
          offset: 0,
          value: total[0],
          streams,
        });
    },
    ...(chunks && { split: (outer, loop) => chunks.run(outer, (inner, { window }) => loop(inner, window)) }),
  };
  const loops = new Block();
  const complete = job.run(loops, sink);
  if (stage.accumulates || complete <= stage.loops.length)
    fillWithZero(context, block, storage.values, count);
  block.push(...loops.statements);
}
