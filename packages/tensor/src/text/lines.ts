import { checkField } from "../records";

/** A file's content: text, bytes, or pieces of bytes that are each read once, before the next is asked for. */
export type Source = string | Uint8Array | Iterable<Uint8Array>;

export const lineFeed = 10;
export const carriageReturn = 13;
const maxLineBytes = 1 << 24;

const pieceBytes = 1 << 16;

/** The source in pieces that are short, unless the caller chose them. */
export function* piecesOf(source: Source): Generator<Uint8Array> {
  const whole = typeof source === "string" ? new TextEncoder().encode(source) : source;
  checkField(
    typeof whole?.[Symbol.iterator] === "function",
    "source",
    "text, bytes or pieces of bytes",
    source,
  );
  if (!(whole instanceof Uint8Array)) yield* whole;
  else for (let at = 0; at < whole.length; at += pieceBytes) yield whole.subarray(at, at + pieceBytes);
}

/** Lets `look` read the start of a source. Gives what it found, and a source that starts again. */
export function lookAhead<T>(
  source: Source,
  look: (start: Iterable<Uint8Array>) => T,
): [T, Iterable<Uint8Array>] {
  const [rest, seen] = [piecesOf(source), [] as Uint8Array[]];
  function* recorded() {
    for (let piece = rest.next(); !piece.done; piece = rest.next()) {
      seen.push(new Uint8Array(piece.value));
      yield piece.value;
    }
  }
  function* replayed() {
    yield* seen;
    yield* rest;
  }
  return [look(recorded()), replayed()];
}

/** The source in blocks of whole lines, each block ending in a line end, without a byte order mark. */
export function* lineBlocks(source: Source, refuse: (message: string) => never): Generator<Uint8Array> {
  let buffer = new Uint8Array(0);
  let length = 0;
  let atStart = true;
  const block = (end: number) => {
    const marked = atStart && buffer[0] === 0xef && buffer[1] === 0xbb && buffer[2] === 0xbf;
    if (atStart) refuseOtherEncodings(buffer, refuse);
    atStart = false;
    return buffer.subarray(marked ? 3 : 0, end);
  };
  for (const piece of piecesOf(source)) {
    if (length + piece.length >= buffer.length) {
      const larger = new Uint8Array(2 * length + piece.length + 1024);
      larger.set(buffer.subarray(0, length));
      buffer = larger;
    }
    buffer.set(piece, length);
    const searched = Math.max(length - 1, 0);
    length += piece.length;
    // A carriage return at the very end waits for the line feed that may follow it.
    let end = buffer[length - 1] === carriageReturn ? length - 1 : length;
    while (end > searched && buffer[end - 1] !== lineFeed && buffer[end - 1] !== carriageReturn) end--;
    if (end > searched) {
      yield block(end);
      buffer.copyWithin(0, end, length);
      length -= end;
    }
    if (length > maxLineBytes) refuse("the line is longer than 16 MiB");
  }
  if (length === 0) return;
  buffer[length] = lineFeed;
  yield block(length + 1);
}

function refuseOtherEncodings(start: Uint8Array, refuse: (message: string) => never): void {
  const magic = (start[0]! << 8) | start[1]!;
  if (magic === 0xfffe || magic === 0xfeff) refuse("the file is UTF-16; save it as UTF-8 or ASCII");
  if (magic === 0x1f8b) refuse("the file is compressed with gzip; unpack it first");
}
