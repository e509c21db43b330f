import { type Expr, isInvariant, type Unknown } from "./expression";

/** Trees up to this size are cheaper to walk by recursion. */
export const SMALL = 24;

/**
 * Computes a result for each distinct node, operands first, in a bounded stack. `shortcut` may answer for a node
 * before its operands are visited.
 */
export function fold<T extends NonNullable<unknown>>(
  root: Expr,
  combine: (expr: Expr, operands: T[]) => T,
  shortcut?: (expr: Expr) => T | undefined,
  results: Map<Expr, T> = new Map(),
): T {
  if (root.size <= SMALL) return foldSmall(root, combine, shortcut, results);
  const pending = [root];
  const expanded = [false];
  while (pending.length > 0) {
    const expr = pending.pop()!;
    if (expanded.pop()) {
      const operands = expr.operands.map((operand) => results.get(operand)!);
      results.set(expr, combine(expr, operands));
    } else if (!results.has(expr)) {
      const answer = shortcut?.(expr);
      if (answer !== undefined) results.set(expr, answer);
      else {
        pending.push(expr);
        expanded.push(true);
        for (let index = expr.operands.length - 1; index >= 0; index--) {
          pending.push(expr.operands[index]!);
          expanded.push(false);
        }
      }
    }
  }
  return results.get(root)!;
}

function foldSmall<T extends NonNullable<unknown>>(
  expr: Expr,
  combine: (expr: Expr, operands: T[]) => T,
  shortcut: ((expr: Expr) => T | undefined) | undefined,
  results: Map<Expr, T>,
): T {
  const result =
    results.get(expr) ??
    shortcut?.(expr) ??
    combine(
      expr,
      expr.operands.map((operand) => foldSmall(operand, combine, shortcut, results)),
    );
  results.set(expr, result);
  return result;
}

/** Calls `visitor` once on each distinct node, parents first. Returning false skips a node's operands. */
export function visit(root: Expr, visitor: (expr: Expr) => boolean | undefined): void {
  const seen = new Set([root]);
  const pending = [root];
  for (let expr = pending.pop(); expr !== undefined; expr = pending.pop()) {
    if (visitor(expr) === false) continue;
    for (const operand of expr.operands.toReversed()) {
      if (!seen.has(operand)) pending.push(operand);
      seen.add(operand);
    }
  }
}

/** Whether any node passes the test. */
export function contains(root: Expr, test: (expr: Expr) => boolean): boolean {
  if (root.size <= SMALL) return test(root) || root.operands.some((operand) => contains(operand, test));
  let found = false;
  visit(root, (expr) => {
    found ||= test(expr);
    return !found;
  });
  return found;
}

/** The distinct unknowns in an expression. */
export function unknownsOf(root: Expr): Unknown[] {
  const unknowns: Unknown[] = [];
  visit(root, (expr) => {
    if (expr.kind === "unknown") unknowns.push(expr);
    return true;
  });
  return unknowns;
}

/** Replaces, all at once, each node for which `replacement` gives an expression of its width, and folds anew. */
export function substitute(root: Expr, replacement: (expr: Expr) => Expr | undefined): Expr {
  return fold(root, rebuild, replacement);
}

/** Like `withOperands`, but a recurrence whose operands now vary in its loop becomes Σ operand · C(k, index). */
export function rebuild(expr: Expr, operands: readonly Expr[]): Expr {
  const { context, width } = expr;
  if (expr.kind !== "recurrence" || operands.every((operand) => isInvariant(operand, expr.loop))) {
    return context.withOperands(expr, operands);
  }
  const terms = operands.map((operand, index) => {
    const unit = [...Array(index).fill(context.constant(0n, width)), context.constant(1n, width)];
    return index === 0 ? operand : context.mul(operand, context.recurrence(unit, expr.loop));
  });
  return context.add(...terms);
}
