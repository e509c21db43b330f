// Puts the bodies of helper functions in place of their calls, in a copy of a nest's syntax tree. The copied nodes keep
// their ranges, so the new loops have the helper's own text, with its variables renamed.

import {
  ancestors,
  type Declaration,
  descendants,
  isLoop,
  type Node,
  type TranslationUnit,
  templateRoleOf,
  textOf,
  unwrap,
  withoutComments,
} from "@x/source";
import { accessorOf, callOf } from "./classes";
import { assignedBy, isArithmetic, variableOf } from "./syntax";

type Draft = { -readonly [Key in keyof Node]: Node[Key] };

const MAX_DEPTH = 3;
const MAX_CALLS = 8;
const HARMLESS_ATTRIBUTES = /^(AlwaysInline|NoInline|Const|Pure|Unused|Hot|NoThrow|WarnUnusedResult)Attr$/;

/** Whether a node came from a helper. */
export function isInlined({ details }: Node): boolean {
  return details.isInlined === true;
}

/** Whether a statement is one of those that pass a helper its arguments, which have no text. */
export function isMadeUp({ details }: Node): boolean {
  return details.isMadeUp === true;
}

/** The name to write for a node whose text is another name, or a call. */
export function newNameOf({ details }: Node): string | undefined {
  return details.newName as string | undefined;
}

function adopting(node: Draft, children: readonly Node[]): Draft {
  node.children = children;
  for (const child of children as Draft[]) child.parent = node;
  return node;
}

/** A node of ours, at the place of one of the user's. */
function madeAt(place: Node, kind: string, fields: Partial<Node>, children: readonly Node[]): Draft {
  const blank = {
    type: undefined,
    operator: undefined,
    name: undefined,
    declaration: undefined,
    value: undefined,
  };
  const details = { ...fields.details, isInlined: true, isMadeUp: kind.endsWith("Stmt") };
  return adopting({ ...place, ...blank, kind, isExact: false, ...fields, details }, children);
}

export class Inliner {
  /** The calls in the nest's own text that have been replaced. */
  readonly calls: Node[] = [];
  /** The names of all the helpers. */
  readonly helpers = new Set<string>();
  #count = 0;

  constructor(
    private readonly unit: TranslationUnit,
    private readonly nest: Node,
    private readonly freshName: (wanted: string) => string,
  ) {}

  /** The nest itself, if it calls no helper that can be inlined. */
  run(): Node {
    const { nest } = this;
    if (!descendants(nest).some((node) => this.#helperOf(node, 0))) return nest;
    const root = this.#copy(nest, new Map(), false);
    this.#expandWithin(root, 0);
    return this.calls.length === 0 ? nest : root;
  }

  /** @param copies Of the variables that the copied text declares. It gains those that this node does. */
  #copy(node: Node, copies: Map<Declaration, Declaration>, isOfHelper: boolean): Draft {
    const draft: Draft = { ...node, details: { ...node.details, isInlined: isOfHelper || isInlined(node) } };
    const { declaration } = node;
    if (node.kind === "VarDecl") {
      // The text of an `if` is copied whole, with the declarations in it.
      const keepsName = !isOfHelper || ancestors(node).some(({ kind }) => kind === "IfStmt");
      draft.name = keepsName ? declaration!.name : this.freshName(declaration!.name);
      copies.set(declaration!, { ...declaration!, name: draft.name, nodes: [draft] });
    }
    const copy = declaration && copies.get(declaration);
    if (copy !== undefined) draft.declaration = copy;
    if (node.kind === "DeclRefExpr" && copy !== undefined && copy.name !== node.name)
      draft.details = { ...draft.details, newName: copy.name };
    if (node.kind === "DeclStmt" && isOfHelper) draft.isExact = false;
    return adopting(
      draft,
      node.children.map((child) => this.#copy(child, copies, isOfHelper)),
    );
  }

  #expandWithin(node: Draft, depth: number): void {
    const isStatement = (place: number): boolean =>
      node.kind === "CompoundStmt" ||
      (node.kind === "IfStmt" ? place > 0 : isLoop(node) && place === node.children.length - 1);
    const children = node.children.flatMap((child, place) => {
      if (!isStatement(place)) return [child];
      const statements = this.#expand(child, depth);
      const isSame = statements.length === 1 && statements[0] === child;
      return node.kind === "CompoundStmt" || isSame
        ? statements
        : [madeAt(child, "CompoundStmt", {}, statements)];
    });
    adopting(node, children);
  }

  /** A statement, after the bodies of the helpers that it is sure to call.  */
  #expand(statement: Node, depth: number): Node[] {
    this.#expandWithin(statement, depth);
    const before: Node[] = [];
    const visit = (node: Node): boolean => {
      const isSequenced =
        /ConditionalOperator$|LambdaExpr|InitListExpr/.test(node.kind) ||
        /^(&&|\|\||,)$/.test(node.operator ?? "");

      for (const child of isSequenced || /^(If|Decl)Stmt$/.test(node.kind)
        ? node.children.slice(0, 1)
        : node.children)
        if (!node.kind.endsWith("Stmt") || /^(If|Decl)Stmt$/.test(node.kind)) visit(child);
      const helper = this.#count < MAX_CALLS ? this.#helperOf(node, depth) : undefined;
      // Within a larger expression, what a helper writes could come before or after what the rest reads.
      if (helper === undefined || (node !== unwrap(statement) && mayWrite(helper))) return false;
      before.push(...this.#inline(node, helper).flatMap((each) => this.#expand(each, depth + 1)));
      return true;
    };
    const isCall = visit(unwrap(statement));
    return isCall ? before : [...before, statement];
  }

  /** The statements to run ahead of a call, which becomes the name of its result. */
  #inline(call: Draft, helper: Node): Node[] {
    this.#count++;
    this.helpers.add(helper.name!);
    if (!isInlined(call)) this.calls.push({ ...call });
    const declare = (like: Pick<Declaration, "name" | "type">, value: Node): Node => {
      const name = this.freshName(like.name);
      const spelled = like.type!.spelled.replace(/\b(__)?restrict\b/, "");
      const type = { ...like.type!, spelled };
      const variable = madeAt(value, "VarDecl", { name, type, details: { init: "c" } }, [value]);
      variable.declaration = {
        kind: "VarDecl",
        name,
        type,
        storage: "automatic",
        linkageName: undefined,
        nodes: [variable],
      };
      return madeAt(value, "DeclStmt", {}, [variable]);
    };
    const copies = new Map<Declaration, Declaration>();
    const parameters = parametersOf(helper).map((parameter, place) => {
      const statement = declare(parameter, call.children[place + 1]!);
      copies.set(parameter, statement.children[0]!.declaration!);
      return statement;
    });
    const body = [
      ...this.#copy(helper.children.find(({ kind }) => kind === "CompoundStmt")!, copies, true).children,
    ];
    const value = body.at(-1)?.kind === "ReturnStmt" ? body.pop()!.children[0] : undefined;
    if (value === undefined) return [...parameters, ...body];
    const own = variableOf(value);
    const isLocal = own?.storage === "automatic" && own.type!.unqualified === call.type!.unqualified;
    if (!isLocal) body.push(declare({ name: `${helper.name}_result`, type: call.type }, value));
    const result = isLocal ? own : body.at(-1)!.children[0]!.declaration!;
    const { name, type } = result;
    const details = { valueCategory: "lvalue", newName: name };
    const named = madeAt(
      call,
      "DeclRefExpr",
      { name, type, declaration: result, isExact: call.isExact, details },
      [],
    );
    Object.assign(call, {
      kind: "ImplicitCastExpr",
      declaration: undefined,
      details: { ...call.details, castKind: "LValueToRValue" },
    });
    adopting(call, [named]);
    return [...parameters, ...body];
  }

  /** The definition of a callee that must be inlined to be followed, and that can be. */
  #helperOf(node: Node, depth: number): Node | undefined {
    const callee = node.kind === "CallExpr" && node.origin === "file" ? callOf(node)!.callee : undefined;
    const helper = callee?.nodes.find(({ children }) => children.some(({ kind }) => kind === "CompoundStmt"));
    if (
      helper?.kind !== "FunctionDecl" ||
      helper.range === undefined ||
      accessorOf(callee) ||
      depth >= MAX_DEPTH
    )
      return undefined;
    const parameters = parametersOf(helper);
    const nodes = descendants(helper);
    const isIndex = node.type!.kind === "integer" && !nodes.some(isLoop);
    // Only in the nest's own text does the IR say whether a function of numbers is pure.
    const isFollowed = isIndex || (!isInlined(node) && parameters.every(({ type }) => isArithmetic(type)));
    const returns = nodes.filter(({ kind }) => kind === "ReturnStmt");
    const last = helper.children.find(({ kind }) => kind === "CompoundStmt")!.children.at(-1);
    const isPlain =
      (node.type!.kind === "void"
        ? returns.length === 0
        : isArithmetic(node.type) && returns.length === 1 && returns[0] === last) &&
      node.details.valueCategory === "prvalue" &&
      parameters.length > 0 &&
      parameters.length === node.children.length - 1 &&
      parameters.every(
        ({ name, type }) => name !== "" && !/\[\s*[^\d\s\]]|\[\d+[^\d\]]/.test(type!.spelled),
      ) &&
      callee!.nodes.every(({ children }) =>
        children.every(({ kind }) => !kind.endsWith("Attr") || HARMLESS_ATTRIBUTES.test(kind)),
      ) &&
      helper.details.variadic !== true &&
      templateRoleOf(helper) === undefined;
    return !isFollowed && isPlain && this.#readsAlike(helper, nodes) ? helper : undefined;
  }

  /** Whether each word of a helper means the same in the nest. */
  #readsAlike(helper: Node, nodes: readonly Node[]): boolean {
    const { unit, nest } = this;
    const text = withoutComments(textOf(helper.range!));
    const own = new Set(nodes.flatMap(({ kind, name }) => (kind.endsWith("Decl") ? (name ?? []) : [])));
    const written = text.replace(/(\.|->)\s*\w+/g, "").match(/[A-Za-z_]\w*/g) ?? [];
    const named = nodes.flatMap(({ kind, name }) => (kind === "DeclRefExpr" ? (name ?? []) : []));
    const isAlike = (word: string): boolean =>
      unit.macroAt(word, helper)?.body === unit.macroAt(word, nest)?.body &&
      (own.has(word) || unit.lookup(word, helper) === unit.lookup(word, nest));
    const isInScope = helper.parent === unit.root || ancestors(nest).includes(helper.parent!);
    return isInScope && !text.includes("#") && [...new Set([...written, ...named])].every(isAlike);
  }
}

/** Whether a function may assign anything but its own variables. */
function mayWrite(helper: Node): boolean {
  const isOwn = (target: Node): boolean => {
    const { kind, details, children } = unwrap(target);
    const variable = variableOf(target);
    if (kind === "MemberExpr") return details.isArrow !== true && isOwn(children[0]!);
    return variable?.storage === "automatic" && variable.type!.kind !== "reference";
  };
  return descendants(helper).some((node) => {
    const target = assignedBy(node);
    return target === undefined
      ? callOf(node) !== undefined && /^(?!Return)\w+Stmt$/.test(node.parent!.kind)
      : !isOwn(target);
  });
}

function parametersOf({ children }: Node): Declaration[] {
  return children.flatMap(({ kind, declaration }) => (kind === "ParmVarDecl" ? [declaration!] : []));
}
