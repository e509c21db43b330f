import type { Comparison } from "../code/ir";

/** Functions of one floating-point value. */
export const analyticFunctions = [
  ...["sqrt", "exp", "expm1", "log", "log1p", "sin", "cos", "tan"],
  ...["asin", "acos", "atan", "sinh", "cosh", "tanh"],
] as const;

const unaryFunctions = [
  ...analyticFunctions,
  ...["abs", "sign", "relu", "floor", "ceil", "real", "imag", "conj"],
] as const;

const binaryFunctions = ["min", "max", "pow", "and", "or", "xor"] as const;

export type Operator =
  | ("add" | "sub" | "mul" | "div" | "neg")
  | Comparison
  | (typeof unaryFunctions)[number]
  | (typeof binaryFunctions)[number]
  /** The planner writes these two with its own operators, which follow. */
  | ("where" | "stored")
  /** `nonzero(a)` is absent where `a` is 0. */
  | "nonzero"
  /** `mask(a, b)` is `a` where `b` is present. */
  | "mask"
  /** `either(a, b)` is `a` where that is present, and otherwise `b`. */
  | "either";

export type Reducer = "sum" | "prod" | "min" | "max" | "argmin" | "argmax";

export const reducers: readonly string[] = [
  "sum",
  "prod",
  "min",
  "max",
  "argmin",
  "argmax",
] satisfies Reducer[];

/** The functions that select entries, and the numbers of arguments that each takes. */
export const selectorArities: ReadonlyMap<string, readonly number[]> = new Map([
  ["where", [2, 3]],
  ["stored", [1, 2]],
]);

/** The functions of the notation, and how many arguments each takes. */
export const functionArity: ReadonlyMap<string, number> = new Map([
  ...unaryFunctions.map((name): [string, number] => [name, 1]),
  ...binaryFunctions.map((name): [string, number] => [name, 2]),
]);

export interface Infix {
  readonly operator: Operator;
  readonly symbol: string;
  readonly precedence: number;
}

export const comparisonPrecedence = 1;

export const infixes: readonly Infix[] = [
  { operator: "eq", symbol: "==", precedence: comparisonPrecedence },
  { operator: "ne", symbol: "!=", precedence: comparisonPrecedence },
  { operator: "lt", symbol: "<", precedence: comparisonPrecedence },
  { operator: "le", symbol: "<=", precedence: comparisonPrecedence },
  { operator: "gt", symbol: ">", precedence: comparisonPrecedence },
  { operator: "ge", symbol: ">=", precedence: comparisonPrecedence },
  { operator: "add", symbol: "+", precedence: 2 },
  { operator: "sub", symbol: "-", precedence: 2 },
  { operator: "mul", symbol: "*", precedence: 3 },
  { operator: "div", symbol: "/", precedence: 3 },
];

export function infixOf(operator: Operator): Infix | undefined {
  return infixes.find((infix) => infix.operator === operator);
}

export function isComparison(operator: Operator): operator is Comparison {
  return infixOf(operator)?.precedence === comparisonPrecedence;
}
