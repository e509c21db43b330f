/** Assembles a sparse target that has the entries of one operand: each value is stored at the operand's position. */
import { differs, loadValue, named, storeValue } from "../algebra/value";
import type { Block } from "../code/block";
import {
  add,
  array,
  convert,
  gt,
  index,
  load,
  lt,
  operation,
  sub,
  TRUE,
  variable,
} from "../code/expressions";
import type { Expr } from "../code/ir";
import { type Access, freeIndices, show, subterms } from "../notation/term";
import { patternOf } from "../plan/pattern";
import { Chunks, canSplit } from "./chunks";
import { replaceOperands } from "./cursors";
import { Evaluator } from "./evaluate";
import type { Job } from "./job";
import { lowerNest } from "./nest";
import { entriesOf, volumeOf } from "./storage";

/** Where the values depend on no coordinate, as in `2 * A`, one loop runs through the entries of all the fibres. */
function flatLoop(job: Job, block: Block, operand: Access, from: Expr, to: Expr): void {
  const { context, stage, storage } = job;
  const site = { scope: new Map(), copies: 1 };
  const term = new Evaluator(context, block, site, lowerNest).hoist(stage.body);
  const store = (body: Block, position: Expr) => {
    const entry = { ...operand, cursor: { level: stage.loops.length, position, present: TRUE } };
    const { value } = new Evaluator(context, body, site, lowerNest).evaluate(replaceOperands(term, [entry]));
    storeValue(body, storage.values, position, value);
  };
  block.for("p", from, to, store, { kind: "independent" });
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
  const zeroCounts = block.allocate(array("zero_counts", "position"), chunks?.count ?? index(1), purpose);
  const parts = subterms(stage.body);
  const isFlat = parts.every(
    (part) =>
      (part.kind === "apply" && part.operands.length > 0) ||
      show(part) === show(operand) ||
      freeIndices(part).length === 0,
  );
  /** Computes the values of some fibres with `compute`, and does the rest while they are in the cache. */
  const fill = (inner: Block, low: Expr, high: Expr, chunk: Expr, compute: () => void) => {
    const [from, to] = [inner.let("from", load(starts, low)), inner.let("to", load(starts, high))];
    if (isFlat) flatLoop(job, inner, operand, from, to);
    else compute();
    inner.push({
      kind: "move",
      array: coordinates,
      source: source.coordinates.at(-1)!,
      to: from,
      from,
      count: sub(to, from),
    });
    const zeros = inner.mutable("zeros", index(0));
    if (stage.target.isResult) {
      inner.for("p", from, to, (body, at) =>
        body.increase(
          zeros,
          convert(operation("not", differs(loadValue(storage.values, at), context.arithmetic.zero)), "index"),
        ),
      );
    }
    inner.store(zeroCounts, chunk, zeros);
  };
  const sink = {
    needsPresence: false,
    follows: show(operand),
    // Fibres are short, so only a sum for each entry repays running several entries at once.
    freedom: parts.some(({ kind }) => kind === "reduce")
      ? ({ kind: "independent", isFibre: true } as const)
      : undefined,
    put: (inner: Block, scope: ReadonlyMap<string, Expr>, value: Parameters<typeof storeValue>[3]) =>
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

  const zeros = variable("zeros", "index", true);
  block.push({ kind: "let", variable: zeros, value: index(0) });
  block.for("chunk", 0, chunks?.count ?? index(1), (body, chunk) =>
    body.increase(zeros, load(zeroCounts, chunk)),
  );
  block.free(zeroCounts);
  block.if(gt(zeros, 0), (some) => {
    some.nest((inner) => dropZeros(job, inner, fibres));
    for (const shortened of [coordinates, storage.values])
      some.push({ kind: "trim", array: shortened, count: load(positions, fibres) });
  });
}
