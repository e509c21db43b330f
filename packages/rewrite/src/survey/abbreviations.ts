import { abs, Polynomial } from "@x/base";
import { type Rewrite, TRUE, type Variable } from "@x/domain";
import type { Holder, LoopContext } from "@x/loop-analysis";
import { heldOnEntry } from "@x/loop-analysis/internal";

/** Short names for formulas. */
export interface Abbreviations {
  /** Puts a symbol in place of each formula that a local holds. */
  readonly shorten: Rewrite;
  /** The local that each of those symbols stands for. */
  readonly holders: ReadonlyMap<Variable, Holder>;
}

const STEPS_FOR_PROOF = 400;

/** After `n = (1 << level) + 1`, code should say `n - 1` where the analysis has `1 << level`. */
export function abbreviationsFor({ model: { region }, loop, atEntry }: LoopContext): Abbreviations {
  const { terms } = region;
  const read = new Set(
    region.facts.prepared.scalarsOf(loop).flatMap(({ local, written }) => (written ? [] : local)),
  );
  // The analysis drops a wrap-around where it can show that it doesn't happen.
  const spellingsOf = (value: Polynomial) =>
    value.mentions((name) => terms.get(name).inputs.length > 0)
      ? [value, region.prover.limitedTo(STEPS_FOR_PROOF).simplifier(TRUE)(value)]
      : [];
  const replacements = new Map<Variable, Polynomial>();
  const holders = new Map<Variable, Holder>();
  for (const { holder, value, range } of heldOnEntry(region, loop, true)) {
    if (
      holder.kind !== "local" ||
      !read.has(holder.local) ||
      holder.local.whole ||
      holder.type?.kind !== "integer"
    )
      continue;
    for (const named of spellingsOf(value).map(atEntry.rewrite)) {
      const [term, ...others] = named.minus(named.constantTerm).monomials;
      if (term?.factors.length !== 1 || others.length > 0 || abs(term.coefficient) !== 1n) continue;
      const formula = terms.get(term.factors[0]!);
      if (formula.inputs.length === 0 || atEntry.holderOf(formula) !== undefined || replacements.has(formula))
        continue;
      const symbol = terms.symbol(holder.local.name, range);
      holders.set(terms.get(symbol.variables()[0]!), holder);
      replacements.set(formula, symbol.minus(named.constantTerm).times(Polynomial.of(term.coefficient)));
    }
  }
  return {
    shorten: holders.size === 0 ? (value) => value : terms.rewriter((each) => replacements.get(each)),
    holders,
  };
}
