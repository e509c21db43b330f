import type { Range } from "./file";
import type { Type } from "./types";

/**
 * A declaration, a statement or an expression. A template has one tree for its pattern and one for each instance, with
 * the same ranges.
 */
export interface Node {
  /** clang's name for it, such as `ForStmt`, `BinaryOperator` or `ImplicitCastExpr`. A missing part of a `for` is `Absent`. */
  readonly kind: string;
  readonly parent: Node | undefined;
  /** In clang's order. The first child of a call is its callee. */
  readonly children: readonly Node[];
  /**
   * The text that holds it, in which a use of a macro counts as a whole. A statement's includes its `;`.
   * Missing if the compiler made the node up, or if it isn't within one of the user's files.
   */
  readonly range: Range | undefined;
  /** Where its first and last tokens are written: in `macro-body` if either is, else in `macro-argument` if either is. */
  readonly origin: "file" | "macro-argument" | "macro-body";
  /** If it is written within the arguments of a macro, its own text there. */
  readonly spelling: Range | undefined;
  /** Whether `range` expands to this node and nothing else, so that its text can be copied or replaced. */
  readonly isExact: boolean;
  /** Of an expression or a declaration. */
  readonly type: Type | undefined;
  /** Such as `+=`, also for a call of an overloaded operator, such as `[]`. */
  readonly operator: string | undefined;
  /** What it declares or refers to, the member that it selects, or `sizeof`. */
  readonly name: string | undefined;
  /** What it declares or refers to. For a call, the function that it names. */
  readonly declaration: Declaration | undefined;
  /** Of a literal: decimal digits, a number's text, `true`, `false` or a quoted string. */
  readonly value: string | undefined;
  /** clang's other fields, such as `castKind`, `isArrow`, `isPostfix`, `valueCategory`, `init` and `constexpr`. */
  readonly details: Readonly<Record<string, unknown>>;
}

/** Something that has a name. All the declarations of one entity share one object, so these can be compared. */
export interface Declaration {
  /** clang's name for it, such as `VarDecl`, `ParmVarDecl`, `FieldDecl` or `EnumConstantDecl`. */
  readonly kind: string;
  readonly name: string;
  readonly type: Type | undefined;
  /** Of a variable. One from a system header counts as `static`. */
  readonly storage: "automatic" | "static" | "thread" | undefined;
  /** Its symbol in the IR. */
  readonly linkageName: string | undefined;
  /** Its declarations in the user's files, in order. */
  readonly nodes: readonly Node[];
}

/** A node and all that is below it, parents first. What is below a node that `enters` rejects is left out. */
export function descendants(root: Node, enters: (node: Node) => boolean = () => true): Node[] {
  const found: Node[] = [];
  for (const pending = [root]; pending.length > 0; ) {
    const node = pending.pop()!;
    found.push(node);
    if (!enters(node)) continue;
    for (let at = node.children.length - 1; at >= 0; at--) pending.push(node.children[at]!);
  }
  return found;
}

/** What is above a node, innermost first. */
export function ancestors(node: Node): Node[] {
  const found: Node[] = [];
  for (let above = node.parent; above !== undefined; above = above.parent) found.push(above);
  return found;
}

/** Whether `inner` is `outer` or below it. */
export function contains(outer: Node, inner: Node): boolean {
  let node: Node | undefined = inner;
  while (node !== undefined && node !== outer) node = node.parent;
  return node === outer;
}

const IMPLICIT =
  /^(ImplicitCastExpr|ExprWithCleanups|MaterializeTemporaryExpr|CXXBindTemporaryExpr|ConstantExpr|SubstNonTypeTemplateParmExpr|CXXRewrittenBinaryOperator)$/;

/** Whether a node has no text of its own, and only wraps its last child. */
export function isImplicit(node: Node): boolean {
  return IMPLICIT.test(node.kind);
}

/** An expression without the parentheses and implicit conversions around it. */
export function unwrap(expression: Node): Node {
  let node = expression;
  while ((isImplicit(node) || node.kind === "ParenExpr") && node.children.length > 0)
    node = node.children.at(-1)!;
  return node;
}

/** Whether a node is a `for`, a `while` or a `do`. */
export function isLoop({ kind }: Node): boolean {
  return /^(ForStmt|CXXForRangeStmt|WhileStmt|DoStmt)$/.test(kind);
}

/** Whether a node declares a function of any kind. */
export function isFunction({ kind }: Node): boolean {
  return /^(Function|CXXMethod|CXXConstructor|CXXDestructor|CXXConversion)Decl$/.test(kind);
}

/** The innermost function, or lambda's call operator, that holds a node. */
export function functionOf(node: Node): Node | undefined {
  return ancestors(node).find(isFunction);
}

/** The parts of a loop. For a range-based `for`, `init` declares its variable. */
export interface LoopParts {
  readonly init: Node | undefined;
  readonly condition: Node | undefined;
  readonly increment: Node | undefined;
  readonly body: Node;
}

/** Takes a loop apart. Precondition: {@link isLoop}. */
export function partsOf({ kind, children }: Node): LoopParts {
  const part = (at: number) => (children.at(at)?.kind === "Absent" ? undefined : children.at(at));
  if (kind === "DoStmt") return { init: undefined, condition: part(1), increment: undefined, body: part(0)! };
  const body = part(-1)!;
  if (kind === "ForStmt") return { init: part(0), condition: part(2), increment: part(3), body };
  if (kind === "WhileStmt") return { init: undefined, condition: part(-2), increment: undefined, body };
  return { init: part(-2), condition: part(-4), increment: part(-3), body };
}

/** The expression that a variable's declaration initialises it with. */
export function initializerOf(declaration: Node): Node | undefined {
  if (declaration.details.init === undefined) return undefined;
  return declaration.children.find(({ kind }) => !/(Attr|Comment|Decl)$/.test(kind));
}

/** Whether a node is in a template's pattern, in an instance of one, or neither. A generic lambda is a template. */
export function templateRoleOf(node: Node): "pattern" | "instance" | undefined {
  let role: "instance" | undefined;
  for (const each of [node, ...ancestors(node)]) {
    if (each.kind === "ClassTemplatePartialSpecializationDecl") return "pattern";
    const isSpecialization = each.children.some(({ kind }) => kind === "TemplateArgument");
    if (isSpecialization && (isFunction(each) || each.kind === "ClassTemplateSpecializationDecl"))
      role = "instance";
    else if (/^(Function|Class)TemplateDecl$/.test(each.parent?.kind ?? "")) return "pattern";
  }
  // A member of a class template that is defined outside its class has no symbol.
  const owner = isFunction(node) ? node : functionOf(node);
  return role ?? (owner !== undefined && owner.details.mangledName === undefined ? "pattern" : undefined);
}
