import type { Loop } from "../flow/loops";
import type { SourcePosition } from "../model/debug";
import type { Phi } from "../model/operations";
import type { Block, InstructionOf, Value } from "../model/values";
import type { Local } from "./locals";

/** Something that happens to a promoted local. */
export interface LocalEvent {
  /** `start` and `end` bound its lifetime; `merge` is its phi; `bind` is a debug record of its value. */
  readonly kind: "read" | "write" | "start" | "end" | "merge" | "bind";
  readonly local: Local;
  /** What it holds after a `write`, `merge` or `bind`, if that value still exists. */
  readonly value: Value | undefined;
  readonly position: SourcePosition | undefined;
}

/** How one loop uses a promoted local. */
export interface ScalarUse {
  readonly local: Local;
  /** Its lifetime starts anew in each iteration that uses it. */
  readonly declaredInside: boolean;
  readonly written: boolean;
  /** Every iteration that goes round again has written it. */
  readonly alwaysWritten: boolean;
  /** Some path through an iteration reads what it held when the iteration began. */
  readonly readBeforeWritten: boolean;
  /** Some path from an exit reads what it held there. */
  readonly liveAfter: boolean;
  /** Whether some path from the start of a block reads what it holds there. */
  isLiveAt(block: Block): boolean;
  /** Its phi at the header. */
  readonly phi: InstructionOf<Phi> | undefined;
  /** The first write in the loop. */
  readonly write: SourcePosition | undefined;
  /** A read that makes `readBeforeWritten` true. */
  readonly read: SourcePosition | undefined;
  /** The source's reads or writes of it in the loop. They include those that leave no instruction, such as `s = 0` and `s = s`. */
  accesses(kind: "read" | "write"): ScalarAccess[];
}

/** A read or write of a promoted local, as the source has it. */
export interface ScalarAccess {
  readonly block: Block;
  /** What a write assigns, if that value still exists. */
  readonly value: Value | undefined;
  readonly position: SourcePosition | undefined;
}

type Timeline = Map<Block, LocalEvent[]>;

function defines({ kind }: LocalEvent): boolean {
  return kind === "write" || kind === "start" || kind === "end";
}

/** The read, if any, that sees what the local held on entry to a block with these events. */
function exposedRead(events: readonly LocalEvent[] | undefined): LocalEvent | undefined {
  const first = events?.find((event) => event.kind === "read" || defines(event));
  return first?.kind === "read" ? first : undefined;
}

/** Answers questions on promoted locals from the events of each block. */
export class History {
  private readonly timelines = new Map<Local, Timeline>();
  private readonly liveBlocks = new Map<Local, Set<Block>>();

  /** `events` is indexed by block id. */
  constructor(
    blocks: readonly Block[],
    private readonly events: readonly (readonly LocalEvent[])[],
  ) {
    for (const block of blocks) {
      for (const event of events[block.id]!) {
        let timeline = this.timelines.get(event.local);
        if (!timeline) {
          timeline = new Map();
          this.timelines.set(event.local, timeline);
        }
        if (!timeline.get(block)?.push(event)) timeline.set(block, [event]);
      }
    }
  }

  scalarsOf(loop: Loop): ScalarUse[] {
    const inLoop = new Map<Local, LocalEvent[]>();
    for (const block of loop.blocks) {
      for (const event of this.events[block.id]!) {
        if (!inLoop.get(event.local)?.push(event)) inLoop.set(event.local, [event]);
      }
    }
    const uses: ScalarUse[] = [];
    for (const [local, events] of inLoop) {
      const write = events.find(({ kind }) => kind === "write");
      if (!write && !events.some(({ kind }) => kind === "read")) continue;
      const timeline = this.timelines.get(local)!;
      const live = this.liveIn(local);
      const liveAfter = loop.exits.some(({ to }) => live.has(to));
      if (local.artificial && !liveAfter && !live.has(loop.header)) continue;
      const read = live.has(loop.header) ? firstExposedRead(timeline, loop, live) : undefined;
      const phi = timeline.get(loop.header)?.find(({ kind }) => kind === "merge")?.value;
      uses.push({
        local,
        declaredInside: !live.has(loop.header) && events.some(({ kind }) => kind === "start"),
        written: write !== undefined,
        alwaysWritten: write !== undefined && isAlwaysWritten(timeline, loop),
        readBeforeWritten: read !== undefined,
        liveAfter,
        isLiveAt: (block) => live.has(block),
        phi: phi as InstructionOf<Phi> | undefined,
        write: write?.position,
        read: read?.position,
        accesses: (kind) =>
          loop.blocks.flatMap((block) =>
            (timeline.get(block) ?? []).flatMap(({ kind: own, value, position }) =>
              own === kind ? { block, value, position } : [],
            ),
          ),
      });
    }
    return uses;
  }

  /** The blocks on entry to which the local's value may still be read. */
  private liveIn(local: Local): Set<Block> {
    let live = this.liveBlocks.get(local);
    if (live) return live;
    const timeline = this.timelines.get(local)!;
    live = new Set();
    for (const [block, events] of timeline) if (exposedRead(events)) live.add(block);
    for (const block of live) {
      for (const from of block.predecessors) if (!timeline.get(from)?.some(defines)) live.add(from);
    }
    this.liveBlocks.set(local, live);
    return live;
  }
}

function firstExposedRead(timeline: Timeline, loop: Loop, live: ReadonlySet<Block>): LocalEvent | undefined {
  const reached = new Set([loop.header]);
  for (const block of reached) {
    const read = exposedRead(timeline.get(block));
    if (read) return read;
    for (const next of block.successors) if (loop.contains(next) && live.has(next)) reached.add(next);
  }
  return undefined;
}

function isAlwaysWritten(timeline: Timeline, loop: Loop): boolean {
  const reached = new Set([loop.header]);
  for (const block of reached) {
    if (timeline.get(block)?.some(({ kind }) => kind === "write")) continue;
    for (const next of block.successors) {
      if (next === loop.header) return false;
      if (loop.contains(next)) reached.add(next);
    }
  }
  return true;
}
