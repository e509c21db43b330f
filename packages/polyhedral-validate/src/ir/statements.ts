import type { Polynomial } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import { type Domain, intersect } from "@x/domain";
import { type Block, type Instruction, type Loop, outermostPosition, type Value } from "@x/ir";
import type { Statement } from "../program";
import { CellAccesses, type CellUse, type ProgramAccess } from "./cells";
import type { Assignment, Cell, CellFlow } from "./flow";

/** A statement, with the instructions that touch memory or assign a scalar in it. */
export interface IrStatement extends Statement<ProgramAccess> {
  readonly instructions: readonly Instruction[];
}

/** An instruction reads scalars, then reads memory, then writes memory, then writes scalars. */
const PHASES = 4;

/** Consecutive instructions of one loop, as far as the first that stores something. It spans the arms of a `?:`. */
interface Run {
  readonly instructions: Instruction[];
  readonly uses: CellUse[];
}

/** Cuts a region into statements. */
export class StatementBuilder {
  /** The accesses to memory. Those to an object that is new in each iteration have that iteration as their `rows`. */
  readonly memory: readonly ProgramAccess[];
  readonly #assignments = new Map<Instruction, (Assignment & { readonly cell: Cell })[]>();
  readonly #accesses = new Map<Instruction, ProgramAccess[]>();
  readonly #freshBases = new Map<Value, Polynomial>();

  constructor(readonly flow: CellFlow) {
    this.memory = flow.region.accesses.map((access) => this.#memoryAccess(access));
    for (const access of this.memory)
      this.#accesses.set(access.instruction, [...(this.#accesses.get(access.instruction) ?? []), access]);
    for (const cell of flow.cells) {
      for (const write of cell.writes)
        this.#assignments.set(write.instruction, [
          ...(this.#assignments.get(write.instruction) ?? []),
          { ...write, cell },
        ]);
    }
  }

  orderOf(instruction: Instruction): number {
    return this.flow.region.facts.orderOf(instruction) * PHASES;
  }

  build(): IrStatement[] {
    const { flow } = this;
    const { facts, domains } = flow.region;
    const runs = this.#runs();
    const cells = this.#sharedCells(runs);
    const counts = new Map<number, number>();
    return runs.map(({ instructions, uses }) => {
      const block = this.#commonDominator(instructions);
      const line = this.#lineOf(instructions.at(-1)!);
      counts.set(line, (counts.get(line) ?? 0) + 1);
      const accesses = [
        ...instructions.flatMap((instruction) => this.#accesses.get(instruction) ?? []),
        ...uses.flatMap((use) => cells.get(use.cell)?.accessOf(use) ?? []),
      ];
      return {
        name: counts.get(line) === 1 ? `S${line}` : `S${line}_${counts.get(line)}`,
        line,
        scope: domains.symbols.scopeOf(facts.prepared.loops.loopOf(block)!),
        domain: domains.domainOf(block, flow.root),
        order: this.orderOf(instructions[0]!),
        accesses: accesses.sort((a, b) => a.order - b.order),
        instructions,
        isOpaque: instructions.some((instruction) => facts.effects.obstacleOf(instruction) !== undefined),
      };
    });
  }

  /** An assignment that left no instruction is placed by the variable's first write in the loop. */
  #lineOf(instruction: Instruction): number {
    const { prepared } = this.flow.region.facts;
    const { cell, edge } = this.#assignments.get(instruction)?.[0] ?? {};
    const loop = prepared.loops.loopOf(instruction.block)!;
    const assigned = edge && prepared.scalarsOf(loop).find(({ local }) => local === cell!.local)?.write;
    const isOnlyEdge =
      cell?.writes.filter((write) => write.edge).length === 1 && cell.writes[0]!.edge === edge;
    const position =
      (isOnlyEdge ? assigned : undefined) ??
      instruction.position ??
      instruction.block.instructions.find((each) => each.position)?.position;
    return position === undefined ? instruction.irLine : outermostPosition(position).line;
  }

  /** The cells that more than one instance of a statement touches. */
  #sharedCells(runs: readonly Run[]): Map<Cell, CellAccesses> {
    const { flow } = this;
    const { users } = flow.region.facts.prepared;
    const leaving = flow.root.blocks
      .flatMap(({ instructions }) => instructions)
      .filter((value) => users(value).some(({ block }) => !flow.root.contains(block)));
    const liveOut = flow.sourcesOf(leaving);
    const places = new Map<Cell, { runs: Set<Run>; uses: CellUse[] }>();
    for (const run of runs) {
      for (const use of run.uses) {
        const place = places.get(use.cell) ?? { runs: new Set<Run>(), uses: [] };
        place.runs.add(run);
        place.uses.push(use);
        places.set(use.cell, place);
      }
    }
    return new Map(
      [...places]
        .filter(([cell, place]) => place.runs.size > 1 || cell.carriers.length > 0 || liveOut.has(cell))
        .map(([cell, { uses }]) => [cell, new CellAccesses(flow, cell, uses, liveOut.has(cell))]),
    );
  }

  #commonDominator(instructions: readonly Instruction[]): Block {
    const { dominators } = this.flow.region.facts.prepared;
    let { block } = instructions[0]!;
    while (!instructions.every((each) => dominators.dominates(block, each.block)))
      block = dominators.parent(block)!;
    return block;
  }

  #runs(): Run[] {
    const { flow } = this;
    const { facts } = flow.region;
    const runs: Run[] = [];
    // The loop of the last run, for as long as that run may go on.
    let open: Loop | undefined;
    for (const block of facts.blocksOf(flow.root)) {
      const loop = facts.prepared.loops.loopOf(block);
      if (loop !== open) open = undefined;
      for (const instruction of block.instructions) {
        const assignments = this.#assignments.get(instruction) ?? [];
        if (assignments.length === 0 && !flow.hasEffect(instruction)) continue;
        if (open === undefined) runs.push({ instructions: [], uses: [] });
        runs.at(-1)!.instructions.push(instruction);
        runs.at(-1)!.uses.push(...this.#usesOf(instruction, assignments));
        const { accesses, obstacle } = facts.effects.effectOf(instruction);
        const isNamed = assignments.some(({ cell }) => cell.local !== undefined || cell.carriers.length > 0);
        const stores = isNamed || obstacle !== undefined || accesses.some(({ kind }) => kind === "write");
        open = stores ? undefined : loop;
      }
    }
    return runs;
  }

  #usesOf(
    instruction: Instruction,
    assignments: readonly (Assignment & { readonly cell: Cell })[],
  ): CellUse[] {
    const { flow } = this;
    const { domains } = flow.region;
    const { block } = instruction;
    const here = domains.domainOf(block, flow.root);
    const order = this.orderOf(instruction);
    const domainOf = ({ edge }: Assignment): Domain =>
      edge === undefined ? here : intersect(here, domains.values.conditions.ofEdge(block, edge.to));
    const copied = assignments.flatMap(({ edge }) => edge?.value ?? []);
    const reads = flow.sourcesOf([...instruction.operands, ...copied, ...flow.guardsOf(block)]);
    return [
      ...[...reads].map((cell) => ({ kind: "read" as const, cell, instruction, domain: here, order })),
      ...assignments.map((write) => ({
        kind: "write" as const,
        cell: write.cell,
        instruction,
        domain: domainOf(write),
        order: order + PHASES - 1,
      })),
    ];
  }

  #memoryAccess(access: IrAccess): ProgramAccess {
    const { facts, domains, terms, loop } = this.flow.region;
    const { origin, kind, instruction } = access;
    const placed = { ...access, order: this.orderOf(instruction) + (kind === "read" ? 1 : 2) };
    const isFresh = (each: Loop): boolean =>
      origin !== undefined && each.contains(instruction.block) && facts.isFreshIn(origin, each);
    const home = domains.symbols.scopeOf(this.flow.loops.findLast(isFresh));
    if (home === undefined || origin === undefined) return placed;
    const name = facts.prepared.localOf(origin)?.name ?? "object";
    // The address of a variable-length array may change, but within an iteration it is one object.
    if (!this.#freshBases.has(origin))
      this.#freshBases.set(origin, terms.variesIn(access.base, loop!) ? terms.symbol(name) : access.base);
    const rows = this.flow.countersDownTo(domains.symbols.loopOf(home));
    return { ...placed, base: this.#freshBases.get(origin)!, rows, temporary: { name, home } };
  }
}
