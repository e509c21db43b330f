export type { Interval } from "@x/base";
export { Context, type UnknownOptions } from "./context";
export { type Count, type Counts, type ExitOptions, exitCount } from "./count/exit";
export { type Environment, evaluate } from "./evaluate";
export {
  type Arithmetic,
  type Cast,
  type Constant,
  constantValue,
  type Expr,
  type Extremum,
  isInvariant,
  isPolynomial,
  type Loop,
  loopContains,
  type Node,
  type Quotient,
  type Recurrence,
  reading,
  type Signedness,
  UNBOUNDED,
  type Unknown,
} from "./expression";
export { Facts } from "./facts";
export { divide, fromPolynomial, toPolynomial } from "./polynomial";
export type { Range } from "./reason/interval";
export type { Predicate } from "./reason/predicate";
export type { Knowledge, LoopBounds, UnknownFacts } from "./reason/premises";
export { affineIn, atIteration, atScope, pointerBase, stepOf } from "./recurrences";
export { type NoWrap, type Parsed, type ParseOptions, parse } from "./text/parse";
export { print } from "./text/print";
export { contains, fold, substitute, unknownsOf, visit } from "./traverse";
