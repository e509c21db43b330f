import { loadValue, storeValue } from "../algebra/value";
import { Block } from "../code/block";
import { Chunks, canSplit } from "./chunks";
import type { Sink } from "./context";
import type { Job } from "./job";
import { fillWithZero, volumeOf } from "./storage";
import { densePosition } from "./subscripts";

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
  const sink: Sink = {
    needsPresence: false,
    freedom: stage.equations.length === 0 ? { kind: "independent" } : undefined,
    put: (inner, scope, value) => {
      const position = densePosition(job.coordinates(scope), storage.sizes);
      const total = stage.accumulates
        ? context.arithmetic.operate(inner, "add", [loadValue(storage.values, position), value])
        : value;
      storeValue(inner, storage.values, position, total);
    },
    ...(chunks && { split: (outer, loop) => chunks.run(outer, (inner, { window }) => loop(inner, window)) }),
  };
  const loops = new Block();
  const complete = job.run(loops, sink);
  if (stage.accumulates || complete <= stage.loops.length)
    fillWithZero(context, block, storage.values, count);
  block.push(...loops.statements);
}
