import type { Random } from "../random";

/** How one imagined author writes a function. */
export interface Style {
  readonly language: "c" | "cpp";
  /** Integer elements stay from 0 to 31, so that no sum overflows, whatever overlaps. */
  readonly element: "double" | "float" | "int" | "unsigned char";
  readonly counter: "int" | "long" | "short" | "size_t" | "unsigned" | "unsigned char";
  readonly size: "int" | "long" | "size_t" | "unsigned";
  /** `strided` gives each matrix a leading dimension, and `rows` takes a pointer to each row. */
  readonly subscripts: "flat" | "strided" | "macro" | "rows" | "vla";
  /** Where the arrays and sizes come from. `vectors` and `class` hold the arrays in `std::vector`s. */
  readonly holder: "parameters" | "restrict" | "struct" | "vectors" | "class";
  /** Counters and scalars are declared at the top, as in C89. */
  readonly declaresFirst: boolean;
  /** The function returns what those hold at the end. */
  readonly returnsLocals: boolean;
  readonly increment: "i++" | "++i" | "i += 1";
  readonly indent: string;
}

/** One seed in eight is C++, whose headers take long to compile. */
export function languageOf(seed: number): Style["language"] {
  return seed % 8 === 7 ? "cpp" : "c";
}

export function randomStyle(random: Random, language: Style["language"]): Style {
  const holder = random.pick<Style["holder"]>(
    language === "cpp"
      ? ["vectors", "vectors", "class"]
      : ["parameters", "parameters", "parameters", "restrict", "struct"],
  );
  const counter = random.pick<Style["counter"]>([
    ...new Array(8).fill("int"),
    ...(["long", "size_t", "size_t", "size_t", "unsigned", "short", "unsigned char"] as const),
  ]);
  const layouts: Style["subscripts"][] = ["flat", "flat", "strided", "macro"];
  if (language === "c") layouts.push("rows");
  if (holder === "parameters") layouts.push("vla", "vla");
  const declaresFirst = random.chance(0.3);
  return {
    language,
    element: random.pick(["double", "double", "double", "float", "float", "float", "int", "unsigned char"]),
    counter,
    size: counter === "short" || counter === "unsigned char" || random.chance(0.15) ? "int" : counter,
    subscripts: random.pick(layouts),
    holder,
    declaresFirst,
    returnsLocals: declaresFirst && random.chance(0.4),
    increment: random.pick(["i++", "i++", "++i", "++i", "i += 1"]),
    indent: random.pick(["  ", "  ", "    ", "\t"]),
  };
}

export function isReal({ element }: Style): boolean {
  return element === "double" || element === "float";
}

export function hasUnsignedBounds({ counter, size }: Style): boolean {
  return /unsigned|size_t/.test(counter + size);
}
