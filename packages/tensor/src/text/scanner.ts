import { InputError } from "@x/base";
import { DecimalRounder, exactPowers, parseReal } from "./decimal";
import { carriageReturn, lineBlocks, lineFeed, type Source } from "./lines";

const tab = 9;
const space = 32;
const hash = 35;
const percent = 37;
const plus = 43;
const minus = 45;
const dot = 46;
const zero = 48;
const lowerE = 101;

function endsLine(byte: number): boolean {
  return byte === lineFeed || byte === carriageReturn || byte === percent || byte === hash;
}

function endsField(byte: number): boolean {
  return byte === space || byte === tab || endsLine(byte);
}

/** A field for a message: short, and with no control characters to reach a terminal. */
export function quote(field: string): string {
  const shown = field.length > 40 ? `${field.slice(0, 40)}…` : field;
  return `'${shown.replace(/[^ -~…]/gu, (character) => `\\u{${character.codePointAt(0)!.toString(16)}}`)}'`;
}

/**
 * Reads lines of fields that blanks separate, straight from bytes. `%` and `#` start comments.
 * Invariant: `bytes` ends in a line end, so loops within a line need no bounds checks.
 */
export class Scanner {
  line = 1;
  /** Whether a value past the exact integers was written with a point or an exponent, and so may be rounded. */
  sawLargeReal = false;
  private bytes: Uint8Array = new Uint8Array(0);
  private at = 0;
  private fieldStart = 0;
  private readonly blocks: Iterator<Uint8Array>;
  private readonly rounder = new DecimalRounder();
  private readonly decoder = new TextDecoder();

  constructor(source: Source) {
    this.blocks = lineBlocks(source, (message) => this.fail(message));
  }

  fail(message: string, help?: string, line = this.line): never {
    throw new InputError({ line, message, help });
  }

  /** Moves to the next line that isn't blank, and says whether there is one. Precondition: at the start of a line. */
  nextText(): boolean {
    for (;;) {
      if (this.at === this.bytes.length) {
        const block = this.blocks.next();
        if (block.done) return false;
        this.bytes = block.value;
        this.at = 0;
      }
      const byte = this.skipBlanks();
      if (byte !== lineFeed && byte !== carriageReturn) return true;
      this.skipLine();
    }
  }

  /** Like `nextText`, but passes comments too. */
  nextFields(): boolean {
    while (this.nextText()) {
      if (!this.atLineEnd()) return true;
      this.skipLine();
    }
    return false;
  }

  /** Whether no field is left on this line. */
  atLineEnd(): boolean {
    return endsLine(this.skipBlanks());
  }

  /** The rest of the line, comment included, without moving. */
  peekLine(): string {
    let end = this.at;
    while (this.bytes[end] !== lineFeed && this.bytes[end] !== carriageReturn) end++;
    return this.decoder.decode(this.bytes.subarray(this.at, end));
  }

  /** The fields left on this line, without moving. */
  peekFields(): string[] {
    return this.peekLine()
      .split(/[%#]/, 1)[0]!
      .split(/[ \t]+/)
      .filter((field) => field !== "");
  }

  skipLine(): void {
    const { bytes } = this;
    let { at } = this;
    while (bytes[at] !== lineFeed && bytes[at] !== carriageReturn) at++;
    this.at = at + (bytes[at] === carriageReturn && bytes[at + 1] === lineFeed ? 2 : 1);
    this.line++;
  }

  /** Moves to the start of the next line. `layout` says what the line should have held. */
  endLine(layout: string): void {
    if (!this.atLineEnd()) this.fail(`unexpected ${quote(this.peekFields()[0]!)} after ${layout}`);
    this.skipLine();
  }

  /** The text of the field that was read last. */
  field(): string {
    return this.decoder.decode(this.bytes.subarray(this.fieldStart, this.at));
  }

  fieldLength(): number {
    return this.at - this.fieldStart;
  }

  /** Reads a whole number. `what` names it in messages. */
  readNatural(what: string): number {
    this.skipBlanks();
    const { bytes, at: start } = this;
    let at = start;
    let value = 0;
    for (let digit = bytes[at]! - zero; digit >= 0 && digit <= 9; digit = bytes[++at]! - zero)
      value = 10 * value + digit;
    if (at === start || !endsField(bytes[at]!)) {
      value = this.readReal(what);
      if (!Number.isInteger(value) || value < 0)
        this.fail(`expected ${what}, a whole number, but found ${quote(this.field())}`);
      return value;
    }
    this.fieldStart = start;
    this.at = at;
    return value;
  }

  /** Reads the f64 nearest to a decimal. `what` names it in messages. */
  readReal(what: string): number {
    const sign = this.skipBlanks();
    const { bytes } = this;
    this.fieldStart = this.at;
    let at = sign === minus || sign === plus ? this.at + 1 : this.at;
    const start = at;
    // The first 15 significant digits go to `head` and the rest to `tail`, so that both are exact.
    let head = 0;
    let tail = 0;
    let tailDigits = 0;
    let point = -1;
    for (; ; at++) {
      const digit = bytes[at]! - zero;
      if (digit >= 0 && digit <= 9) {
        if (head < 1e14) head = 10 * head + digit;
        else {
          tail = 10 * tail + digit;
          tailDigits++;
        }
      } else if (digit === dot - zero && point < 0) point = at;
      else break;
    }
    if (at - start === (point < 0 ? 0 : 1) || tailDigits > 15) return this.readUnusualReal(what);
    let exponent = point < 0 ? 0 : point + 1 - at;
    if ((bytes[at]! | 32) === lowerE) {
      const exponentSign = bytes[++at];
      if (exponentSign === minus || exponentSign === plus) at++;
      const digitsStart = at;
      let power = 0;
      for (let digit = bytes[at]! - zero; digit >= 0 && digit <= 9; digit = bytes[++at]! - zero)
        power = 10 * power + digit;
      if (at === digitsStart) return this.readUnusualReal(what);
      exponent += exponentSign === minus ? -power : power;
    }
    if (!endsField(bytes[at]!)) return this.readUnusualReal(what);
    let value: number;
    // One operation on two exact numbers rounds correctly (Clinger, 1990).
    if (tailDigits === 0 && exponent >= -22 && exponent <= 22) {
      value = exponent < 0 ? head / exactPowers[-exponent]! : head * exactPowers[exponent]!;
    } else {
      value = this.rounder.round(head, tail, tailDigits, exponent);
      if (Number.isNaN(value)) return this.readUnusualReal(what);
    }
    this.at = at;
    return sign === minus ? -value : value;
  }

  private readUnusualReal(what: string): number {
    while (!endsField(this.bytes[this.at]!)) this.at++;
    const field = this.field();
    if (field === "") this.fail(`expected ${what}, but the line ends`);
    const help = /[,;]/.test(field)
      ? "Separate fields with spaces or tabs, and write decimals with a point."
      : undefined;
    return parseReal(field) ?? this.fail(`expected ${what}, but found ${quote(field)}`, help);
  }

  private skipBlanks(): number {
    const { bytes } = this;
    let { at } = this;
    let byte = bytes[at]!;
    while (byte === space || byte === tab) byte = bytes[++at]!;
    this.at = at;
    return byte;
  }
}
