export type { Schema, Validation } from "./arguments";
export { badField, checkChoice, checkRecord } from "./arguments";
export { Budget, type Undecided, withinBudget } from "./budget";
export { type Diagnostic, formatDiagnostic, InputError, type Place, type SourceLine } from "./diagnostic";
export { entryOf } from "./entry-of";
export { groupBy, groupsByKey } from "./group-by";
export { abs, ceilDiv, extendedGcd, floorDiv, gcd, max, min, mod } from "./integers";
export {
  divideInterval,
  hull,
  type Interval,
  intersectIntervals,
  isNonnegative,
  isWithin,
  magnitude,
  multiplyIntervals,
  nearestToZero,
  typeRange,
} from "./interval";
export type { Monomial } from "./monomials";
export { once } from "./once";
export { Polynomial, type PolynomialLike } from "./polynomial";
export { C_SYNTAX, type ExpressionSyntax } from "./syntax";
