import type { SourceLine } from "@x/base";

/** What `clang -E` printed, sorted by its line markers. */
export interface Preprocessed {
  /** The lines of the user's own files that are not blank. */
  readonly lines: readonly SourceLine[];
  readonly systemFiles: readonly string[];
  /** Every file that was entered, by its real name, whatever `#line` calls it. */
  readonly includedFiles: readonly string[];
}

const MARKER = /^# (\d+) "((?:[^"\\]|\\.)*)"((?: \d)*)\s*$/;

export function readPreprocessed(output: string): Preprocessed {
  const lines: SourceLine[] = [];
  const systemFiles = new Set<string>();
  const userFiles = new Set<string>();
  const includedFiles = new Set<string>();
  let file = "";
  let line = 0;
  let inSystemFile = false;
  for (const text of output.split(/\r?\n/)) {
    const marker = text.startsWith("# ") ? MARKER.exec(text) : null;
    if (marker !== null) {
      line = Number(marker[1]);
      file = unescapePath(marker[2]!);
      inSystemFile = marker[3]!.includes("3");
      (inSystemFile ? systemFiles : userFiles).add(file);
      if (marker[3]!.includes("1")) includedFiles.add(file);
      continue;
    }
    if (!inSystemFile && text.trim() !== "") lines.push({ file, line, text });
    line++;
  }
  return {
    lines,
    systemFiles: [...systemFiles].filter((name) => !userFiles.has(name)),
    includedFiles: [...includedFiles],
  };
}

/** Markers spell the bytes of other alphabets in octal. */
function unescapePath(escaped: string): string {
  return escaped.replace(/((?:\\[0-7]{3})+)|\\(.)/g, (_, octals: string | undefined, character: string) => {
    if (octals === undefined) return { t: "\t", n: "\n" }[character] ?? character;
    const bytes = octals.split("\\").slice(1);
    return new TextDecoder().decode(Uint8Array.from(bytes, (octal) => Number.parseInt(octal, 8)));
  });
}

/** The names of the functions that these lines of C define. */
export function definedFunctions(lines: readonly SourceLine[]): string[] {
  const code = lines.flatMap(({ text }) => (/^\s*#/.test(text) ? [] : text)).join("\n");
  const names: string[] = [];
  let braces = 0;
  let parentheses = 0;
  let name: string | undefined;
  let previous = "";
  for (const [token] of code.matchAll(/"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|[\p{L}\w$]+|\S/gu)) {
    if (token === "{" && braces++ === 0 && previous === ")" && name) names.push(name);
    else if (token === "}" && --braces === 0) name = undefined;
    else if (braces === 0) {
      // The declared name is the last one that is applied outside all parentheses; "" marks an initialiser.
      if (token === "(" && parentheses++ === 0 && name !== "" && isDeclarator(previous)) name = previous;
      else if (token === ")") parentheses--;
      else if (token === "=") name = "";
      else if (token === ";") name = undefined;
    }
    previous = token;
  }
  return names;
}

function isDeclarator(token: string): boolean {
  return (
    /^[\p{L}_$]/u.test(token) &&
    !/^(__\w+__|__declspec|__attribute|typeof|asm|void|int|float|double)$/.test(token)
  );
}
