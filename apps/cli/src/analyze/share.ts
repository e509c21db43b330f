import type { Module } from "@x/ir";
import { withMembers } from "../with-members";

/** One thread's part of a module that several read. Each takes the next function that nobody has. */
export class Share {
  private place = -1;
  private ticket = -1;

  /** @param next In shared memory: the place, among the chosen functions, of the next one to take. */
  constructor(private readonly next: Int32Array) {}

  /** Every thread asks once for each chosen function, in the same order. */
  takesNext(): boolean {
    if (this.ticket < ++this.place) this.ticket = Atomics.add(this.next, 0, 1);
    return this.ticket === this.place;
  }
}

/** The module with its longest functions first, so that no thread is left alone with one of them at the end. */
export function longestFirst(module: Module): Module {
  const starts = module.functions.map(({ irLine }) => irLine);
  // Nothing tells where the last one ends.
  const measured = module.functions.map((fn, at) => ({
    fn,
    lines: (starts[at + 1] ?? Number.MAX_VALUE) - starts[at]!,
  }));
  return withMembers(module, { functions: measured.sort((a, b) => b.lines - a.lines).map(({ fn }) => fn) });
}
