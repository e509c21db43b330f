export { Context, type UnknownOptions } from "./context";
export { type Environment, evaluate } from "./evaluate";
export {
  type Arithmetic,
  type Cast,
  type Constant,
  constantValue,
  type Expr,
  type Extremum,
  isInvariant,
  type Loop,
  loopContains,
  type Node,
  type Quotient,
  type Recurrence,
  type Signedness,
  UNBOUNDED,
  type Unknown,
} from "./expression";
export { divide, fromPolynomial, toPolynomial } from "./polynomial";
export { affineIn, atIteration, atScope, pointerBase, stepOf } from "./recurrences";
export { print } from "./text/print";
export { contains, fold, substitute, unknownsOf, visit } from "./traverse";
