import type { Polynomial } from "@x/base";
import { isErratic, TRUE, type Variable } from "@x/domain";
import type { FunctionDomains } from "@x/domain/ir";
import {
  type Instruction,
  type InstructionOf,
  type Local,
  type Loop,
  type Phi,
  phisOf,
  type ScalarUse,
  terminator,
  type Value,
} from "@x/ir";
import type { Nest, Update } from "../nest";
import type { Repetition } from "./first-steps";
import { type KeyedSearch, matchKeyedSearch, placesOf } from "./places";
import type { IrRegion } from "./region";
import { type Occurrence, scalarFlow } from "./scalar-flow";
import { domainOf, PairFinder, type ScalarPair } from "./scalar-pairs";
import { followChain } from "./updates";

/** A variable or SSA value, and what the source's loads and stores of it showed. */
export interface Scalar {
  readonly value: Value | undefined;
  readonly local: Local | undefined;
  readonly use: ScalarUse | undefined;
}

/** A variable whose value follows from the iteration number. */
export interface InductionVariable extends Scalar {
  readonly value: InstructionOf<Phi>;
  /** Its value at the start of an iteration. */
  readonly form: Polynomial;
  /** It is a sum that has no other use in the loop. */
  readonly accumulates: boolean;
}

/** An accumulation into a scalar. */
export interface ScalarReduction extends Update {
  readonly kind: "reduction";
  readonly phi: InstructionOf<Phi>;
  /** Loads that a thread with its own copy would make, although the source skips them once the value is decided. */
  readonly speculated: readonly Instruction[];
  /** The variables that are assigned with each new minimum or maximum, and which of equal ones wins. */
  readonly selection:
    | { readonly places: readonly InstructionOf<Phi>[]; readonly keeps: "first" | "last" }
    | undefined;
}

/** Two iterations that share a scalar. */
export interface ScalarDependence extends Scalar, ScalarPair {
  /** Whether the very next iteration is always the one that reads it. */
  readonly isAdjacent: boolean;
  readonly remedy:
    | ScalarReduction
    | ({ readonly kind: "search" } & KeyedSearch)
    | { readonly kind: "private" }
    | undefined;
}

/** What a loop does with scalars. */
export interface ScalarJudgement {
  readonly inductions: readonly InductionVariable[];
  /** Declared outside, written before they are read in each iteration, and dead afterwards. */
  readonly private: readonly Local[];
  /** Declared outside, and changed by each iteration only to be put back. */
  readonly restored: readonly Local[];
  /** One with neither witness nor remedy could be neither shown nor excluded. */
  readonly dependences: readonly ScalarDependence[];
}

/** Whether the user declared it. An anonymous union has no name, but its members are the user's. */
export function isUsers({ inlined, artificial, variable }: Local): boolean {
  return !inlined && (!artificial || (variable?.type.kind === "struct" && variable.type.union));
}

/** The closed form of a header phi, if it has one. */
export function closedForm(
  domains: FunctionDomains,
  loop: Loop,
  phi: InstructionOf<Phi>,
): Polynomial | undefined {
  if (phi.type.kind !== "int" && phi.type.kind !== "pointer") return undefined;
  const declared = domains.prepared.localOf(phi)?.type;
  const isUnsigned = phi.type.kind === "int" && declared?.kind === "integer" && !declared.signed;
  const form = isUnsigned
    ? domains.values.integer(phi, "unsigned", loop.header)
    : domains.values.anyValue(phi, loop.header);
  return isErratic(domains.terms, form, domains.symbols.scopeOf(loop)) ? undefined : form;
}

class ScalarJudge {
  readonly inductions: InductionVariable[] = [];
  readonly private: Local[] = [];
  readonly restored: Local[] = [];
  readonly dependences: ScalarDependence[] = [];
  readonly uses: readonly ScalarUse[];
  /** Values whose use after the loop is accounted for. */
  readonly #explained = new Set<Value>();
  readonly #useOf: ReadonlyMap<Value | undefined, ScalarUse>;
  readonly #finder: PairFinder;
  /** By the phi of a running value, or of its place. */
  readonly #reductions = new Map<Value, ScalarReduction>();

  readonly region: IrRegion;
  readonly nest: Nest;
  readonly loop: Loop;

  constructor(readonly repetition: Repetition) {
    this.region = repetition.region;
    this.nest = repetition.nest;
    this.loop = this.region.irLoop!;
    const { joins } = this.region.domains.symbols.structure;
    const uses = this.region.facts.prepared.scalarsOf(this.loop);
    const exits = joins.exitsOf(this.loop);
    this.uses = joins.mayFail(this.loop)
      ? uses.map((use) => ({ ...use, liveAfter: exits.some(({ to }) => use.isLiveAt(to)) }))
      : uses;
    this.#useOf = new Map(this.uses.toReversed().map((use) => [use.phi, use]));
    this.#finder = new PairFinder(repetition);
    for (const phi of phisOf(this.loop.header)) {
      const reduction = this.#reduction(phi);
      for (const each of reduction ? [phi, ...(reduction.selection?.places ?? [])] : [])
        this.#reductions.set(each, reduction!);
    }
  }

  phi(value: InstructionOf<Phi>): void {
    const { region, nest, loop } = this;
    const use = this.#useOf.get(value);
    const scalar = { value, use, local: use?.local ?? region.facts.prepared.localOf(value) };
    const form = closedForm(region.domains, loop, value);
    const update = this.#reductions.get(value);
    if (form !== undefined) {
      if (region.terms.variesIn(form, nest.loop))
        this.inductions.push({ ...scalar, form, accumulates: update?.operator === "+" });
      else this.#unchanged(use);
      return;
    }
    const flow = scalarFlow(region.domains, loop, value);
    if (flow.writes.length === 0) {
      this.#unchanged(use);
      return;
    }
    const happens = (occurrence: Occurrence): boolean => this.#mayHappen(occurrence);
    const first = flow.reads.findIndex(happens);
    const reads = first < 0 ? [] : flow.reads.slice(first);
    const survives = flow.survives.some(happens);
    const search = update === undefined ? matchKeyedSearch(region.facts, loop, value) : undefined;
    const reduction = flow.isReadOnError
      ? undefined
      : (update ?? (search && { kind: "search" as const, ...search }));
    if (reads.length > 0) this.#record(scalar, flow.writes, reads, reduction, !survives);
    else if (flow.isReadAfterLoop || use?.liveAfter)
      this.#record(
        scalar,
        flow.writes,
        flow.writes,
        survives || update?.selection ? reduction : { kind: "private" },
        false,
      );
    // The source reads it, if only to copy it to where nothing looks.
    else if (use?.readBeforeWritten && flow.reads.length === 0)
      this.#record(scalar, flow.writes, [], undefined, false);
    else if (scalar.local !== undefined && use?.declaredInside === false) this.private.push(scalar.local);
  }

  /** Variables that each iteration sets anew, and so have no phi. */
  overwritten(): void {
    const written = [{ instruction: terminator(this.loop.latches[0]!), when: TRUE }];
    for (const use of this.uses) {
      const { local, phi, liveAfter, declaredInside } = use;
      if (phi !== undefined || !use.written || declaredInside || !isUsers(local)) continue;
      if (use.readBeforeWritten) this.#unchanged(use);
      else if (liveAfter)
        this.#record({ value: undefined, local, use }, written, written, { kind: "private" }, false);
      else this.private.push(local);
    }
    if (this.uses.length === 0)
      for (const value of this.#lastValues())
        this.#record(
          { value, local: this.region.facts.prepared.localOf(value), use: undefined },
          written,
          written,
          { kind: "private" },
          false,
        );
  }

  #mayHappen(occurrence: Occurrence): boolean {
    if (occurrence.when === TRUE && occurrence.instruction.block === this.loop.header) return true;
    const domain = domainOf(this.region, occurrence);
    const { found } = this.repetition.searched;
    return (
      (found.kind === "solution" && found.values.satisfies(domain.condition)) ||
      !this.region.prover.excludes(domain)
    );
  }

  #unchanged(use: ScalarUse | undefined): void {
    if (use?.written && !use.declaredInside && isUsers(use.local)) this.restored.push(use.local);
  }

  /** In IR that came without variables, the values without a closed form that are used after the loop. */
  #lastValues(): Instruction[] {
    const { region, loop, nest } = this;
    const { terms, domains, facts } = region;
    const isOutside = ({ block }: Instruction): boolean => !loop.contains(block);
    const isData = (variable: Variable): boolean =>
      domains.symbols.originOf(variable) !== undefined && terms.variesIn(variable.self, nest.loop);
    const found: Instruction[] = [];
    for (const block of loop.blocks) {
      // Only a block that is on the way to an exit can hand a value out.
      if (!loop.exiting.some((exit) => facts.prepared.dominators.dominates(block, exit))) continue;
      for (const value of block.instructions) {
        if (this.#explained.has(value) || (value.op === "phi" && block === loop.header)) continue;
        if (!facts.prepared.users(value).some(isOutside)) continue;
        if (terms.support([domains.values.anyValue(value, block)]).some(isData)) found.push(value);
      }
    }
    return found;
  }

  #reduction(phi: InstructionOf<Phi>): ScalarReduction | undefined {
    const { loop, region } = this;
    const { facts } = region;
    const { joins } = region.domains.symbols.structure;
    const chain = followChain(
      facts,
      [phi],
      (user) => !loop.contains(user.block) || (user.op === "phi" && user.block === loop.header),
      true,
    );
    if (
      chain === undefined ||
      chain.exits.some((user) => user !== phi && (loop.contains(user.block) || joins.isErrorPath(user.block)))
    )
      return undefined;
    if (
      !phi.operands.every(
        (operand, index) => !loop.contains(phi.incoming[index]!) || chain.values.has(operand),
      )
    )
      return undefined;
    // What is read after the loop must be the final value, and not a copy from on the way.
    const escaping = ([...chain.values] as Instruction[]).filter((value) =>
      facts.prepared.users(value).some(({ block }) => !loop.contains(block)),
    );
    const firstExit = Math.min(...loop.exiting.map((block) => facts.orderOf(terminator(block))));
    const isFinal = (value: Instruction): boolean =>
      facts.prepared
        .users(value)
        .every((user) => user === phi || !loop.contains(user.block) || facts.orderOf(user) > firstExit);
    const mayBeCopied = this.uses.some(
      (use) =>
        use.phi === undefined &&
        use.written &&
        use.liveAfter &&
        use.local.type?.kind === (phi.type.kind === "int" ? "integer" : "float"),
    );
    if (!escaping.every(isFinal) || (mayBeCopied && escaping.length > 0 && region.exitTest === undefined))
      return undefined;
    const companions = chain.selection?.companions;
    const places = companions && placesOf(facts, loop, companions);
    if (companions !== undefined && places === undefined) return undefined;
    for (const value of escaping) this.#explained.add(value);
    const selection = companions && { places: places!, keeps: companions.keeps };
    return { kind: "reduction", ...chain.update, phi, speculated: chain.speculated ?? [], selection };
  }

  #record(
    scalar: Scalar,
    writes: readonly Occurrence[],
    reads: readonly Occurrence[],
    remedy: ScalarDependence["remedy"],
    isAdjacent: boolean,
  ): void {
    const finder = this.#finder;
    const flow = finder.flow(writes, reads);
    const pair =
      flow ??
      (scalar.use === undefined
        ? finder.sharingInIr(writes, reads, remedy !== undefined)
        : finder.sharing(scalar.use));
    if (pair !== undefined)
      this.dependences.push({ ...scalar, ...pair, remedy, isAdjacent: isAdjacent && pair === flow });
  }
}

/** Sorts the scalars that a loop writes into inductions, private ones, and those that pass between iterations. */
export function judgeScalars(repetition: Repetition): ScalarJudgement {
  const judge = new ScalarJudge(repetition);
  for (const phi of phisOf(judge.loop.header)) judge.phi(phi);
  judge.overwritten();
  return judge;
}
