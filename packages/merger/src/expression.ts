import { checkChoice, checkExpression, checkField, checkKeys, checkName } from "./checks";
import type { Level } from "./levels";
import {
  type BinaryOperator,
  binaryOperators,
  type UnaryOperator,
  unaryOperators,
  type ValueType,
  valueTypes,
} from "./operators";
import { checkSubscript } from "./subscript";
import { binarySignature, commonType, unarySignature } from "./types";

/** One use of a tensor. Two uses iterate together only if they are the same object. */
export interface Access {
  readonly kind: "tensor";
  readonly type: ValueType;
  readonly name: string;
  /** In storage order. */
  readonly levels: readonly Level[];
  /** Every element is stored, and none is zero or NaN, so dividing by this tensor keeps zero. */
  readonly nonzero: boolean;
}

/** The body of a user-defined operation on one value. It may use only its argument and invariants. */
export type UnaryBranch = (value: Expression) => Expression;

/** The body of a user-defined operation on two values. It may use only its arguments and invariants. */
export type BinaryBranch = (left: Expression, right: Expression) => Expression;

/** What a user-defined unary operation gives. Where a branch is left out, the result is absent. */
export interface UnaryBranches {
  readonly present?: UnaryBranch | undefined;
  /** An invariant. */
  readonly absent?: Expression | undefined;
}

/** What a user-defined binary operation gives. Where a branch is left out, the result is absent. */
export interface BinaryBranches {
  readonly overlap?: BinaryBranch | undefined;
  readonly left?: UnaryBranch | undefined;
  readonly right?: UnaryBranch | undefined;
}

/** A user-defined reduction. It folds the entries that are present, and is absent if there are none. */
export interface Monoid {
  readonly name: string;
  readonly identity: Expression;
  readonly combine: BinaryBranch;
}

/** A built-in reduction, which counts absent entries as zeros, or a user-defined one. */
export type Reducer = "add" | "mul" | "min" | "max" | Monoid;

/** An immutable, typed tensor expression. The operands of a binary operator have the same type. */
export type Expression =
  | Access
  /** No entry. It counts as zero, except that its product with anything is absent. */
  | { readonly kind: "absent"; readonly type: ValueType }
  | { readonly kind: "constant"; readonly type: ValueType; readonly value: number | bigint }
  | { readonly kind: "invariant"; readonly type: ValueType; readonly name: string; readonly nonzero: boolean }
  | { readonly kind: "index"; readonly type: ValueType; readonly index: string }
  | {
      readonly kind: "unary";
      readonly type: ValueType;
      readonly operator: UnaryOperator;
      readonly operand: Expression;
    }
  | {
      readonly kind: "binary";
      readonly type: ValueType;
      readonly operator: BinaryOperator;
      readonly left: Expression;
      readonly right: Expression;
    }
  | {
      readonly kind: "customUnary";
      readonly type: ValueType;
      readonly name: string;
      readonly branches: UnaryBranches;
      readonly operand: Expression;
    }
  | {
      readonly kind: "customBinary";
      readonly type: ValueType;
      readonly name: string;
      readonly branches: BinaryBranches;
      readonly left: Expression;
      readonly right: Expression;
    }
  | {
      readonly kind: "reduce";
      readonly type: ValueType;
      readonly reducer: Reducer;
      readonly index: string;
      readonly operand: Expression;
    }
  | {
      readonly kind: "select";
      readonly type: ValueType;
      readonly predicate: UnaryBranch;
      readonly operand: Expression;
    };

/** A use of a tensor: `tensor("A", [dense("i"), compressed("j")])`. The type is f64 unless given. */
export function tensor(
  name: string,
  levels: readonly Level[],
  options: { readonly type?: ValueType; readonly nonzero?: boolean } = {},
): Access {
  checkLeaf(name, options);
  checkField(Array.isArray(levels), "levels", "an array of levels", levels);
  for (const [at, level] of levels.entries()) {
    checkChoice(`levels[${at}].kind`, level?.kind, ["dense", "compressed", "singleton"]);
    checkSubscript(`levels[${at}].subscript`, level.subscript);
  }
  return { kind: "tensor", type: options.type ?? "f64", name, levels, nonzero: options.nonzero ?? false };
}

function checkLeaf(name: string, options: { readonly type?: ValueType; readonly nonzero?: boolean }): void {
  checkName("name", name);
  checkKeys("options", options, ["type", "nonzero"]);
  checkChoice("type", options.type ?? "f64", valueTypes);
  checkChoice("nonzero", options.nonzero ?? false, [true, false]);
}

/** No entry. */
export function absent(type: ValueType = "f64"): Expression {
  checkChoice("type", type, valueTypes);
  return { kind: "absent", type };
}

/** A literal. */
export function constant(value: number | bigint, type: ValueType = "f64"): Expression {
  checkField(typeof value === "number" || typeof value === "bigint", "value", "a number", value);
  checkChoice("type", type, valueTypes);
  return { kind: "constant", type, value };
}

/** A scalar that is known only at run time. `nonzero` promises that it is neither zero nor NaN. */
export function invariant(
  name: string,
  options: { readonly type?: ValueType; readonly nonzero?: boolean } = {},
): Expression {
  checkLeaf(name, options);
  return { kind: "invariant", type: options.type ?? "f64", name, nonzero: options.nonzero ?? false };
}

/** The coordinate of a loop, as a value. */
export function loopIndex(index: string, type: ValueType = "i32"): Expression {
  checkName("index", index);
  checkChoice("type", type, valueTypes);
  return { kind: "index", type, index };
}

/** The operand converted to a type. */
export function cast(operand: Expression, type: ValueType): Expression {
  checkExpression("operand", operand);
  checkChoice("type", type, valueTypes);
  return operand.type === type ? operand : { kind: "unary", type, operator: "cast", operand };
}

/** A built-in function. Throws an `InputError` if it isn't defined for the operand's type. */
export function unary(operator: Exclude<UnaryOperator, "cast">, operand: Expression): Expression {
  checkChoice("operator", operator, unaryOperators);
  checkExpression("operand", operand);
  const signature = unarySignature(operator, operand.type);
  return { kind: "unary", type: signature.result, operator, operand: cast(operand, signature.operand) };
}

/** A built-in operator on operands cast to their common type. Throws an `InputError` if it isn't defined there. */
export function binary(operator: BinaryOperator, left: Expression, right: Expression): Expression {
  checkChoice("operator", operator, binaryOperators);
  checkExpression("left", left);
  checkExpression("right", right);
  const { operand, result } = binarySignature(operator, left.type, right.type);
  return { kind: "binary", type: result, operator, left: cast(left, operand), right: cast(right, operand) };
}

/** A user-defined operation that tells present entries from absent ones. */
export function customUnary(name: string, operand: Expression, branches: UnaryBranches): Expression {
  checkExpression("operand", operand);
  checkBranches(name, branches, ["present", "absent"]);
  const type = typeOfBranches([branches.present?.(operand), branches.absent], operand.type);
  return { kind: "customUnary", type, name, branches, operand };
}

/** A user-defined operation with a branch for entries in both operands, and one for each operand alone. */
export function customBinary(
  name: string,
  left: Expression,
  right: Expression,
  branches: BinaryBranches,
): Expression {
  checkExpression("left", left);
  checkExpression("right", right);
  checkBranches(name, branches, ["overlap", "left", "right"]);
  const results = [branches.overlap?.(left, right), branches.left?.(left), branches.right?.(right)];
  return { kind: "customBinary", type: typeOfBranches(results, left.type), name, branches, left, right };
}

function checkBranches(
  name: string,
  branches: UnaryBranches | BinaryBranches,
  known: readonly string[],
): void {
  checkName("name", name);
  checkKeys("branches", branches, known);
  for (const [key, branch] of Object.entries(branches))
    checkField(
      key === "absent" || branch === undefined || typeof branch === "function",
      `branches.${key}`,
      "a function",
      branch,
    );
}

function typeOfBranches(results: readonly (Expression | undefined)[], otherwise: ValueType): ValueType {
  for (const result of results) if (result !== undefined) checkExpression("branches", result);
  const types = results.flatMap((result) => (result === undefined ? [] : [result.type]));
  return types.length === 0 ? otherwise : types.reduce(commonType);
}

/** The operand reduced over an index. */
export function reduce(reducer: Reducer, index: string, operand: Expression): Expression {
  checkName("index", index);
  checkExpression("operand", operand);
  if (typeof reducer !== "object" || reducer === null)
    checkChoice("reducer", reducer, ["add", "mul", "min", "max"]);
  else {
    checkExpression("reducer.identity", reducer.identity);
    checkField(typeof reducer.combine === "function", "reducer.combine", "a function", reducer.combine);
  }
  const step =
    typeof reducer === "string"
      ? binary(reducer, operand, operand)
      : reducer.combine(reducer.identity, operand);
  return { kind: "reduce", type: step.type, reducer, index, operand: cast(operand, step.type) };
}

/** The entries of the operand for which the predicate is not zero. */
export function select(operand: Expression, predicate: UnaryBranch): Expression {
  checkExpression("operand", operand);
  checkField(typeof predicate === "function", "predicate", "a function", predicate);
  return { kind: "select", type: operand.type, predicate, operand };
}

/** The direct operands, left to right. */
export function operandsOf(expression: Expression): readonly Expression[] {
  checkExpression("expression", expression);
  if ("operand" in expression) return [expression.operand];
  return "left" in expression ? [expression.left, expression.right] : [];
}

/** The distinct tensor uses in an expression, left to right. */
export function accessesOf(expression: Expression): Access[] {
  return expression.kind === "tensor"
    ? [expression]
    : [...new Set(operandsOf(expression).flatMap(accessesOf))];
}
