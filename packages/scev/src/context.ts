import { badField, checkChoice } from "@x/base";
import { add, mul, recurrence } from "./algebra/arithmetic";
import { extend, NULL_NAME, pointerToInteger, truncate } from "./algebra/casts";
import { extremum, sequentialMin } from "./algebra/extremum";
import { formsOf } from "./algebra/node";
import { udiv } from "./algebra/quotient";
import { Table } from "./algebra/table";
import {
  type Constant,
  type Expr,
  type Extremum,
  isInvariant,
  type Loop,
  reading,
  type Signedness,
  UNBOUNDED,
  type Unknown,
} from "./expression";

const SIGNEDNESSES = ["signed", "unsigned"];
const EXTREMA = ["smin", "smax", "umin", "umax", "umin_seq"];

/** What else there is to say about an unknown value. */
export interface UnknownOptions {
  readonly pointer?: boolean;
  /** The innermost loop in which it changes. */
  readonly loop?: Loop | undefined;
}

/**
 * Owns expressions and loops, and builds expressions in canonical form. Every fold holds for all values.
 * Operands from another context, or of unequal widths, throw.
 * @example
 * ```ts
 * import { Context, print } from "@x/scev";
 *
 * const context = new Context();
 * const n = context.unknown("%n", 32);
 * console.log(print(context.add(n, n))); // → (2 * %n)
 * ```
 */
export class Context {
  readonly #table = new Table(this);
  #loopCount = 0;

  /** A new loop. */
  loop(name: string, parent?: Loop): Loop {
    if (parent !== undefined) this.#own(parent);
    return { context: this, id: this.#loopCount++, name, parent, depth: (parent?.depth ?? 0) + 1 };
  }

  /** `value` modulo 2^width. */
  constant(value: bigint, width: number): Constant {
    if (typeof value !== "bigint") throw badField("value", "a bigint", value);
    return this.#table.constant(value, checkWidth(width));
  }

  /** The same arguments give the same unknown. */
  unknown(name: string, width: number, { pointer = false, loop }: UnknownOptions = {}): Unknown {
    if (loop !== undefined) this.#own(loop);
    return this.#table.unknown(name, checkWidth(width), pointer, loop);
  }

  /** The pointer whose address is 0. */
  nullPointer(width: number): Unknown {
    return this.unknown(NULL_NAME, width, { pointer: true });
  }

  /** A sum. It is a pointer if exactly one operand is. */
  add(...operands: readonly Expr[]): Expr {
    return add(this.#table, this.#check(operands) > 1 ? this.#integers(operands) : operands);
  }

  /** `expr + offset`. */
  offset(expr: Expr, offset: bigint): Expr {
    this.#own(expr);
    if (typeof offset !== "bigint") throw badField("offset", "a bigint", offset);
    return offset === 0n ? expr : add(this.#table, [expr, this.#table.constant(offset, expr.width)]);
  }

  /** `left − right`. The difference of two pointers is an integer. */
  sub(left: Expr, right: Expr): Expr {
    return this.add(right.isPointer ? this.pointerToInteger(left) : left, this.negate(right));
  }

  /** A product. */
  mul(...operands: readonly Expr[]): Expr {
    return mul(this.#table, this.#check(operands) > 0 ? this.#integers(operands) : operands);
  }

  /** `factor · expr`. */
  scale(expr: Expr, factor: bigint): Expr {
    if (typeof factor !== "bigint") throw badField("factor", "a bigint", factor);
    const integer = this.pointerToInteger(expr);
    return factor === 1n ? integer : mul(this.#table, [this.#table.constant(factor, expr.width), integer]);
  }

  /** `−expr`. */
  negate(expr: Expr): Expr {
    const forms = formsOf(this.#own(expr));
    forms.negated ??= this.scale(expr, -1n);
    return forms.negated;
  }

  /** The bitwise complement, `−1 − expr`. */
  not(expr: Expr): Expr {
    return this.offset(this.negate(expr), -1n);
  }

  /** Unsigned division; floor division at the unbounded width. */
  udiv(dividend: Expr, divisor: Expr): Expr {
    this.#check([dividend, divisor]);
    return udiv(this.#table, this.pointerToInteger(dividend), this.pointerToInteger(divisor));
  }

  /** The remainder that goes with {@link udiv}. */
  urem(dividend: Expr, divisor: Expr): Expr {
    this.#check([dividend, divisor]);
    const by = divisor.kind === "constant" ? reading(divisor.value, divisor.width, "unsigned") : 0n;
    if (by > 1n && (by & (by - 1n)) === 0n) {
      return this.zeroExtend(this.truncate(dividend, by.toString(2).length - 1), dividend.width);
    }
    return this.sub(this.pointerToInteger(dividend), this.mul(this.udiv(dividend, divisor), divisor));
  }

  /** The low `width` bits. */
  truncate(expr: Expr, width: number): Expr {
    if (checkWidth(width) > expr.width)
      throw new RangeError(`cannot truncate ${expr.width} bits to ${width}`);
    return truncate(this.#table, this.pointerToInteger(expr), width);
  }

  /** The same signed or unsigned value, in `width` bits. */
  extend(expr: Expr, signedness: Signedness, width: number): Expr {
    checkChoice("signedness", signedness, SIGNEDNESSES);
    if (width === UNBOUNDED) return this.#valueOf(expr, signedness);
    if (checkWidth(width) < expr.width) throw new RangeError(`cannot extend ${expr.width} bits to ${width}`);
    return extend(this.#table, this.pointerToInteger(expr), signedness, width);
  }

  /** The same unsigned value, in `width` bits. */
  zeroExtend(expr: Expr, width: number): Expr {
    return this.extend(expr, "unsigned", width);
  }

  /** The same signed value, in `width` bits. */
  signExtend(expr: Expr, width: number): Expr {
    return this.extend(expr, "signed", width);
  }

  /** Truncates or extends, as the widths require. */
  resize(expr: Expr, signedness: Signedness, width: number): Expr {
    return width < expr.width ? this.truncate(expr, width) : this.extend(expr, signedness, width);
  }

  /** A pointer's address. An integer is returned as it is. */
  pointerToInteger(expr: Expr): Expr {
    return pointerToInteger(this.#table, this.#own(expr));
  }

  /** A minimum or maximum. It is a pointer if all operands are. */
  extremum(kind: Extremum["kind"], ...operands: readonly Expr[]): Expr {
    checkChoice("kind", kind, EXTREMA);
    this.#check(operands);
    if (operands[0]!.width === UNBOUNDED && kind[0] === "u") {
      throw new RangeError(`unbounded integers have no unsigned order, so no ${kind}`);
    }
    const alike = operands.every(({ isPointer }) => isPointer) ? operands : this.#integers(operands);
    return kind === "umin_seq" ? sequentialMin(this.#table, alike) : extremum(this.#table, kind, alike);
  }

  /** `{start,+,step,+,…}<loop>`. The last operand may be a recurrence of the loop; no other may vary in it. */
  recurrence(operands: readonly Expr[], loop: Loop): Expr {
    this.#check(operands);
    this.#own(loop);
    const last = operands.at(-1)!;
    const flat =
      last.kind === "recurrence" && last.loop === loop
        ? [...operands.slice(0, -1), ...last.operands]
        : operands;
    if (!flat.every((operand) => isInvariant(operand, loop))) {
      throw new RangeError(`an operand of a recurrence varies in its loop ${loop.name}`);
    }
    return recurrence(this.#table, [flat[0]!, ...this.#integers(flat.slice(1))], loop);
  }

  /** The number of the loop's current iteration: `{0,+,1}<loop>`. */
  counter(loop: Loop, width: number = UNBOUNDED): Expr {
    return recurrence(this.#table, [this.constant(0n, width), this.constant(1n, width)], this.#own(loop));
  }

  /** An expression of the same kind with other operands, folded anew. */
  withOperands(expr: Expr, operands: readonly Expr[]): Expr {
    if (operands.every((operand, index) => operand === expr.operands[index])) return this.#own(expr);
    const first = operands[0]!;
    switch (expr.kind) {
      case "constant":
      case "unknown":
        throw new RangeError(`${expr.kind} expressions have no operands`);
      case "trunc":
        return this.truncate(first, expr.width);
      case "zext":
        return this.zeroExtend(first, expr.width);
      case "sext":
        return this.signExtend(first, expr.width);
      case "ptrtoint":
        return this.pointerToInteger(first);
      case "add":
        return this.add(...operands);
      case "mul":
        return this.mul(...operands);
      case "udiv":
        return this.udiv(first, operands[1]!);
      case "recurrence":
        return this.recurrence(operands, expr.loop);
      default:
        return this.extremum(expr.kind, ...operands);
    }
  }

  #valueOf(expr: Expr, signedness: Signedness): Expr {
    const forms = formsOf(this.#own(expr));
    const known = signedness === "signed" ? forms.signed : forms.unsigned;
    if (known !== undefined) return known;
    const value = extend(this.#table, pointerToInteger(this.#table, expr), signedness, UNBOUNDED);
    forms[signedness] = value;
    return value;
  }

  #integers(operands: readonly Expr[]): readonly Expr[] {
    if (!operands.some(({ isPointer }) => isPointer)) return operands;
    return operands.map((operand) => pointerToInteger(this.#table, operand));
  }

  #own<T extends Expr | Loop>(item: T): T {
    if (item?.context === this) return item;
    if (item?.context === undefined)
      throw badField("an operand", "an expression or a loop of this context", item);
    throw new Error("an expression or loop belongs to another context");
  }

  /** Returns how many are pointers. */
  #check(operands: readonly Expr[]): number {
    if (operands.length === 0) throw new RangeError("an operation needs an operand");
    const { width } = this.#own(operands[0]!);
    let pointers = 0;
    for (let index = 0; index < operands.length; index++) {
      const operand = this.#own(operands[index]!);
      if (operand.width !== width) throw new RangeError(`operands have widths ${width} and ${operand.width}`);
      if (operand.isPointer) pointers++;
    }
    return pointers;
  }
}

function checkWidth(width: number): number {
  if (width === UNBOUNDED || (Number.isInteger(width) && width > 0)) return width;
  throw new RangeError(`${width} is not a width`);
}
