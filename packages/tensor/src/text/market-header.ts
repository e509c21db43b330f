import { maxSize } from "../shape";
import type { Fill } from "../values";
import { readNotes } from "./notes";
import { quote, type Scanner } from "./scanner";
import type { Field } from "./value-reader";

export type Symmetry = "general" | "symmetric" | "skew-symmetric" | "hermitian";

/** The banner and the size line of a Matrix Market file. */
export interface MarketHeader {
  readonly layout: "coordinate" | "array";
  readonly field: Field;
  readonly symmetry: Symmetry;
  /** One size for a `vector` and two for a `matrix`. */
  readonly shape: readonly number[];
  /** How many entries the file lists. */
  readonly count: number;
  /** The number of the size line. */
  readonly line: number;
  readonly fill: Fill | undefined;
}

const bannerHelp = "The first line should be like '%%MatrixMarket matrix coordinate real general'.";
const fieldAliases = new Map([
  ["double", "real"],
  ["unsigned-integer", "integer"],
]);

export function readMarketHeader(scanner: Scanner): MarketHeader {
  const words = readBanner(scanner);
  const choose = <Word extends string>(
    what: string,
    word: string | undefined,
    choices: readonly Word[],
  ): Word =>
    choices.find((choice) => choice === word) ??
    scanner.fail(
      word === undefined ? `the banner lacks the ${what}` : `unknown ${what} ${quote(word)} in the banner`,
      `It can be ${choices.join(", ")}.`,
    );
  const object = choose("object", words[0], ["matrix", "vector"]);
  const layout = choose("layout", words[1], ["coordinate", "array"]);
  const field = choose<Field>("field", fieldAliases.get(words[2] ?? "") ?? words[2], [
    "real",
    "integer",
    "complex",
    "pattern",
  ]);
  const symmetry = choose<Symmetry>(
    "symmetry",
    words[3],
    object === "vector" ? ["general"] : ["general", "symmetric", "skew-symmetric", "hermitian"],
  );
  if (layout === "array" && field === "pattern")
    scanner.fail("an array file cannot have the field 'pattern'");
  scanner.skipLine();

  const { fill } = readNotes(scanner);
  if (!scanner.nextFields())
    scanner.fail("the file ends before the line with its sizes", undefined, scanner.line - 1);
  const { line } = scanner;
  const names = object === "vector" ? ["the length"] : ["the number of rows", "the number of columns"];
  const shape = names.map((name) => {
    const size = scanner.readNatural(name);
    return size <= maxSize
      ? size
      : scanner.fail(`${name}, ${quote(scanner.field())}, is past the limit of ${maxSize}`);
  });
  const [rows, columns = 1] = shape as [number, number?];
  if (symmetry !== "general" && rows !== columns)
    scanner.fail(`a ${symmetry} matrix must be square, but this one is ${rows}x${columns}`);
  const triangle = (rows * (symmetry === "skew-symmetric" ? rows - 1 : rows + 1)) / 2;
  const count =
    layout === "coordinate"
      ? scanner.readNatural("the number of entries")
      : symmetry === "general"
        ? rows * columns
        : triangle;
  scanner.endLine(`the sizes of this ${layout} file`);
  return { layout, field, symmetry, shape, count, line, fill };
}

/** The words after `%%MatrixMarket`, in lower case. Comments may come before it. */
function readBanner(scanner: Scanner): string[] {
  for (; scanner.nextText(); scanner.skipLine()) {
    const banner = /^%+\s*matrixmarket\s+(.*)/is.exec(scanner.peekLine());
    if (banner !== null) return banner[1]!.trim().toLowerCase().split(/\s+/);
    if (!scanner.atLineEnd()) scanner.fail("the Matrix Market banner is missing", bannerHelp);
  }
  return scanner.fail(
    scanner.line === 1 ? "the file is empty" : "the Matrix Market banner is missing",
    bannerHelp,
    1,
  );
}
