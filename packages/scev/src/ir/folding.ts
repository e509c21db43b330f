import {
  type Constant,
  constantAt,
  type FloatPredicate,
  type GlobalVariable,
  type Type,
  type Value,
} from "@x/ir";
import { reading } from "../expression";
import { compareConstants, isEquality, type Predicate } from "../reason/predicate";
import { type Computed, widthOf } from "./operations";

/** An integer in its signed reading, a floating-point number, or an address in a global. */
export type Known = bigint | number | { readonly global: GlobalVariable; readonly offset: bigint };

/** The result of an operation on known operands. Where that is poison, any value may come out. */
export function foldOperation(value: Computed, operands: readonly Known[]): Known | undefined {
  const [a, b] = operands;
  if (value.op === "select") return a === 0n ? operands[2] : b;
  if (value.op === "icmp") {
    const holds = compareKnown(value.predicate, a!, b!, widthOf(value.operands[0]));
    return holds === undefined ? undefined : holds ? -1n : 0n;
  }
  if (typeof a === "object") return foldAddress(value, a, operands.slice(1));
  if (typeof a === "number") return foldFloat(value, a, b as number);
  if (typeof a !== "bigint") return undefined;
  if (value.op === "sitofp") return value.type.text === "double" ? Number(a) : undefined;
  if (value.type.kind !== "int") return undefined;
  const result = foldInteger(value, a, b as bigint, widthOf(value.operands[0]!));
  return result === undefined ? undefined : reading(result, value.type.bits, "signed");
}

function foldInteger(value: Computed, a: bigint, b: bigint, width: number): bigint | undefined {
  const unsigned = (bits: bigint): bigint => reading(bits, width, "unsigned");
  switch (value.op) {
    case "add":
      return a + b;
    case "sub":
      return a - b;
    case "mul":
      return a * b;
    case "and":
      return a & b;
    case "or":
      return a | b;
    case "xor":
      return a ^ b;
    case "sdiv":
    case "srem":
    case "udiv":
    case "urem": {
      const [x, y] = value.op[0] === "s" ? [a, b] : [unsigned(a), unsigned(b)];
      return y === 0n ? undefined : value.op.endsWith("div") ? x / y : x % y;
    }
    case "shl":
    case "lshr":
    case "ashr":
      if (unsigned(b) >= width) return undefined;
      return value.op === "shl" ? a << b : (value.op === "ashr" ? a : unsigned(a)) >> b;
    case "trunc":
    case "sext":
      return a;
    case "zext":
      return unsigned(a);
    default:
      return undefined;
  }
}

function compareFloats(predicate: FloatPredicate, a: number, b: number): boolean {
  if (predicate === "true" || predicate === "false") return predicate === "true";
  if (Number.isNaN(a) || Number.isNaN(b)) return predicate[0] === "u";
  const answers = {
    eq: a === b,
    ne: a !== b,
    gt: a > b,
    ge: a >= b,
    lt: a < b,
    le: a <= b,
    rd: true,
    no: false,
  };
  return answers[predicate.slice(1) as keyof typeof answers];
}

/** Fast-math flags allow other results, so they stop the folding. */
function foldFloat(value: Computed, a: number, b: number): Known | undefined {
  if (value.flags !== 0) return undefined;
  if (value.op === "fcmp") return compareFloats(value.predicate, a, b) ? -1n : 0n;
  const results: Partial<Record<Computed["op"], number>> = {
    fadd: a + b,
    fsub: a - b,
    fmul: a * b,
    fdiv: a / b,
    fpext: a,
    fptrunc: a,
  };
  const result = results[value.op];
  if (result === undefined) return undefined;
  return value.type.text === "double"
    ? result
    : value.type.text === "float"
      ? Math.fround(result)
      : undefined;
}

function foldAddress(
  value: Computed,
  { global, offset }: Known & object,
  indices: readonly Known[],
): Known | undefined {
  if (value.op === "bitcast") return { global, offset };
  if (value.op === "load") {
    const contents =
      global.constant && !global.interposable && !value.volatile ? global.initializer() : undefined;
    return contents && readConstant(contents, offset, value.type);
  }
  if (value.op !== "getelementptr") return undefined;
  const moved = value.steps.reduce(
    (total, step, index) =>
      total + (step.kind === "field" ? step.offset : step.stride * (indices[index] as bigint)),
    offset,
  );
  return { global, offset: moved };
}

/** Undefined if either operand is a pointer that can't be told from the other. */
export function compareKnown(predicate: Predicate, a: Known, b: Known, width: number): boolean | undefined {
  if (typeof a === "bigint" && typeof b === "bigint") return compareConstants(predicate, a, b, width);
  const isInside = (known: Known): known is Known & object =>
    typeof known === "object" &&
    known.global.defined &&
    known.offset >= 0n &&
    known.offset <= known.global.valueType.size;
  if (isInside(a) && isInside(b) && a.global === b.global && predicate[0] !== "s") {
    return compareConstants(predicate, a.offset, b.offset, width);
  }
  return isInside(a) && b === 0n && isEquality(predicate) ? predicate === "ne" : undefined;
}

export function foldConstant(value: Value): Known | undefined {
  if (value.kind === "expression") {
    const operands = value.operands.flatMap((operand) => foldConstant(operand) ?? []);
    return operands.length === value.operands.length ? foldOperation(value, operands) : undefined;
  }
  if (value.kind === "int" || value.kind === "float") return value.value;
  if (value.kind === "null") return 0n;
  return value.kind === "global" ? { global: value, offset: 0n } : undefined;
}

function readConstant(contents: Constant, offset: bigint, type: Type): Known | undefined {
  const part = constantAt(contents, offset, type);
  if (part?.kind === "zero") return type.kind === "int" ? 0n : undefined;
  return part && foldConstant(part);
}
