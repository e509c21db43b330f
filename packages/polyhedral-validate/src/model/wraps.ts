import { between, type Formula, not, type Rewrite, type Terms, typeRange } from "@x/domain";

/** Narrower arithmetic is often meant to wrap, and is always modelled exactly. */
const ASSUMED_WIDTH = 32;

/**
 * Takes wide arithmetic to be exact.
 * @param note Is told, for each operation, when it would wrap.
 */
export function withoutWideWraps(terms: Terms, note: (wraps: Formula) => void): Rewrite {
  return terms.rewriter(({ definition }, rewrite) => {
    if (definition.kind !== "wrap" || definition.width < ASSUMED_WIDTH) return undefined;
    const exact = rewrite(definition.operands[0]);
    const { min, max } = typeRange(definition.width, definition.signedness);
    note(not(between(min, exact, max)));
    return exact;
  });
}
