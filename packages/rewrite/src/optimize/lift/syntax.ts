// Small questions about the syntax tree.

import type { Polynomial } from "@x/base";
import { type Declaration, descendants, isImplicit, type Node, type Type, textOf, unwrap } from "@x/source";
import { decline } from "../../refusal";

export function isArithmetic(type: Type | undefined): boolean {
  return type !== undefined && !type.isVolatile && /^(integer|floating|boolean)$/.test(type.kind);
}

/** The kind of an implicit or written cast. */
export function castOf(node: Node): string | undefined {
  return /CastExpr$/.test(node.kind) ? String(node.details.castKind) : undefined;
}

/** Looks through all that changes neither the value nor the object. */
export function stripped(expression: Node): Node {
  const cast = castOf(expression);
  const isTransparent =
    cast === undefined
      ? expression.kind === "ParenExpr" ||
        (isImplicit(expression) && expression.kind !== "CXXBindTemporaryExpr")
      : /^(NoOp|(Unchecked)?DerivedToBase)$/.test(cast);
  const isBraced =
    expression.kind === "InitListExpr" && expression.children.length === 1 && isArithmetic(expression.type);
  return (isTransparent || isBraced) && expression.children.length > 0
    ? stripped(expression.children.at(-1)!)
    : expression;
}

export function isLvalue({ details }: Node): boolean {
  return details.valueCategory === "lvalue";
}

/** The operand that an assignment, an increment or a decrement changes. */
export function assignedBy(node: Node): Node | undefined {
  const isAssignment =
    node.kind === "CompoundAssignOperator" || (node.kind === "BinaryOperator" && node.operator === "=");
  const isStep = node.kind === "UnaryOperator" && (node.operator === "++" || node.operator === "--");
  return isAssignment || isStep ? node.children[0] : undefined;
}

/** The variable that an expression names, if it is only a name. */
export function variableOf(expression: Node | undefined): Declaration | undefined {
  const node = expression && unwrap(expression);
  return node?.kind === "DeclRefExpr" && node.declaration?.storage !== undefined
    ? node.declaration
    : undefined;
}

/** The pointer `p` of an expression such as `p + i * n + 1` or `&p[i]`. */
export function offsetFrom(expression: Node): Node | undefined {
  const node = unwrap(expression);
  const element = node.kind === "UnaryOperator" && node.operator === "&" ? unwrap(node.children[0]!) : node;
  const isOffset =
    element === node
      ? node.kind === "BinaryOperator" && /^[+-]$/.test(node.operator!)
      : element.kind === "ArraySubscriptExpr";
  const pointer = isOffset ? element.children.find(({ type }) => type?.kind === "pointer") : undefined;
  return pointer && (offsetFrom(pointer) ?? unwrap(pointer));
}

/** For each variable, the expressions in a statement that assign it by name. */
export function assignmentsIn(statements: readonly Node[]): Map<Declaration, Node[]> {
  const found = new Map<Declaration, Node[]>();
  for (const node of statements.flatMap((statement) => descendants(statement))) {
    const variable = variableOf(assignedBy(node));
    if (variable !== undefined) found.set(variable, [...(found.get(variable) ?? []), node]);
  }
  return found;
}

/** A node's own text, if it has one that means the same elsewhere. */
export function exactText(node: Node): string | undefined {
  return node.isExact && node.range !== undefined ? textOf(node.range) : undefined;
}

/** An expression's text, such that `[` or `.` can follow it. */
export function asPostfix(expression: Node): (string | Node)[] {
  const { kind, operator = "[]", origin } = unwrap(expression);
  const isPostfix =
    origin === "file" && /^(DeclRef|Member|ArraySubscript|\w*Call)Expr$/.test(kind) && /^[[(]/.test(operator);
  return isPostfix ? [expression] : ["(", expression, ")"];
}

/** The statements of a block, or the statement itself. */
export function statementsIn(node: Node): readonly Node[] {
  return node.kind === "CompoundStmt" ? node.children : [node];
}

/** `left − right ⋈ 0` as a conjunction. Undefined for `!=`, which is none. */
export function comparisonOf(operator: string, difference: Polynomial): Polynomial[] | undefined {
  if (operator === "==") return [difference, difference.negated()];
  if (operator === "!=") return undefined;
  const oriented = operator.startsWith(">") ? difference : difference.negated();
  return [operator.endsWith("=") ? oriented : oriented.minus(1n)];
}

/** The first branch is taken if the condition holds. */
export function partsOfIf(node: Node): { readonly condition: Node; readonly branches: readonly Node[] } {
  const { hasInit, hasVar, isConstexpr, isConsteval } = node.details;
  if (hasInit || hasVar || isConstexpr || isConsteval) decline("this kind of if is not moved", node);
  return { condition: node.children[0]!, branches: node.children.slice(1) };
}
