import type { DataLayout } from "../data-layout";
import type { Type } from "../model/types";
import type { Instruction } from "../model/values";
import type { Slot, SlotAccess } from "./slots";

/** A scalar at a byte offset. `path` leads to it within an aggregate value. */
export interface Piece {
  readonly offset: number;
  readonly bytes: number;
  readonly type: Type;
  readonly path: readonly number[];
  /** An integer that covers bytes of no known type. */
  readonly filler?: boolean;
}

/** The most scalars that one object is split into. */
export const MAX_PIECES = 32;
/** The most members that are looked at in one type. */
const MAX_MEMBERS = 1024;

export function isAggregate(type: Type): boolean {
  return type.kind === "struct" || type.kind === "array";
}

/** The scalars of a type that starts at `offset`, in order; undefined if there are too many. */
export function leavesOf(type: Type, offset: number): Piece[] | undefined {
  const leaves: Piece[] = [];
  let visited = 0;
  const visit = (part: Type, at: number, path: number[]): boolean => {
    if (++visited > MAX_MEMBERS) return false;
    if (part.kind === "struct")
      return part.fields.every((field, k) => visit(field, at + Number(part.offsets[k]), [...path, k]));
    if (part.kind !== "array")
      return leaves.push({ offset: at, bytes: Number(part.storeSize), type: part, path }) > 0;
    for (let k = 0; k < part.length; k++) {
      if (!visit(part.element, at + k * Number(part.element.size), [...path, k])) return false;
    }
    return true;
  };
  return visit(type, offset, []) ? leaves : undefined;
}

/** The type that a load or a store moves. Undefined for a bulk copy. */
export function accessedType(instruction: Instruction): Type | undefined {
  if (instruction.op === "load") return instruction.type;
  return instruction.op === "store" ? instruction.operands[1].type : undefined;
}

/** Whether a `bitcast` can stand for storing one type and loading the other. */
function isInterchangeable(a: Type, b: Type): boolean {
  const isNumber = (type: Type) => type.kind === "int" || type.kind === "float";
  return a === b || (isNumber(a) && isNumber(b) && "bits" in a && "bits" in b && a.bits === b.bits);
}

/**
 * Disjoint scalars such that each access to the slot covers whole ones, in order; undefined if there are none.
 * Loads and stores come first. What only bulk copies touch takes the declared members, and integers for the rest.
 * The accesses in `asBulk` count as bulk copies.
 */
export function partition(
  { alloca, accesses }: Slot,
  layout: DataLayout,
  asBulk?: ReadonlySet<SlotAccess>,
): Piece[] | undefined {
  const pieces: Piece[] = [];
  const overlapping = (offset: number, bytes: number) =>
    pieces.find((piece) => piece.offset < offset + bytes && offset < piece.offset + piece.bytes);
  const bulk: SlotAccess[] = [];
  for (const access of accesses) {
    const { instruction, offset, bytes } = access;
    const type = asBulk?.has(access) ? undefined : accessedType(instruction);
    const other = overlapping(offset, bytes);
    if (!type) bulk.push(access);
    else if (isAggregate(type)) return undefined;
    else if (!other) pieces.push({ offset, bytes, type, path: [] });
    else if (other.offset !== offset || !isInterchangeable(other.type, type)) return undefined;
  }

  const cuts = bulk.flatMap(({ offset, bytes }) => [offset, offset + bytes]);
  const isCut = (offset: number, bytes: number) => cuts.some((cut) => offset < cut && cut < offset + bytes);
  if (pieces.some(({ offset, bytes }) => isCut(offset, bytes))) return undefined;
  const declared =
    bulk.length > 0 ? (leavesOf(alloca.allocated, 0) ?? []).filter(({ bytes }) => bytes > 1) : [];
  for (const range of bulk) {
    for (let offset = range.offset; offset < range.offset + range.bytes; ) {
      let piece = overlapping(offset, 1);
      if (!piece) {
        const isFree = (bytes: number) => !overlapping(offset, bytes) && !isCut(offset, bytes);
        const member = declared.find(
          (leaf) => leaf.offset === offset && fillsItsBytes(leaf) && isFree(leaf.bytes),
        );
        const bytes = [8, 4, 2, 1].find((size) => offset % size === 0 && isFree(size))!;
        piece = member ?? { offset, bytes, type: layout.int(8 * bytes), path: [], filler: true };
        pieces.push(piece);
      }
      if (!fillsItsBytes(piece)) return undefined;
      offset += piece.bytes;
    }
  }
  return pieces.length <= MAX_PIECES ? pieces.sort((a, b) => a.offset - b.offset) : undefined;
}

/** Whether loading and storing the piece copies all its bytes, as an `i1` would not. */
function fillsItsBytes({ type, bytes }: Piece): boolean {
  return "bits" in type && type.bits === 8 * bytes;
}
