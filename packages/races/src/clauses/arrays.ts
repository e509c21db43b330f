// Copies that stay in memory: arrays, structures, and scalars whose address is taken. A part of a `private` one has no
// value until its thread writes it, and what one iteration leaves in any copy reaches only some of the later ones.

import { Polynomial } from "@x/base";
import { collisions, countersOf } from "@x/dependence/internal";
import { all, any, equal, type Formula, not, TRUE } from "@x/domain";
import type { Instruction, Loop, Value } from "@x/ir";
import type { WitnessFinder } from "../judge/witness";
import { type Construct, type Copy, chainOf, isWithin } from "../lower/constructs";
import { calleeName } from "../lower/frame";
import { cornersOf } from "../model/bounds";
import type { Site, Team } from "../model/team";
import type { Finding } from "../result";
import { Coverage } from "./coverage";
import { clauseFinding, withClause } from "./flow";
import { inLastIteration } from "./values";

/** These write a string, or read no further than its end. */
const TEXT_ROUTINES = /^(st[rp](len|n?cmp|cpy|r?chr|str|to[a-z]+)|fopen)$/;

/** One copy, with the accesses that may go to it. */
export class ArrayCheck {
  readonly #reads: readonly Site[];
  readonly #writes: readonly Site[];

  /** @param marker Gives its size, if that is no constant. */
  constructor(
    readonly model: Team,
    readonly copy: Copy,
    readonly witnesses: WitnessFinder,
    readonly address: Value,
    readonly marker?: Instruction,
  ) {
    const sites = model.sites.filter(
      (site) => isWithin(site.construct, copy.directive) && this.#mayReach(site),
    );

    this.#reads = sites.filter((site) => !site.writes);
    this.#writes = sites.filter((site) => site.writes && !this.#isFirstValue(site));
  }

  /** Checks that nothing is read before it is set, or copied out without being set. */
  ofPrivate(): Finding[] {
    const { model, copy } = this;
    const isConstructor = ({ construct }: Site) => chainOf(construct).some(({ kind }) => kind === "set-up");
    if (this.#writes.some((write) => isConstructor(write) && write.access!.isUncertain)) return [];
    const coverage = this.#coverage(this.#birth(), this.#writes);
    const exposed = this.#reads.filter((read) => !this.#readsString(read) && !coverage.covers(read));
    const unset = exposed.find((read) => this.#isNeverSet(read));
    const fix = this.#writes.length === 0 ? withClause(copy, "firstprivate") : undefined;
    if (exposed.length > 0)
      return [
        clauseFinding(model, copy, "unset", unset !== undefined, (unset ?? exposed[0]!).instruction, { fix }),
      ];
    const iteration = this.#iteration();
    if (copy.last !== "always" || iteration === undefined) return [];
    const isFull = coverage.isFullAt(model.leaveOf(iteration), inLastIteration(model, iteration));
    return isFull ? [] : [clauseFinding(model, copy, "last", false, undefined)];
  }

  /** Checks that no iteration reads what another has left in a loop's `firstprivate` copy, nor is it copied out. */
  ofFirstPrivate(): Finding[] {
    const { model, copy } = this;
    const { region } = model;
    const iteration = this.#iteration();
    if (iteration === undefined || copy.isImplicit) return [];
    const isInside = ({ construct }: Site) => isWithin(construct, iteration);
    const writes = this.#writes.filter(isInside);
    const coverage = this.#coverage(model.loopAround(iteration)!, writes);
    const isOther = any(
      ...model.sharedLoops(iteration).map((loop) => not(equal(...countersOf(region, model.scopeOf(loop))))),
    );
    const carried = this.#reads
      .filter(isInside)
      .find(
        (read) =>
          writes.some((write) => this.#mayMeet(read, write, all(isOther, coverage.whenExposed(read)))) &&
          !this.#readsString(read) &&
          !coverage.covers(read),
      );
    if (carried !== undefined) return [clauseFinding(model, copy, "carried", false, carried.instruction)];
    if (copy.last !== "always") return [];
    const [end, isLast] = [model.leaveOf(iteration), inLastIteration(model, iteration)];
    const isKept =
      coverage.isFullAt(end, isLast) || writes.every((write) => coverage.rewrites(write, end, isLast));
    return isKept ? [] : [clauseFinding(model, copy, "last", false, undefined)];
  }

  /** The loop in each iteration of which there is a new copy. */
  #birth(): Loop {
    const { model, marker } = this;
    return (marker ? model.pointOf(marker).loops.at(-1) : model.birthOf(this.address)) ?? model.loop;
  }

  #iteration(): Construct | undefined {
    return this.model.constructs.find(
      (each) =>
        each.kind === "iteration" &&
        chainOf(each).find(({ kind }) => kind === "directive") === this.copy.directive,
    );
  }

  #coverage(loop: Loop, writes: readonly Site[]): Coverage {
    const { model, address } = this;
    const { base, offset } = model.region.domains.values.targets(
      address,
      this.marker?.block ?? model.loop.header,
    )[0]!;
    const type = "op" in address && address.op === "alloca" ? address.allocated : undefined;
    const span = {
      base,
      offset,
      type,
      bytes: this.marker
        ? model.sizeOf(this.marker.operands[2]!, this.marker.block)
        : type && Polynomial.of(type.size),
    };
    return new Coverage(model, loop, span, writes);
  }

  /** A `private` scalar starts with a store that stands for no value. */
  #isFirstValue({ instruction }: Site): boolean {
    return instruction.op === "store" && this.model.tree.markOf(instruction.operands[1])?.kind === "initial";
  }

  #mayReach({ access }: Site): boolean {
    if (access === undefined) return false;
    const { effects } = this.model.facts;
    const { origin } = access.direct ?? access;
    return (origin ? effects.alias(origin, this.address) : effects.aliasAnyRead(this.address)).kind === "may";
  }

  #mayMeet(read: Site, write: Site, when: Formula): boolean {
    const { region } = this.model;
    return (
      !read.access!.base.equals(write.access!.base) ||
      !region.prover.excludes(collisions(region, read.access!, write.access!), when)
    );
  }

  /** Whether it reads a string from where one was written. */
  #readsString(read: Site): boolean {
    const { model } = this;
    const isText = ({ instruction }: Site) => {
      const mark = model.tree.markOf(instruction);
      return mark?.kind === "opaque" ? mark.isText : TEXT_ROUTINES.test(calleeName(instruction) ?? "");
    };
    const setsIt = (write: Site) =>
      write.instruction !== read.instruction &&
      model.dominates(write.instruction, read.instruction) &&
      isWithin(read.construct, write.construct) &&
      write.access!.base.equals(read.access!.base) &&
      write.access!.offset.equals(read.access!.offset);
    return isText(read) === true && this.#writes.filter(isText).some(setsIt);
  }

  /** Whether some instance of a load is of bytes that nothing gives a value, in any iteration. */
  #isNeverSet(read: Site): boolean {
    const { model, witnesses } = this;
    const access = read.access!;
    if (read.instruction.op !== "load" || access.isUncertain) return false;
    const [ours, theirs] = [access.origin!, this.address].map((each) => model.facts.effects.objectsOf(each));
    const isOurs = ours!.length === 1 && theirs!.length === 1 && ours![0]!.value === theirs![0]!.value;
    if (!isOurs || model.sites.some(({ access }) => access === undefined)) return false;
    // An update that follows the read has no more of a value than the read had.
    const setters = this.#writes.filter(
      (write) => write.access!.update === undefined || this.#mayPrecede(write, read),
    );
    return [TRUE, ...cornersOf(model.region, access.offset, read.loops)].some(
      (corner) =>
        !setters.some((write) => this.#mayMeet(read, write, corner)) &&
        witnesses.canHappen(corner === TRUE ? TRUE : all(corner, access.domain.condition), access.domain),
    );
  }

  /** Whether a write may run before a read in one iteration, task or thread. */
  #mayPrecede(write: Site, read: Site): boolean {
    const unit = chainOf(read.construct).find(({ kind }) => /^(iteration|team|task)$/.test(kind))!;
    const { depth } = this.model.enterOf(unit).loops.at(-1)!;
    return (
      write.order < read.order || write.loops.some((loop) => loop.depth > depth && read.loops.includes(loop))
    );
  }
}
