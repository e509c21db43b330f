// Turns the statements of a nest into a tree of loops, and sorts its local variables into definitions and scalars.

import { entryOf, Polynomial } from "@x/base";
import {
  contains,
  type Declaration,
  declare,
  descendants,
  initializerOf,
  isLoop,
  type Node,
  partsOf,
} from "@x/source";
import { decline, Refusal, unlessRefused } from "../../refusal";
import {
  type Access,
  type Definition,
  type Fragment,
  type Guard,
  isWrite,
  type Loop,
  type MemoryArray,
  type Scalar,
  type Statement,
  type Tree,
  type Work,
} from "../nest";
import type { Polyhedra } from "../polyhedra";
import { Addresses } from "./addresses";
import { Branches } from "./branches";
import { usesByCases } from "./clamped";
import { Effects, plainLocal, type Touch } from "./effects";
import { elementType } from "./elements";
import { commentsOf, fragmentOf } from "./fragments";
import { HeaderReader } from "./headers";
import type { Host } from "./host";
import { Inputs, type MemoryUse } from "./inputs";
import { labelOf } from "./places";
import { bind, boundsOf, domainOf, type OpenLoop, type Scope, type Value } from "./scope";
import { correctionsOf } from "./selections";
import {
  assignedBy,
  assignmentsIn,
  exactText,
  isArithmetic,
  partsOfIf,
  statementsIn,
  variableOf,
} from "./syntax";

/** Thrown when a variable turns out to be no definition, because its scope changes what it was computed from. */
export class Unstable {
  constructor(readonly variable: Declaration) {}
}

/** Text, with all that evaluating it does. */
interface Piece {
  readonly code: Fragment;
  readonly accesses: readonly Access[];
  readonly work: Work;
}

/** A guard or a definition that the statements after it are under. */
interface Premise extends Piece {
  readonly guard?: Guard;
  readonly variable?: Declaration;
  readonly node: Node;
}

interface Context {
  readonly scope: Scope;
  readonly premises: readonly Premise[];
}

export class StatementReader {
  readonly inputs: Inputs;
  readonly uses: MemoryUse[] = [];
  /** Each variable that the generated code declares again, and the loops that it is declared in. */
  readonly locals: { readonly variable: Declaration; readonly loops: readonly OpenLoop[] }[] = [];
  /** Likewise for those that a statement declares for itself. */
  readonly innerLocals: StatementReader["locals"] = [];
  readonly #addresses: Addresses;
  readonly #branches: Branches;
  readonly #arrays = new Map<string, MemoryArray>();
  readonly #scalars = new Map<string, Scalar>();
  readonly #definitions = new Map<Definition, Piece>();
  #count = 0;

  /** @param unstable Variables that must stay scalars. */
  constructor(
    readonly host: Host,
    readonly roots: readonly Node[],
    private readonly polyhedra: Polyhedra,
    private readonly unstable: ReadonlySet<Declaration>,
  ) {
    this.inputs = new Inputs(host);
    this.#addresses = new Addresses(host, roots, this.inputs, {
      invariant: (node, scope) => {
        const { touches, mayTrap } = this.#effects((effects) => effects.expression(node, scope));
        const cells = touches.map(({ target, cases = [], mode, scope: where }) =>
          "root" in target && mode === "read" && cases.length < 2
            ? { place: target, scope: where }
            : decline("this has a side effect", node),
        );
        return { cells, mayTrap };
      },
    });
    this.#branches = new Branches(this.#addresses, polyhedra);
  }

  /** Where names are looked up. */
  get nest(): Node {
    return this.roots[0]!;
  }

  /** The names of the locals from outside that the nest only reads. */
  constants(): string[] {
    const named = this.roots
      .flatMap((root) => descendants(root))
      .flatMap((node) => (node.kind === "DeclRefExpr" ? (variableOf(node) ?? []) : []));
    const isCopyable = (variable: Declaration): boolean =>
      this.#addresses.variables.isConstant(variable) &&
      this.host.useOf(variable, this.nest) !== undefined &&
      this.host.unit.lookup(variable.name, this.nest) === variable;
    return [...new Set(named)].filter(isCopyable).map(({ name }) => name);
  }

  loop(node: Node, { scope: outer, premises }: Context): Loop {
    const { variable, scope } = new HeaderReader(this.#addresses).read(node, outer);
    this.locals.push({ variable, loops: scope.loops });
    const { counter, bounds } = scope.loops.at(-1)!;
    const body = this.#block(statementsIn(partsOf(node).body), { scope, premises }, true);
    return body.length > 0
      ? { kind: "loop", counter, bounds, body }
      : decline("this loop does nothing", node);
  }

  /** @param endsBody Whether the loop's next iteration follows these statements. */
  #block([node, ...rest]: readonly Node[], context: Context, endsBody: boolean): Tree[] {
    if (node === undefined) return [];
    const then = (next: Context): Tree[] => this.#block(rest, next, endsBody);
    const isLast = endsBody && rest.length === 0;
    if (node.kind === "NullStmt") return then(context);
    if (node.kind === "CompoundStmt")
      return [...this.#block(node.children, context, isLast), ...then(context)];
    if (isLoop(node)) return [this.loop(node, context), ...then(context)];
    if (node.kind === "DeclStmt") return this.#declarations(node.children, rest, context, endsBody);
    if (node.kind === "IfStmt" && this.#isGuard(node, context.scope)) {
      const { condition, branches } = partsOfIf(node);
      const skips =
        branches.length === 1 &&
        statementsIn(branches[0]!)
          .map(({ kind }) => kind)
          .join() === "ContinueStmt";
      if (skips && endsBody) return then(this.#guarded(condition, false, rest, context));
      const arms = branches.flatMap((branch, index) =>
        this.#block(statementsIn(branch), this.#guarded(condition, index === 0, branches, context), isLast),
      );
      return [...arms, ...then(context)];
    }
    const defined =
      this.#assignedOnce(node, context.scope) &&
      this.#defined(variableOf(assignedBy(node))!, node.children[1]!, node, rest, context);
    if (defined) return then(defined);
    const piece = this.#piece([node], context.scope, (effects) => effects.statement(node, context.scope));
    return [this.#statement(piece, node, context), ...then(context)];
  }

  /** An `if` is one statement, unless it holds a loop or a jump, or only cuts iterations off the loops around it. */
  #isGuard(node: Node, scope: Scope): boolean {
    if (descendants(node).some((each) => isLoop(each) || each.kind === "ContinueStmt")) return true;
    const { condition, branches } = partsOfIf(node);
    const isAffine =
      this.#branches.assuming(condition, true, { ...scope, control: "affine" }).control === "affine";
    return isAffine && branches.length === 1 && exactText(condition) !== undefined;
  }

  #declarations(
    [node, ...others]: readonly Node[],
    rest: readonly Node[],
    context: Context,
    endsBody: boolean,
  ): Tree[] {
    if (node === undefined) return this.#block(rest, context, endsBody);
    const then = (next: Context): Tree[] => this.#declarations(others, rest, next, endsBody);
    const variable = plainLocal(node);
    const initializer = initializerOf(node);
    const isFixed =
      variable.type!.kind === "reference" || !this.#addresses.variables.assignments.has(variable);
    const defined = initializer && isFixed && this.#defined(variable, initializer, node, rest, context);
    if (defined) return then(defined);
    const corrections =
      initializer &&
      correctionsOf(variable, this.#addresses.variables.assignments.get(variable) ?? [], [
        ...others,
        ...rest,
      ]);
    const corrected = corrections && this.#corrected(node, corrections, context);
    if (corrected)
      return this.#declarations(
        others,
        rest.filter((each) => !corrections.includes(each)),
        corrected,
        endsBody,
      );
    if (initializer === undefined && (isArithmetic(variable.type) || variable.type!.kind === "pointer"))
      return then(context);
    if (!isArithmetic(variable.type))
      decline(`${variable.name} is of a type that is not copied for each iteration`, node);
    const { scope } = context;
    const value = this.#piece([`${variable.name} = `, initializer!, ";"], scope, (effects) =>
      effects.expression(initializer!, scope),
    );
    const access = this.#accessOf({ target: variable, mode: "write", scope, node, isWhole: true });
    const scalar = access.array as Scalar;
    const reference = { target: access, start: 0, end: variable.name.length, isReplaceable: true };
    const code = { ...value.code, references: [reference, ...value.code.references] };
    const statement = this.#statement(
      { ...value, code, accesses: [...value.accesses, access] },
      node.parent!,
      context,
    );
    const specifiers = `${variable.type!.isConst ? "const " : ""}${scalar.type.text}`;
    const comments = node === node.parent!.children[0] ? statement.comments : [];
    return [{ ...statement, comments, declares: { scalar, specifiers } }, ...then(context)];
  }

  /** Whether a statement gives a variable its only value in an iteration of the loop around it. */
  #assignedOnce(node: Node, { loops }: Scope): boolean {
    const variable = node.kind === "BinaryOperator" ? variableOf(assignedBy(node)) : undefined;
    const loop = loops.at(-1)!.node;
    if (
      variable === undefined ||
      !this.#addresses.variables.isScalar(variable) ||
      !statementsIn(partsOf(loop).body).includes(node)
    )
      return false;
    const assignments = this.#addresses.variables.assignments
      .get(variable)!
      .filter((each) => contains(loop, each));
    const isInitialised = variable.nodes.some(
      (each) => contains(loop, each) && initializerOf(each) !== undefined,
    );
    return assignments.length === 1 && !isInitialised && this.#isPrivate(variable, loop);
  }

  /**
   * The context after a variable that can be a definition: an index or an address, or a value that is loaded ahead of
   * an inner loop and would otherwise keep that loop in its place.
   */
  #defined(
    variable: Declaration,
    initializer: Node,
    node: Node,
    rest: readonly Node[],
    { scope, premises }: Context,
  ): Context | undefined {
    if (this.unstable.has(variable)) return undefined;
    const type = variable.type!;
    const symbolic = unlessRefused(() => this.#addresses.valueOf(type, initializer, scope));
    if (symbolic instanceof Refusal && !isArithmetic(type)) throw symbolic;
    const value: Value = symbolic instanceof Refusal ? { kind: "data" } : symbolic;
    const isUsedInLoop = rest
      .flatMap((each) => descendants(each))
      .some((each) => isLoop(each) && descendants(each).some(({ declaration }) => declaration === variable));
    const read = (effects: Effects): void =>
      isArithmetic(type) ? effects.expression(initializer, scope) : undefined;
    if (value.kind === "data") {
      const { touches, operations } = this.#effects(read);
      if (
        !isUsedInLoop ||
        operations > 2 ||
        touches.some(({ target, mode }) => mode !== "read" || !("root" in target))
      )
        return undefined;
    }
    const isAlone =
      node.kind === "VarDecl" && node.parent!.children.length === 1 && exactText(node.parent!) !== undefined;
    const pieces = isAlone
      ? [node.parent!]
      : [`${declare(type.spelled, variable.name)} = `, initializer, ";"];
    const piece = this.#piece(pieces, scope, read);
    return this.#withDefinition(variable, value, piece, node, { scope, premises });
  }

  /** The context after an index that is declared and then clamped. */
  #corrected(node: Node, corrections: readonly Node[], context: Context): Context | undefined {
    const variable = node.declaration!;
    const value = unlessRefused(() =>
      this.#addresses.valueAfter(variable, [node, ...corrections], context.scope),
    );
    if (value instanceof Refusal) return undefined;
    const text = [
      `${declare(variable.type!.spelled, variable.name)} = `,
      initializerOf(node)!,
      ";",
      ...corrections.flatMap((each) => [`\n${node.range!.file.indentAt(node.range!.start)}`, each]),
    ];
    return this.#withDefinition(
      variable,
      value,
      this.#piece(text, context.scope, () => {}),
      node,
      context,
    );
  }

  #withDefinition(
    variable: Declaration,
    value: Value,
    piece: Piece,
    node: Node,
    { scope, premises }: Context,
  ): Context {
    const target: Definition = { kind: "definition", declaration: piece.code };
    this.#definitions.set(target, value.kind === "data" ? piece : { ...piece, work: NO_WORK });
    this.locals.push({ variable, loops: scope.loops });
    return {
      scope: bind(scope, variable, { value, target }),
      premises: [...premises, { ...piece, variable, node }],
    };
  }

  /** @param under The statements between the first test of the condition and the last. */
  #guarded(condition: Node, truth: boolean, under: readonly Node[], { scope, premises }: Context): Context {
    const assigned = assignmentsIn(under);
    if (descendants(condition).some(({ declaration }) => assigned.has(declaration!)))
      decline("the statements under this condition change what it reads", condition);
    const piece = this.#piece(truth ? [condition] : ["!(", condition, ")"], scope, (effects) =>
      effects.expression(condition, scope),
    );
    if (piece.accesses.some(isWrite)) decline("this condition has a side effect", condition);
    const inside = this.#branches.assuming(condition, truth, scope);
    const forms = inside.control === "affine" ? inside.conditions.slice(scope.conditions.length) : undefined;
    return {
      scope: inside,
      premises: [...premises, { ...piece, guard: { condition: piece.code, forms }, node: condition }],
    };
  }

  #statement(piece: Piece, node: Node, { scope, premises }: Context): Statement {
    const written = new Set(piece.accesses.filter(isWrite).map(({ array }) => array));
    const changed = premises.find(({ accesses }) => accesses.some(({ array }) => written.has(array)));
    if (changed?.variable !== undefined) throw new Unstable(changed.variable);
    if (changed !== undefined)
      decline("the statements under this condition change what it reads", changed.node);
    const guards = premises.filter(({ guard }) => guard !== undefined);
    const pieces = new Set([piece, ...guards]);
    for (const { code } of pieces) {
      for (const { target } of code.references) {
        const definition = target.kind === "definition" ? this.#definitions.get(target) : undefined;
        if (definition !== undefined) pieces.add(definition);
      }
    }
    const { file, start, end } = node.range!;
    const works = [...pieces].map(({ work }) => work);
    return {
      kind: "statement",
      name: `S${this.#count++}`,
      counters: scope.loops.map(({ counter }) => counter),
      domain: boundsOf(scope),
      guards: guards.map(({ guard }) => guard!),
      code: piece.code,
      comments: commentsOf(node),
      lines: [file.positionAt(start).line, file.positionAt(end).line],
      span: { from: file.positionAt(start), to: file.positionAt(end) },
      accesses: [...pieces].flatMap(({ accesses }) => accesses),
      work: { ...piece.work, mayTrap: works.some(({ mayTrap }) => mayTrap) },
    };
  }

  #effects(read: (effects: Effects) => void): Effects {
    const effects = new Effects(this.#addresses, this.#branches);
    read(effects);
    return effects;
  }

  #piece(text: readonly (string | Node)[], scope: Scope, read: (effects: Effects) => void): Piece {
    const { touches, inner, operations, latency, hasCall, mayTrap } = this.#effects(read);
    for (const variable of inner) this.innerLocals.push({ variable, loops: scope.loops });
    const accesses = new Map(touches.map((touch) => [touch, this.#accessOf(touch)]));
    return {
      code: fragmentOf(text, { scope, accesses, inner }),
      accesses: [...accesses.values()],
      work: { operations, latency, hasCall, mayTrap },
    };
  }

  #accessOf({ target, cases = [], mode, scope }: Touch): Access {
    const common = {
      kind: "access",
      mode,
      domain: domainOf(scope),
      isCertain: scope.control !== "data",
    } as const;
    if (!("root" in target)) {
      const array = this.#scalarOf(target, scope);
      return { ...common, array, subscripts: array.home.map(({ name }) => Polynomial.variable(name)) };
    }
    const array = entryOf(this.#arrays, this.inputs.keys.ofArray(target), (): MemoryArray => {
      const last = target.steps.at(-1)!;
      const declared =
        target.steps.findLast((step) => step.kind === "member")?.member ??
        this.host.unit.lookup(target.root.name, this.nest);
      return {
        kind: "memory",
        name: labelOf(target),
        type: elementType(target.type, declared, this),
        isContiguous: last.kind === "index",
      };
    });
    if (cases.length > 1) {
      const uses = usesByCases(
        { ...common, array, subscripts: [] },
        cases,
        scope,
        this.inputs,
        this.polyhedra,
      );
      this.uses.push(...uses);
      return uses[0]!.access;
    }
    const access = { ...common, array, subscripts: [] };
    this.uses.push({ access, place: target, scope });
    return access;
  }

  /** A variable that several loops use as scratch is a different scalar in each. */
  #scalarOf(variable: Declaration, { loops }: Scope): Scalar {
    const around = loops.slice(0, loops.findLastIndex(({ node }) => this.#isPrivate(variable, node)) + 1);
    const { keys } = this.inputs;
    return entryOf(
      this.#scalars,
      `${keys.of(variable)} in ${around.map(({ node }) => keys.of(node))}`,
      (): Scalar => {
        if (around.length > 0) this.locals.push({ variable, loops: around });
        return {
          kind: "scalar",
          name: variable.name,
          type: elementType(variable.type!, variable, this),
          home: around.map(({ counter }) => counter),
        };
      },
    );
  }

  #isPrivate(variable: Declaration, loop: Node): boolean {
    return (
      variable.nodes.some((node) => contains(partsOf(loop).body, node)) ||
      this.host.useOf(variable, loop)?.isPrivate === true
    );
  }
}

const NO_WORK: Work = { operations: 0, latency: 0, hasCall: false, mayTrap: false };
