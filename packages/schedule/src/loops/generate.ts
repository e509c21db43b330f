import { type Budget, type Undecided, withinBudget } from "@x/base";
import { checkTree, demandList } from "../checks";
import { isFeasible, negative } from "../conjunction";
import type { Model } from "../model";
import { bandsOf, type Member, type ScheduleTree } from "../tree";
import type { LoopNode } from "./ast";
import { fullTileCondition } from "./full-tiles";
import { enforcing, type Inner, scanLevel } from "./level";
import { around, block, isEmpty } from "./nodes";
import { type Piece, piecesOf } from "./pieces";
import { Scope } from "./scope";

/** Choices for {@link generateLoops}. */
export interface LoopOptions {
  /** Names that no loop's variable may take, besides the parameters'. */
  readonly reserved?: readonly string[];
}

function membersAbove(tree: ScheduleTree, statement: string): Member[] {
  if (tree.kind === "leaf") return [];
  if (tree.kind === "sequence")
    return membersAbove(
      tree.filters.find(({ statements }) => statements.includes(statement))!.child,
      statement,
    );
  return [...(tree.kind === "band" ? tree.members : []), ...membersAbove(tree.child, statement)];
}

/** Generates for the pieces that have an instance in the scope. */
function ifAny(pieces: readonly Piece[], scope: Scope, generate: Inner): LoopNode {
  const live = pieces.filter(({ shadows }) =>
    isFeasible([...scope.context, ...shadows.at(-1)!], scope.budget),
  );
  return live.length === 0 ? block([]) : generate(live, scope);
}

/** Loops over any levels that the tree leaves open, and tests whatever no loop has enforced. So the scan is exact. */
function ofInstances(piece: Piece, scope: Scope): LoopNode {
  if (scope.level < piece.shadows.length - 1)
    return scanLevel([piece], undefined, false, scope, (_, inner) =>
      ifAny([piece], inner, () => ofInstances(piece, inner)),
    );
  return enforcing(piece.shadows.flat(), scope, (inner) => ({
    kind: "call",
    statement: piece.statement,
    arguments: piece.arguments.map((form) => inner.value(form)),
  }));
}

function withFullTiles(pieces: readonly Piece[], scope: Scope, generate: Inner): LoopNode {
  const tests = fullTileCondition(pieces, scope);
  const body = tests.length === 0 ? block([]) : ifAny(pieces, scope.assuming(tests), generate);
  if (isEmpty(body)) return generate(pieces, scope);
  const [only] = tests;
  const otherwise = ifAny(
    pieces,
    tests.length === 1 ? scope.assuming([negative(only!.form)]) : scope,
    generate,
  );
  const conditions = tests.map((test) => scope.condition(test));
  return { kind: "if", conditions, body, ...(isEmpty(otherwise) ? {} : { otherwise }) };
}

function ofMembers(
  members: readonly Member[],
  child: ScheduleTree,
  pieces: readonly Piece[],
  scope: Scope,
): LoopNode {
  const [member, ...rest] = members;
  if (member === undefined) return ofTree(child, pieces, scope);
  const below = [...rest, ...bandsOf(child).flatMap((node) => node.members)];
  const separate = member.loops === undefined ? below.length === 0 : member.loops === "separate";
  const inner: Inner = (live, within) => ofMembers(rest, child, live, within);
  const testsTiles = member.separateFull && !below.some(({ separateFull }) => separateFull);
  return scanLevel(pieces, member, separate, scope, (held, entered) =>
    ifAny(held, entered, testsTiles ? (live, within) => withFullTiles(live, within, inner) : inner),
  );
}

function ofTree(tree: ScheduleTree, pieces: readonly Piece[], scope: Scope): LoopNode {
  if (pieces.length === 0) return block([]);
  switch (tree.kind) {
    case "leaf":
      return block(pieces.map((piece) => ofInstances(piece, scope)));
    case "mark":
      return around({ kind: "mark", name: tree.name, body: ofTree(tree.child, pieces, scope) });
    case "band":
      return ofMembers(tree.members, tree.child, pieces, scope);
    case "sequence":
      return block(
        tree.filters.map(({ statements, child }) =>
          ofTree(
            child,
            pieces.filter(({ statement }) => statements.includes(statement)),
            scope,
          ),
        ),
      );
  }
}

/**
 * Loops that run each instance once, in the tree's order, for all parameters in the model's context. An unbounded
 * domain throws an `InputError`.
 * @example
 * ```ts
 * import { Budget } from "@x/base";
 * import { createModel, generateLoops, originalOrder, printLoops } from "@x/schedule";
 *
 * const budget = new Budget(100_000);
 * const statement = { name: "S", iterators: ["i"], domain: "[n] -> { S[i] : 0 <= i < n and i mod 3 = 1 }" };
 * const model = createModel({ statements: [statement] }, budget);
 * if (model.kind === "unknown") throw new Error(model.reason);
 * const loops = generateLoops(model, originalOrder(model, [{ body: ["S"] }]), {}, budget);
 * if (loops.kind !== "unknown") console.log(printLoops(loops));
 * // → for (long i = 1; i < n; i += 3)
 * // →   S(i);
 * ```
 */
export function generateLoops(
  model: Model,
  tree: ScheduleTree,
  options: LoopOptions,
  budget: Budget,
): LoopNode | Undecided {
  checkTree(model, tree);
  const { reserved = [] } = options;
  demandList(reserved, "options.reserved");
  return withinBudget(() => {
    const pieces = [...model.statements.keys()].flatMap((name) =>
      piecesOf(model, name, membersAbove(tree, name), budget),
    );
    const scope = new Scope(model.context, [...model.parameters, ...reserved], budget);
    return ifAny(pieces, scope, (live) => ofTree(tree, live, scope));
  });
}
