// Cuts the user's text out of the file, with the places in it that the generated code may need to change.

import { groupBy, type Polynomial } from "@x/base";
import { contains, type Declaration, descendants, type Node, type Span, textOf } from "@x/source";
import { decline } from "../../refusal";
import type { Access, Counter, Fragment, Reference } from "../nest";
import type { Touch } from "./effects";
import { newNameOf } from "./inlining";
import type { Scope } from "./scope";
import { exactText, isLvalue } from "./syntax";

/** Other text for a node, and the counters that this names. */
export interface Substitution {
  readonly node: Node;
  readonly text: string;
  readonly counters?: readonly Counter[];
}

/** What the expressions of a piece of text refer to. */
export interface Meanings {
  readonly scope: Scope;
  readonly accesses: ReadonlyMap<Touch, Access>;
  readonly inner: ReadonlySet<Declaration>;
  substitutionAt(node: Node): Substitution | undefined;
}

/** Joins text of ours and nodes of the user's. */
export function fragmentOf(pieces: readonly (string | Node)[], meanings: Meanings): Fragment {
  let text = "";
  const references: Reference[] = [];
  for (const piece of pieces) {
    const own = typeof piece === "string" ? { text: piece, references: [] } : excerptOf(piece, meanings);
    for (const each of own.references)
      references.push({ ...each, start: each.start + text.length, end: each.end + text.length });
    text += own.text;
  }
  return { text, references };
}

function excerptOf(piece: Node, meanings: Meanings): Fragment {
  const { scope, accesses, inner } = meanings;
  const text = exactText(piece) ?? decline("this is part of a larger macro", piece);
  const nodes = descendants(piece);
  const edits = editsIn(nodes, meanings);
  const offset = piece.range!.start;
  /** An end of a span that lies within an edit moves to that edit's. */
  const moved = (index: number, isEnd: boolean): number =>
    edits.reduce((at, { start, end, text }) => {
      if (index >= end) return at + text.length - (end - start);
      return index > start ? at - (index - start) + (isEnd ? text.length : 0) : at;
    }, index - offset);
  const references: Reference[] = [];
  const refer = (target: Reference["target"], node: Node, isWhole: boolean): void => {
    const span = spanOf(node);
    const { start, end } = span ?? node.range ?? piece.range!;
    references.push({
      target,
      start: moved(start, false),
      end: moved(end, true),
      isReplaceable: isWhole && span !== undefined,
      hasAddress: isLvalue(node),
    });
  };
  for (const [{ node, isWhole }, access] of accesses) if (nodes.includes(node)) refer(access, node, isWhole);
  for (const node of nodes.filter(({ kind }) => kind === "DeclRefExpr")) {
    const target = inner.has(node.declaration!)
      ? ({ kind: "inner" } as const)
      : scope.bindings.get(node.declaration!)?.target;
    if (target !== undefined) refer(target, node, false);
  }
  for (const { node, counters = [] } of edits) for (const counter of counters) refer(counter, node, false);
  return {
    text: edits.reduceRight(
      (result, edit) => result.slice(0, edit.start - offset) + edit.text + result.slice(edit.end - offset),
      text,
    ),
    references,
  };
}

/** The outermost substitutions, in the order of the text. A macro may use its argument twice. */
function editsIn(
  nodes: readonly Node[],
  { scope, accesses, substitutionAt }: Meanings,
): (Substitution & Span)[] {
  const elements = [...accesses.keys()].filter(({ isElement, node }) => isElement && nodes.includes(node));
  const found = [
    ...elements.map(({ node, target }) => ({ node, text: (target as Declaration).name })),
    ...nodes.flatMap((node) => {
      const literal =
        node.kind === "DeclRefExpr" ? scope.bindings.get(node.declaration!)?.literal : undefined;
      const text = literal ?? newNameOf(node);
      return substitutionAt(node) ?? (text === undefined ? [] : [{ node, text }]);
    }),
  ];
  const outermost = found.filter(
    ({ node }) => !found.some((other) => other.node !== node && contains(other.node, node)),
  );
  const edits = outermost.map((each) => {
    const { start, end } =
      spanOf(each.node) ?? decline("a macro hides a variable that must be rewritten", each.node);
    return { ...each, start, end };
  });
  return groupBy(edits, ({ start }) => `${start}`)
    .map(([first]) => first!)
    .toSorted((a, b) => a.start - b.start);
}

/** C for a polynomial. Any but a single name or number is computed in 64 bits. */
export function wideText(form: Polynomial): string {
  const text = `${form}`;
  if (/^-?\w+$/.test(text)) return text;
  return text
    .replace(/\b(\d+\*)?([A-Za-z_][\w*]*)/g, (term, factor = "", names, index) =>
      index < 2 || term.includes("*") ? `${factor}(long long)${names}` : term,
    )
    .replaceAll("*", " * ");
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
