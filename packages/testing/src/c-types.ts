/** An arithmetic type of C on a target with a 64-bit `long`. */
export interface ArithmeticType {
  readonly kind: "integer" | "float";
  readonly name: string;
  readonly bits: number;
  readonly signed: boolean;
}

export function integerType(bits: number, signed: boolean): ArithmeticType {
  const base = { 8: "char", 16: "short", 32: "int", 64: "long" }[bits] ?? `__int${bits}`;
  const sign = signed ? (bits === 8 ? "signed " : "") : "unsigned ";
  return { kind: "integer", name: sign + base, bits, signed };
}

export const SCHAR = integerType(8, true);
export const UCHAR = integerType(8, false);
export const SHORT = integerType(16, true);
export const USHORT = integerType(16, false);
export const INT = integerType(32, true);
export const UINT = integerType(32, false);
export const LONG = integerType(64, true);
export const ULONG = integerType(64, false);
export const FLOAT: ArithmeticType = { kind: "float", name: "float", bits: 32, signed: true };
export const DOUBLE: ArithmeticType = { kind: "float", name: "double", bits: 64, signed: true };

/** The integer promotions (C11 6.3.1.1). */
export function promoted(type: ArithmeticType): ArithmeticType {
  return type.bits < 32 ? INT : type;
}

/** The usual arithmetic conversions (C11 6.3.1.8). */
export function commonType(left: ArithmeticType, right: ArithmeticType): ArithmeticType {
  const [a, b] = [promoted(left), promoted(right)];
  if (a.kind !== b.kind) return a.kind === "float" ? a : b;
  if (a.bits !== b.bits) return a.bits > b.bits ? a : b;
  return a.signed ? b : a;
}

/** The value that an integer takes when it is converted to `type`. */
export function wrap(value: bigint, type: Pick<ArithmeticType, "bits" | "signed">): bigint {
  return type.signed ? BigInt.asIntN(type.bits, value) : BigInt.asUintN(type.bits, value);
}
