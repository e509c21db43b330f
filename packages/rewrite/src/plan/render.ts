// Lays out a draft, and the choice between it and the original loop.

import { partsOf, skipBlanks } from "@x/source";
import { conjunction } from "../survey/code";
import { block, commentLines, indented, linesOf, roomAt, type Style, withElse, wrapped } from "../text/lines";
import type { Draft } from "./draft";
import type { Site } from "./site";

/** The deepest that a generated line is nested within the statement, but for those of the check. */
const DEPTH = 4;

/** A directive, continued over as many lines as it needs. */
export function directiveLines(words: readonly string[], style: Style, depth: number = DEPTH): string[] {
  return wrapped(["#pragma omp", ...words].join(" "), roomAt(style, depth), " \\");
}

/**
 * Passes the locals that a loop only reads by value. Otherwise clang takes their addresses, and must then keep them in
 * memory in the whole function, the serial version included.
 * @param others Code whose variables are left out.
 */
export function byValueClause(inputs: readonly string[], others: readonly string[]): string[] {
  const taken = new Set(others.join(" ").match(/[\w$]+/g));
  const names = [...new Set(inputs)].filter((name) => !taken.has(name)).sort();
  return names.length === 0 ? [] : [`firstprivate(${names.join(", ")})`];
}

function fitted(lines: readonly string[], style: Style): string[] {
  return lines.flatMap((line) => wrapped(line, roomAt(style, DEPTH), line.startsWith("#") ? " \\" : ""));
}

function loopLines({ loop, style }: Site, { head, prologue, edits }: Draft): string[] {
  const range = loop.range!;
  if (head === undefined && prologue.length === 0) return linesOf(range, edits);
  const { body } = partsOf(loop);
  const { file, start, end } = body.range!;
  const hasBraces = body.kind === "CompoundStmt" && file.text[start] === "{" && file.text[end - 1] === "}";
  const inner = file.text.slice(start + 1, end - 1);
  const first = start + 1 + inner.length - inner.trimStart().length;
  const statements = hasBraces
    ? { file, start: first, end: Math.max(first, start + 1 + inner.trimEnd().length) }
    : body.range!;
  const comments = file
    .layout()
    .comments.filter(
      (each) => range.start < each.start && each.end <= start && skipBlanks(file.text, each.end) === start,
    );
  const header = linesOf({ file, start: range.start, end: comments[0]?.start ?? start }, edits)
    .join("\n")
    .trimEnd()
    .split("\n");
  const kept = comments.flatMap((comment) => linesOf({ file, ...comment }));
  return block(head ?? header, [...kept, ...fitted(prologue, style), ...linesOf(statements, edits)], style);
}

/**
 * The statements of the parallel version.
 * @param flag With copies on the heap: a variable that is 1, and that is set to 0 if one can't be made, so that the loop doesn't run.
 * @param around Wraps the OpenMP construct.
 */
export function parallelLines(
  site: Site,
  draft: Draft,
  clauses: readonly string[],
  flag: string | undefined,
  inputs: readonly string[],
  around: (construct: readonly string[]) => readonly string[] = (construct) => construct,
): string[] {
  const { style } = site;
  const byValue = byValueClause(inputs, [
    ...clauses,
    ...draft.regionClauses,
    ...draft.inRegion,
    ...draft.heapCopies.map(({ name }) => name),
  ]);
  const [before, after] = [fitted(draft.before, style), fitted(draft.after, style)];
  if (!draft.needsRegion)
    return [
      ...before,
      ...around([
        ...directiveLines(["parallel for", ...clauses, ...byValue], style),
        ...loopLines(site, draft),
      ]),
      ...after,
    ];
  const merges =
    draft.merges.length === 0 ? [] : ["#pragma omp critical(loopscope)", ...block("", draft.merges, style)];
  const work = [...directiveLines(["for", ...clauses], style), ...loopLines(site, draft), ...merges];
  const { heapCopies } = draft;
  const inside =
    heapCopies.length === 0
      ? work
      : [
          ...fitted(
            heapCopies.map(({ allocation }) => allocation),
            style,
          ),
          ...block(
            wrapped(`if (${heapCopies.map(({ name }) => `!${name}`).join(" || ")})`, roomAt(style, DEPTH)),
            ["#pragma omp atomic write", `${flag} = 0;`],
            style,
          ),
          "#pragma omp barrier",
          ...block(`if (${flag})`, work, style),
          ...heapCopies.map(({ release }) => release),
        ];
  const region = [
    ...directiveLines(["parallel", ...draft.regionClauses, ...byValue], style),
    ...block("", [...draft.inRegion, ...inside], style),
  ];
  return [
    ...before,
    ...around(region),
    ...(heapCopies.length === 0 || after.length === 0 ? after : block(`if (${flag})`, after, style)),
  ];
}

/** Two versions of some code, and what chooses between them. */
export interface Versions {
  readonly comment: string;
  /** Tested first, in order. */
  readonly conditions: readonly string[];
  /** If there is more to test: a new variable, and the statements that set it once the conditions hold. */
  readonly flag?: { readonly name: string; readonly statements: readonly string[] } | undefined;
  /** Whether `fast` may clear the flag instead of doing its work. */
  readonly mayFail?: boolean;
  readonly fast: readonly string[];
  readonly original: readonly string[];
}

/** One statement that runs `fast` where the tests pass, and else `original`. A comment may come before it. */
export function versionedLines(
  { comment, conditions, flag, mayFail, fast, original }: Versions,
  style: Style,
): string[] {
  const room = roomAt(style, 1) - " {".length;
  const words = commentLines(comment, room);
  const choice = (test: string) =>
    withElse(block(wrapped(`if (${test})`, room), fast, style), original, style);
  if (flag === undefined) return [...words, ...choice(conjunction(conditions))];
  const { name, statements } = flag;
  const tests =
    statements.length === 0
      ? []
      : conditions.length === 0
        ? statements
        : block(`if (${name})`, statements, style);
  const isTested = conditions.length + statements.length > 0;
  const attempt = isTested ? block(`if (${name})`, fast, style) : block("", fast, style);
  const versions = mayFail ? [...attempt, ...block(`if (!${name})`, original, style)] : choice(name);
  return [
    "{",
    ...indented(
      [...words, ...wrapped(`int ${name} = ${conjunction(conditions) || 1};`, room), ...tests, ...versions],
      style,
    ),
    "}",
  ];
}
