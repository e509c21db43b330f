import { entryOf } from "@x/base";

/** A macro's definition. */
export interface Macro {
  readonly name: string;
  readonly takesArguments: boolean;
  readonly body: string;
}

/** A pragma as the compiler sees it, whether it was written as `#pragma`, as `_Pragma` or in a macro. */
export interface Pragma {
  readonly file: string;
  readonly line: number;
  /** What follows `#pragma`. */
  readonly text: string;
}

const LINE = /^#(?: (\d+) "((?:[^"\\]|\\.)*)"|(define|undef) ([^\s(]+)(\([^)]*\))? ?(.*)|\s*pragma (.*))/;

/** Which macros are defined where, and the pragmas, from the output of `clang -E -dD`. */
export class Preprocessor {
  readonly pragmas: Pragma[] = [];
  /** For each name, its definitions and their removals, with their places in the output. */
  readonly #history = new Map<string, { order: number; macro: Macro | undefined }[]>();
  /** For each file, the place in the output of each line at which the macros may have changed, by rising line. */
  readonly #marks = new Map<string, { line: number; order: number }[]>();

  constructor(output: string, nameOf: (file: string) => string) {
    let file = "";
    let line = 0;
    output.split(/\r?\n/).forEach((text, order) => {
      const [, marked, path, action, name, parameters, body = "", pragma] = LINE.exec(text.trimStart()) ?? [];
      if (marked !== undefined) [file, line] = [nameOf(unescapePath(path!)), Number(marked) - 1];
      if (pragma !== undefined) this.pragmas.push({ file, line, text: pragma.trim() });
      if (name !== undefined) {
        const macro = { name, takesArguments: parameters !== undefined, body };
        entryOf(this.#history, name, () => []).push({
          order,
          macro: action === "define" ? macro : undefined,
        });
      }
      line++;
      if (marked === undefined && name === undefined) return;
      const marks = entryOf(this.#marks, file, () => []);
      while (marks.length > 0 && marks.at(-1)!.line >= line) marks.pop();
      marks.push({ line, order });
    });
  }

  /** The macro that a name stands for on a line. In a file that is included twice, the last time counts. */
  macroAt(name: string, file: string, line: number): Macro | undefined {
    const history = this.#history.get(name);
    if (history === undefined) return undefined;
    const marks = this.#marks.get(file) ?? [];
    let [low, high] = [0, marks.length];
    while (low < high) {
      const middle = (low + high) >>> 1;
      if (marks[middle]!.line <= line) low = middle + 1;
      else high = middle;
    }
    const now = marks[low - 1]?.order ?? Infinity;
    return history.findLast(({ order }) => order <= now)?.macro;
  }

  /** Whether a name is a macro anywhere in the translation unit. */
  isEverDefined(name: string): boolean {
    return this.#history.has(name);
  }
}

/** The files that the line markers of preprocessed output name. */
export function markedFiles(output: string): Set<string> {
  return new Set(
    Array.from(output.matchAll(/^# \d+ "((?:[^"\\\n]|\\.)*)"/gm), ([, path]) => unescapePath(path!)),
  );
}

/** Line markers spell the bytes of other alphabets in octal. */
function unescapePath(escaped: string): string {
  const percent = (octal: string) => `%${Number.parseInt(octal, 8).toString(16)}`;
  return escaped
    .replace(/\\([\\"])/g, "$1")
    .replace(
      /(?:\\[23][0-7]{2})+/g,
      (bytes) => new URLSearchParams(`p=${bytes.split("\\").slice(1).map(percent).join("")}`).get("p")!,
    );
}
