import { entryOf, type Polynomial } from "@x/base";
import { all, any, conjuncts, equal, type Formula, type Prover } from "@x/domain";
import { findCandidates } from "../conflicts";
import type { Access, Nest } from "../nest";
import type { Conflict } from "../pairs";
import { CheckFinder, type RunTimeCheck } from "./checks";
import { type PrivateStorage, privatize } from "./private";
import { areApart, Spans, STEPS_TO_SHORTEN } from "./ranges";
import { findReduction, isBetweenUpdates, type MemoryReduction } from "./reduction";

/** What removes a conflict in memory. */
export type Remedy<A extends Access = Access> = RunTimeCheck<A> | MemoryReduction<A> | PrivateStorage<A>;

/** Chooses remedies for the conflicts of one loop. */
export class Planner<A extends Access> {
  readonly checks: CheckFinder;
  readonly spans: Spans;
  /** Bases of which each thread gets a copy. */
  readonly #copied = new Set<string>();
  readonly #isAboutPointers = new Map<Formula, boolean>();
  #bases: Set<string> | undefined;

  constructor(
    readonly nest: Nest<A>,
    readonly prover: Prover,
  ) {
    this.checks = new CheckFinder(nest, prover);
    this.spans = new Spans(nest, prover);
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
    const { base } = conflicts[0]!.source;
    const remedies = new Map<Conflict<A>, Remedy<A>>();
    const accesses = nest.accesses.filter((access) => access.base.equals(base));
    const storage = privatize(nest, prover, accesses);
    // Copies are not asked for on account of a conflict that may not exist.
    const isReal = conflicts.some(({ isUndecided }) => !isUndecided);
    const copy =
      isReal && storage !== undefined && (!storage.last || this.spans.of(accesses)?.provided === all())
        ? storage
        : undefined;
    const reductions: MemoryReduction<A>[] = [];
    const reduce = (conflict: Conflict<A>): Remedy<A> | undefined => {
      const reduction =
        isReal && isBetweenUpdates(conflict) ? findReduction(nest, this, conflict, conflicts) : undefined;
      if (reduction !== undefined) reductions.push(reduction);
      return reduction;
    };
    for (const conflict of conflicts) {
      const { source, sink } = conflict;
      const isFixed = source.offset.equals(sink.offset) && !nest.terms.variesIn(source.offset, nest.loop);
      const known = earlier?.get(conflict);
      const remedy =
        (known?.kind === "check" ? known : undefined) ??
        copy ??
        reductions.find(({ accesses }) => accesses.includes(source) && accesses.includes(sink)) ??
        (isFixed ? undefined : this.checks.checkFor(conflict)) ??
        reduce(conflict);
      if (remedy === undefined) break;
      remedies.set(conflict, remedy);
      if (remedy.kind !== "check") this.#copied.add(`${base}`);
    }
    return remedies;
  }

  /** The accesses of one base with exact offsets, and the check that gives them those. Undefined if none wraps. */
  withoutWrapping(base: Polynomial): { accesses: A[]; check: RunTimeCheck<A> } | undefined {
    const own = this.nest.accesses.filter((access) => access.base.equals(base));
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
    const [ours, theirs] = those.length === 0 ? [] : [this.spans.rangeOf(these), this.spans.rangeOf(those)];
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
    const mayCoincide = this.#worksInPlace(...bases);
    const condition = mayCoincide ? any(apart, equal(...bases)) : apart;
    return nest.canState?.(condition) === false
      ? undefined
      : { kind: "check", condition, separation: { ranges: [ours, theirs], mayCoincide } };
  }

  /** The conjuncts of the checks, less those that the others imply. Undefined if together they stop the loop. */
  combine(checks: readonly RunTimeCheck[]): Formula[] | undefined {
    const { prover } = this;
    const { feasible } = this.checks;
    const parts = conjuncts(all(...checks.map(({ condition }) => condition)));
    const onSizes = (list: readonly Formula[]): Formula[] =>
      list.filter((part) => !this.#mentionsPointer(part));
    const strict = onSizes(
      checks.flatMap(({ condition, isDeclared }) => (isDeclared ? [] : conjuncts(condition))),
    );
    if (onSizes(parts).length > 0 && !prover.admits(feasible.runs(2n), ...onSizes(parts))) return undefined;
    if (strict.length > 0 && !prover.admits(feasible.runs(feasible.longest), ...strict)) return undefined;
    return parts.reduce(
      (kept, part) => {
        const others = onSizes(kept).filter((other) => other !== part);
        return !this.#mentionsPointer(part) && prover.limitedTo(STEPS_TO_SHORTEN).proves(part, all(...others))
          ? kept.filter((other) => other !== part)
          : kept;
      },
      [...parts],
    );
  }

  /** Whether the two pointers may also be equal, as in `a[i] = f(a[i])`. */
  #worksInPlace(first: Polynomial, other: Polynomial): boolean {
    const { nest } = this;
    const own = nest.accesses.filter(({ base }) => base.equals(first) || base.equals(other));
    const isPlain = ({ base, offset, isAssumedStable, extent }: Access): boolean =>
      nest.terms.variesIn(offset, nest.loop) &&
      !isAssumedStable &&
      extent === undefined &&
      !this.#copied.has(`${base}`);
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

  #mentionsPointer(condition: Formula): boolean {
    return entryOf(this.#isAboutPointers, condition, () => {
      const { terms, accesses } = this.nest;
      this.#bases ??= new Set(accesses.map(({ base }) => base.toString()));
      return terms.support([condition], () => false).filter(({ name }) => this.#bases!.has(name)).length > 1;
    });
  }
}
