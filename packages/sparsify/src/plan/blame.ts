import type { Sparsity } from "../algebra/sparsity";
import { infixOf } from "../notation/operators";
import { type Apply, childrenOf, literal, show, subterms, type Term } from "../notation/term";

/** The operation that first makes a value out of an absent entry, if the term doesn't keep zero. */
function firstToFill(term: Term, sparsity: Sparsity): Term | undefined {
  if (sparsity.keepsZero(term)) return undefined;
  const children = childrenOf(term);
  const inner = children.map((child) => firstToFill(child, sparsity)).find((cause) => cause !== undefined);
  return inner ?? (children.some((child) => sparsity.keepsZero(child)) ? term : undefined);
}

function claim(cause: Term): string {
  const operator = cause.kind === "apply" ? `'${infixOf(cause.operator)?.symbol ?? cause.operator}' in ` : "";
  return `${operator}${show(cause)} makes it dense`;
}

/** Says which operation makes the value of a term dense, or does so for some values of its operands. */
export function blameForDensity(term: Term, sparsity: Sparsity): string | undefined {
  const cause = firstToFill(term, sparsity);
  if (cause !== undefined) return claim(cause);
  const withBackground = subterms(term).find(
    (part): part is Apply => part.kind === "apply" && part.operator === "either",
  );
  const split = withBackground?.operands[0];
  if (split?.kind !== "apply" || split.follows === undefined) return undefined;
  const background = { ...split, operands: split.operands.with(split.follows, literal(0)) };
  return `${claim(split)} wherever ${show(background)} is not zero`;
}
