import { Polynomial } from "@x/base";
import type { Update } from "@x/dependence";
import { followChain, type IrAccess } from "@x/dependence/ir";
import type { Domain } from "@x/domain";
import type { Block, Instruction, Loop, Value } from "@x/ir";
import type { StatementAccess } from "../program";
import type { Cell, CellFlow } from "./flow";

/** An access of an IR program. One with a `cell` is to a scalar, and has no `origin`. */
export interface ProgramAccess extends IrAccess, StatementAccess {
  readonly cell?: Cell;
}

/** A read or write of a cell. */
export interface CellUse {
  readonly kind: "read" | "write";
  readonly cell: Cell;
  readonly instruction: Instruction;
  readonly domain: Domain;
  readonly order: number;
}

/** Turns the uses of one cell into accesses. */
export class CellAccesses {
  readonly #base: Polynomial;
  /** Each iteration of this loop has its own cell. */
  readonly #home: Loop | undefined;
  readonly #updates = new Map<Loop, Update | undefined>();

  /** @param isLiveOut Whether code after the region reads it. */
  constructor(
    readonly flow: CellFlow,
    readonly cell: Cell,
    readonly uses: readonly CellUse[],
    isLiveOut: boolean,
  ) {
    this.#base = flow.region.terms.symbol(cell.local?.name ?? "value");
    const blocks = [...uses.map(({ instruction }) => instruction), ...cell.phis].map(({ block }) => block);
    const holdsAll = (loop: Loop): boolean =>
      blocks.every((block) => loop.contains(block)) && !cell.carriers.includes(loop);
    this.#home = isLiveOut ? undefined : flow.loops.findLast(holdsAll);
  }

  accessOf({ kind, instruction, domain, order }: CellUse): ProgramAccess {
    const { cell, flow } = this;
    const { symbols } = flow.region.domains;
    const loop = this.#loopOf(instruction.block);
    const home = symbols.scopeOf(this.#home);
    const isPrivate = cell.role === "scalar" && loop !== this.#home && this.#isWrittenFirst(loop);
    return {
      kind,
      instruction,
      domain,
      order,
      cell,
      role: cell.role,
      base: this.#base,
      offset: Polynomial.of(0n),
      bytes: Polynomial.of(1n),
      rows: flow.countersDownTo(this.#home),
      scope: symbols.scopeOf(loop),
      temporary: home && { name: cell.local?.name, home },
      privateIn: isPrivate ? symbols.scopeOf(loop) : undefined,
      update: this.#updateIn(loop),
      isUncertain: cell.role === "control" && !this.#surelyChanges(),
      origin: undefined,
      tag: undefined,
      effect: undefined,
      isReadLast: false,
    };
  }

  #loopOf(block: Block): Loop {
    return this.flow.region.facts.prepared.loops.loopOf(block)!;
  }

  /** Every iteration assigns it, and none looks at what an earlier one left. */
  #isWrittenFirst(loop: Loop): boolean {
    const { dominators, users } = this.flow.region.facts.prepared;
    const { phis, writes } = this.cell;
    const isOwn = (user: Instruction): boolean => phis.some((phi) => phi === user);
    return (
      loop.latches.length > 0 &&
      phis.every((phi) => users(phi).every((user) => isOwn(user) || !loop.contains(user.block))) &&
      writes.some(
        ({ instruction: { block } }) =>
          this.#loopOf(block) === loop && loop.latches.every((latch) => dominators.dominates(block, latch)),
      )
    );
  }

  /** That of the outermost loop around this one that only accumulates. */
  #updateIn(loop: Loop): Update | undefined {
    const carrier = this.cell.carriers.find((each) => each.containsLoop(loop) && this.#update(each));
    const update = carrier && this.#update(carrier);
    return update && this.#isTapped() ? { ...update, type: `${update.type} in ${carrier!.id}` } : update;
  }

  /** Whether what one loop hands to the next is also put to another use. Their updates must then not mix. */
  #isTapped(): boolean {
    const { users } = this.flow.region.facts.prepared;
    const { phis, writes, carriers } = this.cell;
    const isOwn = (user: Instruction): boolean => phis.some((phi) => phi === user);
    const accumulating = (block: Block): Loop | undefined =>
      carriers.find((each) => each.contains(block) && this.#update(each));
    return [
      ...phis,
      ...writes.filter(({ edge }) => edge === undefined).map(({ instruction }) => instruction),
    ].some((value) => {
      const later = users(value).filter(({ block }) => !accumulating(value.block)?.contains(block));
      return later.some(isOwn) && !later.every(isOwn);
    });
  }

  /** How the loop accumulates into the cell, if that is all that it does with it. */
  #update(loop: Loop): Update | undefined {
    if (!this.#updates.has(loop)) this.#updates.set(loop, this.#findUpdate(loop));
    return this.#updates.get(loop);
  }

  #findUpdate(loop: Loop): Update | undefined {
    const { facts } = this.flow.region;
    const [phi, twin] = this.cell.phis.filter(({ block }) => block === loop.header);
    if (phi === undefined || twin !== undefined) return undefined;
    const chain = followChain(facts, [phi], (user) => user === phi || !loop.contains(user.block));
    const results: Value[] = phi.operands.filter((_, index) => loop.contains(phi.incoming[index]!));
    if (chain === undefined || !results.every((result) => chain.values.has(result))) return undefined;
    // What leaves the loop must be the final value: the phi if the test comes first, and otherwise the result.
    const isTestLast = loop.exiting.every((block) => loop.latches.includes(block));
    const isFinal = (value: Value): boolean => (isTestLast ? results.includes(value) : value === phi);
    const leaves = (value: Value): boolean =>
      facts.prepared.users(value as Instruction).some(({ block }) => !loop.contains(block));
    return [...chain.values].filter(leaves).every(isFinal) ? chain.update : undefined;
  }

  /** Whether the exit tests an element that moves with the loop, or a scalar that the loop assigns. */
  #surelyChanges(): boolean {
    const { flow, cell } = this;
    const { terms, domains, accesses } = flow.region;
    const scope = domains.symbols.scopeOf(cell.carriers[0]!);
    const moves = ({ base, offset }: IrAccess): boolean =>
      terms.support([base, offset]).some(({ name }) => name === scope.counter);
    const seen = flow.sourcesOf(cell.writes.flatMap(({ instruction }) => instruction.operands));
    for (const source of seen) {
      if (source.role === "scalar" && source.carriers.includes(cell.carriers[0]!)) return true;
      for (const { instruction } of source.writes) {
        if (accesses.some((access) => access.instruction === instruction && moves(access))) return true;
        for (const further of flow.sourcesOf(instruction.operands)) seen.add(further);
      }
    }
    return false;
  }
}
