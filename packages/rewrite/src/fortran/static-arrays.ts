// gfortran keeps large local arrays in static memory, but puts them on the stack once it is given `-fopenmp`. A program
// that ran would then overflow its stack, whatever its directives. A `save` keeps those arrays where they were.

import type { ProgramUnit, Statement } from "@x/flang";
import type { Hunk } from "../patch/hunks";
import { MAX_STACK_BYTES } from "../survey/threads";
import { wrapped } from "../text/lines";
import { type FortranText, wordsIn } from "./source";

/** An array with one of these is not on the stack, or may not be saved. */
const NOT_LOCAL =
  /^(save|dummy|result|parameter|initialized|allocatable|pointer|incommonblock|craypointee|indatastmt)$/;

/** The hunks that a file needs before it is first built with OpenMP. No parallel loop calls the procedures that they edit. */
export function staticArrayHunks(source: FortranText): Hunk[] {
  if (source.statements.some(({ kind }) => kind === "directive")) return [];
  return source.units.flatMap((unit) => {
    const names = largeArraysOf(source, unit);
    const anchor = lastDeclarationOf(unit);
    if (names.length === 0 || anchor === undefined) return [];
    const { isFixed } = source.form;
    const indent = isFixed ? " ".repeat(6) : /^\s*/.exec(source.lines[anchor.line - 1]!)![0];
    const lines = [
      `${isFixed ? "!     " : `${indent}! `}With OpenMP, this would otherwise overflow the stack.`,
      ...wrapped(`save ${names.join(", ")}`, 60, isFixed ? "" : " &").map(
        (line, at) => (isFixed && at > 0 ? "     &" : indent) + line,
      ),
    ];
    const start = source.startOf(anchor.endLine + 1);
    const text = [...lines, ""].join(source.file.newlineAt(start));
    return {
      file: source.file.path,
      line: anchor.line,
      loops: 0,
      edit: { start, end: start, text },
      pointerBits: 64,
    };
  });
}

function largeArraysOf(source: FortranText, unit: ProgramUnit): string[] {
  const scope = source.scopeOf(unit);
  const calleesOf = ({ body }: ProgramUnit) => {
    const names = new Set(body.flatMap(({ text }) => (/\bcall\b|\(/i.test(text) ? wordsIn(text) : [])));
    return source.units.filter(({ kind, name }) => kind === "subroutine" && names.has(name));
  };
  const reached = new Set(calleesOf(unit));
  for (const callee of reached) for (const each of calleesOf(callee)) reached.add(each);
  const isOnStack =
    reached.has(unit) || unit.prefixes.some((prefix) => /^(recursive|pure|elemental)$/.test(prefix));
  if (scope === undefined || scope.kind === "module" || isOnStack) return [];
  if (unit.declarations.some(({ compact }) => compact === "save")) return [];
  const inCommon = (name: string) =>
    scope.symbols.some((each) => each.name === name && each.attributes.includes("incommonblock"));
  return scope.symbols.flatMap(({ name, kind, type = "", bytes = 0, attributes }) => {
    const isLarge =
      kind === "variable" && bytes > MAX_STACK_BYTES && !attributes.some((each) => NOT_LOCAL.test(each));
    // Outside the main program, a derived type's components may be initialised on each call.
    const isPlain = unit.kind === "program" || !/^(type|class)/.test(type);
    return isLarge && isPlain && !scope.equivalences.some((set) => set.includes(name) && set.some(inCommon))
      ? name
      : [];
  });
}

/** The last declaration that ends its line, outside any `#if`, after which a `save` may stand. */
function lastDeclarationOf({ declarations, body }: ProgramUnit): Statement | undefined {
  let depth = 0;
  let last: Statement | undefined;
  for (const [at, statement] of declarations.entries()) {
    depth += Number(statement.compact.startsWith("#if")) - Number(statement.compact.startsWith("#endif"));
    const endsLine = (declarations[at + 1] ?? body[0])?.line !== statement.endLine;
    if (depth === 0 && endsLine && !/^(use|import|implicit)/.test(statement.compact)) last = statement;
  }
  return last;
}
