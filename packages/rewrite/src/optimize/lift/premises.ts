// What statements stand under: guards, and the variables that are defined once and repeated where they are needed.

import {
  contains,
  type Declaration,
  declare,
  descendants,
  initializerOf,
  isLoop,
  type Node,
} from "@x/source";
import { decline, Refusal, unlessRefused } from "../../refusal";
import { type Definition, type Guard, isWrite } from "../nest";
import { countingOf, mentionsVariable } from "./counting";
import type { Effects } from "./effects";
import { NO_WORK, type Piece, type Pieces } from "./pieces";
import { bind, type Scope, type Value } from "./scope";
import { assignedBy, assignmentsIn, exactText, isArithmetic, variableOf } from "./syntax";

/** Thrown when a variable turns out to be no definition, because its scope changes what it was computed from. */
export class Unstable {
  constructor(readonly variable: Declaration) {}
}

/** A guard or a definition that the statements after it are under. */
interface Premise extends Piece {
  readonly guard?: Guard;
  readonly variable?: Declaration;
  readonly node: Node;
}

/** A place in the nest. */
export interface Context {
  readonly scope: Scope;
  readonly premises: readonly Premise[];
  /** Directly in an unrolled loop, a declaration comes several times in one block. */
  readonly isUnrolled?: boolean;
}

export function guardsOf({ premises }: Context): Guard[] {
  return premises.flatMap(({ guard }) => guard ?? []);
}

export class Premises {
  readonly #definitions = new Map<Definition, Piece>();

  /** @param unstable Variables that must stay scalars. */
  constructor(
    private readonly pieces: Pieces,
    private readonly unstable: ReadonlySet<Declaration>,
  ) {}

  /** Whether a statement gives a variable its only value in an iteration of the loop around it. */
  assignsOnce(node: Node, { loops }: Scope): boolean {
    const { variables } = this.pieces.addresses;
    const variable = node.kind === "BinaryOperator" ? variableOf(assignedBy(node)) : undefined;
    const loop = loops.at(-1)!.node;
    const isDirect = (each: Node): boolean =>
      each === node || (isLoop(each) && countingOf(each).before.includes(node));
    if (variable === undefined || !variables.isScalar(variable) || !countingOf(loop).body.some(isDirect))
      return false;
    const assignments = variables.assignments.get(variable)!.filter((each) => contains(loop, each));
    const isInitialised = variable.nodes.some(
      (each) => contains(loop, each) && initializerOf(each) !== undefined,
    );
    return assignments.length === 1 && !isInitialised && this.pieces.isPrivate(variable, loop);
  }

  /**
   * The context after a variable that can be a definition: an index or an address, or a value that is loaded ahead of
   * an inner loop and would otherwise keep that loop in its place.
   */
  defined(
    variable: Declaration,
    initializer: Node,
    node: Node,
    rest: readonly Node[],
    context: Context,
  ): Context | undefined {
    if (this.unstable.has(variable) || context.isUnrolled) return undefined;
    const { pieces } = this;
    const { scope } = context;
    const type = variable.type!;
    const symbolic = unlessRefused(() => pieces.addresses.valueOf(type, initializer, scope));
    if (symbolic instanceof Refusal && !isArithmetic(type)) throw symbolic;
    const value: Value = symbolic instanceof Refusal ? { kind: "data" } : symbolic;
    const isUsedInLoop = rest
      .flatMap((each) => descendants(each))
      .some((each) => isLoop(each) && mentionsVariable(each, variable));
    const read = (effects: Effects): void =>
      isArithmetic(type) ? effects.expression(initializer, scope) : undefined;
    if (value.kind === "data") {
      const { touches, operations } = pieces.effects(read);
      if (
        !isUsedInLoop ||
        operations > 2 ||
        touches.some(({ target, mode }) => mode !== "read" || !("root" in target))
      )
        return undefined;
    }
    const isAlone =
      node.kind === "VarDecl" && node.parent!.children.length === 1 && exactText(node.parent!) !== undefined;
    const text = isAlone ? [node.parent!] : [`${declare(type.spelled, variable.name)} = `, initializer, ";"];
    return this.withDefinition(variable, value, pieces.of(text, scope, read), node, context);
  }

  /** The context after an index that is declared and then clamped. */
  corrected(node: Node, corrections: readonly Node[], context: Context): Context | undefined {
    const variable = node.declaration!;
    const value = unlessRefused(() =>
      this.pieces.addresses.valueAfter(variable, [node, ...corrections], context.scope),
    );
    const { steps } = this.pieces.addresses.variables;
    // The corrections move up to the declaration, past any step.
    const isMoving = [...steps.keys()].some((each) => corrections.some((one) => mentionsVariable(one, each)));
    if (value instanceof Refusal || context.isUnrolled || isMoving) return undefined;
    const text = [
      `${declare(variable.type!.spelled, variable.name)} = `,
      initializerOf(node)!,
      ";",
      ...corrections.flatMap((each) => [`\n${node.range!.file.indentAt(node.range!.start)}`, each]),
    ];
    return this.withDefinition(variable, value, this.pieces.of(text, context.scope), node, context);
  }

  withDefinition(variable: Declaration, value: Value, piece: Piece, node: Node, context: Context): Context {
    const { scope, premises } = context;
    const target: Definition = { kind: "definition", declaration: piece.code };
    this.#definitions.set(target, value.kind === "data" ? piece : { ...piece, work: NO_WORK });
    this.pieces.locals.push({ variable, loops: scope.loops });
    this.pieces.addresses.inductions.define(variable, guardsOf(context).length);
    return {
      scope: bind(scope, variable, { value, target }),
      premises: [...premises, { ...piece, variable, node }],
    };
  }

  /** @param under The statements between the first test of the condition and the last. */
  guarded(condition: Node, truth: boolean, under: readonly Node[], context: Context): Context {
    const { scope, premises } = context;
    const assigned = assignmentsIn(under);
    if (descendants(condition).some(({ declaration }) => assigned.has(declaration!)))
      decline("the statements under this condition change what it reads", condition);
    const piece = this.pieces.of(truth ? [condition] : ["!(", condition, ")"], scope, (effects) =>
      effects.expression(condition, scope),
    );
    if (piece.accesses.some(isWrite)) decline("this condition has a side effect", condition);
    const inside = this.pieces.branches.assuming(condition, truth, scope);
    const forms = inside.control === "affine" ? inside.conditions.slice(scope.conditions.length) : undefined;
    const readsData =
      piece.accesses.length > 0 ||
      piece.code.references.some(
        ({ target }) =>
          target.kind === "definition" && (this.#definitions.get(target)?.accesses.length ?? 0) > 0,
      );
    const guard = {
      condition: piece.code,
      forms,
      counters: scope.loops.map(({ counter }) => counter),
      isSelective:
        readsData ||
        descendants(condition).some(
          ({ kind, operator }) => kind === "BinaryOperator" && /^[%&]$/.test(operator!),
        ),
    };
    return { ...context, scope: inside, premises: [...premises, { ...piece, guard, node: condition }] };
  }

  /** A statement's piece, then those of its guards and of the definitions that they need. None may read what it writes. */
  neededBy(piece: Piece, { premises }: Context): Piece[] {
    const written = new Set(piece.accesses.filter(isWrite).map(({ array }) => array));
    const changed = premises.find(({ accesses }) => accesses.some(({ array }) => written.has(array)));
    if (changed?.variable !== undefined) throw new Unstable(changed.variable);
    if (changed !== undefined)
      decline("the statements under this condition change what it reads", changed.node);
    const needed = new Set([piece, ...premises.filter(({ guard }) => guard !== undefined)]);
    for (const { code } of needed) {
      for (const { target } of code.references) {
        const definition = target.kind === "definition" ? this.#definitions.get(target) : undefined;
        if (definition !== undefined) needed.add(definition);
      }
    }
    return [...needed];
  }
}
