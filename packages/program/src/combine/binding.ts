// Says a callee's touches in terms of its caller's parameters.

import { MAX_PARTS } from "../summary/parameters";
import type { OwnArgument } from "../summary/types";
import {
  type Atom,
  add,
  type Bounds,
  constantOf,
  exactly,
  isExact,
  partsOf,
  type Sum,
  substitute,
  toSum,
  variableOf,
  type Wrapped,
} from "../sums";
import type { Section } from "../touches";

/** A pointer into one of some objects, at `offset` if it is known. */
type Pointer = OwnArgument & { kind: "pointer" };

/** The arguments of one call. */
export class Binding {
  constructor(private readonly values: readonly OwnArgument[]) {}

  /** Undefined for a loaded pointer that the caller has no name for. */
  pointer(atom: Atom): Pointer | undefined {
    const value = this.#passed(atom);
    if (value !== undefined || atom.kind === "argument") return value?.kind === "pointer" ? value : undefined;
    const base = atom.kind === "load" ? this.#loaded(atom) : atom;
    return base && { kind: "pointer", bases: [base], offset: exactly([]), strays: [] };
  }

  section({ start, end }: Section, offset: Bounds): Section | undefined {
    const [low, high] = [this.sum(start, "low"), this.sum(end, "high")];
    const [first, last] = [low && add(low, offset.low), high && add(high, offset.high)];
    return first && last && { start: first, end: last };
  }

  sum(sum: Sum, side: keyof Bounds): Sum | undefined {
    return substitute(sum, side, (atom) => this.#integer(atom));
  }

  /** Whether the sum has one value in all runs of the call. */
  isExact(sum: Sum): boolean {
    const [low, high] = [this.sum(sum, "low"), this.sum(sum, "high")];
    return low !== undefined && high !== undefined && isExact({ low, high });
  }

  /** An argument, or what the caller has put into a local whose address it passes. */
  #passed(atom: Atom): OwnArgument | undefined {
    if (atom.kind === "argument") return this.values[atom.index];
    const local =
      atom.kind === "load" && atom.from.kind === "argument" ? this.values[atom.from.index] : undefined;
    if (atom.kind !== "load" || local?.kind !== "pointer") return undefined;
    return local.contents?.find(
      ({ offset, bytes }) => offset === constantOf(atom.offset) && bytes === atom.bytes,
    )?.value;
  }

  #integer(atom: Atom): Bounds | undefined {
    const value = this.#passed(atom);
    if (value?.kind === "integer")
      return "isUnsigned" in atom && atom.isUnsigned ? value.unsigned : value.signed;
    const named =
      atom.kind === "load" ? this.#loaded(atom) : atom.kind === "wrapped" ? this.#wrapped(atom) : undefined;
    const sum = named && toSum(variableOf(named));
    return sum && exactly(sum);
  }

  #wrapped(atom: Wrapped): Atom | undefined {
    const bound = this.isExact(atom.sum) ? { ...atom, sum: this.sum(atom.sum, "low")! } : undefined;
    return bound && partsOf(bound).length <= MAX_PARTS ? bound : undefined;
  }

  #loaded(atom: Atom & { kind: "load" }): Atom | undefined {
    const from = this.pointer(atom.from);
    if (!from?.offset || !isExact(from.offset) || !this.isExact(atom.offset)) return undefined;
    const offset = add(from.offset.low, this.sum(atom.offset, "low")!);
    const loaded = offset && { ...atom, from: from.bases[0]!, offset };
    return loaded && partsOf(loaded).length <= MAX_PARTS ? loaded : undefined;
  }
}
