import { entryOf } from "@x/base";
import type { Formula } from "@x/domain";
import { hasFixedAddress, type MemoryModel } from "@x/domain/ir";
import { type Access, isFree } from "@x/effects";
import type { Block, Instruction, InstructionOf, Load, Loop, Value } from "@x/ir";
import { exitLoads } from "./exit-loads";
import type { FunctionFacts } from "./function-facts";
import { heldBaseOf } from "./held-pointers";
import { mayStepByLoad } from "./loaded-steps";

/** A load whose address changes is not checked against more writes than this. */
const MAX_THREATS = 32;

/**
 * Decides which loads read memory as it is when a loop starts. For a load before the loop that is proved. For one
 * inside it, it is assumed unless it is plainly false; the caller checks {@link AssumedLoads.assumed} against the loop's writes.
 */
export class AssumedLoads implements MemoryModel {
  readonly evolution: FunctionFacts["evolution"] | undefined;
  readonly assumed = new Set<Instruction>();
  /** Loads that would have been assumed stable, had they been asked about before the seal. */
  readonly declined = new Set<Instruction>();
  /** Conditions that were taken to hold on entry, because the loop would not end if these loads were stable. */
  readonly presumed: { readonly condition: Formula; readonly loads: readonly Instruction[] }[] = [];
  readonly #answers = new Map<Instruction, boolean>();
  readonly #inputs = new Map<Instruction, boolean>();
  readonly #exitLoads = new Map<Loop, readonly Instruction[] | null>();
  #isSealed = false;

  constructor(
    readonly facts: FunctionFacts,
    readonly loop: Loop | undefined,
    /** Loads for which the assumption failed. */
    readonly refuted: ReadonlySet<Instruction>,
    readonly options: {
      readonly usesHeldBases?: boolean;
      readonly checksEntry?: boolean;
      readonly ignoresErrors?: boolean;
    },
  ) {
    const mayBeStable = (load: InstructionOf<Load>): boolean => this.#standingOf(load) !== "unstable";
    this.evolution =
      loop !== undefined && mayStepByLoad(facts, loop, mayBeStable) ? undefined : facts.evolution;
  }

  /** Makes no further assumption, because those so far are being checked. */
  seal(): void {
    this.#isSealed = true;
  }

  isPure(call: Instruction): boolean {
    return isFree(this.facts.effects.effectOf(call));
  }

  baseOf(address: Value): Value | undefined {
    return this.options.usesHeldBases ? heldBaseOf(this.facts.prepared, this.loop!, address) : undefined;
  }

  /**
   * An assumed load must not decide the exit. The loop may end just because it overwrites that load, so reasoning
   * from its end would rule out the very runs that refute the assumption.
   */
  isClosed(loop: Loop): boolean {
    return this.endsAsModelled(loop) && !this.#mayFail(loop);
  }

  /** The same of the runs that don't end the process. */
  endsAsModelled(loop: Loop): boolean {
    return this.#assumedInExit(loop)?.length === 0;
  }

  #mayFail(loop: Loop): boolean {
    return this.options.ignoresErrors === true && this.facts.structureWithoutErrors.joins.mayFail(loop);
  }

  /** For the loop itself, the condition can be checked before it starts instead. */
  presumes(loop: Loop, condition: () => Formula): boolean {
    const loads = this.#mayFail(loop) ? null : this.#assumedInExit(loop);
    if (loads === null || loads.length === 0) return loads !== null;
    if (loop !== this.loop || this.#isSealed || !this.options.checksEntry) return false;
    this.presumed.push({ condition: condition(), loads });
    return true;
  }

  /** Null for a loop that can be seen from outside, or left in a call. */
  #assumedInExit(loop: Loop): readonly Instruction[] | null {
    const { facts } = this;
    const isQuiet = (block: Block): boolean =>
      facts.effectsIn(block).every(([, { obstacle, returns }]) => obstacle === undefined && returns);
    const isDoubtful = (load: InstructionOf<Load>): boolean =>
      this.loop!.containsLoop(loop) ? this.assumed.has(load) : !this.staysThrough(load, loop);
    return entryOf(this.#exitLoads, loop, () =>
      loop.blocks.every(isQuiet)
        ? exitLoads(
            facts.prepared,
            loop,
            this.#mayFail(loop)
              ? facts.structureWithoutErrors.joins.exitsOf(loop).map(({ from }) => from)
              : loop.exiting,
          ).filter((load) => this.isStable(load) && isDoubtful(load))
        : null,
    );
  }

  staysThrough(load: InstructionOf<Load>, outer: Loop): boolean {
    return this.facts.writes.staysThrough(load, outer);
  }

  isStable(load: InstructionOf<Load>): boolean {
    const answer = this.#answers.get(load) ?? this.#decide(load);
    this.#answers.set(load, answer);
    return answer;
  }

  /** Whether the caller of the function decides what a stable load gives, when separate pointers get separate buffers. */
  isInput(load: InstructionOf<Load>): boolean {
    return entryOf(this.#inputs, load, () => this.facts.writes.isAsOnCall(load, this.loop!));
  }

  #decide(load: InstructionOf<Load>): boolean {
    const standing = this.#standingOf(load);
    if (standing !== "threatened") return standing === "stable";
    (this.#isSealed ? this.declined : this.assumed).add(load);
    return !this.#isSealed;
  }

  /** `threatened`: a write of the loop may change it, for all that can be seen without the addresses. */
  #standingOf(load: InstructionOf<Load>): "stable" | "threatened" | "unstable" {
    const { loop, facts } = this;
    if (load.volatile || load.atomic || loop === undefined || this.refuted.has(load)) return "unstable";
    if (facts.writes.isConstant(load)) return "stable";
    if (!loop.contains(load.block)) return facts.writes.lastsUntil(load, loop) ? "stable" : "unstable";
    const isFresh = (pointer: Value): boolean =>
      facts.effects.objectsOf(pointer).some(({ value }) => facts.isFreshIn(value, loop));
    const threats = isFresh(load.operands[0]) ? "anything" : facts.writes.seenIn(loop, load);
    if (threats === "anything") return "unstable";
    if (threats.length === 0) return "stable";
    const isHopeless = ({ pointer }: Access): boolean => pointer === load.operands[0] || isFresh(pointer);
    const isCrowded = threats.length > MAX_THREATS && !hasFixedAddress(load);
    return isCrowded || threats.some(isHopeless) ? "unstable" : "threatened";
  }
}
