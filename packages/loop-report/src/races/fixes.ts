import type { Directive, Fix } from "@x/races";
import type { LineEdit, RaceFix } from "./report";

/** A line of a file that is named as in the debug information. */
export type LineReader = (file: string, line: number) => string | undefined;

const SHARING = /\s*\b(shared|private|firstprivate|lastprivate|reduction|linear)\s*\(([^()]*)\)/g;

const bytesIn = (text: string): number => new TextEncoder().encode(text).length;

/** Such as `reduction(+:sum)`. */
export function clauseText({ clause, variable, modifier }: Fix & { kind: "clause" }): string {
  if (modifier === undefined) return `${clause}(${variable})`;
  return clause === "linear" ? `linear(${variable}:${modifier})` : `${clause}(${modifier}:${variable})`;
}

/** Rewrites the code on each line of a `#pragma`. None if the directive is written in some other way. */
function editDirective(
  { file, line }: Directive,
  lineAt: LineReader,
  change: (code: string, isLast: boolean) => string,
): LineEdit[] {
  if (!/^\s*#\s*pragma\s+omp\b/.test(lineAt(file, line) ?? "")) return [];
  const edits: LineEdit[] = [];
  for (let at = line, isLast = false; !isLast; at++) {
    const text = lineAt(file, at) ?? "";
    isLast = !/\\\s*$/.test(text);
    const code = /^.*?(?=\s*(\/\/|\/\*|\\\s*$|$))/.exec(text)![0];
    const changed = change(code, isLast);
    if (changed !== code)
      edits.push({ file, line: at, column: 1, endColumn: bytesIn(code) + 1, text: changed });
  }
  return edits;
}

function withoutVariable(code: string, variable: string): string {
  return code.replace(SHARING, (whole, name: string, inside: string) => {
    const [, before = "", list = "", after = ""] = (
      name === "linear" ? /^()([^:]*)(:.*)?$/ : /^(.*:)?(.*)()$/
    ).exec(inside)!;
    const items = list.split(",");
    const rest = items.filter((item) => item.trim() !== variable);
    if (rest.length === items.length) return whole;
    return rest.length === 0 ? "" : whole.replace(inside, () => before + rest.join(",").trim() + after);
  });
}

/** Puts a directive above a line, if that line is one whole statement in a block, or a directive. */
function insertAbove(fix: Extract<Fix, { before: unknown }>, lineAt: LineReader): LineEdit[] {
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

export function describeFix(fix: Fix, lineAt: LineReader): RaceFix {
  switch (fix.kind) {
    case "clause": {
      const clause = clauseText(fix);
      const listed = fix.directive.clauses.find(
        ({ name, items }) =>
          name !== "counters" && name !== "depend" && items.some(({ text }) => text === fix.variable),
      );
      const isReplaced = listed !== undefined && !fix.keepsOthers;
      let isRemoved = !isReplaced;
      const edits = editDirective(fix.directive, lineAt, (code, isLast) => {
        const rest = isReplaced ? withoutVariable(code, fix.variable) : code;
        isRemoved ||= rest !== code;
        return isLast ? `${rest} ${clause}` : rest;
      });
      return {
        description: isReplaced ? `use ${clause} in place of its ${listed.name} clause` : `add ${clause}`,
        edits: isRemoved ? edits : [],
      };
    }
    case "remove-nowait":
      return {
        description: `remove \`nowait\` from line ${fix.directive.line}`,
        edits: editDirective(fix.directive, lineAt, (code) => code.replace(/\s*,?\s*\bnowait\b/, "")),
      };
    case "static-schedule":
      return {
        description: `add schedule(static) on line ${fix.directive.line}`,
        edits: editDirective(fix.directive, lineAt, (code, isLast) =>
          isLast ? `${code} schedule(static)` : code,
        ),
      };
    case "atomic":
      return { description: "make the update `omp atomic`", edits: insertAbove(fix, lineAt) };
    case "barrier":
    case "taskwait":
      return {
        description: `put \`omp ${fix.kind}\` ${fix.before ? `before line ${fix.before.line}` : "between them"}`,
        edits: insertAbove(fix, lineAt),
      };
    case "depend":
      return { description: "order the tasks with `depend` clauses, or with a `taskwait`", edits: [] };
    case "one-lock":
      return { description: "hold the same lock, or `critical` of the same name, at both", edits: [] };
  }
}
