import { InputError } from "@x/base";

export interface Token {
  readonly kind: "number" | "name" | "symbol" | "end";
  /** Keywords are symbols, in lower case, and each operator has one spelling. */
  readonly text: string;
  readonly offset: number;
}

/** Words that isl reserves, in any letter case. */
export const KEYWORDS: readonly string[] =
  "exists and or implies not infty infinity nan min max rat true false ceild floord mod ceil floor".split(
    " ",
  );

const SPELLINGS: Readonly<Record<string, string>> = {
  "&&": "and",
  "&": "and",
  "/\\": "and",
  "||": "or",
  "|": "or",
  "\\/": "or",
  "!": "not",
  "%": "mod",
  "==": "=",
};

const TOKEN =
  /(\s+|#[^\r\n]*)|(\d+)|([A-Za-z_]\w*'*)|(->|[<>=!]=|&&|\|\||\/\\|\\\/|\/\/|[-+*/%<>=!&|()[\]{},:;])|(.)/gsu;

const MOST_NESTING = 200;

/** A cursor over the tokens of a text in isl's notation. */
export class Tokens {
  readonly #tokens: Token[] = [];
  #position = 0;
  #depth = 0;

  constructor(
    private readonly source: string,
    private readonly file: string | undefined,
  ) {
    for (const { 0: text, 1: blank, 2: number, 3: name, 5: stray, index: offset } of source.matchAll(TOKEN)) {
      if (blank !== undefined) continue;
      if (stray !== undefined) this.fail(`unexpected character '${stray}'`, { kind: "symbol", text, offset });
      if (number !== undefined) this.#tokens.push({ kind: "number", text, offset });
      else if (name !== undefined && !KEYWORDS.includes(name.toLowerCase()))
        this.#tokens.push({ kind: "name", text, offset });
      else this.#tokens.push({ kind: "symbol", text: SPELLINGS[text] ?? text.toLowerCase(), offset });
    }
    this.#tokens.push({ kind: "end", text: "", offset: source.trimEnd().length });
  }

  peek(ahead = 0): Token {
    return this.#tokens[Math.min(this.#position + ahead, this.#tokens.length - 1)]!;
  }

  next(): Token {
    const token = this.peek();
    this.#position++;
    return token;
  }

  accept(symbol: string): boolean {
    const found = this.peek().text === symbol;
    if (found) this.#position++;
    return found;
  }

  expect(symbol: string): void {
    if (!this.accept(symbol)) this.expected(`'${symbol}'`);
  }

  name(): Token {
    return this.peek().kind === "name" ? this.next() : this.expected("a name");
  }

  /** One or more items with commas between them. */
  list<T>(item: () => T): T[] {
    const items = [item()];
    while (this.accept(",")) items.push(item());
    return items;
  }

  /** Reads something that can contain itself, refusing a depth that would overflow the stack. */
  nested<T>(read: () => T): T {
    if (++this.#depth > MOST_NESTING) this.fail(`nested more than ${MOST_NESTING} deep`);
    const result = read();
    this.#depth--;
    return result;
  }

  expected(what: string): never {
    const { kind, text } = this.peek();
    return this.fail(`expected ${what}, found ${kind === "end" ? "the end of the text" : `'${text}'`}`);
  }

  fail(message: string, { offset }: Token = this.peek()): never {
    const before = this.source
      .slice(0, offset)
      .replace(/^\uFEFF/, "")
      .split(/\r\n|\r|\n/);
    const start = before.at(-1)!;
    const rest = this.source.slice(offset).split(/[\r\n]/, 1)[0]!;
    const lead = start.slice(-60).replaceAll("\t", " ");
    const help = `  ${lead}${rest.slice(0, 40)}\n  ${" ".repeat(lead.length)}^`;
    throw new InputError({ file: this.file, line: before.length, column: start.length + 1, message, help });
  }
}
