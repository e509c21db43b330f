import type { Type } from "./model/types";
import type { Instruction, Value } from "./model/values";
import { isCall } from "./queries";

/** A scalar that lies some bytes into an object. */
export interface StoredValue {
  readonly offset: number;
  readonly value: Value;
}

/** The bytes before a member of a struct or array value. */
function offsetInAggregate(aggregate: Type, path: readonly number[]): bigint {
  let type = aggregate;
  let offset = 0n;
  for (const index of path) {
    if (type.kind === "struct") [offset, type] = [offset + type.offsets[index]!, type.fields[index]!];
    else if (type.kind === "array")
      [offset, type] = [offset + BigInt(index) * type.element.size, type.element];
  }
  return offset;
}

/** The scalars that a value is known to be made of. */
export function scalarsIn(value: Value, offset = 0): StoredValue[] {
  const at = (path: readonly number[]): number => offset + Number(offsetInAggregate(value.type, path));
  if (value.kind === "aggregate") return value.elements.flatMap((each, k) => scalarsIn(each, at([k])));
  if (value.type.kind !== "struct" && value.type.kind !== "array") return [{ offset, value }];
  if (value.kind !== "instruction" || value.op !== "insertvalue") return [];
  const [rest, member] = value.operands;
  const start = at(value.path);
  const isKept = (each: StoredValue): boolean =>
    each.offset < start || each.offset >= start + Number(member.type.size);
  return [...scalarsIn(member, start), ...scalarsIn(rest, offset).filter(isKept)];
}

/** What a local holds when its address is passed to a call, if it has been stored just before, as Fortran's arguments are. */
export function storedBefore(call: Instruction, pointer: Value): StoredValue[] {
  if (pointer.kind !== "instruction" || pointer.op !== "alloca") return [];
  const { instructions } = call.block;
  for (let at = instructions.indexOf(call) - 1; at >= 0; at--) {
    const earlier = instructions[at]!;
    if (isCall(earlier) || earlier.op === "opaque") return [];
    if (earlier.op !== "store") continue;
    const [address, value] = earlier.operands;
    if (address === pointer) return earlier.volatile || earlier.atomic ? [] : scalarsIn(value);
    if (address.kind !== "instruction" || address.op !== "alloca") return [];
  }
  return [];
}
