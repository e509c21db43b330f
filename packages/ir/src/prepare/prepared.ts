import type { DominatorTree } from "../flow/dominators";
import type { Loop, LoopForest } from "../flow/loops";
import type { DebugVariable } from "../model/debug";
import type { Argument, Block, Body, Instruction, IrFunction, Value } from "../model/values";
import { usersOf } from "../queries";
import { EntryValues } from "./entry-values";
import { History, type LocalEvent, type ScalarUse } from "./history";
import { findLifetimeLoop } from "./lifetimes";
import { type Local, undescribedVariable } from "./locals";
import { Visibility } from "./visibility";

/** A body ready for analysis, and the way back from it to the source. */
export interface Prepared {
  readonly body: Body;
  readonly dominators: DominatorTree;
  readonly loops: LoopForest;
  /** Each user once, in the order of ids. */
  users(value: Argument | Instruction): readonly Instruction[];
  /** The instruction, in the function or a callee as written, whose work this one does. */
  original(instruction: Instruction): Instruction | undefined;
  /** The block as written that starts with the same code. Every loop header has one. */
  originalBlock(block: Block): Block | undefined;
  /**
   * The functions whose calls were inlined into the loops, as written, that these blocks are part of, even if nothing is
   * left of them. A block outside all loops stands for the whole body.
   */
  inlinedInto(blocks: readonly Block[]): IrFunction[];
  /** The variable of a phi, the variable that lives at an address, or else the first that is assigned the value. */
  localOf(value: Value): Local | undefined;
  /**
   * The locals that were promoted here and that the loop reads or writes, except temporaries that stay within an
   * iteration. A header may have other phis: those that the input had, and those of inlined callees.
   */
  scalarsOf(loop: Loop): readonly ScalarUse[];
  /** What a promoted local holds just before the loop, even if it is never read again; undefined if not known. */
  valueOnEntry(local: Local, loop: Loop): Value | undefined;
  /** Whether the variable's name means that variable just before the loop. It may be a global. */
  isVisible(variable: DebugVariable, loop: Loop): boolean;
  /** A variable that can be named just before the loop, and that holds `value` there or lives at that address. */
  localHolding(value: Value, loop: Loop): Local | undefined;
  /** The innermost loop in each iteration of which an alloca is a new object. */
  lifetimeLoop(alloca: Instruction): Loop | undefined;
}

/** What is kept of a draft. Arrays are indexed by the final ids. */
export interface DraftRecord {
  readonly origins: readonly (Instruction | undefined)[];
  readonly blockOrigins: readonly (Block | undefined)[];
  /** For each block, the innermost loop as written in whose place it runs. */
  readonly writtenLoops: readonly (Loop | undefined)[];
  /** Each call that was inlined, with the innermost loop as written around it. */
  readonly inlined: readonly { readonly callee: IrFunction; readonly loop: Loop | undefined }[];
  /** The locals that stay in memory, by address. */
  readonly residents: ReadonlyMap<Value, Local>;
  /** For an alloca that was moved to the entry, the block in which its life starts. */
  readonly births: ReadonlyMap<Instruction, Block>;
  /** The events of each block, worked out when first needed. */
  events(): LocalEvent[][];
}

/** Computes each answer when it is first asked for. */
export class PreparedBody implements Prepared {
  #users: ReturnType<typeof usersOf> | undefined;
  #events: LocalEvent[][] | undefined;
  #history: History | undefined;
  #entryValues: EntryValues | undefined;
  #holders: Map<Value, Local[]> | undefined;
  #visibility: Visibility | undefined;
  readonly #scalars = new Map<Loop, ScalarUse[]>();
  readonly #lifetimes = new Map<Instruction, Loop | undefined>();
  readonly #record: DraftRecord;

  constructor(
    readonly body: Body,
    readonly dominators: DominatorTree,
    readonly loops: LoopForest,
    record: DraftRecord,
  ) {
    this.#record = record;
  }

  readonly users = (value: Argument | Instruction): readonly Instruction[] => {
    this.#users ??= usersOf(this.body);
    return this.#users(value);
  };

  original(instruction: Instruction): Instruction | undefined {
    return this.#record.origins[instruction.id];
  }

  originalBlock(block: Block): Block | undefined {
    return this.#record.blockOrigins[block.id];
  }

  inlinedInto(blocks: readonly Block[]): IrFunction[] {
    const { writtenLoops, inlined } = this.#record;
    const around = [...new Set(blocks.map(({ id }) => writtenLoops[id]))];
    const isInside = (loop: Loop | undefined) =>
      around.some((outer) => outer === undefined || (loop !== undefined && outer.containsLoop(loop)));
    return [...new Set(inlined.flatMap(({ callee, loop }) => (isInside(loop) ? callee : [])))];
  }

  localOf(value: Value): Local | undefined {
    return this.holders.get(value)?.[0];
  }

  scalarsOf(loop: Loop): readonly ScalarUse[] {
    if (!this.#scalars.has(loop)) this.#scalars.set(loop, this.history.scalarsOf(loop));
    return this.#scalars.get(loop)!;
  }

  valueOnEntry(local: Local, loop: Loop): Value | undefined {
    this.#entryValues ??= new EntryValues(this.body.blocks, this.events, this.dominators);
    return this.#entryValues.of(local, loop);
  }

  isVisible(variable: DebugVariable, loop: Loop): boolean {
    this.#visibility ??= new Visibility(this.body.function.body()!);
    return loop.position !== undefined && this.#visibility.isVisible(variable, loop.position);
  }

  localHolding(value: Value, loop: Loop): Local | undefined {
    return this.holders.get(value)?.find((local) => {
      if (local.artificial || local.inlined || (local.whole && !local.type)) return false;
      if (local.variable && !this.isVisible(local.variable, loop)) return false;
      return local.inMemory || this.valueOnEntry(local, loop) === value;
    });
  }

  lifetimeLoop(alloca: Instruction): Loop | undefined {
    if (!this.#lifetimes.has(alloca)) {
      const birth = this.#record.births.get(alloca);
      const marked = findLifetimeLoop(alloca, this.users, this.loops, this.dominators);
      this.#lifetimes.set(alloca, marked ?? (birth && this.loops.loopOf(birth)));
    }
    return this.#lifetimes.get(alloca);
  }

  private get events(): LocalEvent[][] {
    if (!this.#events) {
      this.#events = this.#record.events();
      // Without debug information, an argument that was never in memory is its own variable.
      const named = new Set<Value | undefined>(this.#events[0]!.map(({ value }) => value));
      for (const value of this.body.function.subprogram() ? [] : this.body.function.arguments) {
        if (named.has(value)) continue;
        const local = undescribedVariable(value.name, false);
        local.inMemory = false;
        this.#events[0]!.unshift({ kind: "bind", local, value, position: undefined });
      }
    }
    return this.#events;
  }

  private get history(): History {
    this.#history ??= new History(this.body.blocks, this.events);
    return this.#history;
  }

  /** The locals that ever hold each value: the owner of a phi or an address, then the user's own, then temporaries. */
  private get holders(): Map<Value, Local[]> {
    if (this.#holders) return this.#holders;
    const holders = new Map<Value, Local[]>();
    for (const [address, local] of this.#record.residents) holders.set(address, [local]);
    const rank = ({ kind, local }: LocalEvent) =>
      kind === "merge" ? 0 : local.artificial || local.inlined ? 2 : 1;
    const byRank: [LocalEvent[], LocalEvent[], LocalEvent[]] = [[], [], []];
    for (const events of this.events) {
      for (const event of events) {
        if (event.value?.kind === "instruction" || event.value?.kind === "argument")
          byRank[rank(event)].push(event);
      }
    }
    for (const { local, value } of byRank[0].concat(byRank[1], byRank[2])) {
      const known = holders.get(value!);
      if (!known) holders.set(value!, [local]);
      else if (!known.includes(local)) known.push(local);
    }
    this.#holders = holders;
    return holders;
  }
}
