import type { Polynomial, PolynomialLike } from "@x/base";
import { mapForms, TRUE } from "./formula";
import type { Terms } from "./terms";
import { type Definition, isInside, type Scope, type Variable } from "./variable";

/** Rewrites polynomials, and the definitions that they depend on. */
export type Rewrite = (polynomial: Polynomial) => Polynomial;

/** What to put for a variable; undefined to keep it, with its definition rewritten. */
export type Replacement = (variable: Variable, rewrite: Rewrite) => PolynomialLike | undefined;

/** Each variable is replaced once, however often it is met. Those that don't change in the loop are left alone. */
export function rewriterOf(
  terms: Terms,
  loop: Scope | undefined,
  replace: Replacement,
  prepare: Rewrite | undefined,
): Rewrite {
  let done: Map<Variable, PolynomialLike | null> | undefined;
  const replacement = (name: string): PolynomialLike | undefined => {
    const variable = terms.get(name);
    if (!isInside(variable.scope, loop)) return undefined;
    done ??= new Map();
    let result = done.get(variable);
    if (result === undefined) {
      result = replace(variable, rewrite) ?? rebuild(terms, variable.definition, rewrite) ?? null;
      if (result === variable.self) result = null;
      done.set(variable, result);
    }
    return result ?? undefined;
  };
  const rewrite: Rewrite = (polynomial) =>
    polynomial.degree === 0 ? polynomial : (prepare?.(polynomial) ?? polynomial).substitute(replacement);
  return rewrite;
}

/** The definition over rewritten operands; undefined if none changes. */
function rebuild(terms: Terms, definition: Definition, rewrite: Rewrite): Polynomial | undefined {
  if (!("operands" in definition)) return undefined;
  const operands = definition.operands.map(rewrite);
  const condition = definition.kind === "choice" ? mapForms(definition.condition, rewrite) : TRUE;
  let isSame = definition.kind !== "choice" || condition === definition.condition;
  for (let k = 0; k < operands.length; k++) isSame &&= operands[k] === definition.operands[k];
  if (isSame) return undefined;
  const a = operands[0]!;
  const b = operands[1] ?? a;
  switch (definition.kind) {
    case "floor":
      return terms.floor(a, b.constantTerm);
    case "quotient":
    case "remainder":
      return terms[definition.kind](a, b);
    case "product":
      return a.times(b);
    case "min":
    case "max":
      return terms.extreme(definition.kind, a, b);
    case "wrap":
      return terms.wrap(a, definition.width, definition.signedness);
    case "choice":
      return terms.choice(condition, a, b);
    case "apply":
      return terms.apply(definition.operator, operands);
  }
}
