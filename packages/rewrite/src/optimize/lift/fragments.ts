// Cuts the user's text out of the file, with the places in it that the generated code may need to change.

import { type Declaration, descendants, type Node, type Span, textOf } from "@x/source";
import { decline } from "../../refusal";
import type { Access, Fragment, Reference } from "../nest";
import type { Touch } from "./effects";
import type { Scope } from "./scope";
import { exactText, isLvalue } from "./syntax";

/** What the expressions of a piece of text refer to. */
export interface Meanings {
  readonly scope: Scope;
  readonly accesses: ReadonlyMap<Touch, Access>;
  readonly inner: ReadonlySet<Declaration>;
}

/** Joins text of ours and nodes of the user's. */
export function fragmentOf(
  pieces: readonly (string | Node)[],
  { scope, accesses, inner }: Meanings,
): Fragment {
  let text = "";
  const references: Reference[] = [];
  for (const piece of pieces) {
    const own =
      typeof piece === "string"
        ? piece
        : (exactText(piece) ?? decline("this is part of a larger macro", piece));
    if (typeof piece !== "string") {
      const shift = text.length - piece.range!.start;
      const refer = (target: Reference["target"], node: Node, isWhole: boolean): void => {
        const span = spanOf(node);
        const { start, end } = span ?? node.range ?? piece.range!;
        references.push({
          target,
          start: start + shift,
          end: end + shift,
          isReplaceable: isWhole && span !== undefined,
          hasAddress: isLvalue(node),
        });
      };
      const nodes = descendants(piece);
      for (const [{ node, isWhole }, access] of accesses)
        if (nodes.includes(node)) refer(access, node, isWhole);
      for (const node of nodes.filter(({ kind }) => kind === "DeclRefExpr")) {
        const target = inner.has(node.declaration!)
          ? ({ kind: "inner" } as const)
          : scope.bindings.get(node.declaration!)?.target;
        if (target !== undefined) refer(target, node, false);
      }
    }
    text += own;
  }
  return { text, references };
}

/** The text that is a node and nothing else. One that starts and ends in different arguments of a macro has none. */
function spanOf({ isExact, range, spelling }: Node): Span | undefined {
  if (isExact || spelling === undefined) return isExact ? range : undefined;
  let text = textOf(spelling);
  for (let before = ""; before !== text; ) [before, text] = [text, text.replace(/\([^()]*\)/g, "")];
  return /[,()]/.test(text) ? undefined : spelling;
}

/** The comments on the lines just above a statement, and the one that ends its last line. */
export function commentsOf({ range }: Node): string[] {
  if (range === undefined) return [];
  const { file } = range;
  const { comments } = file.layout();
  const isBlank = (start: number, end: number): boolean => /^\s*$/.test(file.text.slice(start, end));
  const above: Span[] = [];
  for (const comment of comments.filter(({ end }) => end <= range.start).toReversed()) {
    if (
      !isBlank(comment.end, above[0]?.start ?? range.start) ||
      !isBlank(file.lineStart(comment.start), comment.start)
    )
      break;
    above.unshift(comment);
  }
  const after = comments.find(({ start }) => start >= range.end);
  const isBeside = after !== undefined && /^[ \t]*$/.test(file.text.slice(range.end, after.start));
  return [...above, ...(isBeside ? [after] : [])].map(({ start, end }) => file.text.slice(start, end));
}
