import { InputError } from "@x/base";
import type { FunctionIdentity, FunctionReport } from "@x/loop-report";

/** Asked once for each function, in the module's order, just before it would be analysed. */
export type Choice = (fn: FunctionIdentity) => boolean;

/** Analyses the chosen functions. If that fails on valid input, only the function at fault is lost. */
export function isolatingFailures(
  analyze: (only: Choice) => FunctionReport[],
  isChosen: Choice,
  onFailure: (error: unknown, fn: FunctionIdentity) => void,
): FunctionReport[] {
  const decided = new Map<string, boolean>();
  for (;;) {
    let current: FunctionIdentity | undefined;
    try {
      return analyze((fn) => {
        const isTaken = decided.get(fn.linkageName) ?? isChosen(fn);
        decided.set(fn.linkageName, isTaken);
        current = isTaken ? fn : undefined;
        return isTaken;
      });
    } catch (error) {
      if (error instanceof InputError || current === undefined) throw error;
      decided.set(current.linkageName, false);
      onFailure(error, current);
    }
  }
}

/** One thread's part of a module that several read. Each takes the next function that nobody has. */
export class Share {
  /** The place among all chosen functions of each that this thread took, by linkage name. */
  readonly places = new Map<string, number>();
  private place = -1;
  private ticket = -1;

  /** @param next In shared memory: the place of the next function to take. */
  constructor(private readonly next: Int32Array) {}

  takes({ linkageName }: FunctionIdentity): boolean {
    if (this.ticket < ++this.place) this.ticket = Atomics.add(this.next, 0, 1);
    if (this.ticket === this.place) this.places.set(linkageName, this.place);
    return this.ticket === this.place;
  }
}
