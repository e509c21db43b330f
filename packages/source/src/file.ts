import { once } from "@x/base";
import { type Layout, scanLayout } from "./layout";

/** From `start` up to, but without, `end`. Both are indices into a file's `text`. */
export interface Span {
  readonly start: number;
  readonly end: number;
}

/** A piece of a file. */
export interface Range extends Span {
  readonly file: SourceFile;
}

/** The characters of a range. */
export function textOf({ file, start, end }: Range): string {
  return file.text.slice(start, end);
}

/**
 * A file's text, with conversions between its indices and the bytes, lines and columns that clang counts.
 * Bytes that aren't UTF-8 are read as one character each, so that `encode(text)` always gives the file back.
 */
export class SourceFile {
  readonly text: string;
  readonly encoding: "utf-8" | "latin1";
  /** The byte at which each index starts, unless the two are equal. */
  readonly #bytes: Uint32Array | undefined;

  constructor(
    readonly path: string,
    content: string | Uint8Array,
  ) {
    const utf8 = typeof content === "string" ? content : decodeUtf8(content);
    this.encoding = utf8 === undefined ? "latin1" : "utf-8";
    this.text = utf8 ?? Array.from(content as Uint8Array, (byte) => String.fromCharCode(byte)).join("");
    this.#bytes = utf8 !== undefined && /[^\0-\x7f]/.test(utf8) ? byteOffsets(utf8) : undefined;
  }

  /** The comments and preprocessor directives, in skipped code too. */
  readonly layout: () => Layout = once(() => scanLayout(this.text));

  readonly #lineStarts = once(() => [
    0,
    ...Array.from(this.text.matchAll(/\r\n?|\n/g), (match) => match.index + match[0].length),
  ]);

  /** Text in this file's encoding. */
  encode(text: string): Uint8Array {
    if (this.encoding === "utf-8") return new TextEncoder().encode(text);
    return Uint8Array.from(text, (character) => character.charCodeAt(0));
  }

  /** The byte offset of an index. */
  byteAt(index: number): number {
    return this.#bytes?.[index] ?? index;
  }

  /** The index of a byte offset. */
  indexAtByte(byte: number): number {
    return this.#bytes === undefined ? byte : lastAtMost(this.#bytes, byte);
  }

  /** The index of a position in debug information, whose lines and byte columns count from 1. */
  indexAt(line: number, column: number): number | undefined {
    const start = this.#lineStarts()[line - 1];
    return start === undefined ? undefined : this.indexAtByte(this.byteAt(start) + Math.max(column, 1) - 1);
  }

  /** The inverse of {@link indexAt}. */
  positionAt(index: number): { readonly line: number; readonly column: number } {
    const line = lastAtMost(this.#lineStarts(), index);
    return { line: line + 1, column: this.byteAt(index) - this.byteAt(this.#lineStarts()[line]!) + 1 };
  }

  /** Where the line that holds an index starts. */
  lineStart(index: number): number {
    return this.#lineStarts()[lastAtMost(this.#lineStarts(), index)]!;
  }

  /** The blanks that start the line that holds an index. */
  indentAt(index: number): string {
    const blanks = /[ \t]*/y;
    blanks.lastIndex = this.lineStart(index);
    return blanks.exec(this.text)![0];
  }

  /** The line end that is in use around an index. */
  newlineAt(index: number): string {
    const ending = /\r\n?|\n/g;
    ending.lastIndex = this.lineStart(index);
    return (ending.exec(this.text) ?? ending.exec(this.text))?.[0] ?? "\n";
  }
}

function decodeUtf8(bytes: Uint8Array): string | undefined {
  try {
    return new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function byteOffsets(text: string): Uint32Array {
  const offsets = new Uint32Array(text.length + 1);
  for (let at = 0; at < text.length; at++) {
    const unit = text.charCodeAt(at);
    const isSurrogate = unit >= 0xd800 && unit < 0xe000;
    offsets[at + 1] = offsets[at]! + (unit < 0x80 ? 1 : unit < 0x800 || isSurrogate ? 2 : 3);
  }
  return offsets;
}

/** The last place in an ascending list whose value is at most `value`, or 0. */
function lastAtMost(list: ArrayLike<number>, value: number): number {
  let low = 0;
  let high = list.length - 1;
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (list[middle]! <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}

/** Cuts a line before a column of a report, which counts UTF-8 bytes from 1. */
export function splitAtColumn(line: string, column: number): [before: string, after: string] {
  const bytes = new TextEncoder().encode(line).subarray(0, Math.max(column - 1, 0));
  const { length } = new TextDecoder("utf-8", { ignoreBOM: true }).decode(bytes);
  return [line.slice(0, length), line.slice(length)];
}
