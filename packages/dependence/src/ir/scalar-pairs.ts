import { once } from "@x/base";
import { conjuncts, type Domain, equal, intersect, TRUE, type Valuation } from "@x/domain";
import { type Instruction, type ScalarUse, terminator } from "@x/ir";
import { countersOf, later, secondDomain } from "../exact/conflict";
import { inFirstTwoIterations, type Repetition, type Searched, search } from "./first-steps";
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
  const domain = domains.domainOf(instruction.block, irLoop);
  return when === TRUE ? domain : intersect(domain, when);
}

function isSameDomain(a: Domain, b: Domain): boolean {
  const isSame = <T>(these: readonly T[], those: readonly T[]): boolean =>
    these.length === those.length && these.every((part, index) => part === those[index]);
  return isSame(conjuncts(a.condition), conjuncts(b.condition)) && isSame(a.prefixes, b.prefixes);
}

/** The iterations in which two places run, and what the solver has said of them. Many scalars ask the same. */
interface Question {
  readonly source: Domain;
  readonly sink: Domain;
  readonly isInExitTest: boolean;
  readonly pairs: () => Domain;
  /** For each restriction so far. */
  readonly answers: Searched[];
}

/** The pairs that are tried in turn: iterations 0 and 1, any neighbours, and all. */
const RESTRICTIONS: readonly ((region: IrRegion, pairs: Domain) => Domain)[] = [
  inFirstTwoIterations,
  (region, pairs) => {
    const [k, next] = countersOf(region, region.loop!);
    return intersect(pairs, equal(next, k.plus(1n)));
  },
  (_, pairs) => pairs,
];

function pairOf(source: Occurrence, sink: Occurrence, pairs: Domain, witness?: Valuation): ScalarPair {
  const isLoose = source.isLoose === true || sink.isLoose === true;
  return { source: source.instruction, sink: sink.instruction, pairs, witness, isLoose };
}

/** Finds two iterations of a loop that share a scalar. */
export class PairFinder {
  readonly #questions: Question[] = [];

  constructor(readonly repetition: Repetition) {}

  /** A value that one iteration writes and a later one reads. Undefined only if it is proved that there is none. */
  flow(writes: readonly Occurrence[], reads: readonly Occurrence[]): ScalarPair | undefined {
    const { region, nest } = this.repetition;
    let undecided: ScalarPair | undefined;
    for (let level = 0; level < RESTRICTIONS.length; level++) {
      for (const sink of reads.slice(0, MAX_OCCURRENCES)) {
        for (const source of writes.slice(0, MAX_OCCURRENCES)) {
          const question = this.#question(source, sink);
          question.answers[level] ??=
            level === 0 && this.repetition.implies(question.source, question.sink)
              ? this.repetition.searched
              : search(region, nest, RESTRICTIONS[level]!(region, question.pairs()));
          const { pairs, found } = question.answers[level]!;
          if (found.kind === "solution") return pairOf(source, sink, pairs, found.values);
          if (found.kind === "unknown" || Math.max(reads.length, writes.length) > MAX_OCCURRENCES)
            undecided ??= pairOf(source, sink, question.pairs());
        }
      }
      if (this.#runsOnce()) return undefined;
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
    if (needsCopy) return pairOf(writes[0]!, reads[0]!, this.#question(writes[0]!, reads[0]!).pairs());
    return this.#possible(reads, writes) ?? this.#possible(writes, writes);
  }

  /** A pair that is not proved to be impossible. */
  #possible(sources: readonly Occurrence[], sinks: readonly Occurrence[]): ScalarPair | undefined {
    const isComplete = Math.max(sources.length, sinks.length) <= MAX_OCCURRENCES;
    for (const sink of sinks) {
      for (const source of sources) {
        const pairs = this.#question(source, sink).pairs();
        if (!isComplete || !this.repetition.region.prover.excludes(pairs)) return pairOf(source, sink, pairs);
      }
    }
    return undefined;
  }

  #runsOnce(): boolean {
    return this.repetition.searched.found.kind === "none";
  }

  #question(write: Occurrence, read: Occurrence): Question {
    const { region, nest } = this.repetition;
    const { exitTest, domains, facts } = region;
    const source = domainOf(region, write);
    const sink = domainOf(region, read);
    const isInExitTest =
      exitTest !== undefined && !facts.prepared.dominators.dominates(exitTest.body, read.instruction.block);
    const known = this.#questions.find(
      (other) =>
        other.isInExitTest === isInExitTest &&
        isSameDomain(other.source, source) &&
        isSameDomain(other.sink, sink),
    );
    if (known !== undefined) return known;
    const pairs = once(() =>
      intersect(
        later(nest, { isInExitTest }),
        source,
        domains.continues(region.irLoop!),
        secondDomain(nest, sink),
      ),
    );
    const question = { source, sink, isInExitTest, pairs, answers: [] };
    this.#questions.push(question);
    return question;
  }
}
