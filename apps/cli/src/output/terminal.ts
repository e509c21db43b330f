import picocolors from "picocolors";

/** Control characters, and those that reorder text, could make a terminal show something other than the report. */
const UNSAFE = /[\p{Cc}\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/gu;

export type Colors = ReturnType<typeof picocolors.createColors>;

/** Colours for a stream: none unless it is a terminal or `FORCE_COLOR` is set, and none under `NO_COLOR`. */
export function colorsFor(stream: NodeJS.WriteStream): Colors {
  const { NO_COLOR, FORCE_COLOR } = process.env;
  return picocolors.createColors(
    !NO_COLOR && (FORCE_COLOR ? FORCE_COLOR !== "0" : stream.isTTY === true && stream.hasColors()),
  );
}

/** One line of a user's text, safe to show. Its length doesn't change. */
export function harmless(text: string): string {
  return text.replace(UNSAFE, (character) => (character === "\t" ? " " : "\ufffd"));
}

/** Several lines of a user's text, safe to show. */
export function harmlessLines(text: string): string {
  return text.replace(UNSAFE, (character) =>
    character === "\n" || character === "\t" ? character : "\ufffd",
  );
}

/** JSON that is safe to show, and still holds the exact text. */
export function toJson(value: unknown): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value, null, 2).replace(/[\x7f-\x9f\u061c\u200e\u200f\u2028-\u202e\u2066-\u2069]/g, escaped)}\n`;
}

/** {@link toJson} of a report, with a piece for each function. One long string takes twice the time to make and write. */
export function* toJsonPieces(report: {
  readonly version: number;
  readonly functions: readonly unknown[];
  readonly regions: unknown;
  readonly errors: unknown;
}): Generator<string> {
  const { functions } = report;
  const frame = toJson({ ...report, functions: functions.slice(0, 1).map(() => null) });
  const gap = frame.indexOf("    null");
  if (functions.length === 0) return yield frame;
  yield frame.slice(0, gap);
  // Two arrays give the depth that a function has in the report.
  for (const [at, fn] of functions.entries())
    yield (at === 0 ? "" : ",\n") + toJson([[fn]]).slice("[\n  [\n".length, -"\n  ]\n]\n".length);
  yield frame.slice(gap + "    null".length);
}

/** Shows a line on a terminal until the next one replaces it. The empty line clears it. */
export function showProgress(text: string): void {
  if (process.stderr.isTTY && process.env.TERM !== "dumb") {
    process.stderr.write(`\r\x1b[K${harmless(text).slice(0, (process.stderr.columns || 80) - 1)}`);
  }
}
