import { abs, ceilDiv, min } from "@x/base";
import { type Expr, type Signedness, UNBOUNDED } from "../expression";
import { type AtomModel, modelOf } from "./atoms";
import { EVERYTHING, type Interval, intersect, opposite, typeRange } from "./interval";
import { lift } from "./lift";
import { combine, type Linear, linearize, negated, primitiveOf, sameTerms, single } from "./linear";
import type { Premises } from "./premises";

/** Steps for one bound, and for all the bounds that one question needs. Past them only intervals are used. */
const STEPS_PER_BOUND = 120;
const STEPS_PER_QUESTION = 3000;
/** Facts chained in one derivation. */
const MAX_CHAIN = 6;
/** Atoms looked into, one inside another. */
const MAX_NESTING = 24;
const MAX_NESTING_WITHOUT_STEPS = 3;

type Lower = bigint | undefined;

const OPAQUE: AtomModel = { interval: EVERYTHING };

/**
 * Bounds linear forms by eliminating one atom at a time, the most complex first, through a fact that mentions
 * it, through its definition or through its interval. Sound, and not complete. One prover serves one question,
 * since the knowledge that it caches may improve.
 */
export class Prover {
  readonly #models = new Map<Expr, AtomModel>();
  readonly #lifts = { signed: new Map<Expr, Expr>(), unsigned: new Map<Expr, Expr>() };
  readonly #bounds = new Map<Expr, Interval>();
  #stepsLeft = STEPS_PER_QUESTION;
  #boundStepsLeft = 0;
  #nesting = 0;

  readonly #shared: { left: number };

  constructor(readonly premises: Premises) {
    this.#shared = premises.knowledge.steps ?? { left: Number.POSITIVE_INFINITY };
  }

  /** A lower bound of an unbounded integer. The search stops once it reaches `goal`. */
  lower(integer: Expr | Linear, goal?: bigint): Lower {
    const outer = this.#boundStepsLeft;
    this.#boundStepsLeft = STEPS_PER_BOUND;
    const bound = this.#search("terms" in integer ? integer : linearize(integer), goal, []);
    this.#boundStepsLeft = outer;
    return bound;
  }

  upper(integer: Expr, goal?: bigint): bigint | undefined {
    const bound = this.lower(negated(linearize(integer)), goal === undefined ? undefined : -goal);
    return bound === undefined ? undefined : -bound;
  }

  atLeast(integer: Expr, goal: bigint): boolean {
    return reaches(this.lower(integer, goal), goal);
  }

  atMost(integer: Expr, goal: bigint): boolean {
    return reaches(this.lower(negated(linearize(integer)), -goal), -goal);
  }

  fits(integer: Expr, width: number, signedness: Signedness): boolean {
    const { min, max } = typeRange(width, signedness);
    return this.atLeast(integer, min) && this.atMost(integer, max);
  }

  isNonZero(integer: Expr): boolean {
    const form = linearize(integer);
    const { scale, primitive } = primitiveOf(form);
    if (form.constant % scale !== 0n || this.#excludes(primitive, -form.constant / scale)) return true;
    return this.atLeast(integer, 1n) || this.atMost(integer, -1n);
  }

  bounds(integer: Expr): Interval {
    let bounds = this.#bounds.get(integer);
    if (bounds === undefined) {
      bounds = { min: this.lower(integer), max: this.upper(integer) };
      this.#bounds.set(integer, bounds);
    }
    return bounds;
  }

  /** The value of a machine expression, as an unbounded integer. */
  integer(expr: Expr, signedness: Signedness): Expr {
    if (expr.width === UNBOUNDED) return expr;
    const known = this.#lifts[signedness];
    if (!known.has(expr)) {
      known.set(expr, expr.context.extend(expr, signedness, UNBOUNDED));
      const lifted = this.#nested(() => lift(this, expr, signedness));
      if (lifted !== undefined) known.set(expr, lifted);
    }
    return known.get(expr)!;
  }

  #nested<T>(work: () => T): T | undefined {
    if (this.#nesting >= (this.#shared.left > 0 ? MAX_NESTING : MAX_NESTING_WITHOUT_STEPS)) return undefined;
    this.#shared.left--;
    this.#nesting++;
    const result = work();
    this.#nesting--;
    return result;
  }

  #model(atom: Expr): AtomModel {
    const known = this.#models.get(atom);
    if (known !== undefined) return known;
    const isExtension = atom.kind === "sext" || atom.kind === "zext";
    const plain = isExtension ? { interval: typeRange(atom.operands[0].width, readingOf(atom)) } : OPAQUE;
    this.#models.set(atom, plain);
    const model = this.#nested(() => modelOf(this, atom)) ?? plain;
    let { interval } = model;
    for (const { terms, constant } of this.premises.nonNegative) {
      const sign = terms.size === 1 ? terms.get(atom) : undefined;
      if (sign === undefined) continue;
      interval = intersect(
        interval,
        sign > 0n ? { min: -constant, max: undefined } : { min: undefined, max: constant },
      );
    }
    const refined = { ...model, interval };
    this.#models.set(atom, refined);
    return refined;
  }

  #excludes(primitive: Linear, value: bigint): boolean {
    return this.premises.nonZero.some(
      (fact) =>
        (fact.constant === -value && sameTerms(fact, 1n, primitive)) ||
        (fact.constant === value && sameTerms(fact, -1n, primitive)),
    );
  }

  /** `used` holds the facts and atoms that this derivation has spent. */
  #search(form: Linear, goal: Lower, used: readonly unknown[]): Lower {
    if (form.terms.size === 0) return form.constant;
    const { scale, primitive } = primitiveOf(form);
    let bound = this.#eliminate(
      primitive,
      goal === undefined ? undefined : ceilDiv(goal - form.constant, scale),
      used,
    );
    if (bound === undefined) return undefined;
    while (this.#excludes(primitive, bound)) bound++;
    return bound * scale + form.constant;
  }

  #eliminate(form: Linear, goal: Lower, used: readonly unknown[]): Lower {
    let best: Lower = 0n;
    for (const [atom, coefficient] of form.terms) {
      const end = this.#model(atom).interval[coefficient > 0n ? "min" : "max"];
      best = end === undefined || best === undefined ? undefined : best + coefficient * end;
    }
    const isDone = (): boolean =>
      reaches(best, goal) || this.#boundStepsLeft <= 0 || this.#stepsLeft <= 0 || this.#shared.left <= 0;
    if (isDone()) return best;
    this.#boundStepsLeft--;
    this.#stepsLeft--;
    this.#shared.left--;

    const atom = mostComplex(form);
    const coefficient = form.terms.get(atom)!;
    const { interval, relations, cases } = this.#model(atom);
    const improve = (bound: Lower): void => {
      if (bound !== undefined && (best === undefined || bound > best)) best = bound;
    };
    // |b|·form = |a|·fact + rest, where a and b are the atom's coefficients, so form ≥ rest / |b|.
    const through = (fact: Linear, spent: readonly unknown[]): Lower => {
      const weight = abs(fact.terms.get(atom)!);
      const rest = combine(weight, form, -abs(coefficient), fact);
      const bound = this.#search(rest, goal === undefined ? undefined : (goal - 1n) * weight + 1n, spent);
      return bound === undefined ? undefined : ceilDiv(bound, weight);
    };
    const applies = (fact: Linear): boolean => (fact.terms.get(atom) ?? 0n) * coefficient > 0n;
    const sign = coefficient > 0n ? 1n : -1n;
    const equalTo = (other: Linear): Linear => combine(sign, single(atom, 1n), -sign, other);

    if (used.length < MAX_CHAIN) {
      for (const fact of this.premises.nonNegative) {
        if (fact.terms.size === 1 || !applies(fact) || used.includes(fact)) continue;
        improve(through(fact, [...used, fact]));
        if (isDone()) return best;
      }
    }
    for (const relation of used.includes(atom) ? [] : (relations ?? [])) {
      if (applies(relation)) improve(through(relation, used));
      if (isDone()) return best;
    }
    if (cases !== undefined && (atom.kind === "smin") === coefficient > 0n) {
      const bounds = cases.map((value) => through(equalTo(value), used));
      improve(bounds.reduce((a, b) => (a === undefined || b === undefined ? undefined : min(a, b))));
    }
    const twin = isDone() || used.includes(atom) ? undefined : this.#twin(atom, form, used);
    if (twin !== undefined) improve(through(equalTo(twin.value), [...used, atom, twin.atom]));
    const end = interval[coefficient > 0n ? "min" : "max"];
    if (form.terms.size > 1 && end !== undefined && !isDone())
      improve(through(single(atom, sign, -sign * end), used));
    return best;
  }

  /** An extension in terms of the other reading of its operand, if something speaks of that and its sign bit is known. */
  #twin(atom: Expr, form: Linear, used: readonly unknown[]): { atom: Expr; value: Linear } | undefined {
    if (atom.kind !== "sext" && atom.kind !== "zext") return undefined;
    const [operand] = atom.operands;
    const other = atom.context.extend(operand, opposite(readingOf(atom)), UNBOUNDED);
    const mentions = ({ terms }: Linear): boolean => terms.has(other);
    const { nonNegative, nonZero } = this.premises;
    if (!mentions(form) && !nonNegative.some(mentions) && !nonZero.some(mentions)) return undefined;

    const half = 1n << BigInt(operand.width - 1);
    const [signed, unsigned] = atom.kind === "sext" ? [atom, other] : [other, atom];
    const spent = [...used, atom, other];
    const shows = (subject: Expr, coefficient: bigint, goal: bigint): boolean =>
      reaches(this.#search(single(subject, coefficient), goal, spent), goal);
    if (shows(signed, 1n, 0n) || shows(unsigned, -1n, 1n - half))
      return { atom: other, value: single(other, 1n) };
    if (!shows(signed, -1n, 1n) && !shows(unsigned, 1n, half)) return undefined;
    return { atom: other, value: single(other, 1n, atom === unsigned ? 2n * half : -2n * half) };
  }
}

export function readingOf(extension: Expr): Signedness {
  return extension.kind === "sext" ? "signed" : "unsigned";
}

function reaches(bound: Lower, goal: Lower): boolean {
  return bound !== undefined && goal !== undefined && bound >= goal;
}

/** Atoms of inner loops are bounded by those of outer loops, and compound atoms by their operands. */
function mostComplex({ terms }: Linear): Expr {
  const depth = (atom: Expr): number => atom.variesIn[0]?.depth ?? 0;
  let best: Expr | undefined;
  for (const atom of terms.keys()) {
    if (best === undefined || (depth(atom) - depth(best) || atom.size - best.size || atom.id - best.id) > 0)
      best = atom;
  }
  return best!;
}
