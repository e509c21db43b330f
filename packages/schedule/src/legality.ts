// What the dependences say about a tree. Each walk takes down the pairs that the nodes above leave unordered.

import { type Budget, type Undecided, withinBudget } from "@x/base";
import { checkTree } from "./checks";
import { among, type Dependence, dependenceComponents, hasDistance, tiedBy } from "./dependences";
import type { Model } from "./model";
import { distribute, split } from "./transform";
import { type Band, band, bandsOf, type Member, mapBands, type ScheduleTree, sequence } from "./tree";

/** A dependence of `sink` on `source` that a tree reverses, or leaves unordered at a leaf. */
export interface Violation {
  readonly kind: "violation";
  readonly source: string;
  readonly sink: string;
  /** The band, sequence or leaf at fault. */
  readonly node: ScheduleTree;
}

/** Rebuilds each band from the inside out, given the dependences that reach it. */
function rebuild(
  model: Model,
  tree: ScheduleTree,
  change: (node: Band, dependences: readonly Dependence[]) => ScheduleTree,
  budget: Budget,
): ScheduleTree | Undecided {
  checkTree(model, tree);
  const visit = (node: ScheduleTree, dependences: readonly Dependence[]): ScheduleTree => {
    switch (node.kind) {
      case "leaf":
        return node;
      case "mark":
        return { ...node, child: visit(node.child, dependences) };
      case "sequence":
        return sequence(
          node.filters.map(({ statements, child }) => ({
            statements,
            child: visit(child, among(dependences, statements)),
          })),
        );
      case "band": {
        const left = bandsOf(node.child).length === 0 ? [] : tiedBy(model, dependences, node.members, budget);
        return change({ ...node, child: visit(node.child, left) }, dependences);
      }
    }
  };
  return withinBudget(() => visit(tree, model.dependences));
}

/** A band's members with their flags, and whether it is permutable, given the dependences that reach it. */
export function flagsOf(
  model: Model,
  members: readonly Member[],
  dependences: readonly Dependence[],
  budget: Budget,
): Pick<Band, "members" | "permutable"> {
  let permutable = true;
  let left = dependences;
  const flagged = members.map((member, index): Member => {
    const some = (list: readonly Dependence[], sign: 1n | -1n): boolean =>
      list.some((dependence) => hasDistance(model, dependence, member, sign, budget));
    const backwards = some(dependences, -1n);
    const coincident = !backwards && !some(dependences, 1n);
    const parallel = coincident || (index > 0 && !some(left, 1n) && !(backwards && some(left, -1n)));
    permutable &&= !backwards;
    if (!parallel && index + 1 < members.length) left = tiedBy(model, left, [member], budget);
    return { ...member, coincident, parallel };
  });
  return { members: flagged, permutable };
}

/** The same tree, with each `permutable`, `coincident` and `parallel` flag set exactly if it is true. */
export function annotate(model: Model, tree: ScheduleTree, budget: Budget): ScheduleTree | Undecided {
  const flag = (node: Band, dependences: readonly Dependence[]): Band => ({
    ...node,
    ...flagsOf(model, node.members, dependences, budget),
  });
  return rebuild(model, tree, flag, budget);
}

/**
 * Gives each strongly connected component its own copy of each innermost member, as Allen and Kennedy's
 * vectoriser does. A legal tree stays legal, and the copies' flags are exact.
 */
export function distributeInnermost(
  model: Model,
  tree: ScheduleTree,
  budget: Budget,
): ScheduleTree | Undecided {
  const innermost = new Set(
    bandsOf(tree).flatMap((node) => (bandsOf(node).length === 1 ? [node.members] : [])),
  );
  const change = (node: Band, dependences: readonly Dependence[]): ScheduleTree => {
    if (!innermost.has(node.members)) return node;
    const outer = node.members.slice(0, -1);
    const last = outer.length === 0 ? node : (split(node, outer.length).child as Band);
    const left = tiedBy(model, dependences, outer, budget);
    const held = [...model.statements.keys()].filter((name) => Object.hasOwn(last.members[0]!.values, name));
    const groups = dependenceComponents(held, left);
    if (groups.length === 1) return node;
    const copies = mapBands(distribute(last, groups), (copy) => ({
      ...copy,
      ...flagsOf(model, copy.members, among(left, Object.keys(copy.members[0]!.values)), budget),
    }));
    return band(outer, copies, node.permutable);
  };
  return rebuild(model, tree, change, budget);
}

/** Undefined if the tree runs the source of every dependence before its sink. It doesn't look at flags. */
export function findViolation(
  model: Model,
  tree: ScheduleTree,
  budget: Budget,
): Violation | undefined | Undecided {
  checkTree(model, tree);
  const visit = (node: ScheduleTree, dependences: readonly Dependence[]): Violation | undefined => {
    if (dependences.length === 0) return undefined;
    const blame = ({ source, sink }: Dependence): Violation => ({ kind: "violation", source, sink, node });
    switch (node.kind) {
      case "leaf":
        return blame(dependences[0]!);
      case "mark":
        return visit(node.child, dependences);
      case "sequence": {
        const place = (name: string): number =>
          node.filters.findIndex((each) => each.statements.includes(name));
        const reversed = dependences.find(({ source, sink }) => place(source) > place(sink));
        let found = reversed && blame(reversed);
        for (const { statements, child } of node.filters)
          found ??= visit(child, among(dependences, statements));
        return found;
      }
      case "band": {
        let left = dependences;
        for (const member of node.members) {
          const reversed = left.find((dependence) => hasDistance(model, dependence, member, -1n, budget));
          if (reversed !== undefined) return blame(reversed);
          left = tiedBy(model, left, [member], budget);
        }
        return visit(node.child, left);
      }
    }
  };
  return withinBudget(() => visit(tree, model.dependences));
}
