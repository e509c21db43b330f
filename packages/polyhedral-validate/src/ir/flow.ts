import { Polynomial } from "@x/base";
import { closedForm, exitConditions, type IrRegion } from "@x/dependence/ir";
import { isInside, type Variable } from "@x/domain";
import { isFree } from "@x/effects";
import {
  type Block,
  type Instruction,
  type InstructionOf,
  type Local,
  type Loop,
  type Phi,
  phisOf,
  terminator,
  type Value,
} from "@x/ir";
import { findGuards } from "./guards";

/** Where a cell is written. An `edge` stands for an assignment that left no instruction, such as `sum = 0`. */
export interface Assignment {
  readonly instruction: Instruction;
  readonly edge?: { readonly to: Block; readonly value: Value };
}

/** A value that passes between statements, treated as one memory cell. */
export interface Cell {
  /** `control`: whether a loop with an exit on data goes on. */
  readonly role: "scalar" | "control";
  readonly local: Local | undefined;
  readonly phis: InstructionOf<Phi>[];
  readonly writes: Assignment[];
  /** The loops whose iterations hand it on. */
  readonly carriers: Loop[];
}

/**
 * Follows SSA values through a region. Whatever is computed from loop variables and invariants alone can be computed
 * again anywhere, and ties nothing together. Every other value that is loaded, named or merged lives in a cell.
 *
 * Keeping all accesses to a cell in order keeps each use after the definition that it sees.
 */
export class CellFlow {
  readonly cells: Cell[] = [];
  /** Loads of loop bounds and of pointers, from memory that the region doesn't change. They can run at any time. */
  readonly floating = new Set<Value>();
  readonly root: Loop;
  readonly loops: readonly Loop[];
  readonly #cells = new Map<Value | Loop, Cell>();
  readonly #branches: ReadonlyMap<Block, readonly (Value | Loop)[]>;

  constructor(readonly region: IrRegion) {
    const { facts } = region;
    this.root = region.irLoop!;
    this.loops = facts.prepared.loops.loops.filter(
      (loop) => this.root.containsLoop(loop) && loop.latches.length > 0,
    );
    const instructions = facts.blocksOf(this.root).flatMap((block) => block.instructions);
    for (const loop of this.loops) this.#findExits(loop);
    this.#findFloating(instructions);
    this.#branches = findGuards(facts.prepared, this.root);
    this.#findWebs(instructions.filter((value) => value.op === "phi").filter((phi) => this.#isData(phi)));
    const inductions = this.loops
      .flatMap(({ header }) => phisOf(header))
      .filter((phi) => !this.#cells.has(phi));
    const steps = new Set(inductions.flatMap(({ operands }) => operands));
    for (const value of instructions) {
      if (
        this.#cells.has(value) ||
        value.op === "phi" ||
        value.type.kind === "void" ||
        this.floating.has(value)
      )
        continue;
      const local = steps.has(value) && !this.hasEffect(value) ? undefined : this.#nameOf(value);
      if (this.hasEffect(value) || (local !== undefined && this.sourcesOf(value.operands).size > 0))
        this.#add([value], {
          role: "scalar",
          local,
          phis: [],
          writes: [{ instruction: value }],
          carriers: [],
        });
    }
  }

  /** Whether the instruction must be part of a statement. */
  hasEffect(instruction: Instruction): boolean {
    return !this.floating.has(instruction) && !isFree(this.region.facts.effects.effectOf(instruction));
  }

  /** Whether what one iteration computes or reads decides if there is another. */
  hasDataExit(loop: Loop): boolean {
    return this.#cells.has(loop);
  }

  /** The counters of the region's loops from the outermost down to this one. */
  countersDownTo(inner: Loop | undefined): Polynomial[] {
    const { symbols } = this.region.domains;
    const around = this.loops.filter((loop) => inner !== undefined && loop.containsLoop(inner));
    return around.map((loop) => Polynomial.variable(symbols.scopeOf(loop).counter));
  }

  /** The cells that must be read to compute these values, or to know the iterations of these loops. */
  sourcesOf(subjects: readonly (Value | Loop)[]): Set<Cell> {
    const { loops } = this.region.facts.prepared;
    const found = new Set<Cell>();
    const seen = new Set(subjects);
    for (const subject of seen) {
      const cell = this.#cells.get(subject);
      if (cell !== undefined) found.add(cell);
      else if (!("kind" in subject)) for (const input of this.#boundsOf(subject)) seen.add(input);
      else if (subject.kind === "instruction" && this.root.contains(subject.block)) {
        for (const operand of subject.operands) seen.add(operand);
        if (subject.op !== "phi") continue;
        const loop = loops.loopOf(subject.block)!;
        for (const from of subject.incoming) for (const guard of this.guardsOfEdge(from)) seen.add(guard);
        if (loop.header === subject.block && loop.latches.length > 0) seen.add(loop);
      }
    }
    return found;
  }

  /** The conditions and the loops that decide whether a block runs. */
  guardsOf(block: Block): (Value | Loop)[] {
    return [...(this.#branches.get(block) ?? []), ...this.loops.filter((loop) => loop.contains(block))];
  }

  /** Those, and the condition of the block's own branch. */
  guardsOfEdge(from: Block): (Value | Loop)[] {
    if (!this.root.contains(from)) return [];
    return [
      ...this.guardsOf(from),
      ...(from.successors.length > 1 ? terminator(from).operands.slice(0, 1) : []),
    ];
  }

  #boundsOf(loop: Loop): (Value | Loop)[] {
    return loop.exiting.flatMap((block) => [
      ...terminator(block).operands.slice(0, 1),
      ...(this.#branches.get(block) ?? []),
    ]);
  }

  #add(keys: readonly (Value | Loop)[], cell: Cell): void {
    this.cells.push(cell);
    for (const key of keys) this.#cells.set(key, cell);
  }

  #nameOf(value: Value): Local | undefined {
    const local = this.region.facts.prepared.localOf(value);
    return local === undefined || local.artificial || local.inlined || local.inMemory ? undefined : local;
  }

  #isDatum(variable: Variable): boolean {
    const origin = this.region.domains.symbols.originOf(variable);
    return origin !== undefined && origin.kind !== "operation";
  }

  #findExits(loop: Loop): void {
    const { terms, domains } = this.region;
    const scope = domains.symbols.scopeOf(loop);
    const exits = exitConditions(domains, loop);
    const isData = (variable: Variable): boolean =>
      this.#isDatum(variable) && isInside(variable.scope, scope);
    if (!terms.support([domains.continues(loop), ...exits.map(({ taken }) => taken)]).some(isData)) return;
    const open = exits.filter(({ taken }) => terms.support([taken]).some(isData));
    const writes = (open.length > 0 ? open : exits).map(({ branch }) => ({ instruction: branch }));
    this.#add([loop], { role: "control", local: undefined, phis: [], writes, carriers: [loop] });
  }

  #findFloating(instructions: readonly Instruction[]): void {
    const { assumptions, domains, terms, loop } = this.region;
    const regular = this.loops.filter((each) => !this.hasDataExit(each));
    const inputs = new Set<Value>([
      ...regular.flatMap((each) => each.exiting.flatMap((block) => terminator(block).operands.slice(0, 1))),
      ...instructions.filter(({ op, type }) => op === "load" && type.kind === "pointer"),
    ]);
    const isSteady = (value: Instruction): boolean =>
      terms
        .support([domains.values.anyValue(value, value.block)])
        .every(({ definition, scope }) => definition.kind !== "symbol" || !isInside(scope, loop));
    for (const value of inputs) {
      if (value.kind !== "instruction" || !this.root.contains(value.block) || !isSteady(value)) continue;
      if (value.op === "load" ? assumptions.isStable(value) : value.op === "phi") this.floating.add(value);
      for (const operand of value.operands) inputs.add(operand);
      for (const from of value.op === "phi" ? value.incoming : [])
        for (const condition of this.#choicesOnTheWay(from, value.block)) inputs.add(condition);
    }
  }

  /** The conditions of the branches between a join's dominator and one of its predecessors. */
  #choicesOnTheWay(from: Block, join: Block): Value[] {
    const { dominators } = this.region.facts.prepared;
    const conditions: Value[] = [];
    if (dominators.dominates(join, from)) return conditions;
    for (let block = from; !dominators.dominates(block, join) || block === dominators.parent(join); ) {
      if (block.successors.length > 1) conditions.push(...terminator(block).operands.slice(0, 1));
      if (block === dominators.parent(join)) break;
      block = dominators.parent(block)!;
    }
    return conditions;
  }

  #isData(phi: InstructionOf<Phi>): boolean {
    const { domains, terms, facts, loop: scope } = this.region;
    const loop = facts.prepared.loops.loopOf(phi.block)!;
    if (loop.header === phi.block && loop.latches.length > 0)
      return closedForm(domains, loop, phi) === undefined;
    const parts = terms.support([domains.values.anyValue(phi, phi.block)]);
    return (
      !this.floating.has(phi) && parts.some((part) => this.#isDatum(part) && isInside(part.scope, scope))
    );
  }

  /** The phis of one variable that flow into each other share a cell. */
  #findWebs(phis: readonly InstructionOf<Phi>[]): void {
    const { prepared } = this.region.facts;
    const pending = new Set<Value>(phis);
    for (const first of phis) {
      if (!pending.delete(first)) continue;
      const local = prepared.localOf(first);
      const web = [first];
      for (const phi of web) {
        for (const other of [...phi.operands, ...prepared.users(phi)])
          if (prepared.localOf(other) === local && pending.delete(other))
            web.push(other as InstructionOf<Phi>);
      }
      const carriers = this.loops.filter(({ header }) => web.some(({ block }) => block === header));
      const cell: Cell = { role: "scalar", local: this.#nameOf(first), phis: web, writes: [], carriers };
      this.#add(web, cell);
      for (const phi of web)
        for (const [index, value] of phi.operands.entries())
          this.#assign(cell, value, phi.incoming[index]!, phi);
    }
  }

  #assign(cell: Cell, value: Value, from: Block, phi: InstructionOf<Phi>): void {
    const { prepared } = this.region.facts;
    if (
      !this.root.contains(from) ||
      value.kind === "undef" ||
      value.kind === "poison" ||
      this.#cells.get(value) === cell
    )
      return;
    const isOwn =
      value.kind === "instruction" &&
      value.op !== "phi" &&
      this.root.contains(value.block) &&
      !this.#cells.has(value) &&
      !this.floating.has(value) &&
      prepared.localOf(value) === prepared.localOf(phi) &&
      (prepared.localOf(phi) !== undefined || this.#isSureToReach(value.block, from));
    if (isOwn) this.#cells.set(value, cell);
    cell.writes.push(
      isOwn ? { instruction: value } : { instruction: terminator(from), edge: { to: phi.block, value } },
    );
  }

  #isSureToReach(block: Block, other: Block): boolean {
    const [ours, theirs] = [block, other].map((each) => this.guardsOf(each));
    return ours!.length === theirs!.length && ours!.every((guard) => theirs!.includes(guard));
  }
}
