// Unqualified name lookup, as far as the user's own declarations show it.

import { entryOf } from "@x/base";
import { ancestors, type Declaration, descendants, isFunction, type Node } from "./tree";

/** Their declarations belong to the scope around them. */
function isTransparent(node: Node): boolean {
  if (node.kind === "EnumDecl") return node.details.scopedEnumTag === undefined;
  if (node.kind === "NamespaceDecl") return node.name === undefined || node.details.isInline === true;
  // In C, the enumerators that a struct declares are visible outside it.
  return /^(DeclStmt|LinkageSpecDecl|DecompositionDecl|LabelStmt|CaseStmt|DefaultStmt|RecordDecl)$/.test(
    node.kind,
  );
}

function isRecord({ kind }: Node): boolean {
  return /^(CXXRecord|ClassTemplate(Partial)?Specialization)Decl$/.test(kind);
}

/** Finds what names mean at places of one tree. */
export class Scopes {
  /** For each scope, the nodes that declare each name, with the place of the child that holds them. */
  readonly #tables = new Map<Node, Map<string, { place: number; node: Node }[]>>();
  #containers: Node[] | undefined;

  constructor(private readonly root: Node) {}

  /** What a name means just before a statement. `undefined` if the user's files don't declare it there. */
  lookup(name: string, statement: Node): Declaration | undefined {
    let child = statement;
    for (const scope of ancestors(statement)) {
      const limit = isRecord(scope) ? Infinity : scope.children.indexOf(child);
      const found =
        this.#find(name, scope, limit) ??
        this.#relatives(scope).reduce<Node | undefined>(
          (node, other) => node ?? this.#find(name, other, Infinity),
          undefined,
        );
      if (found !== undefined) return found.declaration;
      child = scope;
    }
    return undefined;
  }

  #find(name: string, scope: Node, limit: number): Node | undefined {
    const table = entryOf(this.#tables, scope, () => tableOf(scope));
    return table.get(name)?.findLast(({ place }) => place < limit)?.node;
  }

  /** Scopes that are searched with this one: a class's bases, a namespace's other parts, a method's class. */
  #relatives(scope: Node, seen = new Set<Node>()): Node[] {
    if (!isRecord(scope) && !isFunction(scope) && scope.kind !== "NamespaceDecl") return [];
    this.#containers ??= descendants(this.root, (node) => !isFunction(node)).filter(
      (node) => isRecord(node) || node.kind === "NamespaceDecl",
    );
    const bases = (
      (scope.details.bases ?? []) as { type: { qualType: string; desugaredQualType?: string } }[]
    ).map(({ type }) => /(\w+)(<.*>)?$/.exec(type.desugaredQualType ?? type.qualType)?.[1]);
    const direct = this.#containers.filter(
      (other) =>
        !seen.has(other) &&
        (other.details.id === scope.details.parentDeclContextId ||
          (isRecord(other) && bases.includes(other.name)) ||
          (scope.kind === "NamespaceDecl" &&
            other !== scope &&
            other.kind === scope.kind &&
            other.name === scope.name)),
    );
    for (const other of direct) seen.add(other);
    const around = isFunction(scope) ? direct.flatMap((other) => ancestors(other).slice(0, -1)) : [];
    return [...direct, ...[...direct, ...around].flatMap((other) => this.#relatives(other, seen)), ...around];
  }
}

function tableOf(scope: Node): Map<string, { place: number; node: Node }[]> {
  const table = new Map<string, { place: number; node: Node }[]>();
  scope.children.forEach((child, place) => {
    for (const node of descendants(child, isTransparent)) {
      const isHidden = node.kind === "RecordDecl" || node.parent?.kind === "RecordDecl";
      if (node.kind.endsWith("Decl") && node.name !== undefined && !isHidden)
        entryOf(table, node.name, () => []).push({ place, node });
    }
  });
  return table;
}
