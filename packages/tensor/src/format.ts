import { InputError } from "@x/base";

/**
 * How one level stores its coordinates. A compressed level directly above a singleton one repeats
 * coordinates, once for each entry below; every other level holds each coordinate once for each parent.
 */
export type LevelKind = "dense" | "compressed" | "singleton";

/** A storage format: level `l` has kind `levels[l]` and stores dimension `order[l]`. */
export interface Format {
  readonly levels: readonly LevelKind[];
  readonly order: readonly number[];
}

/** A {@link Format}, or its name as {@link parseFormat} reads it. */
export type FormatLike = Format | string;

const matrixFormats = new Map([
  ["csr", "ds"],
  ["csc", "ds:1,0"],
  ["dcsr", "ss"],
  ["dcsc", "ss:1,0"],
]);

const uniformFormats = new Map<string, (level: number) => LevelKind>([
  ["dense", () => "dense"],
  ["csf", () => "compressed"],
  ["coo", (level) => (level === 0 ? "compressed" : "singleton")],
]);

/**
 * The format of a tensor with `order` dimensions that is called `dense`, `csr`, `csc`, `dcsr`, `dcsc`, `coo` or
 * `csf`, or spelt with a letter for each level (`d` dense, `s` compressed). The order of the levels may follow: `ds:1,0` is CSC.
 */
export function parseFormat(format: FormatLike, order: number): Format {
  if (typeof format !== "string") {
    if (Array.isArray(format?.levels) && Array.isArray(format.order) && format.levels.every(isLevelKind))
      return checked(format, order);
    throw new InputError({
      message:
        "a format is a name, or a record of 'levels' (dense, compressed or singleton) and their 'order'",
    });
  }
  const name = format.trim().toLowerCase();
  const [kinds = "", permutation, ...excess] = (matrixFormats.get(name) ?? name).split(":");
  const uniform = uniformFormats.get(kinds);
  if (excess.length > 0 || (uniform === undefined && !/^[ds]+$/.test(kinds))) {
    throw new InputError({
      message: `unknown format '${format}'`,
      help: "Use dense, csr, csc, dcsr, coo, csf, or a letter for each level (d dense, s compressed) with an optional order, as in ds:1,0.",
    });
  }
  const levels =
    uniform === undefined
      ? [...kinds].map((letter) => (letter === "d" ? "dense" : "compressed"))
      : Array.from({ length: order }, (_, level) => uniform(level));
  const dimensions = permutation
    ?.split(",")
    .map((digits) => (/^\s*\d+\s*$/.test(digits) ? Number(digits) : -1));
  return checked({ levels, order: dimensions ?? levels.map((_, level) => level) }, order, format);
}

function isLevelKind(kind: unknown): boolean {
  return kind === "dense" || kind === "compressed" || kind === "singleton";
}

function checked(format: Format, order: number, name?: string): Format {
  const { levels, order: dimensions } = format;
  if (levels.length !== order) {
    throw new InputError({
      message: `format '${name ?? formatName(format)}' is for tensors of order ${levels.length}, but this one has order ${order}`,
    });
  }
  if (dimensions.length !== order || !levels.every((_, dimension) => dimensions.includes(dimension))) {
    throw new InputError({
      message: `the order in format '${name ?? formatName(format)}' must list each of 0 to ${order - 1} once`,
    });
  }
  const first = levels.indexOf("singleton");
  if (
    first >= 0 &&
    (levels[first - 1] !== "compressed" || levels.slice(first).some((kind) => kind !== "singleton"))
  ) {
    throw new InputError({ message: "singleton levels must come last, below a compressed level" });
  }
  return format;
}

/** The usual name of a format. Only singleton levels outside COO (`q`) have no spelling in {@link parseFormat}. */
export function formatName({ levels, order }: Format): string {
  const letters = levels.map((kind) => ({ dense: "d", compressed: "s", singleton: "q" })[kind]).join("");
  const suffix = order.every((dimension, level) => dimension === level) ? "" : `:${order.join(",")}`;
  for (const [name, spelling] of matrixFormats) if (spelling === letters + suffix) return name;
  for (const [name, kindAt] of uniformFormats) {
    if (levels.every((kind, level) => kind === kindAt(level))) return name + suffix;
  }
  return letters + suffix;
}

/** Whether a format stores every element. */
export function isDense({ levels }: Format): boolean {
  return levels.every((kind) => kind === "dense");
}

/** Whether two formats store tensors in the same way. */
export function sameFormat(a: Format, b: Format): boolean {
  return (
    a.levels.length === b.levels.length &&
    a.levels.every((kind, level) => kind === b.levels[level] && a.order[level] === b.order[level])
  );
}
