// A device may have memory of its own. What is not mapped `to` it has no value there, and what is not mapped `from` it
// is lost. Whatever is mapped `from` it replaces the host's, whether the device has written it or not.

import type { Polynomial } from "@x/base";
import type { FunctionFacts } from "@x/dependence/ir";
import { equal, not } from "@x/domain";
import { type Block, type Instruction, postDominatorTree, terminator, type Value } from "@x/ir";
import type { WitnessFinder } from "../judge/witness";
import { ValueNumbers } from "../lower/addresses";
import { type Construct, chainOf, isWithin, type Mark } from "../lower/constructs";
import { isMain } from "../lower/frame";
import type { PreparedProgram } from "../model/prepare";
import { storageAt } from "../model/storage";
import type { Site, Team } from "../model/team";
import type { Marker } from "../model/tree";
import type { Finding, MapFault } from "../result";
import { isSure } from "./flow";
import { sectionOf, staysInside, whenOutside } from "./sections";

interface Use {
  readonly instruction: Instruction;
  readonly pointer: Value;
  readonly writes: boolean;
  /** Whether it is surely to the mapped object. */
  readonly isSure: boolean;
}

function isOnDevice(construct: Construct | undefined): boolean {
  return chainOf(construct).some(({ directive }) => directive.leaves[0] === "target");
}

/** Checks the direction and the section of each `map` of a lowered function. */
export function checkMaps(
  source: PreparedProgram,
  facts: FunctionFacts,
  witnesses: readonly WitnessFinder[],
): Finding[] {
  const teams = witnesses.map(({ model }) => model);
  const markers = source.tree.markersOf("map");
  return markers
    .filter(
      ({ construct }) =>
        construct?.directive.leaves[0] === "target data" ||
        teams.some(({ root }) => isWithin(root, construct) || isWithin(construct, root)),
    )
    .flatMap((marker) => new MapCheck(source, facts, witnesses, marker, markers).run());
}

type MapMarker = Marker<Mark & { kind: "map" }>;

/** One item of a `map` clause. */
class MapCheck {
  readonly #address: Value;
  readonly #instructions: readonly Instruction[];

  constructor(
    readonly source: PreparedProgram,
    readonly facts: FunctionFacts,
    /** One for each team. */
    readonly witnesses: readonly WitnessFinder[],
    readonly marker: MapMarker,
    readonly markers: readonly MapMarker[],
  ) {
    this.#address = marker.call.operands[1]!;
    this.#instructions = facts.prepared.body.blocks
      .flatMap(({ instructions }) => instructions)
      .sort((a, b) => facts.orderOf(a) - facts.orderOf(b));
  }

  run(): Finding[] {
    const { tree } = this.source;
    const { construct, mark } = this.marker;
    // What is on the device already is not copied again.
    const isPresent = this.markers.some(
      (outer) =>
        isWithin(construct!.parent, outer.construct) && this.#isSame(outer.call.operands[1]!, this.#address),
    );
    if (isPresent) return [];
    const inside = this.#instructions.filter((each) => isWithin(tree.constructOf(each), construct));
    const onHost = inside.filter((each) => !isOnDevice(tree.constructOf(each)));
    const stale = onHost.find((each) => this.#isOpaque(each) || this.#usesIn([each]).length > 0);
    if (stale !== undefined) return this.#finding("stale", false, stale);
    const uses = this.#usesIn(inside);
    const isSent = mark.type.startsWith("to");
    const isReturned = mark.type.endsWith("from");
    return [
      ...(isSent ? [] : this.#unsent(uses)),
      ...(isReturned ? [] : this.#unreturned(uses)),
      ...(isSent || !isReturned || this.#isFilled() ? [] : this.#finding("part", false, undefined)),
      ...this.#outside(),
    ]
      .sort((a, b) => Number(isSure(b)) - Number(isSure(a)))
      .slice(0, 1);
  }

  /** An item without subscripts or members is a whole variable, which no access may leave. */
  #outside(): Finding[] {
    const { construct, mark } = this.marker;
    if (/^[\w$:]+(\(:(,:)*\))?$/.test(mark.name.replaceAll(" ", ""))) return [];
    const ofObject = this.markers.filter(({ call }) => this.#mayBeSame(call.operands[1]!));
    const own = ofObject.filter((each) => each.construct === construct).map(({ call }) => call);
    // The other members of a structure, or of a common block, may be mapped without being named.
    const isArray =
      !/[.%]|->/.test(mark.name.replace(/[[(].*[\])]/, "")) &&
      storageAt(this.#address, 1n).bytes === undefined;
    let doubt: Site | undefined;
    for (const witnesses of this.witnesses) {
      const team = witnesses.model;
      for (const site of team.sites) {
        const access = site.access?.direct ?? site.access;
        const isOurs =
          access?.origin !== undefined &&
          isWithin(site.construct, construct) &&
          isOnDevice(site.construct) &&
          this.#mayBeSame(access.origin);
        // A reduction's write to its own section has no size in the model.
        const isCombining = site.writes && team.tree.markOf(site.instruction)?.kind === "opaque";
        if (!isOurs || isCombining || staysInside(team, access, own)) continue;
        const around = ofObject
          .filter((each) => isWithin(site.construct, each.construct))
          .map(({ call }) => call);
        if (
          isArray &&
          whenOutside(team, access, site, around).some((when) => witnesses.canHappen(when, access.domain))
        )
          return this.#finding("outside", true, site.instruction);
        doubt ??= site;
      }
    }
    return doubt === undefined ? [] : this.#finding("outside", false, doubt.instruction);
  }

  #unsent(uses: readonly Use[]): Finding[] {
    const numbers = new ValueNumbers();
    const { prepared } = this.facts;
    const writes = uses.filter(({ writes }) => writes);
    const isAlike = (a: Use, b: Use) => numbers.of(a.pointer) === numbers.of(b.pointer);
    const precedes = ({ instruction: a }: Use, { instruction: b }: Use) =>
      a.block === b.block ? a.id < b.id : prepared.dominators.dominates(a.block, b.block);
    const read = uses.find(
      (use) =>
        !use.writes &&
        !writes.some(
          (write) => write.instruction.op === "store" && isAlike(write, use) && precedes(write, use),
        ),
    );
    if (read === undefined) return [];
    const isFirst = writes.every((write) => isAlike(write, read) && precedes(read, write));
    return this.#finding("unsent", read.isSure && isFirst, read.instruction);
  }

  #unreturned(uses: readonly Use[]): Finding[] {
    const { effects, prepared } = this.facts;
    const { tree } = this.source;
    const writes = uses.filter(({ writes }) => writes);
    if (writes.length === 0) return [];
    const leave = tree.leaveOf(this.marker.construct!);
    const reached = new Set<Block>(leave?.block.successors);
    for (const block of reached) for (const next of block.successors) reached.add(next);
    const later = this.#instructions.filter(
      ({ block, id }) => reached.has(block) || (block === leave?.block && id > leave.id),
    );
    const [next, ...rest] = this.#usesIn(
      later.filter((each) => !isWithin(tree.constructOf(each), this.marker.construct)),
    );
    if (next?.isSure && !next.writes && writes.some(({ isSure }) => isSure))
      return this.#finding("unreturned", true, next.instruction);
    const fn = prepared.body.function;
    const isPrivate = effects.objectsOf(this.#address).every((object) => {
      const { kind, value } = object;
      if (value.kind !== "global")
        return (kind === "local" || kind === "allocation") && !effects.escapes(object);
      return isMain(fn) && [...fn.module.mayMention(value)].every(isMain);
    });
    const isRead = [next, ...rest].some((use) => use?.writes === false);
    const isSentAgain = reached.has(this.marker.call.block) && uses.some(({ writes }) => !writes);
    return isPrivate && !isRead && !isSentAgain
      ? []
      : this.#finding("unreturned", false, writes[0]!.instruction);
  }

  /** Whether one store, in loops with nothing in the way, writes each element. */
  #isFilled(): boolean {
    return this.witnesses.some(({ model: team }) =>
      team.sites.some(
        (site) =>
          site.instruction.op === "store" &&
          isWithin(site.construct, this.marker.construct) &&
          this.#isSame(site.instruction.operands[0], this.#address) &&
          this.#fills(team, site),
      ),
    );
  }

  #fills(team: Team, { access, loops, instruction, construct }: Site): boolean {
    const { call } = this.marker;
    const { domains, prover } = team.region;
    const threads = chainOf(construct).flatMap((each) =>
      each.kind === "team" ? team.loopAround(each)! : [],
    );
    const section = sectionOf(team, call);
    if (section === undefined || !this.#alwaysRuns(team, instruction)) return false;
    const isEqual = (a: Polynomial, b: Polynomial): boolean =>
      prover.excludes(access!.domain, not(equal(a, b)));
    let [offset, filled] = [access!.offset, access!.bytes!];
    for (const loop of loops.filter((each) => !threads.includes(each)).reverse()) {
      const line = offset.linearIn(team.scopeOf(loop).counter);
      const count = domains.values.backedges(loop, "exact");
      if (line === undefined || count === undefined || !line.slope.equals(filled)) return false;
      [offset, filled] = [line.rest, filled.times(prover.simplifier(access!.domain)(count))];
    }
    return isEqual(offset, section.start) && isEqual(filled, section.bytes);
  }

  /** Whether no branch but a loop's test, or a thread's choice of work, keeps a store from running. */
  #alwaysRuns(team: Team, store: Instruction): boolean {
    const { body, dominators, loops } = this.facts.prepared;
    const later = postDominatorTree(body);
    for (let block = store.block; block !== this.marker.call.block; block = dominators.parent(block)!) {
      const fork = dominators.parent(block)!;
      const loop = loops.loopOf(fork);
      const isChoice = terminator(fork).operands.some((each) => team.tree.markOf(each)?.kind === "choice");
      const isTest = loop?.header === fork && loop.exiting.includes(fork);
      if (!isChoice && !isTest && !later.dominates(block, fork)) return false;
    }
    return true;
  }

  #isSame(a: Value, b: Value): boolean {
    const numbers = new ValueNumbers();
    const [ours, theirs] = [a, b].map((pointer) =>
      this.facts.effects.objectsOf(pointer).map(({ value }) => numbers.of(value)),
    );
    return ours!.length === 1 && ours!.join() === theirs!.join();
  }

  /** Whether a pointer may be derived from the item's. */
  #mayBeSame(pointer: Value): boolean {
    const numbers = new ValueNumbers();
    const [ours, theirs] = [this.#address, pointer].map((each) =>
      this.facts.effects.objectsOf(each).map(({ value }) => numbers.of(value)),
    );
    return ours!.some((each) => theirs!.includes(each));
  }

  #isOpaque(instruction: Instruction): boolean {
    const { obstacle, readsAnything } = this.facts.effects.effectOf(instruction);
    return (
      (obstacle !== undefined || readsAnything) &&
      this.facts.effects.aliasAnyRead(this.#address).kind === "may"
    );
  }

  /** An access that another item names is that item's. */
  #usesIn(instructions: readonly Instruction[]): Use[] {
    const { effects } = this.facts;
    return instructions.flatMap((instruction) => {
      const { accesses, obstacle } = effects.effectOf(instruction);
      const given =
        obstacle === undefined
          ? []
          : instruction.operands.slice(1).filter(({ type }) => type.kind === "pointer");
      return [...accesses, ...given.map((pointer) => ({ pointer, kind: "read" }))].flatMap(
        ({ pointer, kind }) => {
          if (pointer.kind === "function" || effects.alias(pointer, this.#address).kind === "disjoint")
            return [];
          const isSame = this.#isSame(pointer, this.#address);
          const isOthers =
            !isSame &&
            (instruction.type.kind === "pointer" ||
              this.markers.some(({ call }) => this.#isSame(pointer, call.operands[1]!)));
          return isOthers
            ? []
            : { instruction, pointer, writes: kind === "write", isSure: isSame && obstacle === undefined };
        },
      );
    });
  }

  #finding(fault: MapFault, isSure: boolean, at: Instruction | undefined): Finding[] {
    const { construct, mark } = this.marker;
    const { name, type } = mark;
    return [
      {
        kind: "map",
        constructs: [construct!],
        context: undefined,
        fault,
        isSure: isSure && !this.source.program.rules.keepsDataOnDevice,
        name,
        type,
        position: at?.position ?? construct!.position,
      },
    ];
  }
}
