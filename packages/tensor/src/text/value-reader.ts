import { exactIntegers } from "../duplicates";
import { fitsInteger, type Values, type ValueType } from "../values";
import { exactInteger, nearestF32 } from "./decimal";
import { quote, type Scanner } from "./scanner";

/** What a file says that its values are. Under `integer`, a field of digits alone must be held exactly. */
export type Field = "real" | "integer" | "complex" | "pattern";

/** Reads the value fields of an entry into a position of an array of the wanted type. */
export function readValue(
  scanner: Scanner,
  field: Field,
  type: ValueType,
  values: Values,
  position: number,
): void {
  const at = type === "complex" ? 2 * position : position;
  if (field === "pattern") values[at] = type === "i64" ? 1n : 1;
  else if (type === "i32" || type === "i64") values[at] = readInteger(scanner, type);
  else values[at] = readFloat(scanner, "a value", type, field === "integer");
  if (field !== "complex") return;
  const imaginary = readFloat(scanner, "an imaginary part", "complex", false);
  if (type === "complex") values[at + 1] = imaginary;
  else if (imaginary !== 0) {
    scanner.fail(
      `${type} cannot hold the imaginary part ${quote(scanner.field())}`,
      "Use the value type complex.",
    );
  }
}

function readFloat(scanner: Scanner, what: string, type: ValueType, exact: boolean): number {
  const nearest = scanner.readReal(what);
  const value = type === "f32" ? nearestF32(nearest, () => scanner.field()) : nearest;
  if (Math.abs(value) === Infinity) {
    if (/\d/.test(scanner.field()))
      scanner.fail(`${type} cannot hold ${quote(scanner.field())}, which is too large`);
    return value;
  }
  if (!exact || !(Math.abs(value) >= exactIntegers(type))) return value;
  const text = scanner.field();
  if (!/^[+-]?\d+$/.test(text)) scanner.sawLargeReal = true;
  else if (BigInt(text) !== BigInt(value)) {
    scanner.fail(
      `${type} cannot hold the integer ${quote(text)} exactly`,
      "Use the value type i64, or write the number with a decimal point to have it rounded.",
    );
  }
  return value;
}

function readInteger(scanner: Scanner, type: "i32" | "i64"): number | bigint {
  const nearest = scanner.readReal("a value");
  // With so few digits, a number that isn't an integer can't round to one, unless it underflows to zero.
  if ((nearest | 0) === nearest && scanner.fieldLength() <= (nearest === 0 ? 4 : 15))
    return type === "i32" ? nearest : BigInt(nearest);
  const value = exactInteger(scanner.field(), nearest);
  if (value === undefined)
    scanner.fail(`${type} cannot hold ${quote(scanner.field())}, which is not an integer`);
  if (!fitsInteger(type, value)) scanner.fail(`${type} cannot hold the integer ${quote(scanner.field())}`);
  return type === "i32" ? Number(value) : value;
}
