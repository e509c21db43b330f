/** The type of a value. `complex` is a pair of f64. */
export type ValueType = "i32" | "i64" | "f32" | "f64" | "complex";

/** Built-in operations on one value. `cast` converts to the type of its node. */
export type UnaryOperator =
  | "neg"
  | "abs"
  | "ceil"
  | "floor"
  | "round"
  | "sign"
  | "relu"
  | "re"
  | "im"
  | "conj"
  | "cast"
  | "sqrt"
  | "expm1"
  | "log1p"
  | "sin"
  | "tan"
  | "asin"
  | "atan"
  | "sinh"
  | "tanh"
  | "exp"
  | "log"
  | "cos"
  | "acos"
  | "cosh"
  | "not";

/** Built-in operations on two values. Comparisons give 1 or 0; `and`, `or` and `xor` work on bits. */
export type BinaryOperator =
  | "add"
  | "sub"
  | "mul"
  | "div"
  | "pow"
  | "min"
  | "max"
  | "and"
  | "or"
  | "xor"
  | "shl"
  | "shr"
  | "shru"
  | "eq"
  | "ne"
  | "lt"
  | "le"
  | "gt"
  | "ge";

const notZeroAtZero: readonly UnaryOperator[] = ["exp", "log", "cos", "acos", "cosh", "not"];

/** Whether f(0) = 0. */
export function keepsZero(operator: UnaryOperator): boolean {
  return !notZeroAtZero.includes(operator);
}

export const infixSymbols: Partial<Record<BinaryOperator, string>> = {
  add: "+",
  sub: "-",
  mul: "*",
  div: "/",
  and: "&",
  or: "|",
  xor: "^",
  shl: "<<",
  shr: ">>",
  shru: ">>>",
  eq: "==",
  ne: "!=",
  lt: "<",
  le: "<=",
  gt: ">",
  ge: ">=",
};
