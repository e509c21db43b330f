import { type Block, type Instruction, type Loop as IrLoop, isCall, type Prepared, type Value } from "@x/ir";
import type { Context } from "../context";
import { type Expr, isCurrentIn, type Loop, loopContains, type Signedness, UNBOUNDED } from "../expression";
import { Facts } from "../facts";
import type { Operand } from "../reason/comparison";
import { Prover } from "../reason/prover";
import { atScope } from "../recurrences";
import { contains } from "../traverse";
import { backedgeCounts, type LoopCounts } from "./counts";
import { Guards } from "./guards";
import { Inductions } from "./inductions";
import { integerOf } from "./integers";
import { type Memo, Questions } from "./memo";
import {
  blockOf,
  type Computed,
  copiedOperand,
  intrinsicOf,
  inView,
  isComputed,
  isTracked,
  type View,
} from "./operations";
import { Symbols } from "./symbols";
import { translate } from "./translate";
import { UnknownRanges } from "./unknown-ranges";

/** A function body with its control flow, as `asWritten` or `prepareForAnalysis` of `@x/ir` give it. */
export type AnalysedBody = Pick<Prepared, "body" | "dominators" | "loops">;

/** Says that nothing writes the bytes of a load during any run of a loop. Asked only if the address is invariant. */
export type InvariantLoadTest = (load: Instruction, loop: IrLoop) => boolean;

/** A value with a larger expression becomes an unknown. This bounds every later walk. */
const MAX_SIZE = 400;
const MAX_OPERANDS = 40;
/** Proof steps for one function. */
const PROOF_STEPS = 200_000;
/** From this depth of open questions on, operands are worked out first, in a loop. */
const PREFETCH_DEPTH = 24;

/**
 * The state that the parts of the adapter share. An expression of a value equals it whenever the value is not
 * poison. In it, an unknown stands for its instruction's latest result, and a recurrence counts the backedges of
 * its loop's latest run.
 */
export class Analysis {
  readonly questions = new Questions();
  readonly symbols: Symbols;
  readonly guards: Guards;
  readonly inductions: Inductions;
  readonly counts: Memo<IrLoop, LoopCounts>;
  /** What holds at every place. */
  readonly everywhere: Facts;
  readonly #views: Record<View, Memo<Computed, Expr>>;

  constructor(
    readonly context: Context,
    readonly code: AnalysedBody,
    readonly isInvariantLoad: InvariantLoadTest | undefined,
    readonly mayEndOtherwise?: (loop: IrLoop) => boolean,
  ) {
    this.symbols = new Symbols(this);
    this.guards = new Guards(this);
    this.inductions = new Inductions(this);
    this.counts = this.questions.memo(
      (loop) => backedgeCounts(this, loop),
      (): LoopCounts => ({ exits: [] }),
    );
    const ranges = new UnknownRanges(this);
    this.everywhere = Facts.from({
      steps: { left: PROOF_STEPS },
      unknown: (unknown) => ranges.of(unknown),
      loop: (loop) => {
        const irLoop = this.symbols.irLoopOf(loop);
        const counts = irLoop && this.counts.get(irLoop);
        return counts && { symbolic: counts.symbolicMax?.integer, constant: counts.constantMax };
      },
    });
    const view = (name: View): Memo<Computed, Expr> =>
      this.questions.memo(
        (value) => this.#compute(value, name),
        (value) => (name === "machine" ? this.symbols.plain(value) : this.#leaf(value, name)),
      );
    this.#views = { machine: view("machine"), signed: view("signed"), unsigned: view("unsigned") };
  }

  /** The value's expression where it is defined. */
  define(value: Value, view: View): Expr {
    if (value.kind === "int") return this.#seenAs(this.context.constant(value.value, value.type.bits), view);
    if (!isComputed(value) || this.#isData(value)) return this.#opaque(value, view);
    const memo = inView(this.#views, view);
    if (this.questions.depth >= PREFETCH_DEPTH && !memo.has(value)) this.#prefetch(value, memo);
    return memo.get(value);
  }

  /** The value's expression in a block, with recurrences only of the loops around that block. */
  use(value: Value, view: View, block: Block | undefined): Expr {
    const expr = this.define(value, view);
    return block === undefined || expr.variesIn.length === 0
      ? expr
      : (this.leave(expr, this.code.loops.loopOf(block)) ?? this.#opaque(value, view));
  }

  /** Replaces the recurrences of loops that have ended by their last values, if all of them have counts. */
  leave(expr: Expr, irScope: IrLoop | undefined): Expr | undefined {
    if (expr.variesIn.length === 0) return expr;
    const scope = irScope && this.symbols.loopOf(irScope);
    if (isCurrentIn(expr, scope)) return expr;
    return this.#afterLoops(expr, scope);
  }

  #afterLoops(expr: Expr, scope: Loop | undefined): Expr | undefined {
    const result = atScope(expr, scope, (loop, width) => {
      const count = this.counts.get(this.symbols.irLoopOf(loop)!).exact;
      return width === UNBOUNDED ? count?.integer : count?.expression;
    });
    const isLeft = (node: Expr): boolean => node.kind === "recurrence" && !loopContains(node.loop, scope);
    return result.size > MAX_SIZE || contains(result, isLeft) ? undefined : result;
  }

  operand(value: Value, block: Block): Operand {
    return {
      expr: this.use(value, "machine", block),
      integer: (signedness) => this.use(value, signedness, block),
    };
  }

  /** What holds where the value is used, by default where it is defined. */
  factsAbout(value: Value, at: Block | undefined): Facts {
    const block = at ?? blockOf(value);
    return block === undefined ? this.everywhere : this.guards.within(block);
  }

  /** Tries with what holds everywhere, and only then with the conditions that lead to the value. */
  attempt<T>(value: Computed, work: (prover: Prover) => T | undefined): T | undefined {
    const cheap = work(new Prover(this.everywhere.premises));
    if (cheap !== undefined || value.kind !== "instruction") return cheap;
    const facts = this.guards.within(value.block);
    return facts === this.everywhere ? undefined : work(new Prover(facts.premises));
  }

  /** Whether it is an unknown of its own, whatever its operands are. */
  #isData(value: Computed): boolean {
    if (value.op === "load") return this.isInvariantLoad === undefined;
    if (value.op !== "call") return value.op === "alloca";
    return intrinsicOf(value) === undefined && copiedOperand(value) === undefined;
  }

  #compute(value: Computed, view: View): Expr {
    if (value.kind === "instruction" && !this.code.dominators.contains(value.block))
      return this.#opaque(value, view);
    const expr = view === "machine" ? translate(this, value) : integerOf(this, value, view);
    if (expr !== undefined && expr.size <= MAX_SIZE && expr.operands.length <= MAX_OPERANDS) return expr;
    return view === "machine" ? this.symbols.settled(value) : this.#leaf(value, view);
  }

  #leaf(value: Value, signedness: Signedness): Expr {
    return this.#seenAs(this.define(value, "machine"), signedness);
  }

  #opaque(value: Value, view: View): Expr {
    return this.#seenAs(this.symbols.plain(value), view);
  }

  #seenAs(expr: Expr, view: View): Expr {
    return view === "machine" ? expr : this.context.extend(expr, view, UNBOUNDED);
  }

  /** Asks for everything that the value is computed from, operands first, so that no chain of them nests. */
  #prefetch(root: Computed, memo: Memo<Computed, Expr>): void {
    const seen = new Set<Value>([root]);
    const stack = [{ value: root, rest: this.#inputs(root) }];
    for (let top = stack.at(-1); top !== undefined; top = stack.at(-1)) {
      const next = top.rest.pop();
      if (next === undefined) {
        stack.pop();
        if (top.value !== root && isTracked(top.value)) memo.get(top.value);
      } else if (isComputed(next) && !seen.has(next) && !memo.has(next)) {
        seen.add(next);
        stack.push({ value: next, rest: this.#inputs(next) });
      }
    }
  }

  #inputs(value: Computed): Value[] {
    if (value.op === "phi") {
      return value.operands.filter(
        (_, index) => !this.code.dominators.dominates(value.block, value.incoming[index]!),
      );
    }
    if (value.op === "load" || (isCall(value) && intrinsicOf(value) === undefined)) return [];
    return value.operands.filter((operand) => isTracked(operand) || intrinsicOf(operand) !== undefined);
  }
}
