/** Comments in which a file keeps what its format has no place for. Other programs pass over them. */
import { fillField, type Tensor } from "../tensor";
import type { Fill, ValueType } from "../values";
import { parseReal } from "./decimal";
import { quote, type Scanner } from "./scanner";

export interface Notes {
  /** FROSTT has no complex values. After this note a value is two fields, as in Matrix Market. */
  complex?: boolean;
  sizes?: number[];
  fill?: Fill;
  /** MLIR's remark that the first two lines are a header. */
  extended?: boolean;
}

export const noteNames = {
  complex: "values: real imaginary",
  sizes: "tensor sizes:",
  fill: "absent entries:",
};

/** Moves to the next line that has fields, and reads the comments before it. */
export function readNotes(scanner: Scanner): Notes {
  const notes: Notes = {};
  for (; scanner.nextText() && scanner.atLineEnd(); scanner.skipLine()) {
    const text = scanner
      .peekLine()
      .replace(/^[%#]+/, "")
      .trim()
      .toLowerCase()
      .split(/\s+/)
      .join(" ");
    const after = (name: string) => (text.startsWith(`${name} `) ? text.slice(name.length + 1) : undefined);
    const [sizes, fill] = [after(noteNames.sizes), after(noteNames.fill)];
    if (text === noteNames.complex) notes.complex = true;
    if (text === "extended frostt format") notes.extended = true;
    if (sizes !== undefined && /^[\d ]+$/.test(sizes)) notes.sizes = sizes.split(" ").map(Number);
    if (fill !== undefined) {
      notes.fill = /^-?\d+$/.test(fill) ? BigInt(fill) : parseReal(fill);
      if (notes.fill === undefined)
        scanner.fail(`expected the value of absent entries, but found ${quote(fill)}`);
    }
  }
  return notes;
}

/** The fill of a tensor that is read. Throws an `InputError` if the file and the caller disagree. */
export function fillToRead(
  scanner: Scanner,
  type: ValueType,
  noted: Fill | undefined,
  given: Fill | undefined,
): Tensor["fill"] {
  const [own, wanted] = [fillField(type, noted).fill, fillField(type, given).fill];
  if (noted !== undefined && given !== undefined && !Object.is(own, wanted))
    scanner.fail(`the file says that absent entries are ${noted}, but they were given as ${given}`);
  return own ?? wanted;
}
