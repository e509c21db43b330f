import { entryOf } from "@x/base";
import type { Block, Loop } from "@x/ir";
import { atomsOf, toSum } from "../sums";
import { fixedWork, GUESSED, repeatedWork } from "../work";
import type { Control } from "./control";
import type { Extents } from "./extents";
import type { Work } from "./types";

/** How often the blocks of a function run in one call. */
export class Frequencies {
  readonly #loops = new Map<Loop, Work>();

  constructor(
    private readonly control: Control,
    private readonly extents: () => Extents,
  ) {}

  of(block: Block): Work {
    const { loops, dominators } = this.control.prepared;
    const loop = loops.loopOf(block);
    const times = loop ? entryOf(this.#loops, loop, () => this.#iterationsOf(loop)) : fixedWork(1);
    const isCertain = loop
      ? loop.latches.every((latch) => dominators.dominates(block, latch))
      : this.control.isCertain(block);
    return isCertain ? times : { ...times, least: 0 };
  }

  #iterationsOf(loop: Loop): Work {
    const extents = this.extents();
    const { exact, symbolicMax } = extents.evolution.backedgeCount(loop);
    const estimate = symbolicMax && toSum(extents.bound(symbolicMax.integer, "high", loop.latches[0]!));
    const least = exact?.integer.kind === "constant" ? Number(exact.integer.value) : 0;
    const isNamed = estimate !== undefined && atomsOf(estimate).every(({ kind }) => kind === "argument");
    const count = isNamed ? { least, estimate, isBounded: true } : { ...GUESSED, least };
    return repeatedWork(loop.preheader ? this.of(loop.preheader) : GUESSED, count);
  }
}
