import { entryOf, type Polynomial } from "@x/base";
import {
  type FunctionFacts,
  type IrAccess,
  type IrRegion,
  modelLoop,
  withoutAddressWrap,
} from "@x/dependence/ir";
import { all, conjuncts, type Formula, type Scope, type Variable } from "@x/domain";
import { type Block, type Instruction, type Loop, lifetimeMarker, type Value } from "@x/ir";
import { Hypotheses, LoopContext, Places } from "@x/loop-analysis/internal";
import { clauseOf } from "../directives/directive";
import { type Construct, type Copy, chainOf, isTask, isWithin } from "../lower/constructs";
import { leavesBounds } from "./bounds";
import { type Lock, LockSets } from "./locks";
import type { PreparedProgram } from "./prepare";
import type { Marker, RegionTree } from "./tree";

/** An instruction's place in a team's code. */
export interface Point {
  readonly instruction: Instruction;
  /** Its rank in an order that control follows, in which each loop is one stretch. */
  readonly order: number;
  readonly construct: Construct;
  /** The loops around it, from the outermost team's inwards. */
  readonly loops: readonly Loop[];
}

/** An access, with what may keep it apart from others. */
export interface Site extends Point {
  /** Undefined for a call that may do anything. */
  readonly access: IrAccess | undefined;
  readonly writes: boolean;
  readonly isAtomic: boolean;
  /** The locks that are surely held, and those that may be. */
  readonly locks: readonly Lock[];
  readonly possibleLocks: readonly Lock[];
  /** A loop in each iteration of which all that it may touch is a new object. */
  readonly birth: Loop | undefined;
  /** The private copy that it goes to. */
  readonly copy: Copy | undefined;
}

/** An outermost team: its accesses as polynomials over the thread number and the counters of its loops. */
export class Team {
  readonly tree: RegionTree;
  readonly loop: Loop;
  readonly context: LoopContext;
  readonly region: IrRegion;
  readonly hypotheses: Hypotheses;
  /** Those inside it, in order. */
  readonly markers: readonly Marker[];
  readonly constructs: readonly Construct[];
  readonly orderedLoops: readonly Construct[];
  readonly orderedBlocks: readonly Construct[];
  readonly locks: LockSets;
  readonly sites: Site[] = [];
  readonly #points = new Map<Instruction, Point>();
  readonly #loops = new Map<Loop | undefined, readonly Loop[]>();
  /** What the markers of locks and dependences name. */
  readonly #named = new Map<Instruction, IrAccess[]>();

  constructor(
    readonly source: PreparedProgram,
    readonly facts: FunctionFacts,
    readonly root: Construct,
    steps: number,
  ) {
    const { tree, prepared } = source;
    this.tree = tree;
    this.loop = this.loopAround(root)!;
    const places = new Places(root.position, this.loop.header, prepared.body.function.module.file);
    this.context = new LoopContext(modelLoop(facts, this.loop, { steps, usesRanges: true }), places);
    this.region = this.context.model.region;
    this.hypotheses = new Hypotheses(this.context, true);
    const isInside = ({ block }: Instruction) => this.loop.contains(block);
    this.markers = tree.markers
      .filter(({ call }) => isInside(call))
      .sort((a, b) => facts.orderOf(a.call) - facts.orderOf(b.call));
    this.constructs = tree.constructs.filter((each) => isWithin(each, root) && isInside(tree.enterOf(each)));
    this.orderedLoops = this.constructs.filter(
      ({ kind, directive }) => kind === "loop" && clauseOf(directive, "ordered"),
    );
    this.orderedBlocks = this.constructs.filter(({ kind }) => kind === "ordered");
    const viewed = new Map(
      this.hypotheses.view.nest.accesses.map((access) => [access.direct ?? access, access]),
    );
    const accesses: IrAccess[] = [];
    for (const access of this.region.accesses) {
      const kind = tree.markOf(access.instruction)?.kind;
      if (kind === "lock" || kind === "depend")
        entryOf(this.#named, access.instruction, () => []).push(access);
      else if (kind !== "final" && this.#isJudged(access))
        accesses.push(this.#withinBounds(this.#withoutWrap(viewed.get(access) ?? access)));
    }
    this.locks = new LockSets(this);
    for (const access of accesses) this.sites.push(this.#site(access.instruction, access));
    for (const { instruction } of this.context.model.obstacles) {
      if (facts.effects.effectOf(instruction).obstacle !== undefined)
        this.sites.push(this.#site(instruction, undefined));
    }
    this.#addExpiries();
  }

  pointOf(instruction: Instruction): Point {
    return entryOf(this.#points, instruction, () => ({
      instruction,
      order: this.facts.orderOf(instruction),
      construct: this.tree.constructOf(instruction) ?? this.root,
      loops: this.loopsTo(this.facts.prepared.loops.loopOf(instruction.block)),
    }));
  }

  /** From the outermost team's down to this one. */
  loopsTo(loop: Loop | undefined): readonly Loop[] {
    if (loop === undefined || !this.loop.containsLoop(loop)) return [];
    return entryOf(this.#loops, loop, () => [...this.loopsTo(loop.parent), loop]);
  }

  enterOf(construct: Construct): Point {
    return this.pointOf(this.tree.enterOf(construct));
  }

  /** For one that never ends, where it starts. */
  leaveOf(construct: Construct): Point {
    return this.pointOf(this.tree.leaveOf(construct) ?? this.tree.enterOf(construct));
  }

  /** The innermost loop in which a construct is entered: a team's own, and the innermost of an iteration's. */
  loopAround(construct: Construct): Loop | undefined {
    return this.facts.prepared.loops.loopOf(this.tree.enterOf(construct).block);
  }

  /** The loops whose iterations an `iteration` construct stands for, outermost first. */
  sharedLoops(iteration: Construct): readonly Loop[] {
    return this.enterOf(iteration).loops.slice(this.enterOf(iteration.parent!).loops.length);
  }

  /** The ranks of a loop's first and last instructions. */
  spanOf(loop: Loop): readonly [start: number, end: number] {
    const blocks = this.facts.blocksOf(loop);
    return [
      this.facts.orderOf(blocks[0]!.instructions[0]!),
      this.facts.orderOf(blocks.at(-1)!.instructions.at(-1)!),
    ];
  }

  scopeOf(loop: Loop): Scope {
    return this.region.domains.symbols.scopeOf(loop);
  }

  counterOf(loop: Loop): Polynomial {
    return this.region.terms.get(this.scopeOf(loop).counter).self;
  }

  /** An integer that a construct was given. */
  valueOf(construct: Construct, name: string): Polynomial | undefined {
    const value = this.tree.valueOf(construct, name);
    return value && this.integer(value, this.tree.enterOf(construct).block);
  }

  integer(value: Value, at: Block): Polynomial {
    return this.region.domains.values.anyValue(value, at);
  }

  /** A size or a count of elements. No object spans half the address space, so its 64 bits have not wrapped. */
  sizeOf(value: Value, at: Block): Polynomial {
    return this.region.terms.rewriter(({ definition }) =>
      definition.kind === "wrap" && definition.width === 64 ? definition.operands[0] : undefined,
    )(this.integer(value, at));
  }

  /** The place that a marker of a lock or of a dependence names. Undefined if it is chosen among several. */
  addressAt(marker: Instruction): IrAccess | undefined {
    const accesses = this.#named.get(marker);
    return accesses?.length === 1 ? accesses[0] : undefined;
  }

  dominates(a: Instruction, b: Instruction): boolean {
    return a.block === b.block ? a.id <= b.id : this.facts.prepared.dominators.dominates(a.block, b.block);
  }

  /** The construct in which a local is declared. */
  ownerOf(object: Value): Construct | undefined {
    const original = object.kind === "instruction" ? this.facts.prepared.original(object) : undefined;
    return original && this.source.program.owners.get(original);
  }

  birthOf(pointer: Value | undefined): Loop | undefined {
    const births =
      pointer === undefined
        ? []
        : this.facts.effects.objectsOf(pointer).map((each) => this.#birthOfObject(each));
    return births.includes(undefined) ? undefined : births.sort((a, b) => a!.depth - b!.depth)[0];
  }

  #birthOfObject({ kind, value }: { kind: string; value: Value }): Loop | undefined {
    // What an allocatable owns is as much one thread's as the variable is.
    if (value.kind === "instruction" && value.op === "load" && value.pointee?.kind === "owned") {
      const isVariable = ({ value: holder }: { value: Value }) =>
        "association" in holder && holder.association !== undefined;
      return this.facts.effects.objectsOf(value.operands[0]).every(isVariable)
        ? this.birthOf(value.operands[0])
        : undefined;
    }
    if ((kind !== "local" && kind !== "allocation") || value.kind !== "instruction") return undefined;
    const { prepared } = this.facts;
    const owner = this.ownerOf(value);
    const starts = prepared.users(value).filter((user) => lifetimeMarker(user)?.kind === "start");
    const blocks = [value.block, ...(starts.length === 1 ? [starts[0]!.block] : [])];
    const loops = [
      ...blocks.map((block) => prepared.loops.loopOf(block)),
      owner && this.constructs.includes(owner) ? this.loopAround(owner) : undefined,
    ];
    return loops
      .filter((loop) => loop !== undefined && this.loop.containsLoop(loop))
      .sort((a, b) => b!.depth - a!.depth)[0];
  }

  /** Some thread runs each iteration, so an index as wide as a pointer can no more wrap around than in the serial loop. */
  #withoutWrap(access: IrAccess): IrAccess {
    const { terms, domains, prover, loop } = this.region;
    if (!terms.support([access.offset], () => false).some(({ definition }) => definition.kind === "wrap"))
      return access;
    const isChoice = (variable: Variable) => {
      const origin = domains.symbols.originOf(variable);
      return origin?.kind === "value" && this.tree.markOf(origin.value)?.kind === "choice";
    };
    const own = conjuncts(access.domain.condition).filter((part) => !terms.support([part]).some(isChoice));
    const isOfTeam = ({ name }: Variable) =>
      this.constructs.some(
        (each) => each.kind === "team" && this.scopeOf(this.loopAround(each)!).counter === name,
      );
    const isGuard = (part: Formula) =>
      terms
        .support([part])
        .every((each) => isChoice(each) || isOfTeam(each) || "operands" in each.definition);
    const isSerial =
      conjuncts(access.domain.condition).every((part) => own.includes(part) || isGuard(part)) &&
      !terms.support([access.offset, ...own]).some((each) => isOfTeam(each) || isChoice(each));
    if (!isSerial) return access;
    const serial = { ...access, domain: { ...access.domain, condition: all(...own) } };
    const { pointerBits } = this.facts.prepared.body.function.module.target;
    return {
      ...access,
      offset: withoutAddressWrap(prover, loop!, [serial], pointerBits, [], () => true).accesses[0]!.offset,
    };
  }

  #withinBounds(access: IrAccess): IrAccess {
    const isOutside =
      access.coordinates !== undefined &&
      leavesBounds(this.region, access, this.pointOf(access.instruction).loops);
    return isOutside ? { ...access, coordinates: undefined, facts: undefined } : access;
  }

  #isJudged({ origin, kind, instruction }: IrAccess): boolean {
    if (origin === undefined) return true;
    if (this.facts.effects.objectsOf(origin).every(({ constant }) => constant)) return false;
    return (
      kind === "write" || chainOf(this.tree.constructOf(instruction)).every((each) => each.kind !== "set-up")
    );
  }

  #site(instruction: Instruction, access: IrAccess | undefined): Site {
    const { program, prepared } = this.source;
    const origin = (access?.direct ?? access)?.origin;
    const mark = origin && this.tree.markOf(origin);
    const slot =
      origin?.kind === "instruction" && origin.op === "alloca" ? prepared.original(origin) : undefined;
    return {
      ...this.pointOf(instruction),
      ...this.locks.at(instruction),
      access,
      writes: access?.kind !== "read",
      isAtomic: program.atomics.has(prepared.original(instruction)!),
      birth: this.birthOf(origin),
      copy: mark?.kind === "storage" ? mark.copy : slot && program.copies.find((copy) => copy.slot === slot),
    };
  }

  /** The end of a variable's life conflicts with a task that still uses it, as a write would. */
  #addExpiries(): void {
    const { prepared } = this.facts;
    const models = new Map<Instruction, IrAccess>();
    for (const { access, construct, copy } of this.sites) {
      const origin = access?.origin;
      if (origin?.kind !== "instruction" || origin.op !== "alloca" || copy !== undefined) continue;
      const owner = this.ownerOf(origin);
      if (chainOf(construct).some((each) => isTask(each) && !isWithin(owner, each)))
        models.set(origin, access!);
    }
    for (const [variable, { base, extent, aliasClass, effect }] of models) {
      for (const instruction of prepared.users(variable)) {
        if (lifetimeMarker(instruction)?.kind !== "end" || !this.loop.contains(instruction.block)) continue;
        const { order, loops } = this.pointOf(instruction);
        const domain = this.region.domains.domainOf(instruction.block, this.loop);
        const whole = {
          base,
          offset: base.minus(base),
          bytes: undefined,
          extent,
          origin: variable,
          tag: undefined,
        };
        const place = { instruction, order, domain, scope: this.scopeOf(loops.at(-1)!), isReadLast: false };
        const own = { ...effect!, tag: undefined, pointer: variable };
        this.sites.push(
          this.#site(instruction, { kind: "write", ...whole, ...place, aliasClass, effect: own }),
        );
      }
    }
  }
}
