import { abs, gcd } from "@x/base";
import { type Expr, type Loop, loopContains, visit } from "@x/scev";
import type { AffineRegion } from "./region";
import { validate } from "./validate";

/**
 * The parts of an expression that only running the region can give: values computed or loaded in it, and recurrences
 * of its loops that have ended. If there are none, the expression can be computed from counters and parameters.
 */
export function scalarDependences(expr: Expr, region: AffineRegion, scope?: Loop): Expr[] {
  const found: Expr[] = [];
  visit(expr, (part) => {
    if (part.kind === "recurrence" && region.containsLoop(part.loop) && !loopContains(part.loop, scope))
      found.push(part);
    if (part.kind !== "unknown") return true;
    const definition = region.definitionOf(part);
    if (definition.kind === "inside") found.push(part);
    else if (definition.kind === "load" && validate(part, region, scope).kind === "invalid") found.push(part);
    else if (definition.kind === "cast") found.push(...scalarDependences(definition.operand, region, scope));
    else if ("operands" in definition)
      found.push(...definition.operands.flatMap((operand) => scalarDependences(operand, region, scope)));
    return true;
  });
  return [...new Set(found)];
}

/** expr = factor · rest, with the factor as large as the constants allow. It is negative only if all their signs are. */
export function extractConstantFactor(expr: Expr): { factor: bigint; rest: Expr } {
  const { context, width, operands } = expr;
  if (expr.kind === "constant") return { factor: expr.value, rest: context.constant(1n, width) };
  if (expr.isPointer || (expr.kind !== "mul" && expr.kind !== "add" && expr.kind !== "recurrence"))
    return { factor: 1n, rest: expr };
  const parts = operands.map(extractConstantFactor);
  if (expr.kind === "mul")
    return {
      factor: parts.reduce((product, { factor }) => product * factor, 1n),
      rest: context.mul(...parts.map(({ rest }) => rest)),
    };
  const size = parts.reduce((common, { factor }) => gcd(common, abs(factor)), 0n);
  const factor = parts.every((part) => part.factor <= 0n) ? -size : size;
  const reduced = parts.map((part) => context.scale(part.rest, part.factor / factor));
  return {
    factor,
    rest: expr.kind === "recurrence" ? context.recurrence(reduced, expr.loop) : context.add(...reduced),
  };
}
