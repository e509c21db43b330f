import { Budget } from "@x/base";
import {
  atLeast,
  conjuncts,
  type Domain,
  type Formula,
  intersect,
  isInside,
  Prover,
  type Variable,
  where,
} from "@x/domain";
import { FunctionDomains } from "@x/domain/ir";
import { tagsForbidRead } from "@x/effects";
import type { Instruction, Loop } from "@x/ir";
import { collisions, factsOfPair } from "../exact/conflict";
import type { Region } from "../nest";
import { DEFAULT_STEPS } from "../relate";
import { AccessCollector, type IrAccess } from "./accesses";
import { AssumedLoads } from "./assumed-loads";
import { type ExitTest, findExitTest } from "./exit-test";
import type { FunctionFacts } from "./function-facts";
import { knownRanges } from "./known-ranges";
import { areApartByVector } from "./std-vector";
import { withoutAddressWrap } from "./steady";

/** How to build a region. */
export interface RegionOptions {
  /** The solver's budget for all questions about it. */
  readonly steps?: number;
  /**
   * Whether loads in the loop may be taken as unchanged by writes through other pointers. Such accesses are marked
   * `isAssumedStable`, and whatever is proved holds only under a check that separates those pointers.
   */
  readonly assumesStable?: boolean;
  /** Leaves out the accesses, and so assumes nothing about them. For questions about scalars and exits alone. */
  readonly ignoresMemory?: boolean;
  /** Forgets how the pointers in the source's variables were computed. That proves less, and lets more be checked. */
  readonly usesHeldBases?: boolean;
  /** The caller puts {@link IrRegion.presumed} into its check. Otherwise nothing is presumed. */
  readonly checksEntry?: boolean;
  /** Takes the paths that end the process with an error for no exits. Accesses behind such a test keep it as a guard. */
  readonly ignoresErrors?: boolean;
  /** Takes integers to have only the values that the rest of the program can give them. */
  readonly usesRanges?: boolean;
  /** Reads whatever else the caller will need from the domains, so that its assumptions are checked too. */
  explore?(domains: FunctionDomains): void;
}

/** The accesses of one run of a loop, or of a whole function, in terms of IR. */
export class IrRegion implements Region<IrAccess> {
  readonly terms: FunctionDomains["terms"];
  readonly loop: Region["loop"];
  readonly entry: Domain;
  readonly accesses: readonly IrAccess[];
  readonly prover: Prover;
  /** What is taken to hold on entry, and must be part of any check. */
  readonly presumed: readonly Formula[];
  /** The part of `entry` that only the rest of the program shows. */
  readonly ranges: readonly Formula[];

  private constructor(
    readonly facts: FunctionFacts,
    readonly irLoop: Loop | undefined,
    readonly exitTest: ExitTest | undefined,
    readonly assumptions: AssumedLoads,
    readonly domains: FunctionDomains,
    accesses: readonly IrAccess[],
    budget: Budget,
    usesRanges = false,
  ) {
    this.terms = domains.terms;
    this.loop = domains.symbols.scopeOf(irLoop);
    const reach = irLoop === undefined ? where() : domains.entryOf(irLoop);
    this.ranges =
      irLoop === undefined || !usesRanges
        ? []
        : knownRanges(facts, domains, irLoop, [
            reach.condition,
            domains.continues(irLoop),
            ...accesses.flatMap(({ offset, bytes, domain }) => [offset, bytes ?? offset, domain.condition]),
          ]);
    const entry = this.ranges.length === 0 ? reach : intersect(reach, ...this.ranges);
    const prover = new Prover(this.terms, conjuncts(entry.condition), budget);
    const marked = accesses.map((access) =>
      assumptions.assumed.has(access.instruction) ? { ...access, isAssumedStable: true } : access,
    );
    const { pointerBits } = facts.prepared.body.function.module.target;
    const isClosed = (loop: Loop): boolean =>
      assumptions.endsAsModelled(loop) && loop.children.every(isClosed);
    const exact =
      this.loop === undefined
        ? { accesses: marked, facts: [] }
        : withoutAddressWrap(
            prover,
            this.loop,
            marked,
            pointerBits,
            domains.iterations(irLoop!).ignored,
            () => isClosed(irLoop!),
          );
    this.accesses = exact.accesses;
    const isThreatened = (load: IrAccess): boolean =>
      this.accesses.some((write) => this.threatens(write, load));
    this.presumed = assumptions.presumed
      .filter(({ loads }) =>
        this.accesses.some((load) => loads.includes(load.instruction) && isThreatened(load)),
      )
      .flatMap(({ condition }) => conjuncts(condition))
      .filter((condition) => !prover.proves(condition));
    const known = [...exact.facts, ...this.presumed];
    this.entry = known.length === 0 ? entry : intersect(entry, ...known);
    this.prover = prover.given(...known);
  }

  /**
   * Models the loop on the assumption that it doesn't write what its addresses and conditions load. Where that
   * fails for a load, it starts again without assuming it.
   */
  static of(facts: FunctionFacts, loop: Loop | undefined, options: RegionOptions = {}): IrRegion {
    const budget = new Budget(options.steps ?? DEFAULT_STEPS);
    const exitTest = loop && findExitTest(facts, loop);
    for (const refuted = new Set<Instruction>(); ; ) {
      const assumptions = new AssumedLoads(facts, loop, refuted, options);
      const domains = new FunctionDomains(
        facts.prepared,
        assumptions,
        options.ignoresErrors ? facts.structureWithoutErrors : facts.structure,
      );
      if (options.ignoresMemory) assumptions.seal();
      const accesses = options.ignoresMemory
        ? []
        : new AccessCollector(facts, domains, loop, exitTest).collect();
      if (loop !== undefined) domains.iterations(loop);
      options.explore?.(domains);
      assumptions.seal();
      const region = new IrRegion(
        facts,
        loop,
        exitTest,
        assumptions,
        domains,
        accesses,
        budget,
        options.usesRanges,
      );
      const failed = region.accesses.filter(
        (load) => load.isAssumedStable && region.#mayBeOverwritten(load, options.assumesStable === true),
      );
      const loads = [...failed.map(({ instruction }) => instruction), ...region.#presumedInVain()];
      if (loads.length === 0) return region;
      for (const load of loads) refuted.add(load);
    }
  }

  mayAlias(a: IrAccess, b: IrAccess): boolean {
    const { effects } = this.facts;
    if (a.origin === undefined || b.origin === undefined) {
      const pointer = a.origin ?? b.origin;
      return pointer === undefined || effects.aliasAnyRead(pointer).kind === "may";
    }
    if (effects.tagsForbidOverlap(a.effect!, b.effect!)) return false;
    if (a.part !== b.part && a.base.equals(b.base)) return false;
    if (areApartByVector(a, b, this, effects)) return false;
    return a.base.equals(b.base) || effects.alias(a.origin, b.origin).kind === "may";
  }

  /** Type tags rule out a read of what was written as another type, and so a write that such a read must follow. */
  forbids(source: IrAccess, sink: IrAccess): boolean {
    if (source.kind === "write") return sink.kind === "read" && tagsForbidRead(source, sink);
    return source.isReadLast && sink.kind === "write" && !sink.isInExitTest && tagsForbidRead(sink, source);
  }

  /** Fixed data, such as a call's result, passes too. A witness must say that it assumes its value. */
  isInput(variable: Variable): boolean {
    if (this.#isStride(variable)) return false;
    if (this.isControlled(variable)) return true;
    const origin = this.domains.symbols.originOf(variable);
    if (
      origin === undefined ||
      origin.kind === "branch" ||
      (variable.scope !== undefined && isInside(variable.scope, this.loop))
    )
      return false;
    const { value } = origin;
    return (
      value.kind === "instruction" &&
      value.type.kind === "int" &&
      (origin.kind === "content" ||
        (origin.kind === "value" && ["load", "call", "invoke"].includes(value.op)))
    );
  }

  #isStride(variable: Variable): boolean {
    const origin = this.domains.symbols.originOf(variable);
    const value = origin?.kind === "branch" ? undefined : origin?.value;
    return value?.kind === "instruction" && value.op === "load" && value.isStride === true;
  }

  /** Whether the function's arguments and the memory that it is called with decide the variable. */
  isControlled(variable: Variable): boolean {
    const origin = this.domains.symbols.originOf(variable);
    if (origin === undefined) return true;
    if (origin.kind === "branch") return false;
    const { value } = origin;
    if (origin.kind === "content")
      return (
        value.kind === "instruction" &&
        value.op === "load" &&
        value.type.kind !== "float" &&
        this.assumptions.isInput(value)
      );
    if (origin.kind !== "value" || value.type.kind === "float") return false;
    return (
      value.kind === "argument" ||
      value.kind === "global" ||
      (value.kind === "instruction" && value.op === "alloca")
    );
  }

  /** Whether, wherever the two are, the one may change what the other reads. */
  threatens(write: IrAccess, load: IrAccess): boolean {
    return write.kind === "write" && !tagsForbidRead(write, load) && this.mayAlias(write, load);
  }

  /** The loads behind presumed conditions that leave the loop no second iteration, and so make no useful check. */
  #presumedInVain(): Instruction[] {
    if (this.presumed.length === 0) return [];
    const isLater = atLeast(this.terms.get(this.loop!.counter).self, 1n);
    const canRun = this.prover.admits(
      this.domains.continues(this.irLoop!),
      this.domains.iterations(this.irLoop!),
      isLater,
    );
    return canRun ? [] : this.assumptions.presumed.flatMap(({ loads }) => loads);
  }

  #mayBeOverwritten(load: IrAccess, trustsOtherPointers: boolean): boolean {
    return this.accesses.some((write) => {
      if (!this.threatens(write, load)) return false;
      if (!write.base.equals(load.base)) return !trustsOtherPointers;
      // Only a check between two pointers brings the presumed conditions with it.
      if (
        this.presumed.length > 0 &&
        this.assumptions.presumed.some(({ loads }) => loads.includes(load.instruction))
      )
        return true;
      return !this.prover.given(...factsOfPair(this, write, load)).excludes(collisions(this, write, load));
    });
  }
}
