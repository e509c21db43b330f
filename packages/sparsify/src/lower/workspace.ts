import { differs, loadValue, named, storeValue } from "../algebra/value";
import { type Block, coordinateHint } from "../code/block";
import {
  add,
  and,
  array,
  constant,
  convert,
  eq,
  load,
  mul,
  ne,
  operation,
  or,
  shl,
  shr,
  sub,
} from "../code/expressions";
import type { Expr, Variable } from "../code/ir";
import type { Scope, Sink } from "./context";
import type { Job } from "./job";
import { fillWithZero } from "./storage";

const bitmapLevels = 3;

/** Keeps the workspaces of two threads out of one cache line. */
const padding = 16;

/**
 * Gathers one fibre of the target's last level in a dense array. A bitmap marks its entries, and each level of
 * the bitmap marks the words below that are not zero, so the entries come out in order without a sort, in
 * time that follows their number. Draining leaves all of it zero again.
 */
export class Workspace {
  private readonly wordBits: number;
  /** The values, then the bitmap from its lowest level up. */
  private readonly whole: readonly Variable[];
  private readonly lengths: readonly Expr[];
  private own: readonly Variable[];

  /** `copies` is the number of threads, if there are any. */
  constructor(
    private readonly job: Job,
    block: Block,
    copies: Expr | undefined,
  ) {
    const { context, storage, stage } = job;
    const size = storage.sizes.at(-1)!;
    this.wordBits = context.options.word === "i64" ? 6 : 5;
    const marks = Array.from({ length: bitmapLevels }, (_, level) =>
      array(`marks${level}`, context.options.word),
    );
    this.whole = this.own = [array("workspace", stage.target.type), ...marks];
    this.lengths = [
      size,
      ...marks.map((_, level) => block.let(`words${level}`, add(shr(size, this.wordBits * (level + 1)), 1))),
    ];
    for (const [at, part] of this.whole.entries()) {
      const length = convert(this.lengths[at]!, "f64");
      const count = copies === undefined ? length : mul(add(length, padding), convert(copies, "f64"));
      block.allocate(part, count, { description: `a workspace for ${job.purpose.description}` });
      if (at === 0) fillWithZero(context, block, part, count);
      else block.fill(part, count);
    }
  }

  /** Makes the code that follows use one thread's copy. */
  enterThread(block: Block, thread: Expr): void {
    this.own = this.whole.map((part, at) => {
      const own = array(part.hint, part.element!);
      block.push({
        kind: "let",
        variable: own,
        value: operation("advance", part, mul(thread, add(this.lengths[at]!, padding))),
      });
      return own;
    });
  }

  free(block: Block): void {
    block.free(...this.whole);
  }

  /** A sink that takes values in any order, and hands their sums to `sink` in order at the end of each fibre. */
  before(sink: Sink): Sink {
    const { job } = this;
    const fibreDepth = job.levels.length - 1;
    return {
      ...sink,
      put: (block, scope, value) => {
        const [values, coordinate] = [this.own[0]!, job.coordinates(scope).at(-1)!];
        const { arithmetic } = job.context;
        const sum = named(block, "sum", loadValue(values, coordinate));
        storeValue(block, values, coordinate, arithmetic.operate(block, "add", [sum, value]));
        // A sum that isn't zero is marked already.
        block.if(operation("not", differs(sum, arithmetic.zero)), (fresh) => this.mark(fresh, 1, coordinate));
      },
      around: (block, depth, scope, body) => {
        const gather = (inner: Block) => {
          body(inner);
          if (depth === fibreDepth) {
            inner.for("top", 0, this.lengths.at(-1)!, (words, word) =>
              this.drain(words, bitmapLevels, word, scope, sink),
            );
          }
        };
        if (sink.around === undefined) gather(block);
        else sink.around(block, depth, scope, gather);
      },
    };
  }

  private mark(block: Block, level: number, bit: Expr): void {
    const { word } = this.job.context.options;
    const marks = this.own[level]!;
    const at = block.let("word", shr(bit, this.wordBits));
    const before = block.let("before", load(marks, at));
    block.store(
      marks,
      at,
      or(before, shl(constant(word, 1), and(convert(bit, word), 2 ** this.wordBits - 1))),
    );
    // In machine code, marking the levels above again costs less than a branch that can't be predicted.
    if (level === 1 && !this.job.context.options.readsAhead)
      block.if(eq(before, 0), (first) => this.mark(first, 2, at));
    else if (level < bitmapLevels) this.mark(block, level + 1, at);
  }

  /** Drains what one word of a level marks or, at level 0, one value. */
  private drain(block: Block, level: number, at: Expr, scope: Scope, sink: Sink): void {
    const part = this.own[level]!;
    if (level === 0) {
      const value = named(block, "value", loadValue(part, at));
      storeValue(block, part, at, this.job.context.arithmetic.zero);
      sink.put(block, new Map(scope).set(this.job.levels.at(-1)!, at), value);
      return;
    }
    const bits = block.mutable(`bits${level - 1}`, load(part, at));
    block.store(part, at, 0);
    block.while(ne(bits, 0), (body) => {
      const hint = level === 1 ? coordinateHint(this.job.levels.at(-1)!) : "word";
      const below = body.let(hint, add(shl(at, this.wordBits), convert(operation("ctz", bits), "index")));
      body.assign(bits, and(bits, sub(bits, 1)));
      this.drain(body, level - 1, below, scope, sink);
    });
  }
}
