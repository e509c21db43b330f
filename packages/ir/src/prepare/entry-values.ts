import type { DominatorTree } from "../flow/dominators";
import type { Loop } from "../flow/loops";
import { isInStatement } from "../flow/statement";
import type { Block, Value } from "../model/values";
import type { LocalEvent } from "./history";
import type { Local } from "./locals";

/** What is known of one promoted local. */
interface Changes {
  /** Its events other than reads. */
  readonly byBlock: Map<Block, LocalEvent[]>;
  readonly onEntry: Map<Loop, Value | undefined>;
}

/** Finds what promoted locals hold just before loops. */
export class EntryValues {
  readonly #changes = new Map<Local, Changes>();

  /** `events` is indexed by block id. */
  constructor(
    blocks: readonly Block[],
    events: readonly (readonly LocalEvent[])[],
    private readonly dominators: DominatorTree,
  ) {
    for (const block of blocks) {
      for (const event of events[block.id]!) {
        if (event.kind === "read") continue;
        if (!this.#changes.has(event.local))
          this.#changes.set(event.local, { byBlock: new Map(), onEntry: new Map() });
        const { byBlock } = this.#changes.get(event.local)!;
        if (!byBlock.get(block)?.push(event)) byBlock.set(block, [event]);
      }
    }
  }

  /** The value that every path into the loop leaves in the local, if they agree. */
  of(local: Local, loop: Loop): Value | undefined {
    const changes = this.#changes.get(local);
    if (!changes) return undefined;
    if (!changes.onEntry.has(loop)) changes.onEntry.set(loop, this.#search(changes.byBlock, loop));
    return changes.onEntry.get(loop);
  }

  #search(changes: Changes["byBlock"], loop: Loop): Value | undefined {
    // The first clause of a `for` runs before the header, but is part of the statement.
    const isInClause = ({ kind, position }: LocalEvent) => kind === "write" && isInStatement(position, loop);
    const isSetByClause = () =>
      [...changes].some(([block, events]) => !loop.contains(block) && events.some(isInClause));
    let found: Value | undefined;
    const reached = new Set(this.#starts(changes, loop));
    for (const block of reached) {
      const events = changes.get(block);
      const last = events?.findLast((event) => !isInClause(event));
      if (last) {
        if (!last.value || (found && found !== last.value)) return undefined;
        if (last.kind === "merge" && !events!.some(isInClause) && isSetByClause()) return undefined;
        found = last.value;
      } else {
        if (block.predecessors.length === 0) return undefined;
        for (const from of block.predecessors) reached.add(from);
      }
    }
    return found;
  }

  /**
   * Where the walk back from the loop begins. If all changes are in blocks that dominate it, every path passes
   * the deepest of those last, which spares the walk through a long function.
   */
  #starts(changes: Changes["byBlock"], loop: Loop): Block[] {
    const { dominators } = this;
    let deepest: Block | undefined;
    for (const block of changes.keys()) {
      if (block === loop.header || !dominators.dominates(block, loop.header))
        return loop.header.predecessors.filter((from) => !loop.contains(from));
      if (!deepest || dominators.dominates(deepest, block)) deepest = block;
    }
    return [deepest!];
  }
}
