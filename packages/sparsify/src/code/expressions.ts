/** Builds expressions, folding those whose operands are constants. */
import { max as greatest, min as least } from "@x/base";
import {
  type Call,
  type Constant,
  type Element,
  type Expr,
  type Load,
  type NumberType,
  type Primitive,
  type Routine,
  scalarType,
  type Type,
  type Variable,
} from "./ir";

/** A constant, rounded or wrapped to its type. */
export function constant(type: Type, value: number | bigint): Constant {
  if (type === "i64") return { kind: "constant", type, value: BigInt.asIntN(64, BigInt(value)) };
  const number = Number(value);
  const fitted = type === "f32" ? Math.fround(number) : type === "i32" ? number | 0 : number;
  return { kind: "constant", type, value: fitted === 0 ? 0 : fitted };
}

export const index = (value: number): Constant => constant("index", value);
export const TRUE: Constant = { kind: "constant", type: "bool", value: 1 };
export const FALSE: Constant = { kind: "constant", type: "bool", value: 0 };

export function isConstant(expr: Expr, value: number): boolean {
  return expr.kind === "constant" && Number(expr.value) === value;
}

export const isFloat = (type: Type): boolean => type === "f32" || type === "f64";

export function variable(hint: string, type: Type, mutable = false): Variable {
  return { kind: "variable", hint, type, mutable };
}

export function array(hint: string, element: Element): Variable {
  return { kind: "variable", hint, type: "array", element, mutable: false };
}

/** A number stands for a constant of the other operand's type. */
export type Operand = Expr | number;

export function like(model: Expr, operand: Operand): Expr {
  return typeof operand === "number" ? constant(model.type, operand) : operand;
}

export function load(from: Variable, at: Operand, offset = 0): Load {
  return { kind: "load", type: scalarType(from), array: from, index: like(index(0), at), offset };
}

export function call(routine: Routine, ...operands: Expr[]): Call {
  return { kind: "call", type: routine.result?.type ?? "bool", routine, operands };
}

type Folder<T> = Partial<Record<Primitive, (a: T, b: T) => T | boolean>>;

const comparisons = {
  eq: <T>(a: T, b: T) => a === b,
  ne: <T>(a: T, b: T) => a !== b,
  lt: <T>(a: T, b: T) => a < b,
  le: <T>(a: T, b: T) => a <= b,
  gt: <T>(a: T, b: T) => a > b,
  ge: <T>(a: T, b: T) => a >= b,
};

const integerFolders: Folder<bigint> = {
  ...comparisons,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => (b === 0n ? 0n : a / b),
  neg: (a) => -a,
  min: least,
  max: greatest,
  and: (a, b) => a & b,
  or: (a, b) => a | b,
  xor: (a, b) => a ^ b,
  not: (a) => a === 0n,
  shl: (a, b) => a << b,
  shr: (a, b) => a >> b,
};

const floatFolders: Folder<number> = {
  ...comparisons,
  add: (a, b) => a + b,
  sub: (a, b) => a - b,
  mul: (a, b) => a * b,
  div: (a, b) => a / b,
  neg: (a) => -a,
};

function fold(name: Primitive, type: Type, operands: readonly Constant[]): Constant {
  const values = operands.map(({ value }) => value);
  const result = isFloat(operands[0]!.type)
    ? (floatFolders[name] ?? Math[name as "max"])(...(values as [number, number]))
    : integerFolders[name]!(BigInt(values[0]!), BigInt(values[1] ?? 0));
  if (type === "bool") return result ? TRUE : FALSE;
  return constant(type, type === "i32" ? BigInt.asIntN(32, result as bigint) : (result as number | bigint));
}

/** The index that an f64 was converted from. */
function indexBehind(expr: Expr): Expr | undefined {
  const isConversion = expr.kind === "operation" && expr.name === "convert" && expr.type === "f64";
  return isConversion && expr.operands[0]!.type === "index" ? expr.operands[0] : undefined;
}

/** Identities that hold for indices and bools, though not for floating point. */
function simplified(name: Primitive, a: Expr, b: Expr): Expr | undefined {
  if (a.type === "bool" && (name === "and" || name === "or")) {
    const neutral = name === "and" ? 1 : 0;
    if (a.kind === "constant") return a.value === neutral ? b : a;
    if (b.kind === "constant") return b.value === neutral ? a : b;
  }
  const [left, right] = [indexBehind(a), indexBehind(b)];
  if (left && right && name in comparisons) return operation(name, left, right);
  if (a === b && !isFloat(a.type)) {
    if (name in comparisons) return name === "eq" || name === "le" || name === "ge" ? TRUE : FALSE;
    if (name === "and" || name === "or" || name === "min" || name === "max") return a;
  }
  if (name === "mul" && (isConstant(a, 1) || isConstant(b, 1))) return isConstant(a, 1) ? b : a;
  if (a.type !== "index") return undefined;
  if (name === "add" && isConstant(a, 0)) return b;
  if ((name === "add" || name === "sub") && isConstant(b, 0)) return a;
  if (name === "div" && isConstant(b, 1)) return a;
  return name === "mul" && (isConstant(a, 0) || isConstant(b, 0)) ? index(0) : undefined;
}

export function operation(name: Primitive, first: Expr, second?: Operand): Expr {
  const operands = second === undefined ? [first] : [first, like(first, second)];
  const type = name in comparisons ? "bool" : first.type;
  if (operands.every((operand) => operand.kind === "constant")) return fold(name, type, operands);
  const simple = second === undefined ? undefined : simplified(name, first, operands[1]!);
  return simple ?? { kind: "operation", type, name, operands, vector: first.vector === true };
}

const binary =
  (name: Primitive) =>
  (a: Expr, b: Operand): Expr =>
    operation(name, a, b);

export const add = binary("add");
export const sub = binary("sub");
export const mul = binary("mul");
export const div = binary("div");
export const min = binary("min");
export const max = binary("max");
export const and = binary("and");
export const or = binary("or");
export const shl = binary("shl");
export const shr = binary("shr");
export const eq = binary("eq");
export const ne = binary("ne");
export const lt = binary("lt");
export const le = binary("le");
export const gt = binary("gt");
export const ge = binary("ge");
export const all = (conditions: readonly Expr[]): Expr => conditions.reduce(and, TRUE);
export const any = (conditions: readonly Expr[]): Expr => conditions.reduce(or, FALSE);

export function select(condition: Expr, chosen: Expr, otherwise: Operand): Expr {
  const other = like(chosen, otherwise);
  if (condition.kind === "constant") return condition.value ? chosen : other;
  return { kind: "operation", type: chosen.type, name: "select", operands: [condition, chosen, other] };
}

/** Precondition: a floating-point value that becomes an integer is whole and in range. */
export function convert(expr: Expr, type: NumberType): Expr {
  if (expr.type === type) return expr;
  if (expr.kind === "constant") return constant(type, expr.value);
  const original = indexBehind(expr);
  if (original !== undefined && type === "index") return original;
  return { kind: "operation", type, name: "convert", operands: [expr] };
}
