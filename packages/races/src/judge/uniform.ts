// What two instances have in common. The second has primed copies of all variables that change in the team, but some
// are the same for both: those of a loop in which they are at one iteration, and those that all threads agree on.

import { entryOf, type Polynomial } from "@x/base";
import { type Formula, isInside, type Rewrite, type Variable } from "@x/domain";
import { type Instruction, type Loop, terminator, type Value } from "@x/ir";
import { enclosing } from "../lower/constructs";
import type { Site, Team } from "../model/team";
import type { Concurrency } from "./concurrency";
import type { Instance, Overlap } from "./instances";

/** Finds the variables of the second instance that equal one of the first's. */
export class Unifier {
  readonly #uniform = new Map<Loop, Map<Value, boolean>>();
  readonly #loads = new Map<Value, Site>();

  constructor(
    readonly model: Team,
    readonly concurrency: Concurrency,
  ) {
    for (const site of model.sites)
      if (site.instruction.op === "load") this.#loads.set(site.instruction, site);
  }

  /** The substitution, and the loads that it takes to read one value. */
  unify(
    a: Instance,
    b: Instance,
    overlap: Overlap,
    subjects: readonly (Formula | Polynomial)[],
  ): { rewrite: Rewrite; settled: ReadonlySet<string> } {
    const { terms, domains } = this.model.region;
    const same = new Map<string, Polynomial>();
    const reads = new Map<string, [Variable[], Variable[]]>();
    const settled = new Set<string>();
    for (const variable of terms.support(subjects)) {
      const { name, original, scope, definition } = variable;
      if ("operands" in definition || scope === undefined || !isInside(scope, this.model.region.loop))
        continue;
      const loop = domains.symbols.loopOf(scope);
      const origin = domains.symbols.originOf(variable);
      const value = origin?.kind === "value" ? origin.value : undefined;
      const isInStep =
        overlap.kind === "threads" &&
        (overlap.inStep.includes(loop) || loop === this.model.loopAround(overlap.construct));
      const isAgreed =
        isInStep &&
        (value === undefined
          ? origin === undefined && overlap.inStep.includes(loop)
          : this.#isUniform(value, overlap));
      if (overlap.shared.includes(loop) || isAgreed) {
        if (original !== undefined) same.set(name, terms.get(original).self);
        continue;
      }
      const place = value && this.#settledPlace(value, original === undefined ? a : b, overlap);
      if (place !== undefined)
        entryOf(reads, place, (): [Variable[], Variable[]] => [[], []])[Number(original !== undefined)]!.push(
          variable,
        );
    }
    for (const [ours, theirs] of reads.values()) {
      if (ours.length === 0 || theirs.length === 0) continue;
      settled.add(ours[0]!.name);
      for (const { name } of [...ours.slice(1), ...theirs]) same.set(name, ours[0]!.self);
    }
    return {
      rewrite: same.size === 0 ? (value) => value : terms.rewriter(({ name }) => same.get(name)),
      settled,
    };
  }

  /** Whether a pointer is one that every thread would read alike, in the phase of an instance. */
  isSettled(pointer: Polynomial, instance: Instance, overlap: Overlap): boolean {
    const { terms, domains } = this.model.region;
    const origin =
      pointer.degree === 0 ? undefined : domains.symbols.originOf(terms.get(pointer.variables()[0]!));
    return origin?.kind === "value" && this.#settledPlace(origin.value, instance, overlap) !== undefined;
  }

  /**
   * The address of a load that an instance has made since the last barrier, with no lock held. If two threads read one
   * such address, a write to it in that phase would race with one of them. So until the first race they read the same.
   */
  #settledPlace(load: Value, { site }: Instance, overlap: Overlap): string | undefined {
    const { model } = this;
    const own = this.#loads.get(load);
    if (overlap.kind !== "threads" || own?.access === undefined || own.isAtomic || own.birth !== undefined)
      return undefined;
    const { barriers, tasks } = this.concurrency.of(overlap.construct);
    const address = own.access.base.plus(own.access.offset);
    const isPlain =
      tasks.isEmpty &&
      own.possibleLocks.length === 0 &&
      model.orderedLoops.length === 0 &&
      enclosing(own.construct, "critical") === undefined;
    const isInPhase =
      model.dominates(own.instruction, site.instruction) &&
      !barriers.sure.some(({ order }) => own.order < order && order < site.order) &&
      [...own.loops, ...site.loops].every(
        (loop) => !barriers.isIn(loop) || (own.loops.includes(loop) && site.loops.includes(loop)),
      );
    const isFixed =
      own.access.rows === undefined &&
      !model.region.terms.variesIn(address, model.scopeOf(model.loopAround(overlap.construct)!));
    return isPlain && isInPhase && isFixed ? `${address} ${load.type.text}` : undefined;
  }

  /** Whether all threads compute the same value in the same iteration. A cycle of values is if all its inputs are. */
  #isUniform(root: Value, overlap: Overlap): boolean {
    const { model } = this;
    const team = model.loopAround(overlap.construct)!;
    const { loops, dominators } = model.facts.prepared;
    return entryOf(
      entryOf(this.#uniform, team, () => new Map()),
      root,
      () => {
        const values = new Set([root]);
        for (const value of values) {
          if (value.kind !== "instruction" || !team.contains(value.block)) continue;
          if (!this.#isFunctionOfOperands(value) || value.block === team.header) return false;
          const loop = loops.loopOf(value.block)!;
          const inputs = [...value.operands];
          if (value.op === "phi" && value.block !== loop.header) {
            const fork = dominators.parent(value.block)!;
            if (
              !value.incoming.every(
                (from) => from === fork || from.predecessors.every((each) => each === fork),
              )
            )
              return false;
            inputs.push(...terminator(fork).operands);
          }
          if (
            inputs.some(
              (input) =>
                input.kind === "instruction" &&
                loops.loopOf(input.block)?.contains(value.block) === false &&
                team.contains(input.block),
            )
          )
            return false;
          for (const input of inputs) values.add(input);
        }
        return true;
      },
    );
  }

  #isFunctionOfOperands(value: Instruction): boolean {
    const { region, facts } = this.model;
    if (value.op === "load") return region.assumptions.isStable(value);
    if (value.op === "call") return region.assumptions.isPure(value);
    return (
      value.op !== "alloca" && value.op !== "freeze" && facts.effects.effectOf(value).obstacle === undefined
    );
  }
}
