import type { Directive } from "@x/races";
import {
  bytesIn,
  type ClauseFix,
  clauseText,
  type DirectiveEditor,
  type Insertion,
  type LineReader,
} from "./fixes";
import type { LineEdit } from "./report";

/** Edits the `#pragma` lines of C and C++. */
export class PragmaEditor implements DirectiveEditor {
  constructor(readonly lineAt: LineReader) {}

  operatorText(operator: string): string {
    return operator;
  }

  clauseText(fix: ClauseFix): string {
    return clauseText(fix);
  }

  isName(written: string, name: string): boolean {
    return written === name;
  }

  edit({ file, line }: Directive, change: (code: string) => string, added?: string): LineEdit[] {
    if (!/^\s*#\s*pragma\s+omp\b/.test(this.lineAt(file, line) ?? "")) return [];
    const edits: LineEdit[] = [];
    for (let at = line, isLast = false; !isLast; at++) {
      const text = this.lineAt(file, at) ?? "";
      isLast = !/\\\s*$/.test(text);
      const code = /^.*?(?=\s*(\/\/|\/\*|\\\s*$|$))/.exec(text)![0];
      const changed = change(code) + (isLast && added !== undefined ? ` ${added}` : "");
      if (changed !== code)
        edits.push({ file, line: at, column: 1, endColumn: bytesIn(code) + 1, text: changed });
    }
    return edits;
  }

  insertAbove(fix: Insertion): LineEdit[] {
    const { lineAt } = this;
    if (fix.before === undefined) return [];
    const [file, line] = [fix.before.file.name, fix.before.line];
    const text = lineAt(file, line) ?? "";
    let above = line - 1;
    while (above > 0 && /^\s*(\/\/.*)?$/.test(lineAt(file, above) ?? "")) above--;
    const previous = (lineAt(file, above) ?? "").replace(/\s*(\/\/.*|\/\*.*\*\/)?\s*$/, "");
    const isUpdate = /^\s*(?!(if|for|while|else|do)\b)[^;{}]*([-+*&|^]=|\+\+|--)[^;{}]*;\s*(\/[/*].*)?$/.test(
      text,
    );
    const fits =
      fix.kind === "atomic"
        ? isUpdate && /([;{})]|\belse)$/.test(previous)
        : /[;{}]$/.test(previous) && !/^\s*(else|\})/.test(text);
    const indent = /^\s*/.exec(text)![0];
    return fits ? [{ file, line, column: 1, endColumn: 1, text: `${indent}#pragma omp ${fix.kind}\n` }] : [];
  }
}
