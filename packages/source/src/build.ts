import { entryOf } from "@x/base";
import type { RawNode } from "./dump";
import { type Edges, edgesOf, isStatement, type Locator, type Placed, withSemicolon } from "./ranges";
import { type Declaration, functionOf, type Node, unwrap } from "./tree";
import { TypeTable } from "./types";

type Mutable<T> = { -readonly [Key in keyof T]: T[Key] };
interface Draft extends Placed {
  readonly node: Mutable<Node>;
}

/** The tree of a translation unit's declarations. It works with a list, since expressions can nest very deeply. */
export function buildTree(declarations: readonly RawNode[], locator: Locator): Node {
  const types = new TypeTable();
  const draftOf = (raw: RawNode, parent: Node | undefined): Draft => {
    const node = createNode(raw, parent, locator);
    teach(types, raw);
    return { raw, node, range: node.range };
  };
  const root = draftOf({ kind: "TranslationUnitDecl", inner: declarations }, undefined);
  const drafts: Draft[] = [];
  for (const pending: [Draft, Edges][] = [[root, { begin: true, end: true }]]; pending.length > 0; ) {
    const [draft, edges] = pending.pop()!;
    drafts.push(draft);
    draft.node.isExact = edges.begin && edges.end;
    const children = childrenOf(draft.raw).map((raw) => draftOf(raw, draft.node));
    draft.node.children = children.map(({ node }) => node);
    const written = inWrittenOrder(draft.node, children);
    const places = new Map(written.map((child, at) => [child, at]));
    for (const child of children.toReversed()) {
      const at = places.get(child) ?? Number.NaN;
      pending.push([child, edgesOf(child, written[at - 1], written[at + 1], draft, edges)]);
    }
  }
  const table = new DeclarationTable(types);
  for (const { raw, node } of drafts) {
    node.type = raw.type && types.typeOf(raw.type);
    if (node.kind.endsWith("Decl") && node !== root.node) node.declaration = table.declare(raw, node);
    if (isStatement(node)) node.range = withSemicolon(node);
  }
  // Children come first, so that a call finds its callee resolved.
  for (const { raw, node } of drafts.toReversed()) resolve(raw, node, table);
  return root.node;
}

function createNode(raw: RawNode, parent: Node | undefined, locator: Locator): Mutable<Node> {
  const { kind = "Absent", inner, array_filler, loc, range, type, referencedDecl, ...details } = raw;
  return {
    kind,
    parent,
    children: [],
    ...locator.place(raw),
    isExact: false,
    type: undefined,
    operator: raw.opcode as string | undefined,
    name: raw.name ?? referencedDecl?.name,
    declaration: undefined,
    value: raw.value === undefined ? undefined : String(raw.value),
    details,
  };
}

function childrenOf({ kind, inner, array_filler }: RawNode): readonly RawNode[] {
  // The filler comes before the elements. A lambda's body is in its class already.
  const children = inner ?? array_filler?.slice(1) ?? [];
  if (kind === "LambdaExpr") return children.slice(0, -1);
  return children.filter((child) => !/(Comment|Type)$/.test(child.kind ?? ""));
}

/** The children that have text of their own, from left to right. */
function inWrittenOrder({ kind }: Node, children: readonly Draft[]): readonly Draft[] {
  const written = kind === "CXXOperatorCallExpr" ? children.slice(1) : children;
  return written.filter(({ range, raw }) => range !== undefined && raw.isImplicit !== true);
}

function teach(types: TypeTable, { kind, name, type }: RawNode): void {
  if (kind === "EnumDecl" && name !== undefined) types.learnEnum(name);
  if (type === undefined) return;
  types.learnFrom(type);
  if (kind === "TypedefDecl" || kind === "TypeAliasDecl")
    types.learn(name!, type.desugaredQualType ?? type.qualType);
}

function resolve(raw: RawNode, node: Mutable<Node>, table: DeclarationTable): void {
  if (raw.referencedDecl !== undefined) node.declaration = table.referTo(raw.referencedDecl);
  else if (raw.referencedMemberDecl !== undefined) {
    const kind = raw.type?.qualType === "<bound member function type>" ? "CXXMethodDecl" : "FieldDecl";
    node.declaration = table.referTo({ id: raw.referencedMemberDecl, kind, name: raw.name, type: raw.type });
  } else if (node.kind.endsWith("CallExpr") && node.children.length > 0) {
    const callee = unwrap(node.children[0]!).declaration;
    if (/^(Function|CXX)/.test(callee?.kind ?? "")) node.declaration = callee;
    if (node.kind === "CXXOperatorCallExpr")
      node.operator = unwrap(node.children[0]!).name?.slice("operator".length);
  }
}

class DeclarationTable {
  readonly #byId = new Map<string | undefined, Mutable<Declaration> & { nodes: Node[] }>();

  constructor(private readonly types: TypeTable) {}

  declare(raw: RawNode, node: Node): Declaration {
    const earlier = raw.previousDecl === undefined ? undefined : this.#byId.get(raw.previousDecl);
    if (earlier !== undefined) this.#byId.set(raw.id, earlier);
    const declaration = this.referTo(raw);
    declaration.nodes.push(node);
    declaration.type = node.type ?? declaration.type;
    declaration.linkageName ??= raw.mangledName as string | undefined;
    if (declaration.storage === undefined) return declaration;
    const isLocal = !/^(static|extern)$/.test(String(raw.storageClass)) && functionOf(node) !== undefined;
    declaration.storage = raw.tls !== undefined ? "thread" : isLocal ? "automatic" : "static";
    return declaration;
  }

  referTo({ id, kind = "", name = "", type }: RawNode): Mutable<Declaration> & { nodes: Node[] } {
    return entryOf(this.#byId, id, () => ({
      kind,
      name,
      type: type && this.types.typeOf(type),
      storage: /^(Var|ParmVar|Decomposition|VarTemplateSpecialization)Decl$/.test(kind)
        ? "static"
        : undefined,
      linkageName: undefined,
      nodes: [],
    }));
  }
}
