/** Splits the first loop of a stage among threads. Each chunk computes what one thread would, bit for bit. */
import { Block } from "../code/block";
import {
  add,
  call,
  convert,
  div,
  eq,
  FALSE,
  index,
  load,
  lt,
  min,
  mul,
  or,
  select,
  variable,
} from "../code/expressions";
import type { Expr, Variable } from "../code/ir";
import { plainIndex } from "../notation/subscript";
import { accessesOf } from "../notation/term";
import { byLevel } from "../plan/stage";
import { chunksPerThread, fewestGrains, isSplittable, workOf } from "../plan/work";
import type { Window } from "./context";
import type { Job } from "./job";
import { entriesOf } from "./storage";

export interface Piece {
  readonly chunk: Variable;
  readonly thread: Variable;
  readonly window: Window;
}

export const canSplit = ({ context, stage }: Job): boolean => context.options.threaded && isSplittable(stage);

export class Chunks {
  readonly count: Expr;
  /** The most threads that take part. */
  readonly threads: Expr;

  constructor(
    private readonly job: Job,
    block: Block,
  ) {
    const { context, stage } = job;
    const work = workOf(stage, context.sparsity, {
      entries: (tensor) => entriesOf(context.storage.get(tensor)!),
      size: (name) => convert(context.size(name), "f64"),
    });
    const grains = block.let("grains", div(work, convert(context.grain, "f64")));
    // Appended chunks are small, so that they stay in the cache until they are moved. Others need only even out the threads.
    const isAppended = stage.assembly === "append" || stage.assembly === "workspace";
    const most = convert(
      mul(
        context.threads,
        isAppended || !context.options.finishesOwnChunks ? chunksPerThread : chunksPerThread / 4,
      ),
      "f64",
    );
    // A pattern's values are read again, so one thread too takes them a chunk at a time.
    const isAlone = stage.assembly === "pattern" ? FALSE : eq(context.threads, 1);
    this.count = block.let(
      "chunks",
      select(or(lt(grains, fewestGrains), isAlone), index(1), convert(min(grains, most), "index")),
    );
    // A thread may need a workspace of its own, which a few chunks don't repay. WebAssembly's pool can't be told so.
    const useful = context.options.finishesOwnChunks
      ? min(context.threads, div(add(this.count, 3), 4))
      : context.threads;
    this.threads = block.let("team", useful);
  }

  /** The first coordinate of a chunk, chosen so that chunks hold equally many entries of a leading operand. */
  private boundary(chunk: Expr): Expr {
    const { context, stage } = this.job;
    const size = context.size(stage.loops[0]!);
    const share = (total: Expr) =>
      convert(div(mul(convert(total, "f64"), convert(chunk, "f64")), convert(this.count, "f64")), "index");
    const boundaries = accessesOf(stage.body).flatMap(({ tensor, subscripts }) => {
      const { format } = context.sparsity.tensor(tensor);
      const [first] = byLevel(format, subscripts);
      if (first === undefined || plainIndex(first) !== stage.loops[0]) return [];
      const { positions, coordinates } = context.storage.get(tensor)!;
      if (positions[0] !== undefined) {
        const length = load(positions[0], 1);
        return [select(lt(index(0), length), load(coordinates[0]!, share(length)), share(size))];
      }
      const rows = positions[1];
      return rows === undefined
        ? []
        : [call(context.routines.seekFibre, rows, index(0), size, share(load(rows, size)))];
    });
    return select(eq(chunk, 0), index(0), select(lt(chunk, this.count), boundaries[0] ?? share(size), size));
  }

  /** Runs `body` for every chunk, `finish` for each in order once its body is done, and then `deliver`. */
  run(
    block: Block,
    body: (block: Block, piece: Piece) => void,
    finish?: (block: Block, piece: Piece) => void,
    deliver?: (block: Block, piece: Piece) => void,
  ): void {
    const [chunk, thread] = [variable("chunk", "index"), variable("thread", "index")];
    const withWindow = (emit: typeof finish) =>
      Block.of((inner) => {
        const window = {
          low: inner.let("low", this.boundary(chunk)),
          high: inner.let("high", this.boundary(add(chunk, 1))),
        };
        emit?.(inner, { chunk, thread, window });
      });
    block.push({
      kind: "parallel",
      chunks: this.count,
      threads: this.threads,
      chunk,
      thread,
      body: withWindow(body),
      finish: withWindow(finish),
      deliver: withWindow(deliver),
    });
  }
}
