/** Assembles a sparse target that has the entries of one operand: each value is stored at the operand's position. */
import { differs, loadValue, named, storeValue, type Value } from "../algebra/value";
import type { Block } from "../code/block";
import {
  add,
  array,
  constant,
  convert,
  eq,
  FALSE,
  index,
  load,
  lt,
  mul,
  ne,
  operation,
  sub,
} from "../code/expressions";
import type { Expr } from "../code/ir";
import { show, subterms } from "../notation/term";
import { dependsOnlyOn, patternOf } from "../plan/pattern";
import { Chunks, canSplit } from "./chunks";

import type { Storage } from "./context";
import { Evaluator } from "./evaluate";
import type { Job } from "./job";
import { lowerNest } from "./nest";
import { entriesOf, volumeOf } from "./storage";

/**
 * The zeros among some values, as an f64, or NaN if one of them is not finite. Those that `operand` has too are left out.
 * It counts in the values' own type, so that it runs in vectors.
 */
function countOdd({ context, storage }: Job, block: Block, from: Expr, to: Expr, operand?: Storage): Expr {
  const { scalar, zero, isFloat } = context.arithmetic;
  const count = block.mutable("odd", constant(scalar, 0));
  const isZero = (value: Value) =>
    convert(value.length === 1 ? eq(value[0], zero[0]) : operation("not", differs(value, zero)), scalar);
  const step = (body: Block, at: Expr) => {
    const value = named(body, "value", loadValue(storage.values, at));
    const own =
      operand === undefined
        ? isZero(value)
        : mul(isZero(value), sub(constant(scalar, 1), isZero(loadValue(operand.values, at))));
    body.increase(count, isFloat ? value.map((part) => sub(part, part)).reduce(add, own) : own);
  };
  block.for("p", from, to, step, { kind: "sums", sums: [count] });
  return convert(count, "f64");
}

/** Closes the gaps that a result's zeros leave. */
function dropZeros(job: Job, block: Block, fibres: Expr): void {
  const { values } = job.storage;
  const [positions, coordinates] = [job.storage.positions.at(-1)!, job.storage.coordinates.at(-1)!];
  const [kept, at] = [block.mutable("kept", index(0)), block.mutable("p", index(0))];
  block.for("fibre", 0, fibres, (outer, fibre) => {
    const end = outer.let("end", load(positions, add(fibre, 1)));
    outer.while(lt(at, end), (body) => {
      const value = named(body, "value", loadValue(values, at));
      body.store(coordinates, kept, load(coordinates, at));
      storeValue(body, values, kept, value);
      body.increase(kept, convert(differs(value, job.context.arithmetic.zero), "index"));
      body.increase(at);
    });
    outer.store(positions, add(fibre, 1), kept);
  });
}

export function assembleByPattern(job: Job, block: Block): void {
  const { context, stage, storage, purpose } = job;
  const operand = patternOf(stage, context.sparsity)!;
  const source = context.storage.get(operand.tensor)!;
  const [positions, coordinates, starts] = [
    storage.positions.at(-1)!,
    storage.coordinates.at(-1)!,
    source.positions.at(-1)!,
  ];
  const fibres = block.let("fibres", convert(volumeOf(storage.sizes.slice(0, -1)), "index"));
  const count = block.let("count", entriesOf(source));
  block.allocate(storage.values, count, purpose);
  block.allocate(coordinates, count, purpose);
  block.allocate(positions, add(convert(fibres, "f64"), 1), purpose);
  block.push({
    kind: "move",
    array: positions,
    source: starts,
    to: index(0),
    from: index(0),
    count: add(fibres, 1),
  });

  const chunks = canSplit(job) ? new Chunks(job, block) : undefined;
  const oddCounts = block.allocate(array("odd_counts", "f64"), chunks?.count ?? index(1), purpose);
  const parts = subterms(stage.body);
  const isFlat = dependsOnlyOn(stage.body, operand, stage.loops);
  /** Computes the values of some fibres with `compute`, and does the rest while they are in the cache. */
  const fill = (inner: Block, low: Expr, high: Expr, chunk: Expr, compute: () => void) => {
    const [from, to] = [inner.let("from", load(starts, low)), inner.let("to", load(starts, high))];
    const store = (body: Block, value: Value, position: Expr) =>
      storeValue(body, storage.values, position, value);
    if (isFlat)
      new Evaluator(context, inner, { scope: new Map(), copies: 1 }, lowerNest).alongEntries(
        stage.body,
        operand,
        { low: from, high: to },
        store,
        { kind: "independent" },
      );
    else compute();
    inner.push({
      kind: "move",
      array: coordinates,
      source: source.coordinates.at(-1)!,
      to: from,
      from,
      count: sub(to, from),
    });
    inner.store(oddCounts, chunk, stage.target.isResult ? countOdd(job, inner, from, to) : 0);
  };
  const sink = {
    needsPresence: false,
    follows: show(operand),
    // Fibres are short, so only a sum for each entry repays running several entries at once.
    freedom: parts.some(({ kind }) => kind === "reduce")
      ? ({ kind: "independent", isFibre: true } as const)
      : undefined,
    put: (inner: Block, scope: ReadonlyMap<string, Expr>, value: Value) =>
      storeValue(inner, storage.values, scope.get(show(operand))!, value),
  };
  if (chunks === undefined) {
    if (!isFlat) job.run(block, sink);
    block.nest((inner) => fill(inner, index(0), fibres, index(0), () => {}));
  } else {
    job.run(block, {
      ...sink,
      split: (outer, loop) =>
        chunks.run(outer, (inner, { chunk, window }) =>
          fill(inner, window.low, window.high, chunk, () => loop(inner, window)),
        ),
    });
  }

  const zeros = block.mutable("odd", constant("f64", 0));
  block.for("chunk", 0, chunks?.count ?? index(1), (body, chunk) =>
    body.increase(zeros, load(oddCounts, chunk)),
  );
  block.free(oddCounts);
  const hasOddValue = block.mutable("has_odd_value", FALSE);
  if (stage.target.isResult) job.hasOddValue = hasOddValue;
  block.if(ne(zeros, 0), (some) => {
    some.nest((inner) =>
      inner.assign(hasOddValue, ne(countOdd(job, inner, index(0), convert(count, "index"), source), 0)),
    );
    some.nest((inner) => dropZeros(job, inner, fibres));
    for (const shortened of [coordinates, storage.values])
      some.push({ kind: "trim", array: shortened, count: load(positions, fibres) });
  });
}
