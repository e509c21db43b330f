import type { Polynomial } from "@x/base";
import { type Domain, Valuation, type Variable } from "@x/domain";
import { MAX_EARLIER, type Relevance } from "./relevance";

/**
 * The same point with its forced variables put right, if that still lies in the domain. It spares a search.
 * Where a variable is forced to an input plus a constant, the input is first changed to suit it.
 */
export function repaired({ values: point, forced }: Relevance, domain: Domain): Valuation | undefined {
  const { terms } = point;
  const given = new Map<string, bigint>();
  for (const [name, value] of point.given) if (isFree(terms.get(name))) given.set(name, value);
  for (const [{ name }, trace] of forced) {
    const value = trace.value as Polynomial;
    const gap = point.value(name) - point.of(value);
    const input = gap !== 0n && value.degree === 1 ? terms.get(value.variables()[0]!) : undefined;
    if (input?.definition.kind === "symbol" && value.minus(input.self).degree === 0)
      given.set(input.name, point.value(input.name) + gap);
  }
  const suited = new Valuation(terms, new Map(given));
  for (const [{ name }, { value }] of forced) given.set(name, suited.of(value as Polynomial));
  const next = new Valuation(terms, given);
  for (const [name, value] of given) {
    const { definition, range } = terms.get(name);
    if (value < (range.min ?? value) || value > (range.max ?? value)) return undefined;
    // Equal operands must still give equal results.
    if (definition.kind === "apply" && definition.operands.some((each) => next.of(each) !== point.of(each)))
      return undefined;
  }
  return contains(domain, next) ? next : undefined;
}

function isFree({ definition }: Variable): boolean {
  return definition.kind === "apply"
    ? definition.operator.compute === undefined
    : !("operands" in definition);
}

function contains({ condition, prefixes }: Domain, point: Valuation): boolean {
  if (!point.satisfies(condition)) return false;
  for (const { length, at } of prefixes) {
    const count = point.of(length);
    if (count > MAX_EARLIER) return false;
    for (let iteration = 0n; iteration < count; iteration++)
      if (!point.satisfies(at(iteration))) return false;
  }
  return true;
}
