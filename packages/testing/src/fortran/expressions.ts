// Evaluates the checks and trip counts of a report on Fortran.

type Operation = (a: number, b: number) => number;

/** By precedence, loosest first. Truth is 1 or 0. */
const LEVELS: readonly Readonly<Record<string, Operation>>[] = [
  { ".or.": (a, b) => a | b },
  { ".and.": (a, b) => a & b },
  {
    "==": (a, b) => +(a === b),
    "/=": (a, b) => +(a !== b),
    "<": (a, b) => +(a < b),
    "<=": (a, b) => +(a <= b),
    ">": (a, b) => +(a > b),
    ">=": (a, b) => +(a >= b),
  },
  { "+": (a, b) => a + b, "-": (a, b) => a - b },
  { "*": (a, b) => a * b, "/": (a, b) => Math.trunc(a / b) },
];

const INTRINSICS: Readonly<Record<string, (...values: number[]) => number>> = {
  int: (value) => value!,
  min: Math.min,
  max: Math.max,
  mod: (a, b) => a! % b!,
  merge: (a, b, test) => (test ? a! : b!),
};

/**
 * Throws if the text is not such an expression.
 * @param lookUp Gives the value of a variable, or of an inquiry such as `size(a, 1)`.
 */
export function evaluateFortran(text: string, lookUp: (name: string) => number): number {
  const tokens = text.match(/(size|lbound)\([^)]*\)|\.[a-z]+\.|\d+(_\d+)?|[a-z]\w*|[<>/=]=|\S/g) ?? [];
  const expect = (token: string): void => {
    if (tokens.shift() !== token) throw new Error(`expected ${token} in ${text}`);
  };
  const primary = (): number => {
    const token = tokens.shift() ?? "";
    if (token === "-") return -level(LEVELS.length - 1);
    if (/^\d/.test(token)) return Number.parseInt(token, 10);
    if (/^\.(true|false)\.$/.test(token)) return Number(token === ".true.");
    if (token !== "(" && tokens[0] !== "(") return lookUp(token);
    if (token !== "(") expect("(");
    const values = [level(0)];
    while (tokens[0] === "," && tokens.shift()) values.push(level(0));
    expect(")");
    if (token !== "(" && !Object.hasOwn(INTRINSICS, token))
      throw new Error(`${token} is no intrinsic, in ${text}`);
    return token === "(" ? values[0]! : INTRINSICS[token]!(...values);
  };
  const level = (depth: number): number => {
    if (depth === LEVELS.length) return primary();
    let value = level(depth + 1);
    while (Object.hasOwn(LEVELS[depth]!, tokens[0] ?? ""))
      value = LEVELS[depth]![tokens.shift()!]!(value, level(depth + 1));
    return value;
  };
  const value = level(0);
  if (tokens.length > 0) throw new Error(`unexpected ${tokens[0]} in ${text}`);
  return value;
}
