import { InputError } from "@x/base";
import { toDense } from "../arrays";
import type { EntryList } from "../entry-list";
import { isDense } from "../format";
import { tensorRecord } from "../records";
import { storedCount, type Tensor } from "../tensor";
import { unpack } from "../unpack";
import { filledValues, type Values, type ValueType } from "../values";
import { nearestF32 } from "./decimal";
import { noteNames } from "./notes";

/** Lines are joined into pieces of about this many characters. */
const pieceLength = 1 << 16;

/**
 * The Matrix Market text of a tensor of order at most 2, in pieces: an array file if every level is dense, and
 * otherwise a coordinate file. A vector is n×1. Reading it with the same value type gives the same values.
 */
export function* printMatrixMarket(tensor: Tensor): Generator<string> {
  const { shape, type } = tensorRecord(tensor);
  if (shape.length > 2) {
    throw new InputError({
      message: `Matrix Market cannot hold a tensor of order ${shape.length}`,
      help: "Use a .tns file.",
    });
  }
  const [rows = 1, columns = 1] = shape;
  const field = type === "complex" ? "complex" : type === "i32" || type === "i64" ? "integer" : "real";
  if (isDense(tensor.format)) {
    yield `%%MatrixMarket matrix array ${field} general\n${rows} ${columns}\n`;
    const values = toDense(tensor);
    yield* pieces(rows * columns, (at) =>
      showValue(type, values, (at % rows) * columns + Math.floor(at / rows)),
    );
  } else {
    yield `%%MatrixMarket matrix coordinate ${field} general\n${fillNote("%", tensor)}${rows} ${columns} ${storedCount(tensor)}\n`;
    yield* printEntries(unpack(tensor), shape.length === 1 ? "1 " : "");
  }
}

/**
 * The FROSTT text of a tensor, in pieces: a line for each stored entry. A comment gives the shape if the largest
 * coordinates don't.
 */
export function* printFrostt(tensor: Tensor): Generator<string> {
  const list = unpack(tensorRecord(tensor));
  const showsShape = list.coordinates.every((keys, dimension) => keys.includes(list.shape[dimension]! - 1));
  if (tensor.type === "complex") yield `# ${noteNames.complex}\n`;
  if (!showsShape) yield `# ${noteNames.sizes} ${list.shape.join(" ")}\n`;
  if (tensor.fill !== undefined && !isDense(tensor.format)) yield fillNote("#", tensor);
  yield* printEntries(list, "");
}

function fillNote(marker: string, { type, fill }: Tensor): string {
  if (fill === undefined) return "";
  const real = type === "complex" ? "f64" : type;
  return `${marker} ${noteNames.fill} ${showValue(real, filledValues(real, 1, fill), 0)}\n`;
}

function printEntries(list: EntryList, beforeValue: string): Generator<string> {
  return pieces(storedCount(list), (entry) => {
    let line = "";
    for (const keys of list.coordinates) line += `${keys[entry]! + 1} `;
    return line + beforeValue + showValue(list.type, list.values, entry);
  });
}

function* pieces(count: number, lineAt: (at: number) => string): Generator<string> {
  let piece = "";
  for (let at = 0; at < count; at++) {
    piece += `${lineAt(at)}\n`;
    if (piece.length < pieceLength) continue;
    yield piece;
    piece = "";
  }
  if (piece !== "") yield piece;
}

function showValue(type: ValueType, values: Values, position: number): string {
  switch (type) {
    case "i32":
    case "i64":
      return String(values[position]);
    case "f64":
      return showReal(values[position] as number, 2 ** 53);
    case "f32":
      return showReal(shortestF32(values[position] as number), 2 ** 24);
    case "complex":
      return `${showValue("f64", values, 2 * position)} ${showValue("f64", values, 2 * position + 1)}`;
  }
}

/** Past `exactIntegers` the shortest digits are not the exact integer, so they must not look like one. */
function showReal(value: number, exactIntegers: number): string {
  if (Math.abs(value) <= exactIntegers) return String(value);
  if (Number.isFinite(value)) return value.toExponential();
  return Number.isNaN(value) ? "nan" : value > 0 ? "inf" : "-inf";
}

function shortestF32(value: number): number {
  for (let digits = 6; digits < 9; digits++) {
    const text = value.toPrecision(digits);
    if (nearestF32(Number(text), () => text) === value) return Number(text);
  }
  return Number(value.toPrecision(9));
}
