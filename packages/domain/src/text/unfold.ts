import { abs } from "@x/base";
import { type Atom, all, any, atLeast, type Formula, isAtom, not, sizeOf } from "../formula";
import type { Terms } from "../terms";
import type { Variable } from "../variable";
import type { Notation } from "./notation";

/** Unfolding doubles a formula each time, so it stops here. */
const MAX_ATOMS = 12;

/** An equivalent formula that compares the operands of `min`, `max`, choices and divisions, not their results. */
export function unfold(terms: Terms, formula: Formula, spell: Notation["spell"]): Formula {
  if (!isAtom(formula)) {
    return (formula.kind === "all" ? all : any)(...formula.parts.map((part) => unfold(terms, part, spell)));
  }
  for (const name of formula.kind === "nonnegative" && terms.sizeOf(formula.form) <= 2 * MAX_ATOMS
    ? formula.form.variables()
    : []) {
    const variable = terms.get(name);
    // Unfolding a division multiplies the other terms, which must not happen to an address.
    const scalesAddress =
      variable.definition.kind === "floor" &&
      formula.kind === "nonnegative" &&
      formula.form.mentions((other) => spell(terms.get(other))?.place === "first");
    const once =
      spell(variable) !== undefined || scalesAddress ? undefined : unfoldVariable(formula, variable);
    if (once === undefined) continue;
    const result = unfold(terms, once, spell);
    return sizeOf(result) <= MAX_ATOMS ? result : formula;
  }
  return formula;
}

function unfoldVariable({ form }: Atom, { name, definition }: Variable): Formula | undefined {
  const line = form.linearIn(name);
  const slope = line?.slope.constant;
  if (line === undefined || slope === undefined) return undefined;
  if (definition.kind === "floor" && abs(slope) === 1n) {
    const [dividend, divisor] = definition.operands;
    const scaled = line.rest.times(divisor);
    return slope > 0n
      ? atLeast(dividend.plus(scaled), 0n)
      : atLeast(scaled.plus(divisor).minus(1n), dividend);
  }
  if (definition.kind !== "min" && definition.kind !== "max" && definition.kind !== "choice")
    return undefined;
  const [first, second] = definition.operands.map((value) => atLeast(line.rest.plus(value.times(slope)), 0n));
  if (definition.kind === "choice") {
    return any(all(definition.condition, first!), all(not(definition.condition), second!));
  }
  return ((definition.kind === "max") === slope > 0n ? any : all)(first!, second!);
}
