// Locksets (Savage et al., "Eraser"), by a forward data-flow analysis over a team's code.

import type { IrAccess } from "@x/dependence/ir";
import type { Block, Instruction } from "@x/ir";
import type { Construct } from "../lower/constructs";
import type { Team } from "./team";

/** A lock that is held. */
export interface Lock {
  /** Undefined if it is not known. */
  readonly address: IrAccess | undefined;
  /** Where it was acquired. */
  readonly construct: Construct;
  /** Equal for two that are the same lock in one thread. */
  readonly key: string;
}

/** A nestable lock occurs in `locks` as often as it is held. */
interface Held {
  readonly locks: readonly Lock[];
  readonly possibleLocks: readonly Lock[];
}

const NONE: Held = { locks: [], possibleLocks: [] };

/** Counts that grow in a loop are cut off here. */
const MAX_HELD = 16;

function without(locks: readonly Lock[], key: string): readonly Lock[] {
  const index = locks.findLastIndex((lock) => lock.key === key);
  return index < 0 ? locks : locks.toSpliced(index, 1);
}

/** What is left of a multiset without another. */
function difference(locks: readonly Lock[], others: readonly Lock[]): readonly Lock[] {
  return others.reduce((rest, { key }) => without(rest, key), locks);
}

function merge(a: Held, b: Held): Held {
  return {
    locks: difference(a.locks, difference(a.locks, b.locks)),
    possibleLocks: [...a.possibleLocks, ...difference(b.possibleLocks, a.possibleLocks)].slice(0, MAX_HELD),
  };
}

/** The locks that are held at each instruction of a team. */
export class LockSets {
  /** Whether a lock may be held across a barrier or released by another thread, so that it can order two threads. */
  signals = false;
  readonly #atStart = new Map<Block, Held>();

  constructor(readonly team: Team) {
    if (!team.markers.some(({ mark }) => mark.kind === "lock")) return;
    const { loop } = team;
    const pending = new Set([loop.header]);
    this.#atStart.set(loop.header, NONE);
    for (const block of pending) {
      pending.delete(block);
      const atEnd = block.instructions.reduce(
        (held, each) => this.#after(each, held),
        this.#atStart.get(block)!,
      );
      for (const next of block.successors) {
        if (next === loop.header || !loop.contains(next)) continue;
        const old = this.#atStart.get(next);
        const held = old === undefined ? atEnd : merge(old, atEnd);
        if (old?.locks.length === held.locks.length && old.possibleLocks.length === held.possibleLocks.length)
          continue;
        this.#atStart.set(next, held);
        pending.add(next);
      }
    }
  }

  at(instruction: Instruction): Held {
    const { block, id } = instruction;
    const atStart = this.#atStart.get(block);
    if (atStart === undefined) return NONE;
    return block.instructions
      .filter((each) => each.id < id)
      .reduce((held, each) => this.#after(each, held), atStart);
  }

  #after(instruction: Instruction, held: Held): Held {
    const { team } = this;
    const { locks, possibleLocks } = held;
    const mark = team.tree.markOf(instruction);
    const endsPhase = mark?.kind === "barrier" || (mark?.kind === "leave" && mark.construct === team.root);
    if (endsPhase && possibleLocks.length > 0) this.signals = true;
    // A function that is not seen may release any lock, but then nothing about it is safe anyway.
    if (mark?.kind !== "lock") return held;
    const address = team.addressAt(instruction);
    const key = address === undefined ? `#${instruction.id}` : `${address.base} ${address.offset}`;
    if (mark.action !== "release") {
      const lock = { address, key, construct: team.pointOf(instruction).construct };
      return {
        locks: mark.action === "try" ? locks : [...locks, lock],
        possibleLocks: [...possibleLocks, lock],
      };
    }
    if (!possibleLocks.some((lock) => lock.key === key)) this.signals = true;
    const isHeld = locks.some((lock) => lock.key === key);
    return { locks: isHeld ? without(locks, key) : [], possibleLocks: without(possibleLocks, key) };
  }
}
