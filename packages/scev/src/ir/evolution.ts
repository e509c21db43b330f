import { intersectIntervals } from "@x/base";
import type { Block, Loop as IrLoop, Value } from "@x/ir";
import { Context } from "../context";
import type { Expr, Loop, Signedness, Unknown } from "../expression";
import type { Facts } from "../facts";
import type { Range } from "../reason/interval";
import { type Address, Addresses } from "./addresses";
import { type AnalysedBody, Analysis, type InvariantLoadTest } from "./analysis";
import type { LoopCounts } from "./counts";
import { isTracked } from "./operations";

/** How to analyse a function. */
export interface EvolutionOptions {
  /** By default, a new one. */
  readonly context?: Context;
  /** By default no load is invariant. Invariant loads of one address share an unknown. */
  readonly isInvariantLoad?: InvariantLoadTest;
  /** True for a loop whose end nothing may be concluded from, as when its bound is only assumed to be invariant. */
  readonly mayEndOtherwise?: (loop: IrLoop) => boolean;
}

/**
 * The expressions, ranges and trip counts of one function, worked out on demand and cached.
 *
 * An answer about a value is true whenever that value is not poison. So it is true of every address that is
 * accessed and of every branch that is taken, and says nothing about iterations that skip them. The parameter `at`
 * is the block where the value is used, by default its own. The answer has recurrences only of loops around that block.
 */
export class ScalarEvolution {
  readonly context: Context;
  readonly #analysis: Analysis;
  readonly #addresses: Addresses;

  constructor(
    code: AnalysedBody,
    { context = new Context(), isInvariantLoad, mayEndOtherwise }: EvolutionOptions = {},
  ) {
    this.context = context;
    this.#analysis = new Analysis(context, code, isInvariantLoad, mayEndOtherwise);
    this.#addresses = new Addresses(this.#analysis);
  }

  /** The loop that recurrences name. */
  loopOf(loop: IrLoop): Loop {
    return this.#analysis.symbols.loopOf(loop);
  }

  /** The inverse of {@link loopOf}. */
  irLoopOf(loop: Loop): IrLoop {
    const irLoop = this.#analysis.symbols.irLoopOf(loop);
    if (irLoop === undefined) throw new Error(`loop ${loop.name} is not from this analysis`);
    return irLoop;
  }

  /**
   * The value that an unknown stands for. An unknown that varies in fewer loops than are around its instruction
   * is what that instruction would give, whether or not it has run.
   */
  valueOf(unknown: Unknown): Value {
    const value = this.#analysis.symbols.valueOf(unknown);
    if (value === undefined) throw new Error(`${unknown.name} is not from this analysis`);
    return value;
  }

  /** The bits of an integer or a pointer. Other values have no expression. */
  expressionOf(value: Value, at?: Block): Expr | undefined {
    return isTracked(value) ? this.#analysis.use(value, "machine", at) : undefined;
  }

  /** The signed or unsigned value as an unbounded integer, with no extension around what cannot wrap. */
  integerOf(value: Value, signedness: Signedness, at?: Block): Expr | undefined {
    return isTracked(value) ? this.#analysis.use(value, signedness, at) : undefined;
  }

  /** The bits that a value has once a loop around it has ended, if the counts that this takes are known. */
  exitValueOf(value: Value, loop: IrLoop): Expr | undefined {
    const expr = this.expressionOf(value);
    const last = expr && this.#analysis.leave(expr, loop.parent);
    return last?.variesIn.some((inner) => loop.containsLoop(this.irLoopOf(inner))) ? undefined : last;
  }

  /** Precondition: the value is a pointer. */
  addressOf(pointer: Value, at?: Block): Address {
    return this.#addresses.of(pointer, at);
  }

  /** Precondition: the value is an integer or a pointer. */
  rangeOf(value: Value, signedness: Signedness, at?: Block): Range {
    const facts = this.#analysis.factsAbout(value, at);
    const range = facts.range(this.#analysis.use(value, "machine", at), signedness);
    return intersectIntervals(range, facts.bounds(this.#analysis.use(value, signedness, at)));
  }

  /** How many backedges a run of the loop takes. */
  backedgeCount(loop: IrLoop): LoopCounts {
    return this.#analysis.counts.get(loop);
  }

  /** The greatest constant known to divide the number of times that the header runs. */
  tripMultiple(loop: IrLoop): bigint {
    const count = this.backedgeCount(loop).exact;
    return count === undefined
      ? 1n
      : this.#analysis.guards.onEntry(loop.header).multiple(this.context.offset(count.integer, 1n)) || 1n;
  }

  /** What holds in a block: the conditions and assumptions that dominate it, and the counts of loops. */
  factsAt(block: Block): Facts {
    return this.#analysis.guards.within(block);
  }
}
