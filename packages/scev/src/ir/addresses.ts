import type { Block, Value } from "@x/ir";
import { type Expr, UNBOUNDED, type Unknown } from "../expression";
import { coefficientIn, linearize } from "../reason/linear";
import { pointerBase } from "../recurrences";
import type { Analysis } from "./analysis";
import { byteOffset } from "./byte-offset";

/** A pointer as a base and a number of bytes. */
export interface Address {
  readonly base: Unknown;
  /** An unbounded integer. */
  readonly offset: Expr;
  /** If false, base + offset is the address only modulo the size of the address space. */
  readonly exact: boolean;
}

/** A longer chain of `getelementptr`, or a larger offset, goes by the pointer's expression, which has its own limits. */
const MAX_STEPS = 8;
const MAX_OFFSET_SIZE = 100;

/** Splits pointers into bases and offsets. */
export class Addresses {
  readonly #sums = new Map<Value, Address | null>();

  constructor(private readonly analysis: Analysis) {}

  of(pointer: Value, at: Block | undefined, stepsLeft: number = MAX_STEPS): Address {
    return this.#summed(pointer, at, stepsLeft) ?? this.#fromExpression(pointer, at);
  }

  /** An exact step from an exact address needs no expression for the pointer itself. */
  #summed(pointer: Value, at: Block | undefined, stepsLeft: number): Address | null {
    if (pointer.kind !== "instruction" || pointer.op !== "getelementptr" || stepsLeft === 0) return null;
    const { analysis } = this;
    const { block } = pointer;
    const { loops, dominators } = analysis.code;
    if (at !== undefined && at !== block && loops.loopOf(block)?.contains(at) === false) return null;
    let sum = this.#sums.get(pointer);
    if (sum === undefined) {
      const step = dominators.contains(block) ? byteOffset(analysis, pointer, "unsigned") : undefined;
      const start = step && this.of(pointer.operands[0], block, stepsLeft - 1);
      const offset = start?.exact ? analysis.context.add(start.offset, step!) : undefined;
      sum = offset && offset.size <= MAX_OFFSET_SIZE ? { base: start!.base, offset, exact: true } : null;
      this.#sums.set(pointer, sum);
    }
    return sum;
  }

  #fromExpression(pointer: Value, at: Block | undefined): Address {
    const { analysis } = this;
    const { context } = analysis;
    const expr = analysis.use(pointer, "machine", at);
    const base = pointerBase(expr);
    if (base.kind !== "unknown" || !base.isPointer) throw new TypeError("only a pointer has an address");
    if (base === expr) return { base, offset: context.constant(0n, UNBOUNDED), exact: true };
    const start = context.zeroExtend(base, UNBOUNDED);
    const address = analysis.use(pointer, "unsigned", at);
    if (start.kind === "constant" || coefficientIn(linearize(address), start) === 1n)
      return { base, offset: context.sub(address, start), exact: true };
    const offset = analysis.factsAbout(pointer, at).integer(context.sub(expr, base), "signed");
    return { base, offset, exact: false };
  }
}
