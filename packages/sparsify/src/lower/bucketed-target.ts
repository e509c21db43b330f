import { differs, named, storeValue, type Value } from "../algebra/value";
import type { Block } from "../code/block";
import { add, convert, index, load, TRUE } from "../code/expressions";
import type { Expr } from "../code/ir";
import type { Sink } from "./context";
import type { Job } from "./job";
import { volumeOf } from "./storage";
import { densePosition } from "./subscripts";

/**
 * A counting sort into dense levels above one compressed level: the loops run once to count each fibre, and again
 * to place its entries. With no sum among the loops, a fibre's entries arrive in order, each once.
 */
export function assembleInBuckets(job: Job, block: Block): void {
  const { context, stage, storage, purpose } = job;
  const [fibres, coordinates] = [storage.positions.at(-1)!, storage.coordinates.at(-1)!];
  const parents = block.let("fibres", volumeOf(storage.sizes.slice(0, -1)));
  const { isResult } = stage.target;
  // Until the second run ends, `fibres[p + 1]` holds the length of fibre p, and then its next free place.
  const sink = (place: (block: Block, at: Expr, coordinate: Expr, value: Value) => void): Sink => ({
    needsPresence: !isResult,
    put: (outer, scope, entry) => {
      const value = named(outer, "value", entry);
      outer.if(isResult ? differs(value, context.arithmetic.zero) : TRUE, (inner) => {
        const all = job.coordinates(scope);
        const slot = add(densePosition(all.slice(0, -1), storage.sizes), 1);
        const at = inner.let("place", load(fibres, slot));
        inner.store(fibres, slot, add(at, 1));
        place(inner, at, all.at(-1)!, value);
      });
    },
  });
  block.fill(block.allocate(fibres, add(parents, 1), purpose), add(parents, 1));
  job.run(
    block,
    sink(() => {}),
  );
  const total = block.mutable("total", index(0));
  block.nest((inner) =>
    inner.for("p", 0, convert(parents, "index"), (body, parent) => {
      const length = body.let("length", load(fibres, add(parent, 1)));
      body.store(fibres, add(parent, 1), total);
      body.increase(total, length);
    }),
  );
  block.allocate(storage.values, total, purpose);
  block.allocate(coordinates, total, purpose);
  job.run(
    block,
    sink((inner, at, coordinate, value) => {
      inner.store(coordinates, at, coordinate);
      storeValue(inner, storage.values, at, value);
    }),
  );
}
