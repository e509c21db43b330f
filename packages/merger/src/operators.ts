/** The type of a value. `complex` is a pair of f64. */
export type ValueType = "i32" | "i64" | "f32" | "f64" | "complex";

export const valueTypes: readonly ValueType[] = ["i32", "i64", "f32", "f64", "complex"];

export const unaryOperators: readonly UnaryOperator[] = [
  ...(["neg", "abs", "ceil", "floor", "round", "sign", "relu", "re", "im", "conj", "not"] as const),
  ...([
    "sqrt",
    "exp",
    "expm1",
    "log",
    "log1p",
    "sin",
    "cos",
    "tan",
    "asin",
    "acos",
    "atan",
    "sinh",
    "cosh",
    "tanh",
  ] as const),
];

/** Built-in operations on one value. `cast` converts to the type of its node. */
export type UnaryOperator =
  | ("neg" | "abs" | "ceil" | "floor" | "round" | "sign" | "relu" | "re" | "im" | "conj" | "not" | "cast")
  | ("sqrt" | "exp" | "expm1" | "log" | "log1p" | "sin" | "cos" | "tan")
  | ("asin" | "acos" | "atan" | "sinh" | "cosh" | "tanh");

export const binaryOperators: readonly BinaryOperator[] = [
  ...(["add", "sub", "mul", "div", "pow", "min", "max"] as const),
  ...(["and", "or", "xor", "shl", "shr", "shru", "eq", "ne", "lt", "le", "gt", "ge"] as const),
];

/** Built-in operations on two values. Comparisons give 1 or 0; `and`, `or` and `xor` work on bits. */
export type BinaryOperator =
  | ("add" | "sub" | "mul" | "div" | "pow" | "min" | "max")
  | ("and" | "or" | "xor" | "shl" | "shr" | "shru")
  | ("eq" | "ne" | "lt" | "le" | "gt" | "ge");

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
