import { InputError } from "@x/base";
import { UNBOUNDED } from "../expression";

/** An expression as written. Constants get their width from their surroundings later. */
export type Syntax = { readonly column: number } & (
  | { readonly kind: "number"; readonly value: bigint; readonly width: number | undefined }
  | { readonly kind: "name"; readonly name: string }
  | {
      readonly kind: "cast";
      readonly op: string;
      readonly operand: Syntax;
      readonly from: number | undefined;
      readonly to: number;
    }
  | {
      readonly kind: "chain";
      readonly op: string;
      readonly operands: Syntax[];
      readonly flags: string[];
      readonly loop?: string;
    }
);

const MAX_NESTING = 500;

const NAME = /[%@](?:"[^"]*"|[-\w$.]+)(?:#\d+)?|[A-Za-z_][\w$.]*/y;
const TYPE = /(?:i[1-9]\d{0,6}|int|ptr(?: addrspace\(\d+\))?)(?![\w.])/y;
const OPERATOR = /\+|\*|\/u|(?:umin_seq|[su]max|[su]min)\b/y;

export function syntaxError(text: string, column: number, message: string): InputError {
  const excerpt = text.slice(Math.max(column - 41, 0), column + 39).replace(/\s/g, " ");
  return new InputError({
    line: 1,
    column,
    message,
    help: `${excerpt}\n${"^".padStart(Math.min(column, 41))}`,
  });
}

export function readSyntax(text: string): Syntax {
  let position = 0;
  const skipSpace = (): void => {
    while (/\s/.test(text[position] ?? "")) position++;
  };
  const accept = (pattern: RegExp): string | undefined => {
    skipSpace();
    pattern.lastIndex = position;
    const match = pattern.exec(text)?.[0];
    position += match?.length ?? 0;
    return match;
  };
  const fail = (message: string): never => {
    throw syntaxError(text, position + 1, message);
  };
  const expect = (pattern: RegExp, what: string): string => accept(pattern) ?? fail(`expected ${what}`);
  const widthOf = (type: string): number | undefined =>
    type === "int" ? UNBOUNDED : type[0] === "i" ? Number(type.slice(1)) : undefined;
  const flags = (): string[] => {
    const found: string[] = [];
    for (let flag = accept(/<n[su]?w>/y); flag !== undefined; flag = accept(/<n[su]?w>/y)) found.push(flag);
    return found;
  };

  const expression = (depth: number): Syntax => {
    if (depth > MAX_NESTING) fail(`the expression nests more than ${MAX_NESTING} deep`);
    skipSpace();
    const column = position + 1;
    if (accept(/\{/y)) {
      const operands = [expression(depth + 1)];
      while (accept(/,\s*\+\s*,/y)) operands.push(expression(depth + 1));
      expect(/\}/y, "`,+,` or `}`");
      const written = flags();
      expect(/</y, "the recurrence's loop, as in `<%loop>`");
      const loop = expect(NAME, "a loop's name");
      expect(/>/y, "`>`");
      return { kind: "chain", op: "recurrence", operands, flags: written, loop, column };
    }
    if (accept(/\(/y)) return parenthesised(column, depth + 1);
    const type = accept(/(?:i[1-9]\d{0,6}|int)(?=\s+(?:-?\d|true|false))/y);
    const number = accept(/-?\d+|(?:true|false)\b/y);
    if (number === "true" || number === "false")
      return { kind: "number", value: BigInt(number === "true"), width: 1, column };
    if (number !== undefined)
      return { kind: "number", value: BigInt(number), width: type ? widthOf(type) : undefined, column };
    return { kind: "name", name: expect(NAME, "an expression"), column };
  };

  const parenthesised = (column: number, depth: number): Syntax => {
    const cast = accept(/(?:trunc|zext|sext|ptrtoint)\b/y);
    if (cast !== undefined) {
      const from = widthOf(expect(TYPE, "a type such as `i32`"));
      const operand = expression(depth);
      expect(/to\b/y, "`to`");
      const to = widthOf(expect(TYPE, "a type such as `i64`")) ?? fail("a cast gives an integer");
      expect(/\)/y, "`)`");
      return { kind: "cast", op: cast, operand, from, to, column };
    }
    const operands = [expression(depth)];
    let op: string | undefined;
    for (let next = accept(OPERATOR); next !== undefined; next = accept(OPERATOR)) {
      if (op !== undefined && (next !== op || op === "/u"))
        fail(`\`${next}\` after \`${op}\` needs parentheses`);
      op = next;
      operands.push(expression(depth));
    }
    expect(/\)/y, "an operator or `)`");
    return op === undefined ? operands[0]! : { kind: "chain", op, operands, flags: flags(), column };
  };

  const root = expression(0);
  skipSpace();
  return position < text.length
    ? fail("expected the end of the expression; each operation has its own parentheses")
    : root;
}
