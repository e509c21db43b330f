import { groupBy } from "@x/base";
import { conjuncts, type Formula, intersect, type Prover, TRUE, type Valuation } from "@x/domain";
import { findCandidates, MAX_ALIASED_PAIRS } from "./conflicts";
import { type Doubt, Evidence } from "./evidence";
import { collisions, factsOfPair, later } from "./exact/conflict";
import type { Vector } from "./exact/vectors";
import { commonDomain } from "./families";
import { type Access, checkAccess, type DependenceKind, dependenceKind, type Nest } from "./nest";
import type { Conflict } from "./pairs";
import { proverFor } from "./relate";
import type { RunTimeCheck } from "./remedies/checks";
import type { HypothesisSource } from "./remedies/hypotheses";
import { checksOf, Planner, type Remedy } from "./remedies/plan";
import type { Separation } from "./remedies/ranges";
import { isBetweenUpdates } from "./remedies/reduction";
import { findRewrite, type RangeRewrite } from "./remedies/rewrites";

/** A conflict that was shown to occur, or that a remedy removes. */
export interface MemoryDependence<A extends Access = Access> extends Conflict<A> {
  readonly kind: DependenceKind;
  /** Over the common loops from the judged one inwards. */
  readonly vectors: readonly Vector[];
  /** Values for the first instance's variables and, under their second names, for the second's. */
  readonly witness?: Valuation;
  readonly remedy?: Remedy<A>;
}

/** What a loop carries through memory. It is free of conflicts when there is no dependence and no doubt. */
export interface MemoryJudgement<A extends Access = Access> {
  readonly dependences: readonly MemoryDependence<A>[];
  readonly doubts: readonly Doubt<A>[];
  /** Conditions that together stand for all the checks among the remedies. */
  readonly checks: readonly Formula[];
  /** For those of the conditions that keep two pointers apart, what they say. */
  readonly separations: ReadonlyMap<Formula, Separation<A>>;
  /** Whether pairs of pointers that the checks keep apart were left out of the dependences. */
  readonly omitsPointers: boolean;
  /** Removes every dependence that has no remedy. */
  readonly rewrite?: RangeRewrite;
}

/** How hard to try. */
export interface JudgeOptions<A extends Access = Access> {
  readonly prover?: Prover;
  /** Something else already keeps the loop from running in parallel, so overlaps of pointers are just listed. */
  readonly isBlocked?: boolean;
  /** It is even known to be carried, so that pairs which could only stay in doubt need not be listed. */
  readonly isCarried?: boolean;
  /** With it, remedies may also be hypotheses, atomic updates, and copies that need a check. */
  readonly hypotheses?: HypothesisSource<A>;
  /** Rejects a witness that no real input gives. */
  isRealistic?(source: A, sink: A, witness: Valuation): boolean;
}

/** Of one array's conflicts of one kind and remedy, this many are worked out in full. */
const MAX_EXAMPLES = 6;
/** How many of one array's conflicts are looked for at first, and how many if those all have remedies. */
const FIRST_CONFLICTS = 12;
const MAX_CONFLICTS = 2000;
/** Pairs of pointers are quadratic in number. Past this many, one that a check keeps apart is not listed. */
const MAX_POINTER_PAIRS = 64;
/** Solver steps beyond which conflicts get only the work that their verdict needs. */
const COSTLY = 4000;

/** The distance in the judged loop, where that is a known constant; otherwise as near as can be. */
function nearness(conflict: Conflict): number {
  if (conflict.distance !== undefined) return conflict.distance === "open" ? 1 : Number(conflict.distance);
  const classical = conflict.classical?.();
  return Number((classical?.kind === "possible" ? classical.levels[0]?.distance?.constant : undefined) ?? 1n);
}

class Judge<A extends Access> {
  dependences: MemoryDependence<A>[] = [];
  readonly doubts: Doubt<A>[] = [];
  /** Whether every conflict that has no remedy is listed. */
  isComplete = true;
  /** Whether something that has no remedy keeps the loop sequential. */
  isStuck: boolean;
  /** How many pairs of pointers have been looked at. */
  pointerPairs = 0;
  readonly evidence: Evidence<A>;
  readonly planner: Planner<A>;
  readonly checks: RunTimeCheck<A>[] = [];

  constructor(
    readonly nest: Nest<A>,
    readonly prover: Prover,
    readonly options: JudgeOptions<A>,
  ) {
    this.isStuck = options.isBlocked === true;
    this.evidence = new Evidence(nest, prover, options.isRealistic);
    // Remedies in memory cannot free a loop that is blocked, so it gets only the easy ones.
    const steps = options.isBlocked ? COSTLY : Math.ceil(prover.budget.limit / 4);
    this.planner = new Planner(nest, prover.limitedTo(steps), options.hypotheses);
  }

  /** Examines one array. Once a conflict has no remedy, a few examples are all that more work could add. */
  array(search: Iterator<Conflict<A>, void>, mayUnwrap = true): void {
    const conflicts: Conflict<A>[] = [];
    let next = search.next();
    const take = (count: number, steps: number): void => {
      let spent = 0;
      for (; !next.done && conflicts.length < count && spent < steps; next = search.next()) {
        if (!this.options.hypotheses?.refutes(next.value, this.prover)) conflicts.push(next.value);
        spent += next.value.cost ?? 0;
      }
    };
    take(FIRST_CONFLICTS, COSTLY);
    while (conflicts.length === 0 && !next.done) take(FIRST_CONFLICTS, COSTLY);
    if (conflicts.length === 0) return;
    let remedies = this.planner.forArray(conflicts);
    const stuck = conflicts.find((conflict) => !remedies.has(conflict));
    const { base } = conflicts[0]!.source;
    const own = this.nest.accesses.filter((access) => access.base.equals(base)).length;
    // A copy of the whole array covers the conflicts that have not been found yet.
    const isCovered =
      stuck === undefined &&
      [...remedies.values()].some((remedy) => "accesses" in remedy && remedy.accesses.length === own);
    if (isCovered) next = { done: true, value: undefined };
    // Conflicts through wrap-around are costly to find one by one. A check is needed anyway, so it rules out them all.
    const needsChecks = conflicts.every((conflict) => remedies.get(conflict)?.kind === "check");
    const isCostly = !next.done && conflicts.length < FIRST_CONFLICTS;
    const exact = mayUnwrap && needsChecks && isCostly ? this.planner.withoutWrapping(base) : undefined;
    if (exact !== undefined) {
      this.list(conflicts, remedies);
      this.checks.push(exact.check);
      const { direct } = findCandidates({ ...this.nest, accesses: exact.accesses }, this.prover);
      for (const rest of direct) this.array(rest, false);
      return;
    }
    if (
      !next.done &&
      (stuck === undefined || isBetweenUpdates(stuck)) &&
      conflicts.every(({ isUndecided }) => !isUndecided) &&
      !this.prover.budget.exhausted
    ) {
      take(MAX_CONFLICTS, 25 * COSTLY);
      remedies = this.planner.forArray(conflicts, remedies);
    }
    this.isComplete &&= next.done === true;
    const first = this.dependences.length;
    this.list(conflicts, remedies);
    if (!next.done && !this.tiesNeighbours(first)) {
      const { exhausted, limit } = this.prover.budget;
      const detail = exhausted
        ? `reached the limit of ${limit} solver steps`
        : "this and further pairs were not examined";
      this.doubts.push({ ...next.value, cause: exhausted ? "budget" : "undecided", detail });
    }
  }

  /** No pair can be worse than one that ties neighbouring iterations and has no remedy. */
  tiesNeighbours(since: number): boolean {
    return this.dependences
      .slice(since)
      .some(
        ({ vectors, remedy }) =>
          remedy === undefined && vectors.some(([first]) => first === 1n || first === "<"),
      );
  }

  list(conflicts: readonly Conflict<A>[], remedies: ReadonlyMap<Conflict<A>, Remedy<A>>): void {
    for (const remedy of new Set(remedies.values())) this.checks.push(...checksOf(remedy));
    const first = this.dependences.length;
    const keyOf = (conflict: Conflict<A>): string =>
      `${dependenceKind(conflict.source, conflict.sink)} ${remedies.get(conflict)?.kind}`;
    for (const alike of groupBy(conflicts, keyOf)) {
      const isRemedied = remedies.has(alike[0]!);

      const shown = alike
        .toSorted((a, b) => nearness(a) - nearness(b))
        .slice(0, isRemedied ? 1 : MAX_EXAMPLES);
      for (const conflict of shown) {
        const isRepeat = (conflict.cost ?? 0) > COSTLY / 4 && this.tiesNeighbours(first);
        if (isRemedied || !isRepeat) this.show(conflict, remedies.get(conflict));
      }
      const rest = alike.filter((conflict) => !shown.includes(conflict));
      this.isComplete &&= isRemedied || rest.length === 0;
      // A copy or a reduction is listed through its dependences, so each needs one.
      for (const conflict of isRemedied ? rest : []) {
        const remedy = remedies.get(conflict)!;
        if (remedy.kind !== "check" && !this.dependences.some((listed) => listed.remedy === remedy))
          this.show(conflict, remedy);
      }
      if (!isRemedied && rest[0] !== undefined && !this.tiesNeighbours(first)) {
        this.doubts.push({
          ...rest[0],
          cause: "undecided",
          detail: `${rest.length} more pairs like these were not examined`,
        });
      }
    }
  }

  conflictOf([source, sink]: readonly [A, A]): Conflict<A> {
    return { source, sink, pairs: intersect(later(this.nest, sink), collisions(this.nest, source, sink)) };
  }

  /** Whether some placement of the pointers makes the pair conflict, or overwrite what was assumed stable. */
  mayMeet(pair: readonly [A, A]): boolean {
    if (pair.some(({ isAssumedStable }) => isAssumedStable)) return true;
    return !this.prover.given(...factsOfPair(this.nest, ...pair)).excludes(this.conflictOf(pair).pairs);
  }

  /** Whether conditions that the loop doesn't change let only one of two pointers be used, as when one is chosen. */
  excludeEachOther(pairs: readonly (readonly [A, A])[]): boolean {
    const { terms, loop } = this.nest;
    const isFixed = (part: Formula): boolean => !terms.variesIn(part, loop);
    const [first, other] = pairs[0]!;
    if (first.domain === other.domain || !conjuncts(first.domain.condition).some(isFixed)) return false;
    const shared = ({ base }: A): Formula[] =>
      conjuncts(commonDomain(pairs.flat().filter((access) => access.base.equals(base))).condition).filter(
        isFixed,
      );
    return this.prover.excludes(...shared(first), ...shared(other));
  }

  pointers(pairs: readonly (readonly [A, A])[]): void {
    const [source, sink] = pairs[0]!;
    if (this.excludeEachOther(pairs)) return;
    const mayMeet = (): boolean =>
      this.options.isBlocked === true ||
      pairs.length >= MAX_ALIASED_PAIRS ||
      pairs.some((pair) => this.mayMeet(pair));
    if (this.isStuck) {
      if (mayMeet()) this.doubts.push({ source, sink, cause: "alias" });
      return;
    }
    if (++this.pointerPairs > MAX_POINTER_PAIRS) {
      const check = this.planner.forPointers(pairs);
      if (check !== undefined) return void this.checks.push(check);
    }
    // One witness tells what goes wrong. A flow dependence tells it best.
    const rankOf = ([a, b]: readonly [A, A]): number =>
      a.rows?.length !== b.rows?.length ? 2 : Number(dependenceKind(a, b) !== "flow");
    const ranked = pairs.toSorted((a, b) => rankOf(a) - rankOf(b));
    const shown = (pair: readonly [A, A]): { conflict: Conflict<A>; witness: Valuation | undefined } => {
      const conflict = this.conflictOf(pair);
      const witness = this.evidence.witness(conflict);
      return { conflict, witness: witness === "impossible" || "cause" in witness ? undefined : witness };
    };
    let best = shown(ranked[0]!);
    if (best.witness === undefined && !mayMeet()) return;
    const remedy = this.planner.forPointers(pairs) ?? this.options.hypotheses?.forPointers(pairs);
    if (remedy?.kind === "check") this.checks.push(remedy);
    for (const pair of ranked.slice(1, MAX_EXAMPLES)) {
      if (best.witness !== undefined) break;
      const next = shown(pair);
      if (next.witness !== undefined) best = next;
    }
    if (best.witness === undefined && remedy === undefined)
      this.doubts.push({ source, sink, cause: "alias" });
    else this.record(best.conflict, best.witness, remedy);
  }

  show(conflict: Conflict<A>, remedy: Remedy<A> | undefined): void {
    const witness = this.evidence.witness(conflict);
    if (witness === "impossible" && remedy === undefined) return;
    if (witness !== "impossible" && !("cause" in witness)) this.record(conflict, witness, remedy);
    else if (remedy !== undefined) this.record(conflict, undefined, remedy);
    else this.doubts.push(witness as Doubt<A>);
  }

  record(conflict: Conflict<A>, witness: Valuation | undefined, remedy: Remedy<A> | undefined): void {
    const { source, sink, pairs } = conflict;
    const vectors = this.evidence.vectors(conflict, witness);
    const kind = dependenceKind(source, sink);
    this.isStuck ||= remedy === undefined;
    this.dependences.push({
      source,
      sink,
      pairs,
      classical: conflict.classical,
      kind,
      vectors,
      witness,
      remedy,
    });
  }

  /** Checks that are fine alone may together leave the loop no room. Then none of them is a remedy. */
  settleChecks(): Formula[] {
    const combined = this.checks.length === 0 ? [] : this.planner.combine(this.checks);
    if (combined !== undefined) {
      // A check that always passes is a proof that its conflict, which was left undecided, never happens.
      // Not so between two pointers, whose check can rest on a presumption.
      const isRefuted = ({ source, sink, remedy, witness }: MemoryDependence<A>): boolean =>
        source.base.equals(sink.base) &&
        remedy?.kind === "check" &&
        witness === undefined &&
        (remedy.condition === TRUE || combined.length === 0);
      this.dependences = this.dependences.filter((dependence) => !isRefuted(dependence));
      return combined;
    }
    const needsCheck = ({ remedy }: MemoryDependence<A>): boolean =>
      remedy !== undefined && checksOf(remedy).length > 0;
    this.dependences = this.dependences.flatMap((dependence) => {
      if (!needsCheck(dependence)) return [dependence];
      if (dependence.witness === undefined) this.doubts.push({ ...dependence, cause: "undecided" });
      return dependence.witness === undefined ? [] : [{ ...dependence, remedy: undefined }];
    });
    return [];
  }
}

/** Finds the dependences that a loop carries through memory, each with its witness and, if it has one, its remedy. */
export function judgeMemory<A extends Access>(
  nest: Nest<A>,
  options: JudgeOptions<A> = {},
): MemoryJudgement<A> {
  for (const [index, access] of nest.accesses.entries()) checkAccess(`nest.accesses[${index}]`, access);
  const prover = options.prover ?? proverFor(nest);
  const judge = new Judge(nest, prover, options);
  const { direct, aliased } = findCandidates(nest, prover, options.isCarried);
  for (const search of direct) judge.array(search);
  const basesOf = (pair: readonly [A, A]): string => {
    const first = pair[0].base.toString();
    const other = pair[1].base.toString();
    return first < other ? `${first},${other}` : `${other},${first}`;
  };
  for (const pairs of groupBy(aliased, basesOf)) judge.pointers(pairs);
  const checks = judge.settleChecks();
  const { dependences, doubts } = judge;
  const stuck = dependences.filter(({ remedy }) => remedy === undefined);
  const isOnlyObstacle =
    stuck.length > 0 &&
    judge.isComplete &&
    !options.isBlocked &&
    doubts.every(({ cause }) => cause === "alias") &&
    aliased.length === 0;
  const rewrite =
    isOnlyObstacle && checks.length === 0 ? findRewrite(nest, prover, stuck, stuck[0]!.witness!) : undefined;
  const separations = new Map<Formula, Separation<A>>();
  for (const { condition, separation } of judge.checks) {
    const provisos =
      separation?.ranges.flatMap(({ provided }) => conjuncts(provided)) ?? conjuncts(condition);
    for (const part of conjuncts(condition)) if (!provisos.includes(part)) separations.set(part, separation!);
  }
  return {
    dependences,
    doubts,
    checks,
    separations,
    omitsPointers: judge.pointerPairs > MAX_POINTER_PAIRS,
    rewrite,
  };
}
