import type { Diagnostic, SourceLine } from "@x/base";

/** Errors of the semantic checks, and those of lowering, which gives its place as `loc("file":1:2)`. */
const ERROR =
  /^(?:.*?:(\d+):(\d+): (?:fatal )?error: |error: loc\(.*?":(\d+):(\d+)\)+: (?:\S+:\d+: )?)(.*)$/gm;

function adviceFor(message: string): string[] {
  if (/^Cannot (read|parse) module file/.test(message))
    return ["Name the source of that module too, or give its folder after --, as in: -- -Isrc"];
  if (/^(#include|INCLUDE).* not found/.test(message))
    return ["Give the folder that holds it after --, as in: -- -Iinclude"];
  return message.startsWith("not yet implemented") ? ["This flang lacks that feature."] : [];
}

/** The first error that flang printed for these lines, at its place in the user's files. */
export function firstError(output: string, lines: readonly SourceLine[], file: string): Diagnostic {
  const [first, ...others] = output.matchAll(ERROR);
  if (first === undefined) {
    const rest = output.replace(/^BISECT: .*\n/gm, "").trim();
    return { file, message: "flang failed", help: rest.slice(0, 2000) || undefined };
  }
  const place = lines[Number(first[1] ?? first[3]) - 1];
  const message = first[5]!.trimEnd().replace(/: Source file '.*\.mod' was not found$/, "");
  const help = [
    place === undefined ? [] : `  ${place.text.trim()}`,
    adviceFor(message),
    others.length > 0 ? `and ${others.length} more error${others.length === 1 ? "" : "s"}` : [],
  ].flat();
  const at = place && { file: place.file, line: place.line, column: Number(first[2] ?? first[4]) };
  return { file, ...at, message, help: help.join("\n") || undefined };
}
