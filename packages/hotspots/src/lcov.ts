// The tracefile format of lcov, as described in geninfo(1).
import { entryOf, InputError } from "@x/base";

/** How often each line of a file ran. A line without code has no entry. */
export type LineCounts = ReadonlyMap<number, number>;

/** Line counts by the path of their file. */
export type Profile = ReadonlyMap<string, LineCounts>;

/** Tools write large counts with an exponent, and negative ones where threads raced on a counter. */
const LINE_COUNT = /^(\d+)\s*,\s*(-?\d+(?:\.\d*)?(?:e[+-]?\d+)?)\s*(?:,[^,]*)?$/i;

const HELP = "Write one with `lcov --capture`, `gcovr --lcov` or `llvm-cov export -format=lcov`.";

/** Reads the line counts of a tracefile. Several records for one file add up. Throws an `InputError`. */
export function parseLcov(text: string, file: string): Profile {
  const profile = new Map<string, Map<number, number>>();
  let counts: Map<number, number> | undefined;
  for (const [index, line] of text.split(/\r\n?|\n/).entries()) {
    const refuse = (message: string, help?: string) =>
      new InputError({ file, line: index + 1, message, help });
    const [, tag = "", value = ""] = /^(\w+)\s*(?::\s*(.*)|$)/.exec(line.trim()) ?? [];
    switch (tag.toUpperCase()) {
      case "SF":
      case "KF":
        counts = entryOf(profile, value, () => new Map());
        break;
      case "END_OF_RECORD":
        counts = undefined;
        break;
      case "DA": {
        const [, number, count] = LINE_COUNT.exec(value) ?? [];
        if (count === undefined) throw refuse("expected DA:LINE,COUNT");
        if (counts === undefined) throw refuse("a line count before any SF: line names its file");
        counts.set(Number(number), (counts.get(Number(number)) ?? 0) + Math.max(Number(count), 0));
        break;
      }
      case "":
        if (!/^\s*(#|$)/.test(line)) throw refuse("not a line of an lcov tracefile", HELP);
    }
  }
  if ([...profile.values()].some(({ size }) => size > 0)) return profile;
  throw new InputError({ file, line: 1, message: "holds no line counts in the lcov format", help: HELP });
}
