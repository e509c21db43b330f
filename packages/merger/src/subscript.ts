import { type Expr, print, toPolynomial } from "@x/scev";
import { type AffineForm, affineIndex, printAffine } from "./affine";
import { checkField } from "./checks";

/**
 * An index name, or an affine `@x/scev` expression. In one of those an index is an unknown with its name,
 * or the counter of a loop with its name.
 */
export type Subscript = string | Expr;

export function checkSubscript(field: string, subscript: Subscript): void {
  const isSubscript = typeof subscript === "string" || typeof subscript?.kind === "string";
  checkField(isSubscript, field, "an index name or an expression of @x/scev", subscript);
}

/** A subscript's coefficients. Throws a `RangeError` if it is not affine. */
export function affineForm(subscript: Subscript): AffineForm {
  checkSubscript("subscript", subscript);
  if (typeof subscript === "string") return affineIndex(subscript);
  const refuse = (): never => {
    throw new RangeError(`the subscript ${print(subscript)} is not affine`);
  };
  const polynomial = toPolynomial(subscript, (atom) => {
    if (atom.kind === "unknown") return atom.name;
    return atom.kind === "recurrence" && atom.operands.length === 2 ? atom.loop.name : refuse();
  });
  const coefficients = new Map<string, bigint>();
  for (const { coefficient, factors } of polynomial.monomials) {
    if (factors.length > 1) refuse();
    if (factors.length === 1) coefficients.set(factors[0]!, coefficient);
  }
  return { coefficients, constant: polynomial.constantTerm };
}

export function indicesOf(subscript: Subscript): string[] {
  return [...affineForm(subscript).coefficients.keys()];
}

export function printSubscript(subscript: Subscript): string {
  return printAffine(affineForm(subscript));
}
