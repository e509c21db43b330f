import type { Node } from "@x/source";

/** Why a nest is left as it is. It unwinds to {@link unlessRefused}, and is no `Error` because it is common. */
export class Refusal {
  constructor(
    readonly reason: string,
    /** What stands in the way. */
    readonly node?: Node,
  ) {}
}

export function refuse(reason: string, node?: Node): never {
  throw new Refusal(reason, node);
}

export function unlessRefused<T>(work: () => T): T | Refusal {
  try {
    return work();
  } catch (error) {
    if (error instanceof Refusal) return error;
    throw error;
  }
}
