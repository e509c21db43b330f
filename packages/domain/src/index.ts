export { type Interval, typeRange } from "@x/base";
export { type Bounds, boundsOver } from "./bounds";
export {
  type Domain,
  type Iterations,
  inIteration,
  intersect,
  isErratic,
  iterationsOf,
  type Prefix,
  rewriteDomain,
  where,
} from "./domain";
export {
  type Atom,
  all,
  any,
  atLeast,
  atomsOf,
  between,
  conjuncts,
  equal,
  FALSE,
  type Formula,
  holds,
  isAtom,
  type Junction,
  keyOf,
  less,
  mapForms,
  not,
  TRUE,
} from "./formula";
export { Prover } from "./prover";
export { fromExpression, type Leaves } from "./recurrences";
export type { Replacement, Rewrite } from "./rewrite";
export { axiomOf } from "./solver/axioms";
export { generalize } from "./solver/project";
export type { Solution } from "./solver/solver";
export { Valuation } from "./solver/valuation";
export { Terms } from "./terms";
export type { Notation, Spelling } from "./text/notation";
export { type Lookup, parseCondition, parseInteger } from "./text/parse";
export { isComputable, type Operands, printCondition, printExactInteger, printInteger } from "./text/print";
export { type Definition, isInside, type Operator, type Scope, type Variable } from "./variable";
