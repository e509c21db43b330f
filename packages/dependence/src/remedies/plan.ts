import { entryOf, groupBy, once, Polynomial } from "@x/base";
import { all, any, conjuncts, equal, type Formula, keyOf, type Prover } from "@x/domain";
import { findCandidates } from "../conflicts";
import { type Access, elementKey, moves, type Nest } from "../nest";
import type { Conflict } from "../pairs";
import { CheckFinder, type RunTimeCheck } from "./checks";
import type { Hypothesis, HypothesisSource } from "./hypotheses";
import { type PrivateStorage, privatize } from "./private";
import { areApart, Spans, STEPS_TO_SHORTEN } from "./ranges";
import { findReduction, findScatter, isBetweenUpdates, type MemoryReduction } from "./reduction";

/** What removes a conflict in memory. */
export type Remedy<A extends Access = Access> =
  RunTimeCheck<A> | MemoryReduction<A> | PrivateStorage<A> | Hypothesis;

/** The checks without which a remedy does not work. */
export function checksOf<A extends Access>(remedy: Remedy<A>): readonly RunTimeCheck<A>[] {
  return remedy.kind === "check" ? [remedy] : remedy.kind === "hypothesis" ? [] : remedy.checks;
}

/** The slot of its table through which an access goes. */
function slotOf<A extends Access>(access: A): A {
  return { ...access, offset: access.rows![0]!, bytes: Polynomial.of(access.slotBytes!), rows: undefined };
}

/** Chooses remedies for the conflicts of one loop. */
export class Planner<A extends Access> {
  readonly checks: CheckFinder;
  readonly spans: Spans;
  /** Bases of which each thread gets a copy. */
  readonly #copied = new Set<string>();
  readonly #isAboutPointers = new Map<Formula, boolean>();
  readonly #byBase: ReadonlyMap<string, readonly A[]>;

  constructor(
    readonly nest: Nest<A>,
    readonly prover: Prover,
    /** Given if the loop is worth the costlier remedies too. */
    readonly hypotheses?: HypothesisSource<A>,
  ) {
    this.checks = new CheckFinder(nest, prover);
    this.spans = new Spans(nest, prover);
    this.#byBase = new Map(
      groupBy(nest.accesses, ({ base }) => `${base}`).map((own) => [`${own[0]!.base}`, own]),
    );
  }

  /**
   * Remedies for the conflicts of one base, as far as the first that has none.
   * @param earlier Those found for a part of the list.
   */
  forArray(
    conflicts: readonly Conflict<A>[],
    earlier?: ReadonlyMap<Conflict<A>, Remedy<A>>,
  ): Map<Conflict<A>, Remedy<A>> {
    const { nest, prover } = this;
    const { base, part } = conflicts[0]!.source;
    const remedies = new Map<Conflict<A>, Remedy<A>>();
    const accesses = this.#accessesTo(base).filter((access) => access.part === part);
    // Copies are not asked for on account of a conflict that may not exist.
    const isReal = conflicts.some(({ isUndecided }) => !isUndecided);
    const copyWith = (finder: CheckFinder | undefined): PrivateStorage<A> | undefined => {
      const storage = isReal ? privatize(nest, prover, accesses, finder) : undefined;
      return storage?.last && this.spans.of(accesses)?.provided !== all() ? undefined : storage;
    };
    const copy = copyWith(undefined);
    const checkedCopy = once(() => this.hypotheses && copyWith(this.checks));
    const reductions: MemoryReduction<A>[] = [];
    const reduce = (conflict: Conflict<A>): Remedy<A> | undefined => {
      if (!isReal || !isBetweenUpdates(conflict)) return undefined;
      const reduction =
        findReduction(nest, this, conflict, conflicts) ?? (this.hypotheses && findScatter(nest, conflict));
      if (reduction !== undefined) reductions.push(reduction);
      return reduction;
    };
    for (const conflict of conflicts) {
      const { source, sink } = conflict;
      const isFixed = elementKey(source) === elementKey(sink) && !moves(nest, source);
      const known = earlier?.get(conflict);
      // Repeats in an index array are the very point of a scatter that accumulates, so a reduction is tried first.
      const remedy =
        (known?.kind === "check" || known?.kind === "hypothesis" ? known : undefined) ??
        copy ??
        reductions.find(({ accesses }) => accesses.includes(source) && accesses.includes(sink)) ??
        (isFixed ? undefined : this.checks.checkFor(conflict)) ??
        this.hypotheses?.forSubscripts(conflict, prover, false) ??
        reduce(conflict) ??
        this.hypotheses?.forSubscripts(conflict, prover, true) ??
        checkedCopy();
      if (remedy === undefined) break;
      if ("accesses" in remedy) this.#copied.add(`${base}`);
      // A copy of the whole array makes the remedies so far unnecessary.
      if (remedy.kind === "private") return new Map(conflicts.map((each) => [each, remedy]));
      remedies.set(conflict, remedy);
    }
    return remedies;
  }

  /** The accesses of one base with exact offsets, and the check that gives them those. Undefined if none wraps. */
  withoutWrapping(base: Polynomial): { accesses: A[]; check: RunTimeCheck<A> } | undefined {
    const own = this.#accessesTo(base);
    const exact = own.map((access) => this.checks.unwrapper.of(access));
    if (!exact.every((each) => each !== undefined) || exact.every(({ wraps }) => wraps.length === 0))
      return undefined;
    const condition = all(...exact.map(({ provided }) => provided));
    if (this.nest.canState?.(condition) === false) return undefined;
    const accesses = own.map((access, index) => ({
      ...access,
      offset: exact[index]!.offset,
      facts: (): Formula[] => [condition, ...(access.facts?.() ?? [])],
    }));
    return { accesses, check: { kind: "check", condition } };
  }

  /** A check that keeps two pointers' accesses apart. Call it after {@link Planner.forArray} has seen both arrays. */
  forPointers(pairs: readonly (readonly [A, A])[]): RunTimeCheck<A> | undefined {
    const { nest } = this;
    const involved = [...new Set(pairs.flat())];
    const [these, those] = [true, false].map((side) =>
      involved.filter(({ base }) => base.equals(involved[0]!.base) === side),
    ) as [A[], A[]];
    const depth = involved[0]!.rows?.length;
    const goThroughSlots = involved.every(
      ({ slotBytes, rows }) => slotBytes !== undefined && rows!.length === depth,
    );
    const rangeOf = (accesses: A[]) => this.spans.rangeOf(goThroughSlots ? accesses.map(slotOf) : accesses);
    const [ours, theirs] = those.length === 0 ? [] : [rangeOf(these), rangeOf(those)];
    if (ours === undefined || theirs === undefined) return undefined;
    const apart = areApart(ours, theirs);
    const bases = [these[0]!.base, those[0]!.base] as const;
    // Pointers that together bound the loop, as `begin` and `end` do, cannot be moved apart at will.
    const bounding = nest.terms
      .support([nest.body.condition], ({ definition }) => definition.kind !== "apply")
      .map(({ name }) => name);
    const areTied = bases.every((base) => bounding.includes(`${base}`));
    if (areTied && !this.prover.admits(this.checks.feasible.ordinaryRun(these[0]!, those[0]!, 2n), apart))
      return undefined;
    const mayCoincide = this.#worksInPlace(...bases, depth);
    const condition = mayCoincide ? any(apart, equal(...bases)) : apart;
    return nest.canState?.(condition) === false
      ? undefined
      : { kind: "check", condition, separation: { ranges: [ours, theirs], mayCoincide } };
  }

  /** The conjuncts of the checks, less those that the others imply. Undefined if together they stop the loop. */
  combine(checks: readonly RunTimeCheck[]): Formula[] | undefined {
    const { prover } = this;
    const { feasible } = this.checks;
    const everyPart = checks.flatMap(({ condition }) => conjuncts(condition));
    const parts = groupBy(everyPart, keyOf).map(([part]) => part!);
    const onSizes = (list: readonly Formula[]): Formula[] =>
      list.filter((part) => !this.#mentionsPointer(part));
    const strict = onSizes(
      checks.flatMap(({ condition, isDeclared }) => (isDeclared ? [] : conjuncts(condition))),
    );
    if (onSizes(parts).length > 0 && !prover.admits(feasible.runs(2n), ...onSizes(parts))) return undefined;
    if (strict.length > 0 && !prover.admits(feasible.runs(feasible.longest), ...strict)) return undefined;
    const kept = new Set(onSizes(parts));
    for (const part of onSizes(parts)) {
      kept.delete(part);
      if (!prover.limitedTo(STEPS_TO_SHORTEN).proves(part, all(...kept))) kept.add(part);
    }
    return parts.filter((part) => kept.has(part) || this.#mentionsPointer(part));
  }

  /** Whether the two pointers may also be equal, as in `a[i] = f(a[i])`. */
  #worksInPlace(first: Polynomial, other: Polynomial, depth: number | undefined): boolean {
    const { nest } = this;
    const both = [...this.#accessesTo(first), ...this.#accessesTo(other)].sort((a, b) => a.order - b.order);
    const own = both.filter(({ rows }) => rows?.length === depth);
    if (both.some((access) => access.kind === "write" && !own.includes(access))) return false;
    const isPlain = (access: Access): boolean =>
      moves(nest, access) &&
      !access.isAssumedStable &&
      access.extent === undefined &&
      !this.#copied.has(`${access.base}`);
    if (!own.every(isPlain)) return false;
    const accesses: Access[] = own.map((access) => ({
      ...access,
      base: first,
      aliasClass: `${access.base}`,
      facts: undefined,
    }));
    const merged: Nest = {
      ...nest,
      accesses,
      mayAlias: (a, b) => a.aliasClass !== b.aliasClass,
      forbids: undefined,
    };
    return findCandidates(merged, this.prover).direct.every((conflicts) => conflicts.next().done);
  }

  #accessesTo(base: Polynomial): readonly A[] {
    return this.#byBase.get(`${base}`) ?? [];
  }

  #mentionsPointer(condition: Formula): boolean {
    return entryOf(this.#isAboutPointers, condition, () => {
      return (
        this.nest.terms.support([condition], () => false).filter(({ name }) => this.#byBase.has(name))
          .length > 1
      );
    });
  }
}
