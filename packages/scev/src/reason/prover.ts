import { abs, ceilDiv, type Interval, intersectIntervals, min, typeRange } from "@x/base";
import { type Expr, readingOf, type Signedness, UNBOUNDED } from "../expression";
import { type AtomModel, modelOf } from "./atoms";
import { EVERYTHING, opposite } from "./interval";
import { lift } from "./lift";
import {
  coefficientIn,
  combine,
  contentOf,
  type Linear,
  linearize,
  mentions,
  negated,
  primitiveOf,
  sameTerms,
  single,
  type Term,
} from "./linear";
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

const NOTHING: readonly never[] = [];
const OPAQUE: AtomModel = { interval: EVERYTHING };

/**
 * Bounds linear forms by eliminating one atom at a time, the most complex first, through a fact that mentions
 * it, through its definition or through its interval. Sound, and not complete. One prover serves one question,
 * since the knowledge that it caches may improve.
 */
export class Prover {
  readonly #models = new Map<Expr, AtomModel>();
  /** By twice the id, plus 1 for the signed reading. */
  #lifts: Map<number, Expr> | undefined;
  #bounds: Map<Expr, Interval> | undefined;
  #stepsLeft = STEPS_PER_QUESTION;
  #boundStepsLeft = 0;
  #nesting = 0;

  readonly #shared: { left: number };

  constructor(readonly premises: Premises) {
    this.#shared = premises.knowledge.steps ?? { left: Number.POSITIVE_INFINITY };
  }

  /** A lower bound of an unbounded integer. The search stops once it reaches `goal`. */
  lower(integer: Expr, goal?: bigint): Lower {
    return this.#lowerOf(linearize(integer), goal);
  }

  #lowerOf(form: Linear, goal: Lower): Lower {
    const outer = this.#boundStepsLeft;
    this.#boundStepsLeft = STEPS_PER_BOUND;
    const bound = this.#search(form, goal, NOTHING);
    this.#boundStepsLeft = outer;
    return bound;
  }

  upper(integer: Expr, goal?: bigint): bigint | undefined {
    const bound = this.#lowerOf(negated(linearize(integer)), goal === undefined ? undefined : -goal);
    return bound === undefined ? undefined : -bound;
  }

  atLeast(integer: Expr, goal: bigint): boolean {
    return reaches(this.lower(integer, goal), goal);
  }

  atMost(integer: Expr, goal: bigint): boolean {
    return reaches(this.#lowerOf(negated(linearize(integer)), -goal), -goal);
  }

  fits(integer: Expr, width: number, signedness: Signedness): boolean {
    const { min, max } = typeRange(width, signedness);
    return this.atLeast(integer, min) && this.atMost(integer, max);
  }

  isNonZero(integer: Expr): boolean {
    const form = linearize(integer);
    const scale = contentOf(form);
    if (form.constant % scale !== 0n || this.#excludes(primitiveOf(form, scale), -form.constant / scale))
      return true;
    return this.atLeast(integer, 1n) || this.atMost(integer, -1n);
  }

  bounds(integer: Expr): Interval {
    this.#bounds ??= new Map();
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
    this.#lifts ??= new Map();
    const key = 2 * expr.id + (signedness === "signed" ? 1 : 0);
    let integer = this.#lifts.get(key);
    if (integer !== undefined) return integer;
    integer = expr.context.extend(expr, signedness, UNBOUNDED);
    this.#lifts.set(key, integer);
    if (!this.#descend()) return integer;
    const lifted = expr.operands.length === 0 ? undefined : lift(this, expr, signedness);
    this.#nesting--;
    if (lifted !== undefined) this.#lifts.set(key, lifted);
    return lifted ?? integer;
  }

  /** Whether one more atom may be looked into. If so, the caller lowers `#nesting` when it is done. */
  #descend(): boolean {
    if (this.#nesting >= (this.#shared.left > 0 ? MAX_NESTING : MAX_NESTING_WITHOUT_STEPS)) return false;
    this.#shared.left--;
    this.#nesting++;
    return true;
  }

  #model(atom: Expr): AtomModel {
    const known = this.#models.get(atom);
    if (known !== undefined) return known;
    const isExtension = atom.kind === "sext" || atom.kind === "zext";
    let model = isExtension ? { interval: typeRange(atom.operands[0].width, readingOf(atom)) } : OPAQUE;
    this.#models.set(atom, model);
    if (this.#descend()) {
      model = modelOf(this, atom);
      this.#nesting--;
    }
    const { nonNegative } = this.premises;
    let { interval } = model;
    for (let index = 0; index < nonNegative.length; index++) {
      const { terms, constant } = nonNegative[index]!;
      if (terms.length !== 1 || terms[0]!.atom !== atom) continue;
      interval = intersectIntervals(
        interval,
        terms[0]!.coefficient > 0n ? { min: -constant, max: undefined } : { min: undefined, max: constant },
      );
    }
    if (interval !== model.interval) model = { interval, relations: model.relations, cases: model.cases };
    this.#models.set(atom, model);
    return model;
  }

  #excludes(primitive: Linear, value: bigint): boolean {
    const { nonZero } = this.premises;
    for (let index = 0; index < nonZero.length; index++) {
      const fact = nonZero[index]!;
      if (!mentions(primitive, fact.terms[0]!.atom)) continue;
      if (fact.constant === -value && sameTerms(fact, 1n, primitive)) return true;
      if (fact.constant === value && sameTerms(fact, -1n, primitive)) return true;
    }
    return false;
  }

  /** `used` holds the facts and atoms that this derivation has spent. */
  #search(form: Linear, goal: Lower, used: readonly unknown[]): Lower {
    if (form.terms.length === 0) return form.constant;
    const scale = contentOf(form);
    const primitive = primitiveOf(form, scale);
    const wanted = goal === undefined ? undefined : divideUp(goal - form.constant, scale);
    let bound = this.#byIntervals(primitive);
    if (!this.#isDone(bound, wanted) && this.#mayImprove(primitive))
      bound = this.#eliminate(primitive, bound, wanted, used);
    if (bound === undefined) return undefined;
    while (this.#excludes(primitive, bound)) bound++;
    return bound * scale + form.constant;
  }

  #byIntervals({ terms }: Linear): Lower {
    let bound: Lower = 0n;
    for (let index = 0; index < terms.length; index++) {
      const { atom, coefficient } = terms[index]!;
      const { interval } = this.#model(atom);
      const end = coefficient > 0n ? interval.min : interval.max;
      bound = end === undefined || bound === undefined ? undefined : bound + coefficient * end;
    }
    return bound;
  }

  /** Whether more is known of any atom than its interval. */
  #mayImprove({ terms }: Linear): boolean {
    const { nonNegative, nonZero } = this.premises;
    if (terms.length > 1 || nonNegative.length > 0 || nonZero.length > 0) return true;
    const { relations, cases } = this.#model(terms[0]!.atom);
    return relations !== undefined || cases !== undefined;
  }

  #isDone(best: Lower, goal: Lower): boolean {
    return reaches(best, goal) || this.#boundStepsLeft <= 0 || this.#stepsLeft <= 0 || this.#shared.left <= 0;
  }

  /** Improves on the bound `known` by taking the most complex atom out of the form. */
  #eliminate(form: Linear, known: Lower, goal: Lower, used: readonly unknown[]): Lower {
    this.#boundStepsLeft--;
    this.#stepsLeft--;
    this.#shared.left--;
    const term = mostComplex(form);
    const { atom, coefficient } = term;
    const { interval, relations = NOTHING, cases } = this.#model(atom);
    const sign = coefficient > 0n ? 1n : -1n;
    const isFresh = !used.includes(atom);
    let best = known;

    const facts = used.length < MAX_CHAIN ? this.premises.nonNegative : NOTHING;
    for (let index = 0; index < facts.length; index++) {
      const fact = facts[index]!;
      if (fact.terms.length === 1 || !boundsBelow(fact, term) || used.includes(fact)) continue;
      best = greater(best, this.#through(fact, form, term, goal, [...used, fact]));
      if (this.#isDone(best, goal)) return best;
    }
    for (let index = 0; isFresh && index < relations.length; index++) {
      const relation = relations[index]!;
      if (boundsBelow(relation, term)) best = greater(best, this.#through(relation, form, term, goal, used));
      if (this.#isDone(best, goal)) return best;
    }
    if (cases !== undefined && (atom.kind === "smin") === coefficient > 0n) {
      best = greater(best, this.#throughEach(cases, form, term, goal, used));
    }
    const twin = isFresh && !this.#isDone(best, goal) ? this.#twin(atom, form, used) : undefined;
    if (twin !== undefined) {
      const spent = [...used, atom, twin.atom];
      best = greater(best, this.#through(equality(term, twin.value), form, term, goal, spent));
    }
    const end = coefficient > 0n ? interval.min : interval.max;
    if (form.terms.length === 1 || end === undefined || this.#isDone(best, goal)) return best;
    return greater(best, this.#through(single(atom, sign, -sign * end), form, term, goal, used));
  }

  /** |b|·form = |a|·fact + rest, where a and b are their coefficients of the term's atom, so form ≥ rest / |b|. */
  #through(fact: Linear, form: Linear, term: Term, goal: Lower, used: readonly unknown[]): Lower {
    const weight = abs(coefficientIn(fact, term.atom));
    const rest = combine(weight, form, -abs(term.coefficient), fact);
    const bound = this.#search(rest, goal === undefined ? undefined : (goal - 1n) * weight + 1n, used);
    return bound === undefined ? undefined : divideUp(bound, weight);
  }

  /** A bound that holds whichever of the values the term's atom has. */
  #throughEach(
    values: readonly Linear[],
    form: Linear,
    term: Term,
    goal: Lower,
    used: readonly unknown[],
  ): Lower {
    return values
      .map((value) => this.#through(equality(term, value), form, term, goal, used))
      .reduce((a, b) => (a === undefined || b === undefined ? undefined : min(a, b)));
  }

  /** An extension in terms of the other reading of its operand, if something speaks of that and its sign bit is known. */
  #twin(atom: Expr, form: Linear, used: readonly unknown[]): { atom: Expr; value: Linear } | undefined {
    if (atom.kind !== "sext" && atom.kind !== "zext") return undefined;
    const operand = atom.operands[0];
    const other = atom.context.extend(operand, opposite(readingOf(atom)), UNBOUNDED);
    const { nonNegative, nonZero } = this.premises;
    if (!mentions(form, other) && !anyMentions(nonNegative, other) && !anyMentions(nonZero, other))
      return undefined;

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

function reaches(bound: Lower, goal: Lower): boolean {
  return bound !== undefined && goal !== undefined && bound >= goal;
}

function greater(a: Lower, b: Lower): Lower {
  return a === undefined || (b !== undefined && b > a) ? b : a;
}

function divideUp(value: bigint, divisor: bigint): bigint {
  return divisor === 1n ? value : ceilDiv(value, divisor);
}

function anyMentions(facts: readonly Linear[], atom: Expr): boolean {
  for (let index = 0; index < facts.length; index++) if (mentions(facts[index]!, atom)) return true;
  return false;
}

/** Whether the fact bounds the term from below. */
function boundsBelow(fact: Linear, { atom, coefficient }: Term): boolean {
  return mentions(fact, atom) && coefficientIn(fact, atom) > 0n === coefficient > 0n;
}

/** The half of atom = value that bounds the term from below. */
function equality({ atom, coefficient }: Term, value: Linear): Linear {
  const sign = coefficient > 0n ? 1n : -1n;
  return combine(sign, single(atom, 1n), -sign, value);
}

/** Atoms of inner loops are bounded by those of outer loops, and compound atoms by their operands. */
function mostComplex({ terms }: Linear): Term {
  let best = terms[0]!;
  for (let index = 1; index < terms.length; index++) {
    const a = terms[index]!.atom;
    const b = best.atom;
    const deeper = (a.variesIn[0]?.depth ?? 0) - (b.variesIn[0]?.depth ?? 0);
    if ((deeper || a.size - b.size || a.id - b.id) > 0) best = terms[index]!;
  }
  return best;
}
