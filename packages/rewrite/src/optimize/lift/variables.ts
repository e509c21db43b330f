// What a nest does with each variable, and how to name its inputs just before it.

import { ancestors, contains, type Declaration, descendants, functionOf, type Node } from "@x/source";
import { getterOf } from "./classes";
import type { Host } from "./host";
import type { Inputs } from "./inputs";
import { type Place, spell } from "./places";
import type { Scope } from "./scope";
import { stepsOf } from "./steps";
import { assignmentsIn, castOf, exactText, offsetFrom, variableOf } from "./syntax";

export class Variables {
  /** Without the steps. */
  readonly assignments = new Map<Declaration, readonly Node[]>();
  /** For each induction variable other than a loop's own, the expressions that move it. */
  readonly steps = new Map<Declaration, readonly Node[]>();
  /** Where names are looked up. */
  readonly nest: Node;

  constructor(
    readonly host: Host,
    /** The nest's outermost loop, or several in a row. */
    readonly roots: readonly Node[],
    private readonly inputs: Inputs,
  ) {
    this.nest = host.nest;
    const nodes = roots.flatMap((root) => descendants(root));
    for (const [variable, all] of assignmentsIn(roots)) {
      const isLocal = variable.storage === "automatic" && variable.type?.kind !== "reference";
      const found = isLocal ? stepsOf(variable, all, nodes) : [];
      const steps =
        found.length > 0 && (this.isDeclaredInside(variable) || this.#isPromoted(variable)) ? found : [];
      if (steps.length > 0) this.steps.set(variable, steps);
      if (steps.length < all.length)
        this.assignments.set(
          variable,
          all.filter((node) => !steps.includes(node)),
        );
    }
  }

  /** Whether the nest declares or assigns a local variable that no pointer reaches. */
  isScalar(variable: Declaration): boolean {
    if (variable.storage !== "automatic" || variable.type?.kind === "reference") return false;
    return this.isDeclaredInside(variable) || (this.assignments.has(variable) && this.#isPromoted(variable));
  }

  /** Whether a variable from outside the nest can't change in it. */
  isConstant(variable: Declaration): boolean {
    const { kind, isConst } = variable.type!;
    return (
      /^(integer|floating|boolean|pointer)$/.test(kind) &&
      !this.isScalar(variable) &&
      (isConst || this.#isPromoted(variable) || this.#isUnchangedLocal(variable))
    );
  }

  /** The names of the locals from outside that the new loops only read. */
  constants(): string[] {
    const named = this.roots
      .flatMap((root) => descendants(root))
      .flatMap((node) => (node.kind === "DeclRefExpr" ? (variableOf(node) ?? []) : []));
    const isCopyable = (variable: Declaration): boolean =>
      this.isConstant(variable) &&
      (this.host.useOf(variable, this.nest) !== undefined || this.#isUnchangedLocal(variable)) &&
      this.host.unit.lookup(variable.name, this.nest) === variable;
    return [...new Set(named)].filter(isCopyable).map(({ name }) => name);
  }

  /** Whether a variable keeps its first value throughout its function. */
  isNeverAssigned(variable: Declaration): boolean {
    const isRead = ({ parent }: Node): boolean =>
      castOf(parent!) === "LValueToRValue" || parent!.kind === "LambdaExpr";
    return variable.type!.isConst || this.host.unit.usesOf(variable).every(isRead);
  }

  /** C for the pointer from which each iteration of a loop around the nest derives a pointer variable, if one does. */
  arrayUnder(variable: Declaration): string | undefined {
    const loop = ancestors(this.nest).findLast(({ kind }) => /^(For|While|Do|CXXForRange)Stmt$/.test(kind));
    if (loop === undefined) return undefined;
    const values = [
      ...variable.nodes.filter((node) => contains(loop, node)).flatMap(({ children }) => children.slice(-1)),
      ...(assignmentsIn([loop]).get(variable) ?? []).flatMap(({ children }) => children.slice(1)),
    ];
    const base = values.length === 1 ? offsetFrom(values[0]!) : undefined;
    return base && exactText(base);
  }

  /** A lambda may hold a copy of a variable, which then agrees with the variable only if that never changes. */
  capturesOnlyConstants({ nodes }: Declaration): boolean {
    const isConstant =
      (definition: Node) =>
      ({ kind, declaration }: Node): boolean => {
        if (kind !== "DeclRefExpr" || declaration!.storage !== "automatic") return kind !== "CXXThisExpr";
        const isOwn = declaration!.nodes.some((node) => contains(definition, node));
        return (
          isOwn ||
          (/^(integer|floating|boolean|pointer)$/.test(declaration!.type!.kind) &&
            this.isNeverAssigned(declaration!))
        );
      };
    return nodes
      .filter((node) => ancestors(node).some(({ kind }) => kind === "LambdaExpr"))
      .every((node) => descendants(node).every(isConstant(node)));
  }

  /** The text of an expression that means the same just before the nest. */
  sourceText(node: Node, scope: Scope): string | undefined {
    const isOwn = ({ declaration }: Node): boolean =>
      declaration !== undefined &&
      (this.isDeclaredInside(declaration) ||
        this.assignments.has(declaration) ||
        this.steps.has(declaration));
    const isImplicitMember = node.kind === "CXXThisExpr" && node.details.implicit === true;
    return scope.call !== undefined || isImplicitMember || descendants(node).some(isOwn)
      ? undefined
      : exactText(node);
  }

  nameOf(node: Node, scope: Scope): string | undefined {
    const { name } = node.declaration!;
    if (this.host.unit.lookup(name, this.nest) === node.declaration) return name;
    return scope.call === undefined ? exactText(node) : undefined;
  }

  /** As a postfix expression. */
  textOf(node: Node, scope: Scope, place: Place): string | undefined {
    const written = this.sourceText(node, scope);
    return written === undefined
      ? spell(place, this.inputs.spellIndex)
      : node.kind === "UnaryOperator"
        ? `(${written})`
        : written;
  }

  throughGetter(place: Place): string | undefined {
    const last = place.steps.at(-1)!;
    const isOwnMember = last.kind === "member" && place.steps.length === 2;
    const getter = isOwnMember ? getterOf(last.member) : undefined;
    if (last.kind !== "member" || getter === undefined) return undefined;
    const steps = place.steps.with(-1, { kind: "member", member: { ...last.member, name: `${getter}()` } });
    return spell({ ...place, steps, isAccessible: true }, this.inputs.spellIndex);
  }

  isDeclaredInside({ nodes }: Declaration): boolean {
    return nodes.some((node) => this.roots.some((root) => contains(root, node)));
  }

  /** The IR has no note on a variable that is read only for the outermost loop's first value. */
  #isUnchangedLocal(variable: Declaration): boolean {
    const isOwn = variable.nodes.every((node) => functionOf(node) === functionOf(this.nest));
    return (
      variable.storage === "automatic" &&
      isOwn &&
      !variable.type!.isVolatile &&
      this.host.unit.usesOf(variable).every(({ parent }) => castOf(parent!) === "LValueToRValue")
    );
  }

  #isPromoted(variable: Declaration): boolean {
    return (
      variable.storage === "automatic" &&
      this.roots.some((root) => this.host.useOf(variable, root) !== undefined)
    );
  }
}
