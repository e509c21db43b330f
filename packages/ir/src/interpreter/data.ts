import type { AliasTag } from "../model/debug";
import type { Type } from "../model/types";
import type { Value } from "../model/values";

/**
 * Poison. It also stands for `undef` and for bytes that were never written, which can only make the
 * interpreter reject a defined run, never accept an undefined one.
 */
export const POISON: unique symbol = Symbol("poison");

/** What an SSA value holds. Integers are sign-extended, as constants are. An aggregate lists its members. */
export type Datum = bigint | number | Pointer | typeof POISON | readonly Datum[];

/** A place in one object. The address is `object.base + offset`. */
export interface Pointer {
  readonly object: Allocation;
  readonly offset: bigint;
  /** The innermost `noalias` argument that it is based on; `unknown` once it has been an integer. */
  readonly basedOn?: Provenance | "unknown";
}

/** One `noalias` argument of one call. */
export interface Provenance {
  readonly outer: Provenance | "unknown" | undefined;
}

/** One object in memory. */
export interface Allocation {
  /** A `buffer` is the caller's, and reaches as far as needed on both sides of its base. */
  readonly kind: "buffer" | "stack" | "global" | "heap" | "null";
  readonly name: string;
  /** The `alloca`, global, function, `byval` argument or allocating call. */
  readonly origin: Value | undefined;
  readonly base: bigint;
  readonly size: bigint | undefined;
  /** How many times its lifetime has started anew. Each time makes it another object. */
  generation: number;
  alive: boolean;
}

/** What one store left in memory. Each of its bytes refers to it. */
export interface Stored {
  readonly datum: Datum;
  readonly type: Type;
  readonly offset: bigint;
  readonly tag: AliasTag | undefined;
}

/** Ends a run early. */
export class Stop extends Error {
  constructor(
    readonly kind: "undefined" | "unsupported" | "out-of-steps",
    reason: string,
  ) {
    super(reason);
  }
}

export function undefinedBehaviour(reason: string): never {
  throw new Stop("undefined", reason);
}

export function unsupported(what: string): never {
  throw new Stop("unsupported", `${what} is not modelled`);
}

/** The integer that a pointer converts to. */
export function addressOf({ object, offset }: Pointer): bigint {
  return BigInt.asUintN(64, object.base + offset);
}

/** The types and offsets of the members of a struct, array or vector. */
export function membersOf(type: Type): { type: Type; offset: bigint }[] | undefined {
  if (type.kind === "struct")
    return type.fields.map((field, k) => ({ type: field, offset: type.offsets[k]! }));
  if (type.kind !== "array" && type.kind !== "vector") return undefined;
  const { element, length } = type;
  if (type.kind === "vector" && element.size * length !== type.storeSize) unsupported(type.text);
  return Array.from({ length: Number(length) }, (_, k) => ({
    type: element,
    offset: BigInt(k) * element.size,
  }));
}

/** A scalar's bits, as an unsigned integer. */
export function toBits(datum: bigint | number | Pointer, type: Type): bigint {
  if (typeof datum === "bigint") return BigInt.asUintN(type.kind === "int" ? type.bits : 64, datum);
  if (typeof datum !== "number") return addressOf(datum);
  const view = new DataView(new ArrayBuffer(8));
  if (type.text === "float") view.setFloat32(4, datum);
  else if (type.text === "double") view.setFloat64(0, datum);
  else unsupported(type.text);
  return view.getBigUint64(0);
}

/** The integer or floating-point number with these bits. */
export function fromBits(bits: bigint, type: Type): bigint | number {
  if (type.kind === "int") return BigInt.asIntN(type.bits, bits);
  const view = new DataView(new ArrayBuffer(8));
  view.setBigUint64(0, bits);
  return type.text === "float"
    ? view.getFloat32(4)
    : type.text === "double"
      ? view.getFloat64(0)
      : unsupported(type.text);
}
