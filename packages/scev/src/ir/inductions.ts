import {
  type Block,
  Flag,
  type InstructionOf,
  type Loop as IrLoop,
  type Phi,
  terminator,
  type Value,
} from "@x/ir";
import { type Expr, isInvariant } from "../expression";
import { substitute } from "../traverse";
import type { Analysis } from "./analysis";
import { byteOffset } from "./byte-offset";
import type { Memo } from "./memo";
import {
  type Computed,
  checkedOperation,
  copiedOperand,
  intrinsicOf,
  inView,
  isExactIn,
  isTracked,
  type View,
  widthIn,
  widthOf,
} from "./operations";

type HeaderPhi = InstructionOf<Phi>;

const MAX_STEP_SIZE = 400;

/** The values that reach a loop's phi from outside, and those that reach it along backedges. */
export function armsOf(
  { code }: Analysis,
  phi: HeaderPhi,
  loop: IrLoop,
): { entries: Value[]; backedges: Value[] } {
  const arms = { entries: [] as Value[], backedges: [] as Value[] };
  for (const [index, from] of phi.incoming.entries()) {
    if (code.dominators.contains(from))
      (loop.contains(from) ? arms.backedges : arms.entries).push(phi.operands[index]!);
  }
  return arms;
}

/** The condition of a loop's only backedge. */
function latchCondition(
  { code: { loops } }: Analysis,
  loop: IrLoop,
): { condition: Value; holds: boolean } | undefined {
  const { latches, header } = loop;
  const branch = terminator(latches[0]!);
  const [ifTrue, ifFalse] = branch.block.successors;
  const condition =
    latches.length === 1 && branch.op === "br" && ifTrue !== ifFalse ? branch.operands[0] : undefined;
  // In an inner or irreducible cycle it could be computed anew after its use.
  const isOwn =
    !loop.hasIrreducible &&
    condition?.kind === "instruction" &&
    loops.loopOf(condition.block) === loop &&
    loops.loopOf(branch.block) === loop;
  return isOwn ? { condition, holds: ifTrue === header } : undefined;
}

function common(exprs: readonly (Expr | undefined)[]): Expr | undefined {
  return exprs.every((expr) => expr === exprs[0]) ? exprs[0] : undefined;
}

/**
 * Finds recurrences by following additions from a backedge value back to its phi. In an integer view each addition
 * must carry the view's flag: a phi that is not poison was then reached without wrapping.
 */
export class Inductions {
  readonly #steps: Record<View, Memo<HeaderPhi, Expr | undefined>>;

  /** Phis whose next value may be their own plus something. Without a step they have no recurrence. */
  readonly #accumulating = new Set<HeaderPhi>();

  constructor(private readonly analysis: Analysis) {
    const steps = (view: View): Memo<HeaderPhi, Expr | undefined> =>
      analysis.questions.memo(
        (phi) => this.#findStep(phi, view),
        () => undefined,
      );
    this.#steps = { machine: steps("machine"), signed: steps("signed"), unsigned: steps("unsigned") };
  }

  recurrenceOf(phi: HeaderPhi, irLoop: IrLoop, view: View): Expr | undefined {
    const { analysis } = this;
    const { context } = analysis;
    const loop = analysis.symbols.loopOf(irLoop);

    const { entries, backedges } = armsOf(analysis, phi, irLoop);
    const step = inView(this.#steps, view).get(phi);
    const isData = (value: Value): boolean =>
      value.kind === "instruction" &&
      irLoop.contains(value.block) &&
      (value.op === "load" || value.op === "call");
    if (step === undefined && (this.#accumulating.has(phi) || backedges.some(isData))) return undefined;
    const start = common(entries.map((entry) => analysis.use(entry, view, phi.block)));
    if (start === undefined) return undefined;
    if (step !== undefined) return context.recurrence([start, step], loop);

    // A phi that holds the previous iteration's value of f is f(k − 1), if f(−1) is its start.
    const next = common(backedges.map((value) => analysis.use(value, view, phi.block)));
    if (next === start) return start;
    if (next?.kind !== "recurrence" || next.loop !== loop) return undefined;
    const previous = [...next.operands];
    for (let index = previous.length - 2; index >= 0; index--) {
      previous[index] = context.sub(previous[index]!, previous[index + 1]!);
    }
    return previous[0] === start ? context.recurrence(previous, loop) : undefined;
  }

  /** What the phi gains in an iteration: an invariant, or a recurrence of its loop. */
  #findStep(phi: HeaderPhi, view: View): Expr | undefined {
    const { analysis } = this;
    const irLoop = analysis.code.loops.loopOf(phi.block)!;
    const { backedges } = armsOf(analysis, phi, irLoop);
    const zero = analysis.context.constant(0n, widthIn(phi, view));
    // For each value that is the phi plus something, that something; undefined if it can't be written down.
    const gains = new Map<Value, Expr | undefined>([[phi, zero]]);
    const seen = new Set<Value>([phi]);
    const stack = [{ value: undefined as Computed | undefined, rest: [...backedges] }];
    for (let top = stack.at(-1); top !== undefined; top = stack.at(-1)) {
      const next = top.rest.pop();
      if (next === undefined) {
        stack.pop();
        if (top.value === undefined || !this.#carriers(top.value, phi).some((each) => gains.has(each)))
          continue;
        const gain = this.#gain(top.value, phi, view, gains);
        gains.set(top.value, gain !== undefined && gain.size <= MAX_STEP_SIZE ? gain : undefined);
      } else if (next.kind === "instruction" && !seen.has(next) && irLoop.contains(next.block)) {
        seen.add(next);
        stack.push({ value: next, rest: [...this.#carriers(next, phi)] });
      }
    }
    if (backedges.some((value) => gains.has(value))) this.#accumulating.add(phi);
    const gain = common(backedges.map((value) => this.#seenFrom(gains.get(value), phi.block)));
    const step = gain && this.#alongBackedge(gain, irLoop);
    const loop = analysis.symbols.loopOf(irLoop);
    const isRegular = step && (isInvariant(step, loop) || (step.kind === "recurrence" && step.loop === loop));
    return isRegular ? step : undefined;
  }

  /** Where the backedge is taken, the latch's condition has a known value. */
  #alongBackedge(gain: Expr, loop: IrLoop): Expr {
    const latch = latchCondition(this.analysis, loop);
    if (latch === undefined || gain.variesIn.length === 0) return gain;
    const { analysis } = this;
    return substitute(gain, (node) => {
      const value = node.kind === "unknown" ? analysis.symbols.valueOf(node) : undefined;
      if (value === latch.condition) return gain.context.constant(BigInt(latch.holds), 1);
      if (value?.kind !== "instruction" || value.op !== "select" || value.operands[0] !== latch.condition)
        return undefined;
      return analysis.use(value.operands[latch.holds ? 1 : 2], "machine", loop.header);
    });
  }

  #seenFrom(gain: Expr | undefined, block: Block): Expr | undefined {
    return gain && this.analysis.leave(gain, this.analysis.code.loops.loopOf(block));
  }

  /** The operands through which the value may be the phi plus something. */
  #carriers(value: Computed, phi: HeaderPhi): readonly Value[] {
    if (!isTracked(value) || widthOf(value) < widthOf(phi)) return [];
    const copied = copiedOperand(value);
    if (copied !== undefined) return [copied];
    switch (value.op) {
      case "add":
        return value.operands;
      case "or":
        return value.flags & Flag.disjoint ? value.operands : [];
      case "sub":
      case "getelementptr":
      case "trunc":
      case "sext":
      case "zext":
        return [value.operands[0]];
      case "select": {
        const latch = latchCondition(this.analysis, this.analysis.code.loops.loopOf(phi.block)!);
        return latch?.condition === value.operands[0]
          ? [value.operands[latch.holds ? 1 : 2]]
          : value.operands.slice(1);
      }
      case "extractvalue": {
        const checked = checkedOperation(value, 0);
        return checked === undefined || checked.op === "mul"
          ? []
          : checked.operands.slice(0, checked.op === "add" ? 2 : 1);
      }
      case "call":
        return intrinsicOf(value) === "loop.decrement.reg" ? [value.operands[1]!] : [];
      case "phi": {
        const { loops, dominators } = this.analysis.code;
        const loop = loops.loopOf(value.block)!;
        if (loop.header !== value.block)
          return value.operands.filter((_, index) => dominators.contains(value.incoming[index]!));
        return value.block === phi.block ? [] : armsOf(this.analysis, value, loop).entries;
      }
      default:
        return [];
    }
  }

  /** value − phi; in the machine view, modulo the phi's width. */
  #gain(
    value: Computed,
    phi: HeaderPhi,
    view: View,
    gains: ReadonlyMap<Value, Expr | undefined>,
  ): Expr | undefined {
    const { analysis } = this;
    const { context } = analysis;
    if (value.kind !== "instruction") return undefined;
    const { block } = value;
    const carriers = this.#carriers(value, phi);
    const inherited = carriers.map((carrier) => this.#seenFrom(gains.get(carrier), block));
    const width = widthIn(phi, view);

    if (value.op === "select" || value.op === "phi") {
      const gain = common(inherited);
      const inner = analysis.code.loops.loopOf(block)!;
      if (gain === undefined || value.op === "select" || inner.header !== block) return gain;
      const step = inView(this.#steps, view).get(value);
      if (step === undefined) return undefined;
      return context.add(
        gain,
        context.truncate(
          context.recurrence([context.constant(0n, step.width), step], analysis.symbols.loopOf(inner)),
          width,
        ),
      );
    }
    const index = carriers.findIndex((carrier) => gains.has(carrier));
    const gain = inherited[index];
    if (gain === undefined || copiedOperand(value) !== undefined) return gain;
    if (value.op === "getelementptr") {
      const offset = byteOffset(analysis, value, view);
      return offset && context.add(gain, offset);
    }
    if (value.op === "trunc") return isExactIn(value, view) ? gain : undefined;
    if (value.op === "sext" || value.op === "zext") {
      return view === "machine" || (view === "signed") === (value.op === "sext") ? gain : undefined;
    }
    if (value.op !== "or" && !isExactIn(value, view)) return undefined;
    const checked = checkedOperation(value, 0);
    const operands = checked?.operands ?? (value.op === "call" ? value.operands.slice(1) : value.operands);
    const term = context.truncate(analysis.use(operands[1 - index]!, view, block), width);
    return (checked?.op ?? value.op) === "sub" || value.op === "call"
      ? context.sub(gain, term)
      : context.add(gain, term);
  }
}
