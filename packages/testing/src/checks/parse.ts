import { type ArithmeticType, DOUBLE, FLOAT, INT, integerType, LONG, UINT, ULONG, wrap } from "../c-types";

/** A C type, as far as a run-time check can tell. */
export type CType =
  | ArithmeticType
  | { readonly kind: "pointer"; readonly target: () => CType }
  | { readonly kind: "array"; readonly element: CType; readonly length: bigint }
  | {
      readonly kind: "record";
      readonly bytes: bigint;
      readonly member: (name: string) => { offset: bigint; type: CType } | undefined;
    };

/** A C expression without side effects, with `min` and `max` as operators. `a[i]` is `*(a + i)`, and `p->m` is `(*p).m`. */
export type Syntax =
  | { readonly kind: "literal"; readonly value: bigint; readonly type: ArithmeticType }
  | { readonly kind: "name"; readonly name: string }
  | { readonly kind: "unary"; readonly operator: string; readonly operand: Syntax }
  | { readonly kind: "binary"; readonly operator: string; readonly left: Syntax; readonly right: Syntax }
  | { readonly kind: "choice"; readonly test: Syntax; readonly yes: Syntax; readonly no: Syntax }
  | { readonly kind: "cast"; readonly type: CType; readonly operand: Syntax }
  | { readonly kind: "member"; readonly record: Syntax; readonly name: string }
  | { readonly kind: "sizeof"; readonly of: Syntax };

/** The text is not C, or is C that does not fit the variables. */
export class InvalidExpression extends Error {}

const LEVELS = ["||", "&&", "|", "^", "&", "== !=", "< <= > >=", "<< >>", "+ -", "* / %"].map((level) =>
  level.split(" "),
);
const KEYWORD = /^(const|void|(un)?signed|char|short|int|long|float|double|__int128)$/;
const TYPEDEF = /^(?:__)?(u?)int(8|16|32|64|128|ptr)_t$|^(s?size|ptrdiff)_t$|^__(U?)INTPTR_TYPE__$/;

export function parseExpression(text: string): Syntax {
  const parser = new Parser(
    text.replace(/\/\*.*?\*\//g, " ").match(/\w+|->|&&|\|\||<<|>>|[<>=!]=|\S/g) ?? [],
  );
  const syntax = parser.choice();
  parser.expect(undefined);
  return syntax;
}

class Parser {
  #at = 0;

  constructor(readonly tokens: readonly string[]) {}

  take(token: string | undefined): boolean {
    if (this.tokens[this.#at] !== token) return false;
    this.#at++;
    return true;
  }

  expect(token: string | undefined): void {
    if (!this.take(token))
      throw new InvalidExpression(`expected ${token ?? "the end"}, not ${this.tokens[this.#at]}`);
  }

  choice(): Syntax {
    const test = this.#binary(0);
    if (!this.take("?")) return test;
    const yes = this.choice();
    this.expect(":");
    return { kind: "choice", test, yes, no: this.choice() };
  }

  #binary(level: number): Syntax {
    if (level === LEVELS.length) return this.#unary();
    let left = this.#binary(level + 1);
    for (;;) {
      const operator = LEVELS[level]!.find((candidate) => this.take(candidate));
      if (!operator) return left;
      left = { kind: "binary", operator, left, right: this.#binary(level + 1) };
    }
  }

  #unary(): Syntax {
    const operator = [..."-+!~*&"].find((candidate) => this.take(candidate));
    if (operator) return { kind: "unary", operator, operand: this.#unary() };
    if (this.take("sizeof")) {
      const type = this.#bracketedType();
      const zero: Syntax = { kind: "literal", value: 0n, type: INT };
      return { kind: "sizeof", of: type ? { kind: "cast", type, operand: zero } : this.#unary() };
    }
    const type = this.#bracketedType();
    return type ? { kind: "cast", type, operand: this.#unary() } : this.#postfix();
  }

  #bracketedType(): CType | undefined {
    const startsType = (token = "") => KEYWORD.test(token) || TYPEDEF.test(token);
    if (!startsType(this.tokens[this.#at + 1]) || !this.take("(")) return undefined;
    const words: string[] = [];
    while (startsType(this.tokens[this.#at])) words.push(this.tokens[this.#at++]!);
    let type: CType = namedType(words);
    while (this.take("*")) {
      const target: CType = type;
      type = { kind: "pointer", target: () => target };
    }
    this.expect(")");
    return type;
  }

  #postfix(): Syntax {
    let syntax = this.#primary();
    const target = (operand: Syntax): Syntax => ({ kind: "unary", operator: "*", operand });
    for (;;) {
      if (this.take("[")) {
        syntax = target({ kind: "binary", operator: "+", left: syntax, right: this.choice() });
        this.expect("]");
      } else if (this.take("->"))
        syntax = { kind: "member", record: target(syntax), name: this.tokens[this.#at++]! };
      else if (this.take(".")) syntax = { kind: "member", record: syntax, name: this.tokens[this.#at++]! };
      else return syntax;
    }
  }

  #primary(): Syntax {
    if (this.take("(")) {
      const inner = this.choice();
      this.expect(")");
      return inner;
    }
    const token = this.tokens[this.#at++] ?? "the end";
    if ((token === "min" || token === "max") && this.take("(")) {
      let left = this.choice();
      while (this.take(",")) left = { kind: "binary", operator: token, left, right: this.choice() };
      this.expect(")");
      return left;
    }
    if (/^[A-Za-z_]\w*$/.test(token)) return { kind: "name", name: token };
    const [, digits, suffix] = /^(0x[\da-f]+|\d+)([ul]*)$/.exec(token.toLowerCase()) ?? [];
    if (!digits) throw new InvalidExpression(`unexpected ${token}`);
    return literal(BigInt(digits), suffix!, digits.startsWith("0x"));
  }
}

/** A literal has the first type of its list that can hold it (C11 6.4.4.1). */
function literal(value: bigint, suffix: string, hexadecimal: boolean): Syntax {
  const type = [INT, UINT, LONG, ULONG].find(
    (candidate) =>
      wrap(value, candidate) === value &&
      (candidate.bits === 64 || !suffix.includes("l")) &&
      (suffix.includes("u") ? !candidate.signed : candidate.signed || hexadecimal),
  );
  if (!type) throw new InvalidExpression(`${value} is too large for any integer type`);
  return { kind: "literal", value, type };
}

function namedType(words: readonly string[]): ArithmeticType {
  for (const word of words) {
    if (!TYPEDEF.test(word)) continue;
    return integerType(Number(/\d+/.exec(word)?.[0] ?? 64), !/^(__)?u|^size/i.test(word));
  }
  if (words.includes("double")) return DOUBLE;
  if (words.includes("float")) return FLOAT;
  const widths = { void: 8, char: 8, short: 16, long: 64, __int128: 128 };
  const bits = Object.entries(widths).find(([word]) => words.includes(word))?.[1] ?? 32;
  return integerType(bits, !words.includes("unsigned"));
}
