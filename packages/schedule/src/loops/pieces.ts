// Each statement's instances as disjoint polyhedra in the variables of its loops, projected once for each level.

import { abs, type Budget, extendedGcd, gcd, mod, Polynomial } from "@x/base";
import { type Constraint, type Piece as ConvexSet, IntegerSet } from "@x/presburger";
import {
  type Conjunction,
  coefficientOf,
  distinct,
  linearize,
  OWN,
  project,
  renaming,
  substitute,
  zero,
} from "../conjunction";
import type { Model } from "../model";
import type { Member } from "../tree";

/** A level's variable is `offset` modulo `modulus`, where the offset depends on outer levels only. */
export interface Stride {
  readonly modulus: bigint;
  readonly offset: Polynomial;
}

/**
 * Instances of a statement, one for each integer point of the last shadow. The first levels are the members above
 * the statement. Any further ones are the iterators and floors that no equality gives in terms of those.
 */
export interface Piece {
  readonly statement: string;
  readonly iterators: readonly string[];
  readonly members: readonly Member[];
  /** Entry k holds on the projection onto the parameters and the first k levels. The last is exact. */
  readonly shadows: readonly Conjunction[];
  readonly strides: readonly (Stride | undefined)[];
  /** For each level past the members, the name of its iterator, if it is one. */
  readonly openIterators: readonly (string | undefined)[];
  /** The iterators' values. */
  readonly arguments: readonly Polynomial[];
}

const LEVEL = `${OWN}level`;

export function levelName(level: number): string {
  return `${LEVEL}${level}`;
}

/** −1 for a parameter. */
export function levelOf(name: string): number {
  return name.startsWith(LEVEL) ? Number(name.slice(LEVEL.length)) : -1;
}

/** The innermost level that a form mentions, or −1. */
export function innermostLevel(form: Polynomial): number {
  return Math.max(-1, ...form.variables().map(levelOf));
}

/** Pieces with the same union that don't overlap, and whose existentials are floors, so have one value each. */
function disjointPieces(domain: IntegerSet, budget: Budget): ConvexSet[] {
  const done: ConvexSet[] = [];
  for (let rest = domain.coalesce(budget); !rest.isEmpty(); ) {
    const [first, ...others] = rest.withoutQuantifiers(budget).pieces();
    const setOf = ({ tuples, constraints, existentials }: ConvexSet): IntegerSet =>
      IntegerSet.of(tuples[0], constraints, existentials, budget);
    done.push(first!);
    if (others.length === 0) break;
    rest = IntegerSet.empty()
      .union(...others.map(setOf))
      .subtract(setOf(first!), budget);
  }
  return done;
}

/** What `name` equals if `form = 0`. Precondition: its coefficient there is ±1. */
function solvedFor(form: Polynomial, name: string): (other: string) => Polynomial | undefined {
  const value = Polynomial.variable(name).minus(form.times(coefficientOf(form, name)));
  return (other) => (other === name ? value : undefined);
}

/** Of the equalities with a unit coefficient on an unknown, one with the fewest unknowns, solved for it. */
function nextSolution(
  constraints: Conjunction,
  isUnknown: (name: string) => boolean,
): ReturnType<typeof solvedFor> | undefined {
  let best: { form: Polynomial; name: string; count: number } | undefined;
  for (const { kind, form } of constraints) {
    const unknowns = kind === "zero" ? form.variables().filter(isUnknown) : [];
    const name = unknowns.findLast((name) => abs(coefficientOf(form, name)) === 1n);
    if (name !== undefined && (best === undefined || unknowns.length < best.count))
      best = { form, name, count: unknowns.length };
  }
  return best && solvedFor(best.form, best.name);
}

/**
 * Uses each equality to take its innermost level out of the other constraints, and lists outer constraints first.
 * Inside a declared member, it takes out its outermost level instead.
 */
function triangular(constraints: Conjunction, members: readonly Member[]): Conjunction {
  let rows = constraints;
  for (let k = 0; k < rows.length; k++) {
    const equality = rows[k]!;
    const name = levelName(innermostLevel(equality.form));
    if (equality.kind === "zero" && abs(coefficientOf(equality.form, name)) === 1n)
      rows = substitute(rows, solvedFor(equality.form, name)).with(k, equality);
  }
  const sorted = rows.toSorted((a, b) => innermostLevel(a.form) - innermostLevel(b.form));
  return sorted.reduce((result, { kind, form }) => {
    const level = innermostLevel(form);
    const name = levelName(
      Math.min(
        ...form
          .variables()
          .map(levelOf)
          .filter((each) => each >= 0),
      ),
    );
    if (kind !== "zero" || !members[level]?.declared || abs(coefficientOf(form, name)) !== 1n) return result;
    const isInside = (row: Constraint): boolean => innermostLevel(row.form) > level && row.kind !== "zero";
    return result.map((row) => (isInside(row) ? substitute([row], solvedFor(form, name))[0]! : row));
  }, sorted);
}

/** From a·c + e + g·(inner levels) = 0 with a prime to g, c ≡ −e / a (mod g). */
function strideFrom(equality: Polynomial, level: number): Stride | undefined {
  const modulus = equality.filter(({ factors }) => levelOf(factors[0] ?? "") > level).content;
  const { gcd: common, x: inverse } = extendedGcd(coefficientOf(equality, levelName(level)), modulus);
  if (modulus <= 1n || common !== 1n) return undefined;
  const outer = equality.filter(({ factors }) => levelOf(factors[0] ?? "") < level).times(-inverse);
  const offset = outer.monomials.map(({ coefficient, factors }) => ({
    coefficient: mod(coefficient, modulus),
    factors,
  }));
  return { modulus, offset: Polynomial.sum(offset) };
}

/** Brings the equalities to echelon form from the innermost level out, and reads congruences off each pivot row. */
function stridesOf(constraints: Conjunction, levels: number): (Stride | undefined)[] {
  const strides = new Array<Stride | undefined>(levels).fill(undefined);
  let equalities = constraints.flatMap(({ kind, form }) => (kind === "zero" ? [form] : []));
  for (let level = levels - 1; level > 0; level--) {
    const of = (form: Polynomial): bigint => coefficientOf(form, levelName(level));
    const pivot = equalities.find((form) => of(form) !== 0n);
    if (pivot === undefined) continue;
    for (let outer = 0; outer < level; outer++) {
      const stride = strideFrom(pivot, outer);
      if (stride !== undefined && stride.modulus > (strides[outer]?.modulus ?? 1n)) strides[outer] = stride;
    }
    equalities = equalities.map((form) => {
      const common = gcd(of(form), of(pivot));
      return form.times(of(pivot) / common).minus(pivot.times(of(form) / common));
    });
  }
  return strides;
}

function pieceOf(
  model: Model,
  statement: string,
  members: readonly Member[],
  set: ConvexSet,
  budget: Budget,
): Piece {
  const { iterators } = model.statements.get(statement)!;
  const unknown = (k: number): string => `${OWN}x${k}`;
  const locals = [...set.tuples[0]!.dimensions, ...set.existentials];
  const schedule = members.flatMap(({ values }, level) => {
    const { form, definitions } = linearize(values[statement]!, renaming(iterators, unknown), `${OWN}y`);
    return [zero(form.minus(Polynomial.variable(levelName(level)))), ...definitions];
  });
  let constraints = distinct([...schedule, ...substitute(set.constraints, renaming(locals, unknown))]);
  let values = iterators.map((_, k) => Polynomial.variable(unknown(k)));
  const isUnknown = (name: string): boolean => name.startsWith(OWN) && levelOf(name) < 0;
  for (let next = nextSolution(constraints, isUnknown); next; next = nextSolution(constraints, isUnknown)) {
    constraints = substitute(constraints, next);
    values = values.map((value) => value.substitute(next));
  }

  const mentioned = new Set(
    [...values, ...constraints.map(({ form }) => form)].flatMap((form) => form.variables()),
  );
  const open = [...new Set([...locals.map((_, k) => unknown(k)), ...mentioned])].filter(
    (name) => isUnknown(name) && mentioned.has(name),
  );
  const toLevels = renaming(open, (k) => levelName(members.length + k));
  const levels = members.length + open.length;
  const whole = substitute(constraints, toLevels);
  const shadows: Conjunction[] = [];
  for (let count = levels; count >= 0; count--)
    shadows.unshift(
      triangular(
        project(shadows[0] ?? whole, (name) => levelOf(name) < count, budget),
        members,
      ),
    );
  return {
    statement,
    iterators,
    members,
    shadows,
    strides: stridesOf(shadows[levels]!, levels),
    openIterators: open.map((name) => iterators.find((_, k) => unknown(k) === name)),
    arguments: values.map((value) => value.substitute(toLevels)),
  };
}

/** The pieces of a statement that lies below these members. */
export function piecesOf(
  model: Model,
  statement: string,
  members: readonly Member[],
  budget: Budget,
): Piece[] {
  const sets = disjointPieces(model.statements.get(statement)!.domain, budget);
  return sets.map((set) => pieceOf(model, statement, members, set, budget));
}
