import { type Constant, type FloatType, type IntType, intConstant } from "@x/ir";
import { isDigit, isNameCode, MINUS, PLUS, type Scanner } from "./scanner";

/** Reads a decimal integer, wrapped to its type. */
export function readInt(scanner: Scanner, type: IntType): Constant {
  const { text, at: start } = scanner;
  const negative = text.charCodeAt(start) === MINUS;
  const first = negative ? start + 1 : start;
  let end = first;
  let value = 0;
  for (let code = text.charCodeAt(end); isDigit(code); code = text.charCodeAt(++end))
    value = value * 10 + code - 48;
  if (end === first || end - first > 9 || type.bits < 32 || isNameCode(text.charCodeAt(end))) {
    return intConstant(type, scanner.integer());
  }
  scanner.at = end;
  return { kind: "int", type, value: BigInt(negative ? -value : value) };
}

/** The value of an IEEE 754 binary16 pattern. */
function decodeHalf(bits: number): number {
  const sign = bits & 0x8000 ? -1 : 1;
  const exponent = (bits >> 10) & 31;
  const fraction = bits & 1023;
  if (exponent === 31) return fraction === 0 ? sign * Infinity : Number.NaN;
  return exponent === 0 ? sign * fraction * 2 ** -24 : sign * (1024 + fraction) * 2 ** (exponent - 25);
}

/** Reads a decimal number, a double's bits (`0x`), or another format's bits (`0xH`, `0xR`, `0xK`, `0xL`, `0xM`). */
export function readFloat(scanner: Scanner, type: FloatType): Constant {
  const start = scanner.at;
  do scanner.word();
  while (scanner.text.charCodeAt(scanner.at) === PLUS && scanner.accept(PLUS));
  const literal = scanner.text.slice(start, scanner.at);
  const [, format, digits] = /^0x([HRKLM]?)([\da-fA-F]{1,32})$/.exec(literal) ?? [];
  let value = Number(literal);
  if (digits !== undefined) {
    const bits = BigInt(`0x${digits}`);
    const view = new DataView(new ArrayBuffer(8));
    view.setBigUint64(0, format === "R" ? bits << 48n : bits);
    value =
      format === "H" ? decodeHalf(Number(bits)) : format === "R" ? view.getFloat32(0) : view.getFloat64(0);
  } else if (Number.isNaN(value)) {
    scanner.source.fail(start, `'${literal}' is not a floating-point number`);
  }
  if (type.bits > 64) return { kind: "unknown", type };
  return { kind: "float", type, value: type.bits === 32 ? Math.fround(value) : value };
}
