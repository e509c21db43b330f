// Fortran's types as `DebugType`s. An array is an array of its columns, so its last dimension is the outermost.
import type { FortranSymbol } from "@x/flang";
import type { DebugMember, DebugType } from "@x/ir";
import { offsetOf } from "./descriptors";

/** One dimension of a declaration. */
export interface Extent {
  readonly length: number | undefined;
  readonly lower: bigint | undefined;
}

/** @param extents In the source's order. */
export function arrayType(innermost: DebugType, extents: readonly Extent[]): DebugType {
  return extents.reduce((element: DebugType, { length, lower }): DebugType => {
    const bytes = length !== undefined && element.bytes !== undefined ? length * element.bytes : undefined;
    return { kind: "array", name: "", bytes, element, length, lower };
  }, innermost);
}

export function memberOf(name: string, offset: number, type: DebugType): DebugMember {
  const sizeBits = 8 * (type.bytes ?? 0);
  return { name, isBase: false, isBitField: false, access: "public", offsetBits: 8 * offset, sizeBits, type };
}

/** A descriptor. Its address has no name of its own, and its bounds are named as `Language` reads them. */
export function descriptorType(
  array: DebugType,
  rank: number,
  descriptor: "assumed" | "deferred",
): DebugType {
  const address: DebugType = { kind: "pointer", name: "", bytes: 8, reference: true, pointee: array };
  const bound: DebugType = {
    kind: "integer",
    name: "integer(kind=8)",
    bytes: 8,
    signed: true,
    boolean: false,
  };
  const bounds = Array.from({ length: rank }, (_, k) => [
    // The descriptor of an assumed-shape array has its caller's lower bounds.
    memberOf(
      `lbound:${k + 1}`,
      Number(offsetOf("lower", k)),
      descriptor === "assumed" ? { ...bound, kind: "other" } : bound,
    ),
    memberOf(`size:${k + 1}`, Number(offsetOf("extent", k)), bound),
  ]);
  const members = [memberOf("", 0, address), ...bounds.flat()];
  return {
    kind: "struct",
    name: "",
    bytes: Number(offsetOf("lower", rank)),
    union: false,
    descriptor,
    members,
  };
}

/** The type of a variable in a common block or an equivalence. One that is not made of numbers is `other`. */
export function typeOfSymbol({ type: name = "", shape = [], bytes, attributes }: FortranSymbol): DebugType {
  const [, kind, size] = /^(integer|logical|real)\((\d+)\)$/.exec(name) ?? [];
  const bounds = shape.map((each) => /^(-?\d+):(-?\d+)$/.exec(each));
  if (bounds.includes(null) || attributes.includes("pointer")) return { kind: "other", name, bytes };
  const extents = bounds.map((each) => ({
    lower: BigInt(each![1]!),
    length: Math.max(+each![2]! - +each![1]! + 1, 0),
  }));
  const base = {
    name,
    bytes:
      Number(size) || (bytes ?? 0) / extents.reduce((count, { length }) => count * length, 1) || undefined,
  };
  if (kind === undefined) return arrayType({ ...base, kind: "other" }, extents);
  return arrayType(
    kind === "real"
      ? { ...base, kind: "float" }
      : { ...base, kind: "integer", signed: true, boolean: kind === "logical" },
    extents,
  );
}
