// What to do about a flag that clang refuses, as it does many of GCC's and those of its own later versions.
import type { Diagnostic } from "@x/base";

/** Without one of these, types would have other widths, and the verdicts would be about another program. */
const CHANGES_TYPES = /^(--target=|-m(x?32|16|64)$|-mabi=(?!(sysv|ms|lp64)$)|-march=rv)/;

/** Of the same kind, but clang has no such flag, or passes over it in silence. */
const CHANGES_TYPES_IN_GCC = /^-m(int\d+|short|long(32|64)|large|abi=32-bit)$/;

/** The nearest thing that older versions take. A processor's level still defines the macros that choose vector code. */
const SUBSTITUTES: readonly (readonly [RegExp, string])[] = [
  [/^-march=(znver[4-9]|\w+rapids(-d)?)$/, "-march=x86-64-v4"],
  [/^-march=(\w+lake(-s)?|\w+forest|grandridge|gracemont)$/, "-march=x86-64-v3"],
  [/^(-march=rv\w+?)_\w+$/, "$1"],
  [/^(-std=(?:c|gnu))\+\+(26|2c)$/, "$1++2b"],
  [/^(-std=(?:c|gnu))2y$/, "$12x"],
];

/** A flag for which the file must be refused, if there is one. */
export function unsupportedFlag(flags: readonly string[]): string | undefined {
  return flags.find((flag) => CHANGES_TYPES_IN_GCC.test(flag));
}

/** The flags that these errors refuse and that we can do without, each with what stands in for it. */
export function replacementsFor(
  errors: readonly Diagnostic[],
  flags: readonly string[],
): Map<string, string[]> {
  // Only errors about the command line have no line. They quote the flag, its name or its value.
  const quoted = errors
    .filter(({ line }) => line === undefined)
    .flatMap(({ message }) =>
      Array.from(message.replace(/; did you mean.*/, "").matchAll(/'([^']+)'/g), ([, text]) => text!),
    );
  const isRefused = (flag: string) =>
    /^-[mf]|^-std/.test(flag) &&
    quoted.some(
      (text) => flag === text || flag.endsWith(`=${text}`) || (text.endsWith("=") && flag.startsWith(text)),
    );
  const replacements = new Map<string, string[]>();
  for (const flag of flags.filter(isRefused)) {
    const substitute = SUBSTITUTES.map(([pattern, other]) => flag.replace(pattern, other)).find(
      (other) => other !== flag,
    );
    if (substitute !== undefined) replacements.set(flag, [substitute]);
    else if (!CHANGES_TYPES.test(flag)) replacements.set(flag, []);
  }
  return replacements;
}
