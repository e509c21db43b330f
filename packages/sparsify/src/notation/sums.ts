import { functionArity, isComparison, selectorArities } from "./operators";
import { childrenOf, freeIndices, type Term } from "./term";

/** An operation that a sum doesn't pass through unchanged, so that it matters on which side the sum is. */
export interface Barrier {
  readonly term: Term;
  /** What the operand is inside, such as `a divisor`. */
  readonly role: string;
}

function barrierAt(term: Term, operand: number): Barrier | undefined {
  if (term.kind !== "apply") return undefined;
  if (term.operator === "div") return operand === 1 ? { term, role: "a divisor" } : undefined;
  if (isComparison(term.operator)) return { term, role: "a comparison" };
  return functionArity.has(term.operator) || selectorArities.has(term.operator)
    ? { term, role: `the function ${term.operator}` }
    : undefined;
}

/**
 * Sums each index over the smallest subexpression that holds all its uses. Throws the error that `ambiguous` makes
 * if that lies inside a barrier.
 */
export function withSums(
  root: Term,
  indices: readonly string[],
  ambiguous: (indices: readonly string[], inner: Term, barrier: Barrier) => Error,
): Term {
  const place = (term: Term, pending: readonly string[], barrier?: Barrier): Term => {
    if (pending.length === 0) return term;
    const children = childrenOf(term);
    const uses = children.map(freeIndices);
    const here = pending.filter((index) => uses.filter((used) => used.includes(index)).length !== 1);
    if (here.length > 0 && barrier !== undefined) throw ambiguous(here, term, barrier);
    const placed = children.map((child, at) => {
      const below = pending.filter((index) => !here.includes(index) && uses[at]!.includes(index));
      return place(child, below, barrier ?? barrierAt(term, at));
    });
    let body = term;
    if (term.kind === "apply") body = { ...term, operands: placed };
    if (term.kind === "reduce") body = { ...term, body: placed[0]! };
    if (here.length === 0) return body;
    // Brackets around all the uses of an index are brackets around its sum.
    const bracketed = body.kind === "apply" && body.bracketed === true;
    const inside = body.kind === "apply" ? { ...body, bracketed: false } : body;
    return { kind: "reduce", reducer: "sum", indices: here, body: inside, bracketed };
  };
  return place(root, indices);
}
