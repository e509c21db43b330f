import type { Directive, Fix } from "@x/races";
import type { LineEdit, RaceFix } from "./report";

/** A line of a file that is named as in the debug information. */
export type LineReader = (file: string, line: number) => string | undefined;

export type ClauseFix = Fix & { kind: "clause" };
export type Insertion = Extract<Fix, { before: unknown }>;

/** How a language spells clauses, and edits directives. */
export interface DirectiveEditor {
  /** @param operator As C writes it. */
  operatorText(operator: string, isLogical?: boolean): string;
  clauseText(fix: ClauseFix): string;
  isName(written: string, name: string): boolean;
  /** Changes the code on each line of a directive, and adds a clause. None if it is written in an unusual way. */
  edit(directive: Directive, change: (code: string) => string, added?: string): LineEdit[];
  /** Puts a directive above a line, if that line is one whole statement in a block, or a directive. */
  insertAbove(fix: Insertion): LineEdit[];
}

const SHARING =
  /\s*\b(shared|private|firstprivate|lastprivate|reduction|linear|local|reduce)\s*\(([^()]*)\)/gi;

export const bytesIn = (text: string): number => new TextEncoder().encode(text).length;

/** Such as `reduction(+:sum)`. */
export function clauseText({ clause, variable, modifier }: ClauseFix): string {
  if (modifier === undefined) return `${clause}(${variable})`;
  return clause === "linear" ? `linear(${variable}:${modifier})` : `${clause}(${modifier}:${variable})`;
}

function withoutVariable(code: string, isVariable: (item: string) => boolean): string {
  return code.replace(SHARING, (whole, name: string, inside: string) => {
    const [, before = "", list = "", after = ""] = (
      name.toLowerCase() === "linear" ? /^()([^:]*)(:.*)?$/ : /^(.*:)?(.*)()$/
    ).exec(inside)!;
    const items = list.split(",");
    const rest = items.filter((item) => !isVariable(item.trim()));
    if (rest.length === items.length) return whole;
    return rest.length === 0 ? "" : whole.replace(inside, () => before + rest.join(",").trim() + after);
  });
}

export function describeFix(fix: Fix, editor: DirectiveEditor): RaceFix {
  switch (fix.kind) {
    case "clause": {
      const clause = editor.clauseText(fix);
      const listed = fix.directive.clauses.find(
        ({ name, items, isImplicit }) =>
          !isImplicit &&
          !/^(counters|depend|transfer)$/.test(name) &&
          items.some(({ text }) => text === fix.variable),
      );
      const isReplaced = listed !== undefined && !fix.keepsOthers;
      let isRemoved = !isReplaced;
      const change = (code: string) => {
        const rest = isReplaced ? withoutVariable(code, (item) => editor.isName(item, fix.variable)) : code;
        isRemoved ||= rest !== code;
        return rest;
      };
      const edits = editor.edit(fix.directive, change, clause);
      return {
        description: isReplaced
          ? `use ${clause} in place of its ${fix.directive.isConcurrent ? "locality" : listed.name} clause`
          : `add ${clause}`,
        edits: isRemoved ? edits : [],
      };
    }
    case "remove-nowait":
      return {
        description: `remove \`nowait\` from line ${(fix.directive.end ?? fix.directive).line}`,
        edits: [
          fix.directive,
          ...(fix.directive.end ? [{ ...fix.directive, ...fix.directive.end }] : []),
        ].flatMap((each) => editor.edit(each, (code) => code.replace(/\s*,?\s*\bnowait\b/i, ""))),
      };
    case "static-schedule":
      return {
        description: `add schedule(static) on line ${fix.directive.line}`,
        edits: editor.edit(fix.directive, (code) => code, "schedule(static)"),
      };
    case "atomic":
      return { description: "make the update `omp atomic`", edits: editor.insertAbove(fix) };
    case "barrier":
    case "taskwait":
      return {
        description: `put \`omp ${fix.kind}\` ${fix.before ? `before line ${fix.before.line}` : "between them"}`,
        edits: editor.insertAbove(fix),
      };
    case "depend":
      return { description: "order the tasks with `depend` clauses, or with a `taskwait`", edits: [] };
    case "one-lock":
      return { description: "hold the same lock, or `critical` of the same name, at both", edits: [] };
  }
}
