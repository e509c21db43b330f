import { type Domain, equal, intersect, rewriteDomain, TRUE, type Valuation } from "@x/domain";
import { type Instruction, type ScalarUse, terminator } from "@x/ir";
import { countersOf, later, second } from "../exact/conflict";
import type { Nest } from "../nest";
import { inFirstTwoIterations, repeats } from "./first-steps";
import type { IrRegion } from "./region";
import type { Occurrence } from "./scalar-flow";

/** Two places at which different iterations may share a scalar. */
export interface ScalarPair {
  readonly source: Instruction;
  readonly sink: Instruction;
  /** The conditions that the witness satisfies. */
  readonly pairs: Domain;
  readonly witness: Valuation | undefined;
  /** The witness may take a path on which the value is replaced before it is read. */
  readonly isLoose: boolean;
}

/** Reads and writes of one scalar that are tried as the ends of a witness. */
const MAX_OCCURRENCES = 4;

/** The iterations in which something happens. */
export function domainOf({ domains, irLoop }: IrRegion, { instruction, when }: Occurrence): Domain {
  return intersect(domains.domainOf(instruction.block, irLoop), when);
}

/** Finds two iterations of a loop that share a scalar. */
export class PairFinder {
  #isSingle: boolean | undefined;

  constructor(
    readonly region: IrRegion,
    readonly nest: Nest,
  ) {}

  /** A value that one iteration writes and a later one reads. Undefined only if it is proved that there is none. */
  flow(writes: readonly Occurrence[], reads: readonly Occurrence[]): ScalarPair | undefined {
    const { region, nest } = this;
    const [k, next] = countersOf(nest, nest.loop);
    const restrictions = [
      (pairs: Domain): Domain => inFirstTwoIterations(region, pairs),
      (pairs: Domain): Domain => intersect(pairs, equal(next, k.plus(1n))),
      (pairs: Domain): Domain => pairs,
    ];
    const candidates = this.#between(writes, reads);
    let undecided = Math.max(reads.length, writes.length) > MAX_OCCURRENCES ? candidates[0] : undefined;
    for (const restrict of restrictions) {
      for (const candidate of candidates) {
        const pairs = restrict(candidate.pairs);
        const found = region.prover.find(pairs, { condition: TRUE, prefixes: nest.entry.prefixes });
        if (found.kind === "solution") return { ...candidate, pairs, witness: found.values };
        if (found.kind === "unknown") undecided ??= candidate;
      }
      if (restrict === restrictions[0] && this.#runsOnce()) return undefined;
    }
    return undecided;
  }

  /**
   * Two iterations that touch the variable, one of them writing it, although no value passes in SSA form.
   * That form has no trace of a copy such as `s = c ? x : s`, and so only the source's own accesses can exclude this.
   */
  sharing(use: ScalarUse): ScalarPair | undefined {
    const [reads, writes] = (["read", "write"] as const).map((kind) =>
      [...new Set(use.accesses(kind).map(({ block }) => block))].map((block) => ({
        instruction: terminator(block),
        when: TRUE,
      })),
    ) as [Occurrence[], Occurrence[]];
    if (this.#runsOnce()) return undefined;
    return this.flow(writes, writes) ?? this.flow(writes, reads) ?? this.#possible(reads, writes);
  }

  /**
   * The same for IR that came without variables.
   * @param needsCopy `writes` leaves out those of a last, partial iteration, and so cannot excuse a variable from its copy.
   */
  sharingInIr(
    writes: readonly Occurrence[],
    reads: readonly Occurrence[],
    needsCopy: boolean,
  ): ScalarPair | undefined {
    if (this.#runsOnce()) return undefined;
    if (needsCopy) return this.#between(writes, reads)[0];
    return this.#possible(reads, writes) ?? this.#possible(writes, writes);
  }

  /** A pair that is not proved to be impossible. */
  #possible(sources: readonly Occurrence[], sinks: readonly Occurrence[]): ScalarPair | undefined {
    const isComplete = Math.max(sources.length, sinks.length) <= MAX_OCCURRENCES;
    return this.#between(sources, sinks).find(
      ({ pairs }) => !isComplete || !this.region.prover.excludes(pairs),
    );
  }

  #runsOnce(): boolean {
    this.#isSingle ??= this.region.prover.excludes(repeats(this.region, this.nest));
    return this.#isSingle;
  }

  #between(sources: readonly Occurrence[], sinks: readonly Occurrence[]): ScalarPair[] {
    const { region, nest } = this;
    const { exitTest, domains, facts } = region;
    return sinks.slice(0, MAX_OCCURRENCES).flatMap((sink) => {
      const isInExitTest =
        exitTest !== undefined && !facts.prepared.dominators.dominates(exitTest.body, sink.instruction.block);
      return sources.slice(0, MAX_OCCURRENCES).map((source) => ({
        source: source.instruction,
        sink: sink.instruction,
        pairs: intersect(
          later(nest, { isInExitTest }),
          domainOf(region, source),
          domains.continues(region.irLoop!),
          rewriteDomain(domainOf(region, sink), second(nest)),
        ),
        witness: undefined,
        isLoose: source.isLoose === true || sink.isLoose === true,
      }));
    });
  }
}
