import { InputError } from "@x/base";
import type { BinaryOperator, UnaryOperator, ValueType } from "./operators";

/** The type that operands are converted to, and the type of the result. */
export interface Signature {
  readonly operand: ValueType;
  readonly result: ValueType;
}

export function isInteger(type: ValueType): boolean {
  return type === "i32" || type === "i64";
}

/** The type in which values of two types meet. As in NumPy, an integer and an f32 meet in f64. */
export function commonType(a: ValueType, b: ValueType): ValueType {
  if (a === b) return a;
  if (a === "complex" || b === "complex") return "complex";
  return isInteger(a) && isInteger(b) ? "i64" : "f64";
}

const realPart = (type: ValueType): ValueType => (type === "complex" ? "f64" : type);

function refuse(operator: string, type: ValueType): never {
  throw new InputError({ message: `'${operator}' is not defined for ${type} values` });
}

export function unarySignature(operator: Exclude<UnaryOperator, "cast">, type: ValueType): Signature {
  switch (operator) {
    case "neg":
    case "conj":
      return { operand: type, result: type };
    case "abs":
    case "re":
    case "im":
    case "not":
      return { operand: type, result: realPart(type) };
    case "ceil":
    case "floor":
    case "round":
    case "sign":
    case "relu":
      return type === "complex" ? refuse(operator, type) : { operand: type, result: type };
    case "sqrt":
    case "expm1":
    case "log1p":
    case "sin":
    case "tan":
    case "asin":
    case "atan":
    case "sinh":
    case "tanh":
    case "exp":
    case "log":
    case "cos":
    case "acos":
    case "cosh": {
      const floating = isInteger(type) ? "f64" : type;
      return { operand: floating, result: floating };
    }
  }
}

export function binarySignature(operator: BinaryOperator, left: ValueType, right: ValueType): Signature {
  const type = commonType(left, right);
  switch (operator) {
    case "add":
    case "sub":
    case "mul":
    case "div":
    case "pow":
      return { operand: type, result: type };
    case "eq":
    case "ne":
      return { operand: type, result: realPart(type) };
    case "min":
    case "max":
    case "lt":
    case "le":
    case "gt":
    case "ge":
      return type === "complex" ? refuse(operator, type) : { operand: type, result: type };
    case "and":
    case "or":
    case "xor":
    case "shl":
    case "shr":
    case "shru":
      return isInteger(type) ? { operand: type, result: type } : refuse(operator, type);
  }
}
