/** Assembles a sparse target whose entries arrive in order: dense levels then compressed ones, or COO. */
import { differs, named, storeValue } from "../algebra/value";
import { Block } from "../code/block";
import {
  add,
  array,
  constant,
  convert,
  eq,
  gt,
  index,
  load,
  max,
  min,
  mul,
  ne,
  select,
  sub,
  TRUE,
  variable,
} from "../code/expressions";
import type { Expr, Variable } from "../code/ir";
import { capacityOf, chunkCapacities, estimatedPurpose } from "./capacity";
import { Chunks, canSplit, type Piece } from "./chunks";
import type { Sink } from "./context";
import type { Job } from "./job";
import { closeFibres, volumeOf } from "./storage";
import { densePosition } from "./subscripts";
import { Workspace } from "./workspace";

/** The first compressed level, and the last. Singleton levels share the positions of the last. */
function compressedLevels({ stage }: Job): { first: number; last: number } {
  const { levels } = stage.target.format;
  return { first: levels.indexOf("compressed"), last: levels.lastIndexOf("compressed") };
}

/** `counts` holds the length so far of each compressed level. A coordinate is added only if it has children. */
function appendingSink(job: Job, counts: readonly (Variable | undefined)[]): Sink {
  const { storage, stage, context } = job;
  const { positions, coordinates } = storage;
  const { first, last } = compressedLevels(job);
  const { isResult } = stage.target;
  return {
    needsPresence: !isResult,
    put: (block, scope, entry) => {
      const count = counts[last]!;
      const value = named(block, "value", entry);
      block.if(isResult ? differs(value, context.arithmetic.zero) : TRUE, (kept) => {
        for (const [level, coordinate] of job.coordinates(scope).entries()) {
          if (level >= last) kept.store(coordinates[level]!, count, coordinate);
        }
        storeValue(kept, storage.values, count, value);
        kept.increase(count);
      });
    },
    around: (block, depth, scope, body) => {
      body(block);
      if (depth < first || depth > last) return;
      const [fibres, count] = [positions[depth]!, counts[depth]!];
      const above = job.coordinates(scope).slice(0, depth);
      if (depth === first) return block.store(fibres, add(densePosition(above, storage.sizes), 1), count);
      const parents = counts[depth - 1]!;
      block.if(gt(count, load(fibres, parents)), (filled) => {
        filled.store(coordinates[depth - 1]!, parents, above.at(-1)!);
        filled.increase(parents);
        filled.store(fibres, parents, count);
      });
    },
  };
}

/** Returns the number of fibres in the first compressed level. */
function allocate(job: Job, block: Block, capacity: Expr): Expr {
  const { positions, coordinates, values, sizes } = job.storage;
  const { first, last } = compressedLevels(job);
  const purpose = estimatedPurpose(job);
  block.allocate(values, capacity, purpose);
  let parents = volumeOf(sizes.slice(0, first));
  for (let level = first; level < sizes.length; level++) {
    const fibres = positions[level];
    if (fibres !== undefined) {
      block.allocate(fibres, add(parents, 1), level === first ? job.purpose : purpose);
      block.store(fibres, 0, 0);
    }
    parents = level >= last ? capacity : min(capacity, volumeOf(sizes.slice(0, level + 1)));
    block.allocate(coordinates[level]!, parents, purpose);
  }
  return convert(volumeOf(sizes.slice(0, first)), "index");
}

function trim(job: Job, block: Block, counts: readonly (Expr | undefined)[]): void {
  const { positions, coordinates, values } = job.storage;
  const { first, last } = compressedLevels(job);
  for (let level = first; level < positions.length; level++) {
    if (level > first && level <= last)
      block.push({ kind: "trim", array: positions[level]!, count: add(counts[level - 1]!, 1) });
    block.push({ kind: "trim", array: coordinates[level]!, count: counts[Math.min(level, last)]! });
  }
  block.push({ kind: "trim", array: values, count: counts[last]! });
}

function assembleOnOneThread(job: Job, block: Block, workspace: Workspace | undefined): void {
  const { first } = compressedLevels(job);
  const { positions } = job.storage;
  const parents = allocate(job, block, capacityOf(job, block, workspace));
  const counts = positions.map(
    (fibres, level) => fibres && block.mutable(`${job.stage.target.name}_n${level}`, index(0)),
  );
  const sink = appendingSink(job, counts);
  const loops = new Block();
  const skipsFibres = job.run(loops, workspace?.before(sink) ?? sink) < first;
  if (skipsFibres) block.fill(positions[first]!, add(parents, 1));
  block.push(...loops.statements);
  if (skipsFibres) block.nest((inner) => closeFibres(inner, positions[first]!, index(0), parents, index(0)));
  trim(job, block, counts);
}

/**
 * Each chunk of rows appends to a region of its own, and is then moved to where the chunks before it end. The region
 * starts where their capacities end or, if threads finish their own chunks, is the thread's, and stays in its cache.
 */
function assembleInChunks(job: Job, block: Block, chunks: Chunks, workspace: Workspace | undefined): void {
  const { positions, coordinates, values } = job.storage;
  const { options } = job.context;
  const fibres = positions[1]!;

  const capacities = chunkCapacities(job, block, chunks);
  const [capacity, largest] = ["capacity", "largest"].map((hint) =>
    block.mutable(hint, constant("f64", 0)),
  ) as [Variable, Variable];
  block.for("chunk", 0, chunks.count, (body, chunk) => {
    const own = body.let("own", load(capacities, chunk));
    body.store(capacities, chunk, capacity);
    body.increase(capacity, own);
    if (options.finishesOwnChunks) body.assign(largest, select(eq(chunk, 0), largest, max(largest, own)));
  });
  const regionOf = (thread: Expr) => add(capacity, mul(largest, convert(thread, "f64")));
  const rows = allocate(job, block, block.let("room", regionOf(chunks.threads)));
  const ends = block.allocate(array("ends", "position"), chunks.count, job.purpose);
  const places = block.allocate(array("places", "position"), add(chunks.count, 1), job.purpose);
  block.store(places, 0, 0);
  const startOf = (chunk: Expr, thread: Expr) =>
    options.finishesOwnChunks
      ? select(eq(chunk, 0), index(0), convert(regionOf(thread), "index"))
      : convert(load(capacities, chunk), "index");
  const count = variable("count", "index", true);
  const sink = appendingSink(job, [undefined, count]);
  const loops = new Block();
  const visitsEveryRow = job.run(new Block(), { needsPresence: false, put() {}, tally() {} }) >= 1;
  const lengthOf = ({ chunk, thread }: Piece) => sub(load(ends, chunk), startOf(chunk, thread));
  const place = (inner: Block, piece: Piece) =>
    inner.store(places, add(piece.chunk, 1), add(load(places, piece.chunk), lengthOf(piece)));
  const move = (inner: Block, piece: Piece) => {
    const { chunk, thread, window } = piece;
    const [from, to] = [inner.let("from", startOf(chunk, thread)), inner.let("to", load(places, chunk))];
    const length = inner.let("length", lengthOf(piece));
    inner.if(ne(from, to), (gap) => {
      for (const moved of [coordinates[1]!, values])
        gap.push({ kind: "move", array: moved, source: moved, to, from, count: length });
    });
    inner.if(visitsEveryRow ? ne(from, to) : TRUE, (open) =>
      closeFibres(open, fibres, window.low, window.high, open.let("shift", sub(from, to)), to),
    );
  };
  // A move from a thread's own region overwrites no other chunk, so only finding its place needs the order.
  const placeAndMove = (inner: Block, piece: Piece) => {
    place(inner, piece);
    move(inner, piece);
  };
  job.run(loops, {
    ...(workspace?.before(sink) ?? sink),
    split: (outer, loop) =>
      chunks.run(
        outer,
        (inner, { chunk, thread, window }) => {
          inner.push({ kind: "let", variable: count, value: startOf(chunk, thread) });
          workspace?.enterThread(inner, thread);
          loop(inner, window);
          inner.store(ends, chunk, count);
        },
        options.finishesOwnChunks ? place : placeAndMove,
        options.finishesOwnChunks ? move : undefined,
      ),
  });
  if (!visitsEveryRow) block.fill(fibres, add(rows, 1));
  block.push(...loops.statements);
  block.free(capacities, ends, places);
  trim(job, block, [undefined, load(fibres, rows)]);
}

export function assembleByAppending(job: Job, block: Block): void {
  const { context, stage } = job;
  const chunks = canSplit(job) && !context.options.exactSizes ? new Chunks(job, block) : undefined;
  const workspace = stage.assembly === "workspace" ? new Workspace(job, block, chunks?.threads) : undefined;
  if (chunks === undefined) assembleOnOneThread(job, block, workspace);
  else assembleInChunks(job, block, chunks, workspace);
  workspace?.free(block);
}
