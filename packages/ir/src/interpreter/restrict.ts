import { type Pointer, type Provenance, undefinedBehaviour } from "./data";

interface Use {
  readonly offset: bigint;
  readonly bytes: bigint;
  readonly writes: boolean;
}

/**
 * The promise of one `noalias` argument for one call: no byte that is written is reached both through
 * a pointer based on the argument and through another.
 */
export class NoAliasPromise implements Provenance {
  readonly outer: Provenance | "unknown" | undefined;
  /** The argument, marked so that everything derived from it is recognised. */
  readonly pointer: Pointer;
  readonly #through: Use[] = [];
  readonly #around: Use[] = [];

  constructor(
    readonly name: string,
    { object, offset, basedOn }: Pointer,
  ) {
    this.outer = basedOn;
    this.pointer = { object, offset, basedOn: this };
  }

  record({ object, offset, basedOn }: Pointer, bytes: bigint, writes: boolean): void {
    if (object !== this.pointer.object) return;
    let source = basedOn;
    while (typeof source === "object" && source !== this) source = source.outer;
    if (source !== "unknown") (source ? this.#through : this.#around).push({ offset, bytes, writes });
  }

  check(): void {
    if (this.#around.length === 0) return;
    const written = new Map<bigint, boolean>();
    for (const { offset, bytes, writes } of this.#through) {
      for (let at = offset; at < offset + bytes; at++) written.set(at, writes || written.get(at) === true);
    }
    for (const { offset, bytes, writes } of this.#around) {
      for (let at = offset; at < offset + bytes; at++) {
        if (written.has(at) && (writes || written.get(at))) {
          undefinedBehaviour(`memory of the restrict pointer ${this.name} is also reached another way`);
        }
      }
    }
  }
}
