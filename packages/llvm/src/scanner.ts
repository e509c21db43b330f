import type { Source } from "./source";

// Character codes. The end of the text reads as END.
export const END = -1;
export const NEWLINE = 10;
export const BANG = 33;
export const QUOTE = 34;
export const HASH = 35;
export const PERCENT = 37;
export const OPEN_PAREN = 40;
export const CLOSE_PAREN = 41;
export const STAR = 42;
export const PLUS = 43;
export const COMMA = 44;
export const MINUS = 45;
const DOT = 46;
export const COLON = 58;
const SEMICOLON = 59;
export const LESS = 60;
export const EQUALS = 61;
export const GREATER = 62;
export const AT = 64;
export const OPEN_BRACKET = 91;
export const CLOSE_BRACKET = 93;
export const OPEN_BRACE = 123;
export const BAR = 124;
export const CLOSE_BRACE = 125;

export function isDigit(code: number): boolean {
  return code >= 48 && code <= 57;
}

export function isLetter(code: number): boolean {
  return (code >= 97 && code <= 122) || (code >= 65 && code <= 90);
}

/** `[-a-zA-Z$._0-9]`, the commonest first. */
export function isNameCode(code: number): boolean {
  if (code >= 97) return code <= 122;
  if (code >= 65) return code <= 90 || code === 95;
  return code >= 48 ? code <= 57 : code === DOT || code === MINUS || code === 36;
}

/** The bytes of a string literal's contents, in which `\XX` is a byte and `\\` a backslash. */
export function unescapeBytes(raw: string): Uint8Array {
  const bytes = new TextEncoder().encode(raw);
  let length = 0;
  for (let k = 0; k < bytes.length; k++) {
    if (bytes[k] !== 92) bytes[length++] = bytes[k]!;
    else if (bytes[k + 1] === 92) bytes[length++] = bytes[++k]!;
    else bytes[length++] = Number.parseInt(String.fromCharCode(bytes[++k] ?? 0, bytes[++k] ?? 0), 16);
  }
  return bytes.subarray(0, length);
}

/** A cursor in IR text. Every method that reads a token first skips blanks and comments. */
export class Scanner {
  readonly text: string;

  constructor(
    readonly source: Source,
    public at: number,
  ) {
    this.text = source.text;
  }

  /** The first character of the next token. */
  peek(): number {
    const { text, at } = this;
    // Nearly every token follows at once, or after one space.
    if (at + 1 < text.length) {
      const first = text.charCodeAt(at);
      if (first > 32 && first !== SEMICOLON) return first;
      const second = first === 32 ? text.charCodeAt(at + 1) : SEMICOLON;
      if (second > 32 && second !== SEMICOLON) {
        this.at = at + 1;
        return second;
      }
    }
    let code = this.peekInLine();
    while (code === NEWLINE) {
      this.at++;
      code = this.peekInLine();
    }
    return code;
  }

  /** Like `peek`, but stops at the end of the line. */
  peekInLine(): number {
    const { text } = this;
    for (let at = this.at; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === 32 || code === 9) continue;
      if (code === SEMICOLON) {
        this.skipLine();
        return this.at < text.length ? NEWLINE : END;
      }
      this.at = at;
      return code;
    }
    this.at = text.length;
    return END;
  }

  /** Moves to the line feed that ends this line. */
  skipLine(): void {
    const end = this.text.indexOf("\n", this.at);
    this.at = end < 0 ? this.text.length : end;
  }

  accept(code: number): boolean {
    if (this.peek() !== code) return false;
    this.at++;
    return true;
  }

  expect(code: number): void {
    if (this.peek() !== code) this.expected(`'${String.fromCharCode(code)}'`);
    this.at++;
  }

  /** A keyword, a number or an unquoted name; empty if none comes next. */
  word(): string {
    this.peek();
    return this.wordHere();
  }

  private wordHere(): string {
    const { text, at: start } = this;
    let end = start;
    while (end < text.length && isNameCode(text.charCodeAt(end))) end++;
    this.at = end;
    return text.slice(start, end);
  }

  peekWord(): string {
    const word = this.word();
    this.at -= word.length;
    return word;
  }

  acceptWord(word: string): boolean {
    if (this.peek() !== word.charCodeAt(0)) return false;
    const { text, at } = this;
    for (let k = 1; k < word.length; k++) if (text.charCodeAt(at + k) !== word.charCodeAt(k)) return false;
    if (isNameCode(text.charCodeAt(at + word.length))) return false;
    this.at += word.length;
    return true;
  }

  expectWord(word: string): void {
    if (!this.acceptWord(word)) this.expected(`'${word}'`);
  }

  /** A string literal's contents, as written. */
  rawString(): string {
    this.expect(QUOTE);
    const start = this.at;
    const end = this.text.indexOf('"', start);
    if (end < 0) this.fail("this string never ends; is the file cut short?");
    this.at = end + 1;
    return this.text.slice(start, end);
  }

  string(): string {
    const raw = this.rawString();
    return raw.includes("\\") ? new TextDecoder().decode(unescapeBytes(raw)) : raw;
  }

  /** A name of digits keeps its quotes, since `%"2"` is not `%2`. */
  quotedName(): string {
    const name = this.string();
    return /^\d+$/.test(name) ? `"${name}"` : name;
  }

  /** The name after a sigil such as `%`, quoted or not. */
  name(sigil: number): string {
    if (this.peek() !== sigil) this.expect(sigil);
    const code = this.text.charCodeAt(++this.at);
    if (code === QUOTE) return this.quotedName();
    return isNameCode(code) ? this.wordHere() : this.expected("a name");
  }

  /** A natural number that is small enough to be exact. */
  natural(): number {
    if (!isDigit(this.peek())) this.expected("a number");
    const { text } = this;
    let { at } = this;
    let value = 0;
    for (let code = text.charCodeAt(at); isDigit(code); code = text.charCodeAt(++at))
      value = value * 10 + code - 48;
    if (value > Number.MAX_SAFE_INTEGER) this.fail("this number is too large");
    this.at = at;
    return value;
  }

  integer(): bigint {
    const word = this.peekWord();
    if (!/^-?\d{1,20000}$/.test(word)) this.expected("an integer");
    this.at += word.length;
    return BigInt(word);
  }

  /** Reads `item, item, …` up to and including `close`. */
  list<Item>(close: number, item: () => Item): Item[] {
    const items: Item[] = [];
    if (this.accept(close)) return items;
    do items.push(item());
    while (this.accept(COMMA));
    this.expect(close);
    return items;
  }

  /** Skips from an opening bracket of any kind past the one that closes it. */
  skipGroup(): void {
    const { text, at: start } = this;
    let depth = 0;
    for (let at = start; at < text.length; at++) {
      const code = text.charCodeAt(at);
      if (code === OPEN_PAREN || code === OPEN_BRACE || code === OPEN_BRACKET || code === LESS) {
        depth++;
      } else if (code === CLOSE_PAREN || code === CLOSE_BRACE || code === CLOSE_BRACKET || code === GREATER) {
        if (--depth > 0) continue;
        this.at = at + 1;
        return;
      } else if (code === QUOTE || code === SEMICOLON) {
        at = text.indexOf(code === QUOTE ? '"' : "\n", at + 1);
        if (at < 0) break;
      }
    }
    this.source.fail(start, `this '${text[start]}' is never closed; is the file cut short?`);
  }

  /** Skips a word, a string, a bracketed group or a single character. */
  skipToken(): void {
    const code = this.peek();
    if (code === END) this.expected("more text");
    if (code === QUOTE) this.rawString();
    else if (code === OPEN_PAREN || code === OPEN_BRACE || code === OPEN_BRACKET || code === LESS)
      this.skipGroup();
    else if (this.word() === "") this.at++;
  }

  atLineEnd(): boolean {
    const code = this.peekInLine();
    return code === NEWLINE || code === END;
  }

  expected(what: string): never {
    if (this.peek() === END) this.fail(`expected ${what}, but the file ends; is it cut short?`);
    const token = this.peekWord().slice(0, 40) || this.text[this.at]!;
    return this.fail(`expected ${what}, found '${token.replace(/[^ -~]/g, "?")}'`);
  }

  fail(message: string): never {
    return this.source.fail(this.at, message);
  }
}
