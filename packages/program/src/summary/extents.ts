import { Polynomial } from "@x/base";
import { type FunctionEffects, tagsForbidRead } from "@x/effects";
import { isMessage } from "@x/effects/internal";
import { type Block, type Instruction, isCall, type Loop, type Prepared, type Value } from "@x/ir";
import { type Expr, type Facts, type Signedness, UNBOUNDED } from "@x/scev";
import { ScalarEvolution } from "@x/scev/ir";

/** Names an integer that keeps its value throughout a call. Undefined for one that has no name. */
export type Naming = (value: Value, signedness: Signedness) => Polynomial | undefined;

/** Names what is left of a polynomial in so many bits. */
export type Wrapping = (sum: Polynomial, bits: number, signedness: Signedness) => Polynomial | undefined;

/** A bound that is further from 0 comes from a type's range, and tells nothing. */
const MAX_CONSTANT = 2n ** 28n;

/** 2⁶² is then at least 2⁵⁶ steps away. */
const MAX_STEP = 64n;

/** Scalar evolution in which a load is invariant if nothing in the loop can be seen to write what it reads. */
export function evolutionOf(
  prepared: Prepared,
  effects: FunctionEffects,
  doomed: ReadonlySet<Block>,
): ScalarEvolution {
  const mayChange = (writer: Instruction, load: Instruction & { op: "load" }): boolean => {
    if (isCall(writer) && doomed.has(writer.block) && isMessage(writer)) return false;
    const { obstacle, accesses } = effects.effectOf(writer);
    return (
      obstacle !== undefined ||
      accesses.some(
        (access) =>
          access.kind === "write" &&
          !tagsForbidRead(access, load) &&
          effects.alias(access.pointer, load.operands[0]).kind === "may",
      )
    );
  };
  const writers = new Map<Loop, Instruction[]>();
  const isInvariantLoad = (load: Instruction, loop: Loop): boolean => {
    if (!writers.has(loop)) {
      const all = loop.blocks.flatMap((block) => block.instructions);
      writers.set(
        loop,
        all.filter((each) => each.op === "store" || each.op === "opaque" || isCall(each)),
      );
    }
    return (
      load.op === "load" &&
      !load.volatile &&
      !load.atomic &&
      !writers.get(loop)!.some((each) => mayChange(each, load))
    );
  };
  return new ScalarEvolution(prepared, { isInvariantLoad });
}

/** Bounds the values that an expression takes in a block, over all iterations of the loops around it. */
export class Extents {
  constructor(
    private readonly prepared: Prepared,
    readonly evolution: ScalarEvolution,
    private readonly naming: Naming,
    private readonly wrapping?: Wrapping,
  ) {}

  /** Precondition: the expression has the unbounded width. */
  bound(expr: Expr, side: "low" | "high", at: Block): Polynomial | undefined {
    if (expr.kind === "constant") return Polynomial.of(expr.value);
    return this.#bound(expr, side === "high", this.evolution.factsAt(at));
  }

  /** The expression itself, if it changes in no loop. */
  exact(expr: Expr): Polynomial | undefined {
    const parts = (): Polynomial[] | undefined => allOf(expr.operands.map((operand) => this.exact(operand)));
    switch (expr.kind) {
      case "constant":
        return Polynomial.of(expr.value);
      case "add":
        return parts()?.reduce((a, b) => a.plus(b));
      case "mul":
        return parts()?.reduce((a, b) => a.times(b));
      case "sext":
      case "zext": {
        const [bits] = expr.operands;
        const signedness = expr.kind === "sext" ? "signed" : "unsigned";
        const value = this.#valueOf(bits);
        if (value) return this.naming(value, signedness);
        const sum = this.wrapping && this.congruent(bits);
        return sum && this.wrapping!(sum, bits.width, signedness);
      }
      default:
        return undefined;
    }
  }

  /** A polynomial that has the same bits as a machine expression, if that changes in no loop. */
  congruent(expr: Expr): Polynomial | undefined {
    const parts = () => allOf(expr.operands.map((operand) => this.congruent(operand)));
    switch (expr.kind) {
      case "constant":
        return Polynomial.of(BigInt.asIntN(expr.width, expr.value));
      case "add":
        return parts()?.reduce((a, b) => a.plus(b));
      case "mul":
        return parts()?.reduce((a, b) => a.times(b));
      case "unknown": {
        const value = this.#valueOf(expr);
        return value && this.naming(value, "signed");
      }
      default:
        return this.exact(expr);
    }
  }

  /** The integer that an unknown stands for, or its narrowing, as in `(int)strtol(…)`. */
  #valueOf(expr: Expr): Value | undefined {
    if (expr.kind === "unknown") return expr.isPointer ? undefined : this.evolution.valueOf(expr);
    const wide = expr.kind === "trunc" ? this.#valueOf(expr.operands[0]) : undefined;
    const users = wide?.kind === "instruction" || wide?.kind === "argument" ? this.prepared.users(wide) : [];
    return users.find(({ op, type }) => op === "trunc" && type.kind === "int" && type.bits === expr.width);
  }

  #bound(expr: Expr, isHigh: boolean, facts: Facts): Polynomial | undefined {
    const found = this.exact(expr) ?? this.#byParts(expr, isHigh, facts);
    if (found !== undefined) return found;
    const constant = facts.bounds(expr)[isHigh ? "max" : "min"];
    const isUseful = constant !== undefined && constant < MAX_CONSTANT && constant > -MAX_CONSTANT;
    return isUseful ? Polynomial.of(constant) : undefined;
  }

  #byParts(expr: Expr, isHigh: boolean, facts: Facts): Polynomial | undefined {
    const { context, operands } = expr;
    const bound = (part: Expr, high = isHigh) => this.#bound(part, high, facts);
    switch (expr.kind) {
      case "recurrence": {
        const extreme = isHigh
          ? context.negate(facts.leastOverLoops(context.negate(expr)))
          : facts.leastOverLoops(expr);
        return extreme === expr ? undefined : bound(extreme);
      }
      case "add":
        return allOf(operands.map((part) => bound(part)))?.reduce((a, b) => a.plus(b));
      case "mul": {
        const [first, ...others] = operands as [Expr, ...Expr[]];
        const scale = first.kind === "constant" ? first.value : 1n;
        const factors = first.kind === "constant" ? others : operands;
        const high = isHigh === scale > 0n;
        const [only] = factors;
        // c·⌊x / d⌋ lies between (c / d)·(x − d + 1) and (c / d)·x.
        const divisor = factors.length === 1 && only!.kind === "udiv" ? only!.operands[1]! : undefined;
        if (divisor?.kind === "constant" && divisor.value > 0n && scale % divisor.value === 0n)
          return bound(only!.operands[0]!, high)
            ?.minus(high ? 0n : divisor.value - 1n)
            .times(scale / divisor.value);
        // A product grows with its factors if none is negative, but their lower bounds might be.
        const zero = context.constant(0n, UNBOUNDED);
        if (factors.length > 1 && !(high && factors.every((factor) => facts.proves("sge", factor, zero))))
          return undefined;
        return allOf(factors.map((factor) => bound(factor, high)))
          ?.reduce((a, b) => a.times(b))
          .times(scale);
      }
      case "smax":
      case "smin": {
        // Any operand bounds a minimum from above. From below, only one that is seen to be the least.
        const beats = (a: Expr) => (b: Expr) => facts.proves(expr.kind === "smax" ? "sge" : "sle", a, b);
        const isEasy = isHigh === (expr.kind === "smin");
        for (const operand of operands.toReversed()) {
          const found = isEasy || operands.every(beats(operand)) ? bound(operand) : undefined;
          if (found !== undefined) return found;
        }
        return undefined;
      }
      default:
        return undefined;
    }
  }
}

/**
 * An index of 64 bits that lies within an object is far from 2⁶³, where its signed reading wraps. No loop runs long
 * enough to get from there to here in small steps, so a `size_t` counter may be read as an exact one.
 */
export function withoutWrapping(offset: Expr): Expr {
  const { context, operands } = offset;
  if (
    offset.kind === "add" ||
    (offset.kind === "mul" && operands.length === 2 && operands[0]!.kind === "constant")
  )
    return context[offset.kind](...operands.map(withoutWrapping));
  const index = offset.kind === "sext" ? operands[0]! : undefined;
  if (index?.kind !== "recurrence" || index.width !== 64 || index.operands.length !== 2) return offset;
  const [start, step] = index.operands.map((each) => context.extend(each, "signed", UNBOUNDED)) as [
    Expr,
    Expr,
  ];
  const isSmall = step.kind === "constant" && -MAX_STEP <= step.value && step.value <= MAX_STEP;
  return isSmall ? context.recurrence([withoutWrapping(start), step], index.loop) : offset;
}

function allOf(parts: (Polynomial | undefined)[]): Polynomial[] | undefined {
  return parts.includes(undefined) ? undefined : (parts as Polynomial[]);
}
