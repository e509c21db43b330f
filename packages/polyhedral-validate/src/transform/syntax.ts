import { InputError } from "@x/base";

/** A change to the order of a program's iterations. Loops are given by name. */
export type Transformation =
  | { readonly kind: "interchange" | "fuse"; readonly loops: readonly [string, string] }
  | {
      readonly kind: "permute";
      /** In their new order, outermost first. */
      readonly loops: readonly string[];
    }
  | { readonly kind: "reverse" | "parallel"; readonly loops: readonly [string] }
  | { readonly kind: "skew"; readonly loops: readonly [string, string]; readonly factor: bigint }
  | { readonly kind: "shift"; readonly loops: readonly [string]; readonly amount: bigint }
  | { readonly kind: "tile"; readonly loops: readonly string[]; readonly sizes: readonly bigint[] }
  | {
      readonly kind: "distribute";
      readonly loops: readonly [string];
      /** The lines or statements that start a new loop. If empty, all that can. */
      readonly before: readonly string[];
    }
  | { readonly kind: "unroll-and-jam"; readonly loops: readonly [string]; readonly factor: bigint }
  | {
      readonly kind: "vectorize";
      readonly loops: readonly [string];
      /** Undefined asks for the largest that is safe. */
      readonly width: bigint | undefined;
    }
  | {
      readonly kind: "schedule";
      readonly loops: readonly [];
      /** In isl notation. */
      readonly text: string;
    };

type Kind = Transformation["kind"];

const USAGE: Readonly<Record<Kind, string>> = {
  interchange: "interchange(LOOP, LOOP)",
  permute: "permute(LOOP, LOOP, ...)",
  reverse: "reverse(LOOP)",
  skew: "skew(OUTER, INNER[, FACTOR])",
  shift: "shift(LOOP, AMOUNT)",
  tile: "tile(LOOP, ..., SIZE[xSIZE...])",
  fuse: "fuse(LOOP, LOOP)",
  distribute: "distribute(LOOP[, LINE, ...])",
  "unroll-and-jam": "unroll-and-jam(LOOP, FACTOR)",
  parallel: "parallel(LOOP)",
  vectorize: "vectorize(LOOP[, WIDTH])",
  schedule: "schedule({ S12[i, j] -> [j, i] })",
};

/** Keyed by lower-case letters alone, so that `unroll_and_jam` and `unrollAndJam` are found too. */
const SPELLINGS: ReadonlyMap<string, Kind> = new Map([
  ...(Object.keys(USAGE) as Kind[]).map((kind) => [kind.replaceAll("-", ""), kind] as const),
  ["vectorise", "vectorize"],
  ["parallelize", "parallel"],
  ["parallelise", "parallel"],
]);

/** Sizes, factors and widths are at most this. */
export const MAX_SIZE: bigint = 1n << 30n;

function withArguments(kind: Kind, args: readonly string[], fail: (why: string) => never): Transformation {
  const count = (least: number, most = least): void => {
    if (args.length < least || args.length > most || args.includes("")) fail("the arguments don't fit");
  };
  const integer = (text: string, least = -MAX_SIZE): bigint =>
    /^[-+]?\d{1,12}$/.test(text) && BigInt(text) >= least && BigInt(text) <= MAX_SIZE
      ? BigInt(text)
      : fail(`${text} is not a whole number from ${least} to ${MAX_SIZE}`);
  const [first = "", second = "", third = "1"] = args;
  switch (kind) {
    case "interchange":
    case "fuse":
      count(2);
      return { kind, loops: [first, second] };
    case "permute":
      count(2, Number.POSITIVE_INFINITY);
      return { kind, loops: args };
    case "reverse":
    case "parallel":
      count(1);
      return { kind, loops: [first] };
    case "skew":
      count(2, 3);
      return { kind, loops: [first, second], factor: integer(third) };
    case "shift":
      count(2);
      return { kind, loops: [first], amount: integer(second) };
    case "tile": {
      count(2, Number.POSITIVE_INFINITY);
      const loops = args.slice(0, -1);
      const sizes = args
        .at(-1)!
        .split(/\s*x\s*/i)
        .map((size) => integer(size, 1n));
      if (sizes.length !== 1 && sizes.length !== loops.length) fail("give one size, or one for each loop");
      return { kind, loops, sizes: loops.map((_, index) => sizes[index] ?? sizes[0]!) };
    }
    case "distribute":
      count(1, Number.POSITIVE_INFINITY);
      return { kind, loops: [first], before: args.slice(1) };
    case "unroll-and-jam":
      count(2);
      return { kind, loops: [first], factor: integer(second, 1n) };
    case "vectorize":
      count(1, 2);
      return { kind, loops: [first], width: args.length === 1 ? undefined : integer(second, 1n) };
    case "schedule":
      return { kind, loops: [], text: args.join(", ") };
  }
}

/** Reads one transformation, such as `tile(i, j, 32)`. Throws `InputError`. */
export function parseTransformation(text: string): Transformation {
  const call = text.trim();
  if (/^[[{]/.test(call)) return { kind: "schedule", loops: [], text: call };
  const [, name = "", inside = ""] = /^([\w-]+)\s*\((.*)\)$/s.exec(call) ?? [];
  const kind = SPELLINGS.get(name.toLowerCase().replace(/[-_]/g, ""));
  if (kind === undefined) {
    throw new InputError({
      message: `"${call}" is not a transformation`,
      help: `the transformations are:\n${Object.values(USAGE)
        .map((usage) => `  ${usage}`)
        .join("\n")}`,
    });
  }
  const args = kind === "schedule" ? [inside] : inside.split(",").map((argument) => argument.trim());
  return withArguments(kind, args, (why) => {
    throw new InputError({ message: `${call}: ${why}`, help: `write ${USAGE[kind]}` });
  });
}
