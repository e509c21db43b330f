// Turns the statements of a nest into a tree of loops.

import { Polynomial } from "@x/base";
import { contains, type Declaration, descendants, initializerOf, isLoop, type Node } from "@x/source";
import { decline } from "../../refusal";
import { excerpt, type Loop, type Scalar, type Statement, type Tree, withDefinitions } from "../nest";
import { MOST_ELEMENTS } from "./aggregates";
import { countingOf, settingOf, startsLaterLoop } from "./counting";
import { plainLocal } from "./effects";
import { typeAsDeclared } from "./elements";
import { commentsOf } from "./fragments";
import { HeaderReader } from "./headers";
import { isMadeUp } from "./inlining";
import type { Piece, Pieces } from "./pieces";
import { type Context, guardsOf, Premises } from "./premises";
import { elementOf, rangeHeader } from "./range-for";
import { rowCallOf } from "./row-calls";
import { bind, boundsOf, type Scope } from "./scope";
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

/** With the copies that unrolling makes. */
const MAX_STATEMENTS = 200;

/**
 * Whether the address of a conditional access may take a division by a variable. Told to vectorise that, clang 22 divides
 * only in the lanes that pass the test, and then takes the address from the first lane.
 */
function dividesUnderTest({ code }: Piece): boolean {
  return code.references.some(
    (reference) =>
      reference.target.kind === "access" &&
      !reference.target.isCertain &&
      (reference.target.regularIf !== undefined ||
        withDefinitions([excerpt(code, reference)]).some(({ text }) => /[%/](?!\s*\d)/.test(text))),
  );
}

export class StatementReader {
  readonly #premises: Premises;
  #count = 0;

  /** @param unstable Variables that must stay scalars. */
  constructor(
    private readonly pieces: Pieces,
    unstable: ReadonlySet<Declaration>,
  ) {
    this.#premises = new Premises(pieces, unstable);
  }

  loop(node: Node, outer: Context): Loop {
    const { addresses, locals } = this.pieces;
    const isRange = node.kind === "CXXForRangeStmt";
    this.#passHeader(node, outer);
    const header = isRange
      ? rangeHeader(node, outer.scope, addresses)
      : new HeaderReader(addresses).read(node, outer.scope);
    const { variable, scope } = header;
    let context: Context = { scope, premises: outer.premises };
    if (isRange)
      context = this.#premises.withDefinition(
        variable,
        ...elementOf(node, scope, this.pieces),
        node,
        context,
      );
    else locals.push({ variable, loops: scope.loops });
    const { counter, bounds } = scope.loops.at(-1)!;
    const body = addresses.inductions.through(node, header, () => this.#iteration(node, context));
    return body.length > 0
      ? { kind: "loop", counter, bounds, body }
      : decline("this loop does nothing", node);
  }

  #passHeader(loop: Node, context: Context): void {
    const { start } = countingOf(loop);
    const first = settingOf(start)?.value;
    const { inductions, variables, roots } = this.pieces.addresses;
    if (first === undefined) return;
    const isApart = !contains(loop, start!);
    if (roots.includes(loop) && (isApart || countingOf(loop).before.length > 0))
      decline("this loop doesn't start by setting one variable", loop);
    const moves = descendants(first).some(({ declaration }) => variables.steps.has(declaration!));
    if (moves && (isApart || descendants(first).some((node) => inductions.isStep(node))))
      decline("this loop's first value is not affine", first);
    this.#pass(first, context);
  }

  #iteration(loop: Node, context: Context): Tree[] {
    const { body, after } = countingOf(loop);
    const trees = this.#block(body, context, true);
    for (const step of after)
      if (!this.#pass(step, context)) decline("this loop's step is not a constant", step);
    return trees;
  }

  #pass(node: Node, context: Context): boolean {
    return this.pieces.addresses.inductions.pass(node, context.scope, guardsOf(context).length);
  }

  /** A copy of the body for each value of the loop's variable. */
  #unrolled(loop: Node, context: Context): Tree[] {
    const { addresses } = this.pieces;
    this.#passHeader(loop, context);
    const { variable, scope, trips } = new HeaderReader(addresses).preview(loop, context.scope);
    const { first, step } = scope.loops.at(-1)!.counter.written;
    if (first.constant === undefined || trips?.constant === undefined || trips.constant > MOST_ELEMENTS)
      return decline("this loop walks over a local array, and is not short", loop);
    const type = typeAsDeclared(variable.type!, variable, addresses);
    return Array.from({ length: Number(trips.constant) }, (_, index) => {
      const value = first.constant! + BigInt(index) * step;
      if (value < 0n) decline("this loop walks over a local array from below zero", loop);
      const inside = bind(context.scope, variable, {
        value: { kind: "integer", integer: { form: Polynomial.of(value) } },
        literal: type === "int" ? `${value}` : `(${type})${value}`,
      });
      return this.#iteration(loop, { ...context, scope: inside, isUnrolled: true });
    }).flat();
  }

  /** @param endsBody Whether the loop's next iteration follows these statements. */
  #block([node, ...rest]: readonly Node[], context: Context, endsBody: boolean): Tree[] {
    if (node === undefined) return [];
    const then = (next: Context): Tree[] => this.#block(rest, next, endsBody);
    const isLast = endsBody && rest.length === 0;
    if (node.kind === "NullStmt" || (settingOf(node) && startsLaterLoop(node))) return then(context);
    if (node.kind === "CompoundStmt")
      return [...this.#block(node.children, context, isLast), ...then(context)];
    if (isLoop(node)) return this.#inner(node, countingOf(node).before, context, then);
    if (node.kind === "DeclStmt") return this.#block([...node.children, ...rest], context, endsBody);
    if (node.kind.endsWith("Decl")) return this.#declaration(node, rest, context, endsBody);
    if (this.#pass(node.kind === "IfStmt" ? partsOfIf(node).condition : node, context)) return then(context);
    if (node.kind === "IfStmt" && this.#isGuard(node, context.scope)) {
      const { condition, branches } = partsOfIf(node);
      const guarded = (truth: boolean, under: readonly Node[]): Context =>
        this.#premises.guarded(condition, truth, under, context);
      const skips =
        branches.length === 1 &&
        statementsIn(branches[0]!)
          .map(({ kind }) => kind)
          .join() === "ContinueStmt";
      if (skips && endsBody) return this.#unlessSkipped(node, rest, context) ?? then(guarded(false, rest));
      const arms = branches.flatMap((branch, index) =>
        this.#block(statementsIn(branch), guarded(index === 0, branches), isLast),
      );
      return [...arms, ...then(context)];
    }
    if (node.kind === "IfStmt") this.#pass(node, context);
    const row = rowCallOf(node, context.scope, this.pieces);
    if (row !== undefined) {
      const { counter, bounds } = row.scope.loops.at(-1)!;
      const body = [this.#statement(row.piece, node, { ...context, scope: row.scope })];
      return [{ kind: "loop", counter, bounds, body }, ...then(context)];
    }
    const stores = this.#memberStores(node, context);
    if (stores) return [...stores, ...then(context)];
    const defined = this.#assigned(node, rest, context);
    if (defined) return then(defined);
    const piece = this.pieces.of([node], context.scope, (effects) => effects.statement(node, context.scope));
    return [this.#statement(piece, node, context), ...then(context)];
  }

  /** What follows `if (c) continue;` as one statement, if it changes what `c` reads and so can't test that again. */
  #unlessSkipped(skip: Node, rest: readonly Node[], context: Context): Tree[] | undefined {
    const { pieces } = this;
    const { scope } = context;
    const { condition } = partsOfIf(skip);
    const assigned = assignmentsIn(rest);
    const isPlain = (node: Node): boolean =>
      !isLoop(node) &&
      node.kind !== "ContinueStmt" &&
      !isMadeUp(node) &&
      !pieces.addresses.variables.steps.has(node.declaration!);
    if (
      !descendants(condition).some(({ declaration }) => assigned.has(declaration!)) ||
      !rest.flatMap((node) => descendants(node)).every(isPlain)
    )
      return undefined;
    const indent = `\n${skip.range!.file.indentAt(skip.range!.start)}`;
    const lines = rest.flatMap((node) =>
      [...commentsOf(node), node].flatMap((each) => [`${indent}  `, each]),
    );
    const piece = pieces.of(["if (!(", condition, ")) {", ...lines, `${indent}}`], scope, (effects) => {
      effects.expression(condition, scope);
      rest.reduce(
        (before, node) => effects.statement(node, before),
        pieces.branches.assuming(condition, false, scope),
      );
    });
    const statement = this.#statement(piece, skip, context);
    const { file, end } = rest.at(-1)!.range!;
    const to = file.positionAt(end);
    return [{ ...statement, lines: [statement.lines[0], to.line], span: { ...statement.span, to } }];
  }

  /** `out[i] = sum;` as a store of each member. */
  #memberStores(node: Node, context: Context): Statement[] | undefined {
    const { pieces } = this;
    const { scope } = context;
    const store = pieces.addresses.aggregates.storeOf(node);
    return (
      store &&
      [...store.members].map(([member, variable], place) => {
        const piece = pieces.assigning(
          pieces.memberOf(store.target, member, "write", scope),
          pieces.element([variable.name], variable, "read", scope),
        );
        const statement = this.#statement(piece, node, context);
        return place === 0 ? statement : { ...statement, comments: [] };
      })
    );
  }

  /** The context after an assignment that is a definition. */
  #assigned(node: Node, rest: readonly Node[], context: Context): Context | undefined {
    return this.#premises.assignsOnce(node, context.scope)
      ? this.#premises.defined(variableOf(assignedBy(node))!, node.children[1]!, node, rest, context)
      : undefined;
  }

  /** A loop, after the other variables that its header sets, each of which must be a definition. */
  #inner(
    loop: Node,
    [item, ...items]: readonly Node[],
    context: Context,
    then: (next: Context) => Tree[],
  ): Tree[] {
    const { addresses } = this.pieces;
    if (item === undefined) {
      const isUnrolled = addresses.aggregates.isIndexedBy(settingOf(countingOf(loop).start)?.variable, loop);
      return [...(isUnrolled ? this.#unrolled(loop, context) : [this.loop(loop, context)]), ...then(context)];
    }
    const setting = settingOf(item) ?? decline("this loop doesn't start by setting one variable", loop);
    this.#passValue(setting.value, context);
    const defined =
      item.kind !== "VarDecl"
        ? this.#assigned(item, [], context)
        : addresses.variables.assignments.has(plainLocal(item))
          ? undefined
          : this.#premises.defined(setting.variable, setting.value, item, [], context);
    return this.#inner(
      loop,
      items,
      defined ?? decline("this loop doesn't start by setting one variable", loop),
      then,
    );
  }

  /** An `if` is one statement, unless it holds a loop, a jump or the body of a helper, or only cuts iterations off the loops around it. */
  #isGuard(node: Node, scope: Scope): boolean {
    if (descendants(node).some((each) => isLoop(each) || each.kind === "ContinueStmt" || isMadeUp(each)))
      return true;
    const { condition, branches } = partsOfIf(node);
    const isAffine =
      this.pieces.branches.assuming(condition, true, { ...scope, control: "affine" }).control === "affine";
    return isAffine && branches.length === 1 && exactText(condition) !== undefined;
  }

  #declaration(node: Node, rest: readonly Node[], context: Context, endsBody: boolean): Tree[] {
    const then = (next: Context, later = rest): Tree[] => this.#block(later, next, endsBody);
    const { pieces } = this;
    const { variables, aggregates } = pieces.addresses;
    const { scope } = context;
    const variable = plainLocal(node);
    const initializer = initializerOf(node);
    const evaluated = (value: Node): Piece =>
      pieces.of([value], scope, (effects) => effects.expression(value, scope));
    if (initializer !== undefined) this.#passValue(initializer, context);
    const elements = aggregates.declare(node)?.map(({ element, value, member }, place) => {
      const piece =
        value === undefined
          ? pieces.of(["0"], scope)
          : member
            ? pieces.memberOf(value, member, "read", scope)
            : evaluated(value);
      return this.#declaring(element, piece, node, place === 0, context);
    });
    if (elements !== undefined) return [...elements, ...then(context)];
    const isFixed = variable.type!.kind === "reference" || !variables.assignments.has(variable);
    const defined =
      initializer && isFixed && this.#premises.defined(variable, initializer, node, rest, context);
    if (defined) return then(defined);
    const corrections =
      initializer && correctionsOf(variable, variables.assignments.get(variable) ?? [], rest);
    const corrected = corrections && this.#premises.corrected(node, corrections, context);
    if (corrected)
      return then(
        corrected,
        rest.filter((each) => !corrections.includes(each)),
      );
    if (initializer === undefined && (isArithmetic(variable.type) || variable.type!.kind === "pointer"))
      return then(context);
    if (!isArithmetic(variable.type))
      decline(`${variable.name} is of a type that is not copied for each iteration`, node);
    return [this.#declaring(variable, evaluated(initializer!), node, true, context), ...then(context)];
  }

  #passValue(value: Node, context: Context): void {
    if (this.#pass(value, context)) decline("a step is used as a value", value);
  }

  /** @param isFirst Whether no other statement has come from the same declarator. */
  #declaring(variable: Declaration, value: Piece, node: Node, isFirst: boolean, context: Context): Statement {
    const piece = this.pieces.assigning(
      this.pieces.element([variable.name], variable, "write", context.scope),
      value,
    );
    const scalar = piece.accesses.at(-1)!.array as Scalar;
    const statement = this.#statement(piece, node.parent!, context);
    const specifiers = `${variable.type!.isConst && !context.isUnrolled ? "const " : ""}${scalar.type.text}`;
    const comments = isFirst && node === node.parent!.children[0] ? statement.comments : [];
    return { ...statement, comments, declares: { scalar, specifiers } };
  }

  #statement(piece: Piece, node: Node, context: Context): Statement {
    if (this.#count === MAX_STATEMENTS) decline("the nest is too large to reorder");
    const needed = this.#premises.neededBy(piece, context);
    const { file, start, end } = node.range!;
    return {
      kind: "statement",
      name: `S${this.#count++}`,
      counters: context.scope.loops.map(({ counter }) => counter),
      domain: boundsOf(context.scope),
      guards: guardsOf(context),
      code: piece.code,
      comments: commentsOf(node),
      lines: [file.positionAt(start).line, file.positionAt(end).line],
      span: { from: file.positionAt(start), to: file.positionAt(end) },
      accesses: needed.flatMap(({ accesses }) => accesses),
      work: {
        ...piece.work,
        hasCall: piece.work.hasCall || needed.some(dividesUnderTest),
        mayTrap: needed.some(({ work }) => work.mayTrap),
      },
    };
  }
}
