// The dump places a token that comes from a macro twice: where it is spelled, and at the name of the outermost macro.

import type { RawLocation, RawNode } from "./dump";
import type { Range, SourceFile } from "./file";
import { endOfArguments, skipBlanks } from "./layout";
import type { Preprocessor } from "./macros";
import { isImplicit, type Node } from "./tree";

/** A file by the dump's name for it, and the bytes that clang read before its first. */
export type FileFinder = (name: string) => { file: SourceFile; skippedBytes: number } | undefined;

/** Finds the text of the dump's nodes. */
export class Locator {
  constructor(
    private readonly fileNamed: FileFinder,
    private readonly preprocessor: Preprocessor,
  ) {}

  place({ range }: RawNode): Pick<Node, "range" | "origin" | "spelling"> {
    const ends = range === undefined ? [] : [range.begin, range.end];
    const [first, last] = ends.map((end) => this.#outermost(end));
    const whole = join(first, last);
    if (ends.every(({ expansionLoc }) => expansionLoc === undefined))
      return { range: whole, origin: "file", spelling: undefined };
    // An argument of a macro that another macro's body uses is spelled in that body.
    const [from, to] = ends.map((end) => this.#token(end.spellingLoc ?? end));
    const isWritten = isWithin(from, first) && isWithin(to, last);
    const isInOneUse = isWritten && first!.start === last!.start;
    return {
      range: whole,
      origin: isWritten ? "macro-argument" : "macro-body",
      spelling: isInOneUse ? join(from, to) : undefined,
    };
  }

  #token({ file: name, offset, tokLen = 0 }: RawLocation): Range | undefined {
    const found = name === undefined ? undefined : this.fileNamed(name);
    if (found === undefined || offset === undefined) return undefined;
    const { file, skippedBytes } = found;
    const byte = offset - skippedBytes;
    return { file, start: file.indexAtByte(byte), end: file.indexAtByte(byte + tokLen) };
  }

  /** A token, or the whole use of the macro that it comes from. */
  #outermost(location: RawLocation): Range | undefined {
    const token = this.#token(location.expansionLoc ?? location);
    if (token === undefined || location.expansionLoc === undefined) return token;
    const { file, start, end } = token;
    const { line } = file.positionAt(start);
    let macro = this.preprocessor.macroAt(file.text.slice(start, end), file.path, line);
    // An object-like macro may stand for the name of one that takes arguments.
    for (const seen = new Set<unknown>(); macro?.takesArguments === false && !seen.has(macro); ) {
      seen.add(macro);
      macro = this.preprocessor.macroAt(/\w*$/.exec(macro.body)![0], file.path, line);
    }
    return macro?.takesArguments ? { file, start, end: endOfArguments(file.text, end) } : token;
  }
}

function join(first: Range | undefined, last: Range | undefined): Range | undefined {
  if (first === undefined || first.file !== last?.file || last.end < first.start) return undefined;
  return { file: first.file, start: first.start, end: last.end };
}

function isWithin(inner: Range | undefined, outer: Range | undefined): boolean {
  return (
    inner !== undefined && inner.file === outer?.file && outer.start <= inner.start && inner.end <= outer.end
  );
}

/** Whether the macro use at each end of a node's range, if there is one, yields no token beyond that end. */
export interface Edges {
  readonly begin: boolean;
  readonly end: boolean;
}

/** A node as the test for its edges needs it: with the range that clang gave it. */
export interface Placed {
  readonly raw: RawNode;
  readonly node: Node;
  readonly range: Range | undefined;
}

/**
 * A macro yields no more than a child if the neighbouring child starts after the use, with the parent's own token
 * between them. Where the parent ends in the same use, it must end in the same token, and be clean itself.
 */
export function edgesOf(
  child: Placed,
  before: Placed | undefined,
  after: Placed | undefined,
  parent: Placed,
  outer: Edges,
): Edges {
  const { range, raw } = child;
  if (range === undefined) return { begin: false, end: false };
  if (isImplicit(parent.node)) return outer;
  const needsToken = /(Operator|ArraySubscriptExpr)$/.test(parent.node.kind);
  const isApart = (left: Range | undefined, right: Range | undefined) =>
    left === undefined ||
    left.file !== right?.file ||
    (needsToken ? skipBlanks(left.file.text, left.end) < right.start : left.end <= right.start);
  const isClean = (edge: "begin" | "end", side: "start" | "end", isApartFromNeighbour: () => boolean) => {
    const token = raw.range![edge].spellingLoc;
    if (token === undefined) return true;
    if (!isApartFromNeighbour()) return false;
    if (parent.range?.[side] !== range[side]) return true;
    const parentsToken = parent.raw.range![edge].spellingLoc;
    return outer[edge] && parentsToken?.offset === token.offset && parentsToken?.file === token.file;
  };
  // The declarators of one statement all start at its type.
  const isBeforeDeclarator = (): boolean =>
    parent.node.kind === "DeclStmt" &&
    after?.range?.file === range.file &&
    after.range.end > range.end &&
    range.file.text[skipBlanks(range.file.text, range.end)] === ",";
  return {
    begin: isClean("begin", "start", () => isApart(before?.range, range)),
    end: isClean("end", "end", () => isApart(range, after?.range) || isBeforeDeclarator()),
  };
}

/** The range of a statement with the `;` that ends it, which clang leaves out of most. */
export function withSemicolon(statement: Node): Range | undefined {
  const { range } = statement;
  let last = statement;
  while (
    /^(If|For|CXXForRange|While|Switch|Label|Case|Default|Attributed)Stmt$/.test(last.kind) &&
    last.children.length > 0
  )
    last = last.children.at(-1)!;
  if (range === undefined || /^(Compound|Decl|Null|CXXTry)Stmt$/.test(last.kind)) return range;
  const next = skipBlanks(range.file.text, range.end);
  return range.file.text[next] === ";" ? { ...range, end: next + 1 } : range;
}

/** Whether a node stands where the grammar has a statement. An expression may. */
export function isStatement(node: Node): boolean {
  const { parent } = node;
  if (parent === undefined) return false;
  const { children, kind, details } = parent;
  if (kind === "CompoundStmt") return true;
  if (kind === "DoStmt") return children[0] === node;
  if (kind === "IfStmt" && details.hasElse === true && children.at(-2) === node) return true;
  return (
    /^(If|For|CXXForRange|While|Switch|Label|Case|Default|Attributed)Stmt$/.test(kind) &&
    children.at(-1) === node
  );
}
