import {
  all,
  any,
  conjuncts,
  type Domain,
  equal,
  FALSE,
  type Formula,
  generalize,
  intersect,
  isAtom,
  isInside,
  keyOf,
  mapForms,
  not,
  type Prover,
  rewriteDomain,
  type Solution,
  TRUE,
  type Valuation,
  type Variable,
} from "@x/domain";
import { inDeclaredBounds, second } from "../exact/conflict";
import type { Access, Nest } from "../nest";
import type { Conflict } from "../pairs";
import { FeasibleRuns } from "./feasible-runs";
import type { Separation } from "./ranges";
import { Unwrapper } from "./wrapping";

/** A condition on what doesn't change in the loop. */
export interface RunTimeCheck<A extends Access = Access> {
  readonly kind: "check";
  readonly condition: Formula;
  /** Whether it only keeps subscripts within their declared lengths, and so may bound the loop. */
  readonly isDeclared?: boolean;
  /** What the condition says, if it keeps two pointers apart. */
  readonly separation?: Separation<A>;
}

/** A check excludes at most this many convex pieces of the parameter space. */
const MAX_PIECES = 5;

/** Past this many clauses a check is of no use to a reader. */
const MAX_CLAUSES = 12;

/** Projections get this many of a loop's steps. A conflict that is left without a check keeps its witness. */
const STEPS_FOR_PROJECTION = 15_000;

/** Pieces that take longer than this to join are too intricate to end in a check. */
const STEPS_FOR_JOINS = 1500;

/** To show that the checks so far cover another conflict. If that fails, it gets its own. */
const STEPS_FOR_REUSE = 1500;

/** A convex set of parameter values, as the conditions that bound it. */
type Piece = readonly Formula[];

/**
 * Finds conditions under which a set of conflicts is empty. It projects one conflict at a time onto the parameters
 * and excludes that piece, until the solver proves that none is left. Only that last proof has to be right.
 */
export class CheckFinder {
  readonly #fits = new Map<Access, Formula | undefined>();
  readonly #stated = new Map<Variable, boolean>();
  /** All the checks so far, which often cover the next pair too. */
  #known: RunTimeCheck<never> | undefined;
  /** The sets of pairs that those checks are known to empty. */
  readonly #covered = new Set<Domain>();
  #limited: Prover | undefined;

  constructor(
    readonly nest: Nest,
    readonly prover: Prover,
    readonly feasible: FeasibleRuns = new FeasibleRuns(nest, prover),
    readonly unwrapper: Unwrapper = new Unwrapper(nest, prover),
  ) {}

  /** A check that empties the conflict's pairs, and leaves the loop free to run. */
  checkFor(conflict: Conflict): RunTimeCheck<never> | undefined {
    if (this.#covered.has(conflict.pairs)) return this.#known;
    const check = this.#find(conflict);
    if (check !== undefined) this.#covered.add(conflict.pairs);
    return check;
  }

  /** A check that leaves no instance of the access in `bad`, although the loop is long and some instance is `good`. */
  excluding(bad: Domain, access: Access, good: Formula): RunTimeCheck<never> | undefined {
    this.#limited ??= this.prover.limitedTo(STEPS_FOR_PROJECTION);
    if (good === FALSE || this.#limited.budget.exhausted) return undefined;
    const run = all(this.feasible.ordinaryRun(access, access, this.feasible.longest), good);
    const condition = this.#exclude(this.#limited, bad, run);
    return condition === undefined || this.nest.canState?.(condition) === false
      ? undefined
      : { kind: "check", condition };
  }

  #find(conflict: Conflict): RunTimeCheck<never> | undefined {
    const { source: a, sink: b, pairs, member } = conflict;
    const parameters = this.nest.terms.support([pairs.condition], (variable) => !this.#isParameter(variable));
    if (!parameters.some(this.#isParameter)) return undefined;
    const known = this.#known;
    if (
      known !== undefined &&
      !member?.satisfies(known.condition) &&
      this.prover.limitedTo(STEPS_FOR_REUSE).excludes(pairs, known.condition)
    )
      return known;
    const isShort = conjuncts(this.#known?.condition ?? TRUE).length <= MAX_CLAUSES;
    const check = this.#declaredCheck(a, b, pairs) ?? (isShort ? this.#projectedCheck(conflict) : undefined);
    if (check === undefined || this.nest.canState?.(check.condition) === false) return undefined;
    // Each part is judged when it is first returned, so their conjunction need not leave the loop free again.
    this.#known = {
      kind: "check",
      condition: all(this.#known?.condition ?? TRUE, check.condition),
      isDeclared: true,
    };
    return check;
  }

  readonly #isParameter = (variable: Variable): boolean => {
    if (isInside(variable.scope, this.nest.loop)) return false;
    const isStated = this.#stated.get(variable) ?? this.nest.canState?.(variable.self) !== false;
    this.#stated.set(variable, isStated);
    return isStated;
  };

  /** If the accesses meet only when a subscript leaves its declared row, the check is that none does. */
  #declaredCheck(a: Access, b: Access, pairs: Domain): RunTimeCheck<never> | undefined {
    const [ours, theirs] = [inDeclaredBounds(a), inDeclaredBounds(b)];
    if (all(ours, theirs) === TRUE || !this.prover.excludes(pairs, ours, mapForms(theirs, second(this.nest))))
      return undefined;
    const fits = [a, b].map((access) => {
      if (!this.#fits.has(access)) {
        const run = this.feasible.ordinaryRun(access, access, 2n);
        this.#fits.set(
          access,
          this.#exclude(this.prover, intersect(access.domain, not(inDeclaredBounds(access))), run),
        );
      }
      return this.#fits.get(access);
    });
    return fits.includes(undefined)
      ? undefined
      : { kind: "check", condition: all(...(fits as Formula[])), isDeclared: true };
  }

  #projectedCheck({ source: a, sink: b, pairs, member }: Conflict): RunTimeCheck<never> | undefined {
    this.#limited ??= this.prover.limitedTo(STEPS_FOR_PROJECTION);
    if (this.#limited.budget.exhausted) return undefined;
    const run = this.feasible.ordinaryRun(a, b, this.feasible.longest);
    const exact = this.#withoutWrapping(a, b, pairs);
    const rest =
      exact &&
      this.prover.admits(run, exact.provided) &&
      this.#exclude(this.#limited, exact.pairs, all(run, exact.provided));
    const condition = rest ? all(rest, exact.provided) : this.#exclude(this.#limited, pairs, run, member);
    return condition && { kind: "check", condition };
  }

  /** The same pairs with exact arithmetic in the offsets, and the condition under which it is exact. */
  #withoutWrapping(a: Access, b: Access, pairs: Domain): { pairs: Domain; provided: Formula } | undefined {
    const { terms, loop } = this.nest;
    const [ours, theirs] = [this.unwrapper.of(a), this.unwrapper.of(b)];
    if (ours === undefined || theirs === undefined) return undefined;
    const rename = second(this.nest);
    const exact = new Set([...ours.wraps, ...theirs.wraps.map(rename)].map(String));
    if (exact.size === 0) return undefined;
    const unwrap = terms.rewriterIn(loop, ({ name, definition }) =>
      exact.has(name) && definition.kind === "wrap" ? definition.operands[0] : undefined,
    );
    return { pairs: rewriteDomain(pairs, unwrap), provided: all(ours.provided, theirs.provided) };
  }

  /** A condition on the parameters that leaves nothing in `bad`, and is compatible with `run`. `member` is in `bad`. */
  #exclude(prover: Prover, bad: Domain, run: Formula, member?: Valuation): Formula | undefined {
    const joiner = prover.limitedTo(STEPS_FOR_JOINS);
    let pieces: Piece[] = [];
    for (let round = 0; round <= MAX_PIECES; round++) {
      const check = all(...pieces.map(outside));
      const found: Solution =
        round === 0 && member !== undefined
          ? { kind: "solution", values: member }
          : prover.sample({ ...bad, prefixes: [] }, check);
      if (found.kind === "none") return prover.admits(run, check) ? check : undefined;
      if (found.kind === "unknown") return undefined;
      const bounds = generalize(prover.terms, bad.condition, found.values, this.#isParameter, prover.budget);
      // A bound that every ordinary run obeys offers no way out, and dropping it only enlarges the piece.
      let piece: Piece = bounds?.filter((bound) => prover.admits(run, not(bound))) ?? [];
      if (piece.length === 0) return undefined;
      const others: Piece[] = [];
      for (const other of pieces) {
        const joined = join(joiner, piece, other, run);
        if (joined === undefined) others.push(other);
        else piece = joined;
      }
      if (joiner.budget.exhausted) return undefined;
      pieces = [...others, piece];
    }
    return undefined;
  }
}

/** One piece that holds both, if in ordinary runs it holds nothing else. */
function join(prover: Prover, a: Piece, b: Piece, run: Formula): Piece | undefined {
  const isIn = (piece: Piece, bound: Formula): boolean =>
    piece.some((other) => keyOf(other) === keyOf(bound));
  const validOn = (bounds: Piece, piece: Piece): Piece => {
    const domain = all(run, ...piece);
    return bounds.filter((bound) => isIn(piece, bound) || prover.proves(bound, domain));
  };
  const ours = validOn(a, b).filter((bound) => !isIn(b, bound));
  const hull = [...ours, ...validOn(b, a)];
  if (hull.length === 0 || !prover.excludes(run, ...hull, outside(a), outside(b))) return undefined;
  return hull.reduce<Piece>((kept, bound) => {
    const rest = kept.filter((other) => other !== bound);
    return rest.length > 0 && prover.proves(bound, all(run, ...rest)) ? rest : kept;
  }, hull);
}

/** The complement of a piece, with `x < 0 || x > 0` written as `x != 0`. */
function outside(piece: Piece): Formula {
  const isOpposite = (a: Formula, b: Formula): boolean =>
    a.kind === "nonnegative" && b.kind === "nonnegative" && a.form.plus(b.form).isZero;
  return any(
    ...piece.map((bound) =>
      not(isAtom(bound) && piece.some((other) => isOpposite(bound, other)) ? equal(bound.form, 0n) : bound),
    ),
  );
}
