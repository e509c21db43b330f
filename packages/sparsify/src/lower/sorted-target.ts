/** Assembles a sparse target of any format from entries in any order: list them, sort, merge, and pack. */
import { alike, differs, loadValue, mapParts, named, storeValue } from "../algebra/value";
import { type Block, coordinateHint } from "../code/block";
import {
  add,
  all,
  and,
  array,
  call,
  convert,
  eq,
  FALSE,
  index,
  load,
  lt,
  max,
  mul,
  ne,
  or,
  sub,
  TRUE,
} from "../code/expressions";
import type { Expr, Variable } from "../code/ir";
import { fewestBuckets } from "../code/routines";
import { capacityOf, estimatedPurpose } from "./capacity";
import type { Job } from "./job";
import { closeFibres, fillWithZero } from "./storage";

/** Entry `order[p]` is the p-th of `count` in the order of the levels. */
interface EntryList {
  readonly keys: readonly Variable[];
  readonly values: Variable;
  readonly order: Variable;
  readonly count: Variable;
}

function collect(job: Job, block: Block): EntryList {
  const capacity = capacityOf(job, block);
  const purpose = estimatedPurpose(job);
  const values = block.allocate(array("listed", job.stage.target.type), capacity, purpose);
  const keys = job.levels.map((_, level) =>
    block.allocate(array(`keys${level}`, "coordinate"), capacity, purpose),
  );
  const order = block.allocate(array("order", "position"), capacity, purpose);
  const count = block.mutable("count", index(0));
  job.run(block, {
    needsPresence: true,
    put: (inner, scope, value) => {
      for (const [level, coordinate] of job.coordinates(scope).entries())
        inner.store(keys[level]!, count, coordinate);
      storeValue(inner, values, count, value);
      inner.store(order, count, count);
      inner.increase(count);
    },
  });
  return { keys, values, order, count };
}

function sort(job: Job, block: Block, { keys, order, count }: EntryList): void {
  const spare = block.allocate(array("spare", "position"), count, job.purpose);
  const buckets = block.allocate(
    array("buckets", "position"),
    mul(convert(max(count, fewestBuckets), "f64"), 2),
    job.purpose,
  );
  for (const [level, key] of [...keys.entries()].reverse()) {
    const operands = [order, spare, buckets, key, count, job.storage.sizes[level]!];
    block.push({ kind: "perform", call: call(job.context.routines.sort, ...operands) });
  }
  block.free(spare, buckets);
}

/** Leaves one entry for each coordinate, which holds the sum of them all, and drops a result's zeros. */
function mergeDuplicates(job: Job, block: Block, { keys, values, order, count }: EntryList): void {
  const { arithmetic } = job.context;
  const { accumulates, target } = job.stage;
  const kept = block.mutable("kept", index(0));
  const at = block.mutable("p", index(0));
  block.while(lt(at, count), (run) => {
    const first = run.let("first", load(order, at));
    let value = loadValue(values, first);
    if (accumulates) {
      const total = mapParts(alike(value, arithmetic.zero)[1], (part) => run.mutable("sum", part));
      const same = all(keys.map((key) => eq(load(key, load(order, at)), load(key, first))));
      run.while(and(lt(at, count), same), (body) => {
        const next = named(
          body,
          "next",
          arithmetic.operate(body, "add", [total, loadValue(values, load(order, at))]),
        );
        for (const [part, sum] of total.entries()) body.assign(sum as Variable, next[part]!);
        body.increase(at);
      });
      storeValue(run, values, first, total);
      value = total;
    } else run.increase(at);
    run.store(order, kept, first);
    run.increase(kept, convert(target.isResult ? differs(value, arithmetic.zero) : TRUE, "index"));
  });
  block.assign(count, kept);
}

/** Visits the entries in order, saying for each level whether the entry starts a new position in it. */
function forEachEntry(
  job: Job,
  block: Block,
  list: EntryList,
  visit: (block: Block, entry: Expr, coordinates: Expr[], starts: Expr[]) => void,
): void {
  const { levels } = job.stage.target.format;
  const previous = list.keys.map(() => block.mutable("previous", index(-1)));
  block.for("p", 0, list.count, (body, at) => {
    const entry = body.let("entry", load(list.order, at));
    const coordinates = list.keys.map((key, level) =>
      body.let(coordinateHint(job.levels[level]!), load(key, entry)),
    );
    let changed: Expr = FALSE;
    const starts = coordinates.map((coordinate, level) => {
      changed = body.let("starts", or(changed, ne(coordinate, previous[level]!)));
      body.assign(previous[level]!, coordinate);
      return level === levels.length - 1 || levels[level + 1] === "singleton" ? TRUE : changed;
    });
    visit(body, entry, coordinates, starts);
  });
}

function pack(job: Job, block: Block, list: EntryList): void {
  const { positions, coordinates, values, sizes } = job.storage;
  const counters = (inner: Block) =>
    coordinates.map((stored, level) => stored && inner.mutable(`n${level}`, index(0)));
  const lengths = counters(block);
  block.nest((inner) =>
    forEachEntry(job, inner, list, (body, _entry, _coordinates, starts) => {
      for (const [level, length] of lengths.entries())
        if (length) body.increase(length, convert(starts[level]!, "index"));
    }),
  );
  let parents = convert(index(1), "f64");
  const fibreCounts = sizes.map((size, level) => {
    const above = parents;
    const [fibres, stored] = [positions[level], coordinates[level]];
    if (fibres !== undefined) block.fill(block.allocate(fibres, add(above, 1), job.purpose), add(above, 1));
    if (stored !== undefined) block.allocate(stored, lengths[level]!, job.purpose);
    parents = stored === undefined ? mul(above, convert(size, "f64")) : convert(lengths[level]!, "f64");
    return convert(above, "index");
  });
  block.allocate(values, parents, job.purpose);
  if (coordinates.at(-1) === undefined) fillWithZero(job.context, block, values, parents);
  block.nest((inner) => {
    const next = counters(inner);
    forEachEntry(job, inner, list, (body, entry, keys, starts) => {
      const position = keys.reduce((parent, key, level) => {
        const [fibres, stored, length] = [positions[level], coordinates[level], next[level]];
        if (stored === undefined) return add(mul(parent, sizes[level]!), key);
        body.if(starts[level]!, (fresh) => {
          fresh.store(stored, length!, key);
          fresh.increase(length!);
          if (fibres !== undefined) fresh.store(fibres, add(parent, 1), length!);
        });
        return sub(length!, 1);
      }, index(0));
      storeValue(body, values, position, loadValue(list.values, entry));
    });
    for (const [level, fibres] of positions.entries())
      if (fibres) closeFibres(inner, fibres, index(0), fibreCounts[level]!, index(0));
  });
}

export function assembleBySorting(job: Job, block: Block): void {
  const list = collect(job, block);
  sort(job, block, list);
  if (job.stage.accumulates || job.stage.target.isResult)
    block.nest((inner) => mergeDuplicates(job, inner, list));
  pack(job, block, list);
  block.free(...list.keys, list.values, list.order);
}
