import { closedForm } from "@x/dependence/ir";
import { type Block, type Instruction, incomingValue, phisOf, type Value } from "@x/ir";
import type { NamedNest } from "./nest";
import type { Extent } from "./sample";
import type { Occurrence } from "./types";

/** A point's use of memory or of a scalar. */
export interface Use {
  readonly point: number;
  readonly occurrence: Occurrence;
  readonly isUncertain: boolean;
}

/** How one run of a block uses memory or a scalar in an instruction. */
export type BlockRun = (instruction: Instruction) => Use;

/** Of a longer range, such as a `memcpy`'s, only so many bytes are followed. */
export const MAX_BYTES: bigint = 256n;

/** Remembers, for each byte, the last write and the reads since. */
export class MemoryTrail {
  readonly #objects = new Map<string, Map<bigint, { write?: Use; reads: Use[] }>>();

  /** Records a use, and gives the earlier ones that it directly depends on. */
  record(
    kind: "read" | "write",
    { object, start, end }: Extent,
    use: Use,
  ): Map<Use, "flow" | "anti" | "output"> {
    const bytes = this.#objects.get(object) ?? new Map<bigint, { write?: Use; reads: Use[] }>();
    this.#objects.set(object, bytes);
    const sources = new Map<Use, "flow" | "anti" | "output">();
    for (let at = start; at < end && at < start + MAX_BYTES; at++) {
      const state = bytes.get(at) ?? { reads: [] };
      if (state.write !== undefined) sources.set(state.write, kind === "read" ? "flow" : "output");
      if (kind === "read") state.reads.push(use);
      else for (const read of state.reads) sources.set(read, "anti");
      bytes.set(at, kind === "read" ? state : { write: use, reads: [] });
    }
    return sources;
  }
}

/** Follows the scalars that pass between iterations, inductions aside, through the phis that hold them. */
export class ScalarTrail {
  /** The header phis without a closed form, and the phis that they flow into. */
  readonly #names = new Map<Value, string>();
  readonly #writers = new Map<Value, Use | undefined>();
  readonly #visits = new Map<Block, { time: number; run: BlockRun | undefined }>();
  #time = 0;

  constructor({ region, root }: NamedNest) {
    const { prepared } = region.facts;
    for (const loop of prepared.loops.loops.filter((inner) => root.containsLoop(inner))) {
      for (const phi of phisOf(loop.header)) {
        const local = prepared.localOf(phi);
        if (!local?.artificial && closedForm(region.domains, loop, phi) === undefined)
          this.#names.set(phi, local?.name ?? `%${phi.name}`);
      }
    }
    for (const [value, name] of this.#names) {
      const users = value.kind === "instruction" ? prepared.users(value) : [];
      for (const user of users) if (user.op === "phi" && !this.#names.has(user)) this.#names.set(user, name);
    }
  }

  /** Enters a block from the predecessor that ran last. Gives the scalars that it reads, and who wrote them. */
  enter(block: Block): { name: string; reader: Instruction; writer: Use | undefined }[] {
    const timeOf = (from: Block): number => this.#visits.get(from)?.time ?? -1;
    const from = block.predecessors.reduce((a, b) => (timeOf(b) > timeOf(a) ? b : a));
    const updates = phisOf(block)
      .filter((phi) => this.#names.has(phi))
      .map((phi) => [phi, timeOf(from) < 0 ? undefined : this.#writerOf(incomingValue(phi, from))] as const);
    for (const [phi, writer] of updates) this.#writers.set(phi, writer);
    return block.instructions
      .filter(({ op }) => op !== "phi")
      .flatMap((reader) =>
        reader.operands.flatMap((value: Value) => {
          const name = this.#names.get(value);
          return name === undefined ? [] : [{ name, reader, writer: this.#writers.get(value) }];
        }),
      );
  }

  /** @param run Undefined if the block is in no point. */
  leave(block: Block, run: BlockRun | undefined): void {
    this.#visits.set(block, { time: this.#time++, run });
  }

  /** Forgets who wrote what, because iterations were skipped. */
  forget(): void {
    this.#writers.clear();
    this.#visits.clear();
  }

  #writerOf(value: Value): Use | undefined {
    if (this.#names.has(value)) return this.#writers.get(value);
    return value.kind === "instruction" ? this.#visits.get(value.block)?.run?.(value) : undefined;
  }
}
