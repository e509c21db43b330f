import type { Block } from "../code/block";
import {
  add,
  and,
  constant,
  convert,
  div,
  eq,
  ge,
  lt,
  mul,
  operation,
  select,
  sub,
} from "../code/expressions";
import type { Expr } from "../code/ir";
import type { Operator } from "../notation/operators";
import { asComplex, differs, mapParts, named, selectValue, type Value } from "./value";

type Pair = readonly [Expr, Expr];

const realResults: readonly Operator[] = ["abs", "real", "imag", "eq", "ne"];
const complexResults: readonly Operator[] = [
  ...(["add", "sub", "mul", "div", "neg", "conj", "pow"] as const),
  ...(["sqrt", "exp", "log", "sin", "cos", "sinh", "cosh", "nonzero", "mask", "either"] as const),
];

/** What an operator gives for complex operands, if it takes them at all. */
export function complexResult(operator: Operator): "real" | "complex" | undefined {
  if (realResults.includes(operator)) return "real";
  return complexResults.includes(operator) ? "complex" : undefined;
}

const neg = (x: Expr) => operation("neg", x);
const abs = (x: Expr) => operation("abs", x);

/** Precondition: {@link complexResult} allows the operator. A real operand scales or shifts a complex one. */
export function complexOperation(block: Block, operator: Operator, operands: readonly Value[]): Value {
  const [a, b] = operands.map((operand) => named(block, "z", operand)) as [Value, Value];
  const [x, y] = asComplex(a);
  switch (operator) {
    case "add":
    case "sub":
      return mapParts([x, y], (part, at) => operation(operator, part, asComplex(b)[at]!));
    case "mul":
      return product(a, b);
    case "div":
      return quotient(block, [x, y], asComplex(b));
    case "neg":
      return [neg(x), neg(y)];
    case "conj":
      return [x, neg(y)];
    case "real":
      return [x];
    case "imag":
      return [y];
    case "abs":
      return [operation("hypot", x, y)];
    case "eq":
      return [convert(operation("not", differs(a, b)), "f64")];
    case "ne":
      return [convert(differs(a, b), "f64")];
    case "sqrt":
      return squareRoot(block, [x, y]);
    case "exp":
      return exponential([x, y]);
    case "log":
      return logarithm([x, y]);
    case "pow":
      return power(block, [x, y], asComplex(b));
    case "sin":
      return [mul(operation("sin", x), operation("cosh", y)), mul(operation("cos", x), operation("sinh", y))];
    case "cos":
      return [
        mul(operation("cos", x), operation("cosh", y)),
        neg(mul(operation("sin", x), operation("sinh", y))),
      ];
    case "sinh":
      return [mul(operation("sinh", x), operation("cos", y)), mul(operation("cosh", x), operation("sin", y))];
    case "cosh":
      return [mul(operation("cosh", x), operation("cos", y)), mul(operation("sinh", x), operation("sin", y))];
    default:
      throw new Error(`${operator} has no complex form`);
  }
}

function product(a: Value, b: Value): Value {
  if (a.length === 1) return mapParts(b, (part) => mul(a[0], part));
  if (b.length === 1) return mapParts(a, (part) => mul(part, b[0]));
  return [sub(mul(a[0], b[0]), mul(a[1], b[1])), add(mul(a[0], b[1]), mul(a[1], b[0]))];
}

/** Smith's division, which scales by the larger part of the divisor so that no square overflows. */
function quotient(block: Block, [a, b]: Pair, [c, d]: Pair): Value {
  const wide = block.let("wide", ge(abs(c), abs(d)));
  const [large, small] = [block.let("large", select(wide, c, d)), block.let("small", select(wide, d, c))];
  const ratio = block.let("ratio", select(eq(small, 0), constant("f64", 0), div(small, large)));
  const scale = block.let("scale", add(add(large, mul(small, ratio)), 0));
  const numerator = selectValue(
    wide,
    [add(a, mul(b, ratio)), sub(b, mul(a, ratio))],
    [add(mul(a, ratio), b), sub(mul(b, ratio), a)],
  );
  return mapParts(numerator, (part) => div(part, scale));
}

/** The principal root. Its larger part is √((|z| + |x|) / 2), which cancels nothing. */
function squareRoot(block: Block, [x, y]: Pair): Value {
  const large = block.let(
    "large",
    operation("sqrt", add(mul(operation("hypot", x, y), 0.5), mul(abs(x), 0.5))),
  );
  const small = block.let("small", select(eq(large, 0), large, div(abs(y), mul(large, 2))));
  const [re, im] = selectValue(ge(x, 0), [large, small], [small, large]) as Pair;
  return [re, select(lt(y, 0), neg(im), im)];
}

function exponential([x, y]: Pair): Value {
  const length = operation("exp", x);
  return [mul(length, operation("cos", y)), select(eq(y, 0), y, mul(length, operation("sin", y)))];
}

/** The sign of zero is not kept, so the negative real axis always has the angle +π. */
function logarithm([x, y]: Pair): Pair {
  return [operation("log", operation("hypot", x, y)), operation("atan2", add(y, 0), add(x, 0))];
}

function power(block: Block, base: Pair, [c, d]: Pair): Value {
  const [zero, one] = [constant("f64", 0), constant("f64", 1)];
  const exponent = named(block, "exponent", product(named(block, "log", logarithm(base)), [c, d]));
  const ofZero = select(lt(zero, c), zero, Number.NaN);
  const general = selectValue(differs(base, [zero]), exponential(exponent as Pair), [ofZero, ofZero]);
  return selectValue(and(eq(c, 0), eq(d, 0)), [one], general);
}
