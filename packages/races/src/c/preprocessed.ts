import { entryOf } from "@x/base";
import type { Place } from "../directives/directive";
import { type Token, tokenize } from "../directives/tokens";

const LINE_MARKER = /^#(?:line)? (\d+) "((?:[^"\\]|\\.)*)"([ \d]*)/;

/** Lines with more tokens than this are not aligned with the user's text. */
const MAX_ALIGNED = 600;

interface Line {
  readonly file: string;
  readonly line: number;
  readonly start: number;
  readonly text: string;
}

const byteLength = (text: string): number => new TextEncoder().encode(text).length;

/** The user's own part of a preprocessor's output. */
export class PreprocessedText {
  /** An OpenMP pragma is one token. Other pragmas are left out. */
  readonly tokens: Token[] = [];
  readonly #lines: Line[] = [];
  readonly #byNumber = new Map<string, Line[]>();

  constructor(readonly text: string) {
    let [file, line, start, isSystem] = ["", 1, 0, false];
    const headers = new Set<string>();
    for (const content of text.split("\n")) {
      const marker = content.startsWith("#") ? LINE_MARKER.exec(content) : null;
      if (marker !== null) {
        [file, line] = [unescapePath(marker[2]!), Number(marker[1])];
        if (/1.*3/.test(marker[3]!)) headers.add(file);
        isSystem = headers.has(file);
      } else {
        if (!isSystem && content !== "") this.#add({ file, line, start, text: content });
        line++;
      }
      start += content.length + 1;
    }
  }

  #add(line: Line): void {
    const { text, start } = line;
    this.#lines.push(line);
    entryOf(this.#byNumber, `${line.file}:${line.line}`, () => []).push(line);
    if (/^\s*#\s*pragma\s+omp\b/.test(text))
      this.tokens.push({ text: text.trim(), start: start + text.indexOf("#") });
    else if (!/^\s*#/.test(text))
      for (const token of tokenize(text)) this.tokens.push({ text: token.text, start: start + token.start });
  }

  placeOf(token: Token): Place {
    const { file, line, start, text } = this.#lines.findLast(({ start }) => start <= token.start)!;
    return { file, line, column: byteLength(text.slice(0, token.start - start)) + 1 };
  }

  /** Where the token at a place stands in the line as it is written. One that a macro made is at that macro's name. */
  columnIn(written: string, { file, line, column }: Place): number {
    const candidates = this.#byNumber.get(`${file}:${line}`) ?? [];
    const text = candidates.findLast((each) => byteLength(each.text) >= column)?.text ?? "";
    const [ours, theirs] = [tokenize(text), tokenize(written)];
    const wanted = ours.findLastIndex(({ start }) => byteLength(text.slice(0, start)) < column);
    const match =
      ours.length > MAX_ALIGNED || theirs.length > MAX_ALIGNED ? 0 : counterpart(ours, theirs, wanted);
    return byteLength(written.slice(0, theirs[Math.min(match, theirs.length - 1)]?.start ?? 0)) + 1;
  }
}

/** Follows a longest common subsequence of the two lists, as far as our token `wanted`. */
function counterpart(ours: readonly Token[], theirs: readonly Token[], wanted: number): number {
  const common = Array.from({ length: ours.length + 1 }, () => new Uint16Array(theirs.length + 1));
  const isSame = (i: number, j: number) => ours[i]?.text === theirs[j]?.text;
  for (let i = ours.length - 1; i >= 0; i--) {
    for (let j = theirs.length - 1; j >= 0; j--)
      common[i]![j] = isSame(i, j)
        ? common[i + 1]![j + 1]! + 1
        : Math.max(common[i + 1]![j]!, common[i]![j + 1]!);
  }
  let afterMatch = 0;
  for (let i = 0, j = 0; i <= wanted && j < theirs.length; ) {
    // Ours has more tokens, so the later of two equal ones is the likelier match.
    if (common[i + 1]![j] === common[i]![j] && !(i === wanted && isSame(i, j))) i++;
    else if (!isSame(i, j)) j++;
    else if (i++ === wanted) return j;
    else afterMatch = ++j;
  }
  return afterMatch;
}

/** Markers spell the bytes of other alphabets in octal. */
function unescapePath(escaped: string): string {
  if (!escaped.includes("\\")) return escaped;
  const bytes = Array.from(escaped.matchAll(/\\([0-7]{3})|\\?(.)/gu), ([, octal, character]) =>
    octal === undefined ? [...new TextEncoder().encode(character)] : [Number.parseInt(octal, 8)],
  );
  return new TextDecoder().decode(Uint8Array.from(bytes.flat()));
}
