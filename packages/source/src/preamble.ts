// The C++ library makes up nearly all of a dump: 125 MB for <iostream>. clang leaves out of a dump what it has read
// from a precompiled header, so the system headers that a file starts with are gathered into one: its preamble.

const MARKER = /^# \d+ "(.*)"((?: \d)*)\s*$/;
/** With less system text than this, the dump costs less than precompiling does. */
const MIN_SYSTEM_CHARACTERS = 300_000;

interface Line {
  readonly text: string;
  readonly origin: "user" | "system" | "command";
}

/** The lines that `clang -E` printed, without blank ones and markers. */
function* linesOf(preprocessed: string): Iterable<Line> {
  let origin: Line["origin"] = "command";
  for (const text of preprocessed.split(/\r?\n/)) {
    const [, file, flags] = (text.startsWith("# ") && MARKER.exec(text)) || [];
    if (file === undefined) {
      if (text.trim() !== "") yield { text, origin };
    } else if (file === "<built-in>" || file === "<command line>") origin = "command";
    else origin = flags!.includes("3") ? "system" : "user";
  }
}

/**
 * A header that includes the system headers which come before the user's first definition, under the same macros. No
 * call or initialiser can then mean something else because it sees them early. Undefined if it would not pay.
 * @param preprocessed From `clang -E -dD -dI`.
 */
export function preambleOf(preprocessed: string): string | undefined {
  const directives: string[] = [];
  let [kept, systemCharacters] = [0, 0];
  let inclusion: string | undefined;
  for (const { text, origin } of linesOf(preprocessed)) {
    if (origin === "system") {
      if (inclusion !== undefined) kept = directives.push(inclusion);
      systemCharacters += text.length;
    }
    inclusion = origin === "user" && text.startsWith("#include ") ? text : undefined;
    if (origin !== "user" || inclusion !== undefined) continue;
    if (/^#(define|undef) /.test(text)) directives.push(text);
    else if (/[#{=]/.test(text)) break;
  }
  if (systemCharacters < MIN_SYSTEM_CHARACTERS) return undefined;
  const used = directives.slice(0, kept);
  // The user's files define their macros again, and their include guards must let them.
  const removals = used.flatMap((text) => /^#define ([^\s(]+)/.exec(text)?.[1] ?? []);
  return [...used, ...removals.map((name) => `#undef ${name}`), ""].join("\n");
}

/** Whether the user's own lines are the same in two outputs of `clang -E`. */
export function haveSameUserText(a: string, b: string): boolean {
  const userText = (preprocessed: string) =>
    [...linesOf(preprocessed)].flatMap(({ text, origin }) => (origin === "user" ? text : [])).join("\n");
  return userText(a) === userText(b);
}
