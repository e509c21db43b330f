// Builds nodes. Guards begin at the statements, and move out as far as they can as each enclosing node is built.

import { keyOf, variablesOf } from "../quasi-affine";
import type { Condition, ForNode, IfNode, LoopNode, MarkNode } from "./ast";

function isGuard(node: LoopNode | undefined): node is IfNode {
  return node?.kind === "if" && node.otherwise === undefined;
}

export function isEmpty(node: LoopNode): boolean {
  return node.kind === "block" && node.children.length === 0;
}

function isAmong(conditions: readonly Condition[]): (condition: Condition) => boolean {
  return ({ kind, value }) =>
    conditions.some((other) => other.kind === kind && keyOf(other.value) === keyOf(value));
}

export function guarded(conditions: readonly Condition[], body: LoopNode): LoopNode {
  if (conditions.length === 0 || isEmpty(body)) return body;
  return isGuard(body)
    ? { kind: "if", conditions: [...conditions, ...body.conditions], body: body.body }
    : { kind: "if", conditions, body };
}

/** Nodes in order. Neighbouring guards share the conditions that they have in common. */
export function block(nodes: readonly LoopNode[]): LoopNode {
  const children: LoopNode[] = [];
  for (const node of nodes.flatMap((each) => (each.kind === "block" ? each.children : [each]))) {
    const last = children.at(-1);
    const shared = isGuard(last) && isGuard(node) ? last.conditions.filter(isAmong(node.conditions)) : [];
    if (shared.length === 0) {
      children.push(node);
      continue;
    }
    const rest = ({ conditions, body }: IfNode): LoopNode =>
      guarded(
        conditions.filter((condition) => !isAmong(shared)(condition)),
        body,
      );
    children[children.length - 1] = guarded(shared, block([rest(last as IfNode), rest(node as IfNode)]));
  }
  return children.length === 1 ? children[0]! : { kind: "block", children };
}

/** A loop or a mark, inside the guards of its body that don't depend on it. */
export function around(node: ForNode | MarkNode): LoopNode {
  const { body } = node;
  if (!isGuard(body)) return isEmpty(body) ? body : node;
  const varies = ({ value }: Condition): boolean =>
    node.kind === "for" && variablesOf(value).includes(node.variable);
  const inner = guarded(body.conditions.filter(varies), body.body);
  return guarded(
    body.conditions.filter((condition) => !varies(condition)),
    { ...node, body: inner },
  );
}
