import type { Block } from "../code/block";
import {
  add,
  and,
  constant,
  convert,
  div,
  eq,
  gt,
  isFloat,
  lt,
  max,
  mul,
  operation,
  or,
  select,
} from "../code/expressions";
import { type Expr, libraryFunctions, type NumberType, type Primitive } from "../code/ir";
import { isComparison, type Operator } from "../notation/operators";

/** An operator on real values of one type. No integer operation traps. */
export function realOperation(block: Block, operator: Operator, a: Expr, b?: Expr): Expr {
  const type = a.type as NumberType;
  const float = isFloat(type);
  if (isComparison(operator)) return convert(operation(operator, a, b), type);
  switch (operator) {
    case "div":
      // Adding 0 makes −0 into +0, so a stored zero and an absent entry give the same infinity.
      return float ? div(a, add(b!, 0)) : integerQuotient(block, a, b!);
    case "pow":
      if (b!.kind === "constant" && [1, 2, 3, 4].includes(Number(b!.value)))
        return smallPower(block, a, Number(b!.value));
      return convert(power(block, convert(a, "f64"), convert(b!, "f64")), type);
    case "abs": {
      if (float) return operation("abs", a);
      const x = block.let("x", a);
      return max(x, operation("neg", x));
    }
    case "sign": {
      const x = block.let("x", a);
      return select(gt(x, 0), constant(type, 1), select(lt(x, 0), constant(type, -1), x));
    }
    case "relu":
      return max(a, 0);
    case "floor":
    case "ceil":
      return float ? operation(operator, a) : a;
    case "real":
    case "conj":
      return a;
    case "imag":
      return constant(type, 0);
    default:
      return (libraryFunctions as readonly string[]).includes(operator)
        ? convert(operation(operator as Primitive, convert(a, "f64")), type)
        : operation(operator as Primitive, a, b);
  }
}

/** By squaring, which is exact for the square and within two roundings for the others. */
function smallPower(block: Block, base: Expr, exponent: number): Expr {
  if (exponent === 1) return base;
  const x = block.let("base", base);
  const half = block.let("power", smallPower(block, x, exponent >> 1));
  return exponent % 2 === 0 ? mul(half, half) : mul(mul(half, half), x);
}

/** Truncates. As in NumPy, dividing by zero gives 0, and the least integer over −1 wraps. */
function integerQuotient(block: Block, dividend: Expr, divisor: Expr): Expr {
  const [a, b] = [block.let("dividend", dividend), block.let("divisor", divisor)];
  return select(eq(b, 0), constant(a.type, 0), select(eq(b, -1), operation("neg", a), div(a, b)));
}

/** IEEE 754's `pow`. JavaScript's differs from it, and from C's, for 1 and −1. */
function power(block: Block, base: Expr, exponent: Expr): Expr {
  const [a, b] = [block.let("base", add(base, 0)), block.let("exponent", exponent)];
  const isOne = or(eq(a, 1), and(eq(a, -1), eq(operation("abs", b), Number.POSITIVE_INFINITY)));
  return select(isOne, constant("f64", 1), operation("pow", a, b));
}
