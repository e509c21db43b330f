import { Flag } from "../model/attributes";
import type { FloatOp, FloatPredicate, IntegerOp, IntPredicate } from "../model/operations";
import type { Type } from "../model/types";
import { type Datum, POISON, undefinedBehaviour, unsupported } from "./data";

type Operator = (a: Datum, b: Datum) => Datum;
type Result = bigint | typeof POISON;

export const TRUE = -1n;
export const FALSE = 0n;

/** An integer instruction as LangRef defines it, on sign-extended operands. */
export function integerOperator(op: IntegerOp, bits: number, flags: number): Operator {
  const operate = onIntegers(op, bits, flags);
  if (!/div|rem/.test(op))
    return (a, b) => (a === POISON || b === POISON ? POISON : operate(a as bigint, b as bigint));
  const smallest = -(1n << BigInt(bits - 1));
  return (a, b) => {
    if (b === POISON || b === 0n) undefinedBehaviour("division by zero");
    if (op[0] === "s" && b === -1n && (a === smallest || a === POISON))
      undefinedBehaviour("division overflows");
    return a === POISON ? POISON : operate(a as bigint, b as bigint);
  };
}

function onIntegers(op: IntegerOp, bits: number, flags: number): (a: bigint, b: bigint) => Result {
  const limit = 1n << BigInt(bits - 1);
  const smallest = -limit;
  const signed = (x: bigint) => BigInt.asIntN(bits, x);
  const unsigned = (x: bigint) => BigInt.asUintN(bits, x);
  const wrapping =
    (exact: (a: bigint, b: bigint) => bigint) =>
    (a: bigint, b: bigint): Result => {
      if (flags & Flag.nuw) {
        const natural = exact(unsigned(a), unsigned(b));
        if (natural !== unsigned(natural)) return POISON;
      }
      const result = exact(a, b);
      return smallest <= result && result < limit ? result : flags & Flag.nsw ? POISON : signed(result);
    };
  const quotient = (a: bigint, b: bigint) => (flags & Flag.exact && a % b !== 0n ? POISON : signed(a / b));
  const shift = (operate: (a: bigint, b: bigint) => Result) => (a: bigint, b: bigint) =>
    unsigned(b) >= bits ? POISON : operate(a, unsigned(b));
  const right = (a: bigint, b: bigint) =>
    flags & Flag.exact && (a >> b) << b !== a ? POISON : signed(a >> b);
  switch (op) {
    case "add":
      return wrapping((a, b) => a + b);
    case "sub":
      return wrapping((a, b) => a - b);
    case "mul":
      return wrapping((a, b) => a * b);
    case "sdiv":
      return quotient;
    case "udiv":
      return (a, b) => quotient(unsigned(a), unsigned(b));
    case "srem":
      return (a, b) => a % b;
    case "urem":
      return (a, b) => signed(unsigned(a) % unsigned(b));
    case "shl":
      return shift(wrapping((a, b) => a << b));
    case "lshr":
      return shift((a, b) => right(unsigned(a), b));
    case "ashr":
      return shift(right);
    case "and":
      return (a, b) => a & b;
    case "or":
      return (a, b) => (flags & Flag.disjoint && (a & b) !== 0n ? POISON : a | b);
    case "xor":
      return (a, b) => a ^ b;
  }
}

/** Sign-extended integers of one width are in unsigned order once the negative ones are put last. */
const below = (a: bigint, b: bigint): boolean => (a < 0n === b < 0n ? a < b : b < 0n);

export const INT_PREDICATES: Readonly<Record<IntPredicate, (a: bigint, b: bigint) => boolean>> = {
  eq: (a, b) => a === b,
  ne: (a, b) => a !== b,
  slt: (a, b) => a < b,
  sle: (a, b) => a <= b,
  sgt: (a, b) => a > b,
  sge: (a, b) => a >= b,
  ult: below,
  ule: (a, b) => !below(b, a),
  ugt: (a, b) => below(b, a),
  uge: (a, b) => !below(a, b),
};

/** The result of an `fcmp`. */
export function compareFloats(predicate: FloatPredicate, a: number, b: number): boolean {
  if (predicate === "true" || predicate === "false") return predicate === "true";
  if (Number.isNaN(a) || Number.isNaN(b)) return predicate[0] === "u";
  switch (predicate.slice(1)) {
    case "eq":
      return a === b;
    case "ne":
      return a !== b;
    case "lt":
      return a < b;
    case "le":
      return a <= b;
    case "gt":
      return a > b;
    case "ge":
      return a >= b;
    default:
      return predicate === "ord";
  }
}

/** The nearest number of a floating-point type. */
export function rounded(x: number, type: Type): number {
  return type.text === "double" ? x : type.text === "float" ? Math.fround(x) : unsupported(type.text);
}

const FLOAT_OPERATORS: Readonly<Record<FloatOp, (a: number, b: number) => number>> = {
  fadd: (a, b) => a + b,
  fsub: (a, b) => a - b,
  fmul: (a, b) => a * b,
  fdiv: (a, b) => a / b,
  frem: (a, b) => a % b,
};

export function floatOperator(op: FloatOp, type: Type, flags: number): Operator {
  const operate = FLOAT_OPERATORS[op];
  const excluded = (x: number) => flags & (Number.isNaN(x) ? Flag.nnan : Number.isFinite(x) ? 0 : Flag.ninf);
  return (a, b) => {
    if (typeof a !== "number" || typeof b !== "number") return POISON;
    const result = rounded(operate(a, b), type);
    return excluded(a) || excluded(b) || excluded(result) ? POISON : result;
  };
}
