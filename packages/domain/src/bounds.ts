import { magnitude, Polynomial, typeRange } from "@x/base";
import type { Domain } from "./domain";
import { all, atLeast, conjuncts, type Formula } from "./formula";
import type { Prover } from "./prover";
import { isInside, type Scope, type Variable } from "./variable";

/** low ≤ value ≤ high throughout one run of a loop, if `provided` holds. None of the three changes in the loop. */
export interface Bounds {
  readonly low: Polynomial;
  readonly high: Polynomial;
  readonly provided: Formula;
}

/** Each minimum and unknown sign doubles the search, and the bound. Past these it gives up. */
const MAX_MOVES = 96;
const MAX_SIZE = 160;

/** A range this small, such as a byte's, is a useful bound by itself. */
const NARROW = 1n << 16n;

/**
 * Bounds a value over the iterations of `loop` and of the loops inside it, by moving each variable, innermost
 * first, to the end of its range that its slope points to.
 * @param keepsInvariants Leaves what doesn't change in the loop as it is, even where it could be simpler.
 */
export function boundsOver(
  prover: Prover,
  value: Polynomial,
  domain: Domain,
  loop: Scope,
  keepsInvariants = false,
): Bounds | undefined {
  const { terms } = prover;
  const provisos: Formula[] = [];
  let moves = 0;

  /** An upper bound of `form` that does not change in the loop. */
  const upper = (form: Polynomial): Polynomial | undefined => {
    if (++moves > MAX_MOVES || terms.sizeOf(form) > MAX_SIZE) return undefined;
    const varying = terms.support([form], () => false).filter(({ scope }) => isInside(scope, loop));
    if (varying.length === 0) return form;
    const rank = ({ scope, definition }: Variable): number =>
      2 * scope!.depth + (definition.kind === "counter" ? 0 : 1);
    const variable = varying.reduce((a, b) => (rank(b) > rank(a) ? b : a));
    const line = form.linearIn(variable.name);
    if (line === undefined) return undefined;
    const { slope, rest } = line;
    const ends = prover.proves(atLeast(slope, 0n), domain)
      ? [endOf(variable, 1n)]
      : prover.proves(atLeast(0n, slope), domain)
        ? [endOf(variable, -1n)]
        : [endOf(variable, -1n), endOf(variable, 1n)];
    return greatest(ends.map((end) => end && upper(rest.plus(slope.times(end)))));
  };

  const greatest = (candidates: (Polynomial | undefined)[]): Polynomial | undefined =>
    candidates.reduce((a, b) => a && b && terms.extreme("max", a, b), candidates[0]);

  const bound = (form: Polynomial, side: bigint): Polynomial | undefined =>
    upper(form.times(side))?.times(side);

  /** An upper (side 1) or lower (side −1) bound of the variable, in terms that are defined before it. */
  const endOf = (variable: Variable, side: bigint): Polynomial | undefined => {
    const { definition, range } = variable;
    if (definition.kind === "counter")
      return side < 0n ? Polynomial.of(0n) : greatestValue(variable, domain.condition);
    if (definition.kind === "floor") {
      const dividend = bound(definition.operands[0], side);
      return dividend && terms.floor(dividend, definition.operands[1].constantTerm);
    }
    if (definition.kind === "quotient" && !terms.variesIn(definition.operands[1], loop)) {
      // Whatever the divisor's sign, the quotient is monotonic in the dividend.
      const ends = [-1n, 1n].map((end) => bound(definition.operands[0], end));
      return greatest(
        ends.map((end) => end && terms.quotient(end, definition.operands[1]).times(side)),
      )?.times(side);
    }
    if (definition.kind === "min" || definition.kind === "max" || definition.kind === "choice") {
      const ends = definition.operands.map((operand) => upper(operand.times(side)));
      if (definition.kind !== (side > 0n ? "min" : "max")) return greatest(ends)?.times(side);
      const known = ends.filter((end) => end !== undefined);
      return known.length === 0 ? undefined : known.reduce((a, b) => terms.extreme("min", a, b)).times(side);
    }
    if (definition.kind === "remainder" && prover.proves(atLeast(definition.operands[0], 0n), domain)) {
      const divisor = definition.operands[1];
      return side < 0n
        ? Polynomial.of(0n)
        : terms.extreme("max", divisor, divisor.negated()).minus(divisor.degree === 0 ? 1n : 0n);
    }
    if ((magnitude(range) ?? NARROW) < NARROW) return Polynomial.of(side > 0n ? range.max! : range.min!);
    if (definition.kind !== "wrap") return undefined;
    const [exact] = definition.operands;
    // A counter with a parametric step may wrap, but is still held by its own test.
    const unsigned =
      exact.degree > 1 ? terms.wrap(exact, definition.width, "unsigned").variables()[0] : undefined;
    const counter = unsigned === undefined ? undefined : terms.get(unsigned);
    const isTwin = counter?.definition.kind === "wrap" && counter.definition.operands[0].equals(exact);
    const tested = isTwin ? greatestValue(counter, domain.condition) : undefined;
    if (tested !== undefined && !terms.variesIn(tested, loop)) {
      if (counter !== variable) provisos.push(atLeast(range.max!, tested));
      return side > 0n ? tested : Polynomial.of(0n);
    }
    const [low, high] = [bound(exact, -1n), bound(exact, 1n)];
    if (low === undefined || high === undefined) return undefined;
    const { min, max } = typeRange(definition.width, definition.signedness);
    provisos.push(...[atLeast(low, min), atLeast(max, high)].filter((fits) => !prover.proves(fits, domain)));
    return exact;
  };

  /** From a condition a − s·k ≥ 0, k ≤ ⌊a / s⌋. A disjunction needs a bound from each of its cases. */
  const greatestValue = (variable: Variable, condition: Formula): Polynomial | undefined => {
    const parts = conjuncts(condition);
    for (const part of parts) {
      const line = part.kind === "nonnegative" ? part.form.linearIn(variable.name) : undefined;
      if (line === undefined || line.slope.isZero || terms.variesIn(line.rest, variable.scope!)) continue;
      const step = line.slope.negated();
      if (step.degree === 0 && step.constantTerm > 0n) return terms.floor(line.rest, step.constantTerm);
      if (!terms.variesIn(step, variable.scope!) && prover.proves(atLeast(step, 1n), domain)) {
        return terms.quotient(line.rest, step);
      }
    }
    for (const part of parts) {
      const last =
        part.kind === "any" ? greatest(part.parts.map((one) => greatestValue(variable, one))) : undefined;
      if (last !== undefined) return last;
    }
    return undefined;
  };

  if (terms.sizeOf(value) > MAX_SIZE) return undefined;
  const simple = prover.simplifier(domain, keepsInvariants ? loop : undefined)(value);
  const [low, high] = [bound(simple, -1n), bound(simple, 1n)];
  return low && high && { low, high, provided: all(...provisos) };
}
