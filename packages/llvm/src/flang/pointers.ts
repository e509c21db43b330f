import { constantOffset, type StructType, type Type, type Value } from "@x/ir";

/** A pointer as a constant offset from another. */
export interface Location {
  readonly root: Value;
  readonly offset: bigint;
}

export function locationOf(pointer: Value): Location {
  let root = pointer;
  let offset = 0n;
  while ("op" in root && root.op === "getelementptr") {
    const step = constantOffset(root);
    if (step === undefined) break;
    offset += step;
    root = root.operands[0];
  }
  return { root, offset };
}

export function isSameLocation(a: Location, b: Location): boolean {
  return a.root === b.root && a.offset === b.offset;
}

/** What a pointer is computed from, whatever the subscripts. */
export function rootOf(pointer: Value): Value {
  let root = pointer;
  while ("op" in root && root.op === "getelementptr") root = root.operands[0];
  return root;
}

/** The rank of the arrays that a descriptor of this type describes. Undefined for any other type. */
export function rankOf(type: Type | undefined): number | undefined {
  if (type?.kind !== "struct" || !type.text.startsWith("{ ptr, i64, i32, i8, i8, i8, i8")) return undefined;
  const dimensions = type.fields[7];
  return dimensions?.kind === "array" ? Number(dimensions.length) : 0;
}

/** A descriptor inside an object, and the component that it is, if it is one. */
export interface Slot {
  readonly type: Type;
  readonly component?: { readonly owner: StructType; readonly offset: bigint };
}

/** The descriptor that starts at a pointer, as far as the IR's types tell. */
export function slotAt(pointer: Value): Slot | undefined {
  const last = "op" in pointer && pointer.op === "getelementptr" ? pointer.steps.at(-1) : undefined;
  if (last?.kind === "field") return slotIn(last.struct, last.offset);
  const { root, offset } = locationOf(pointer);
  if (root.kind === "global") return slotIn(root.valueType, offset);
  return root.kind === "instruction" && root.op === "alloca" ? slotIn(root.allocated, offset) : undefined;
}

function slotIn(type: Type, offset: bigint, component?: Slot["component"]): Slot | undefined {
  if (rankOf(type) !== undefined) return offset === 0n ? { type, component } : undefined;
  if (type.kind === "array" && type.element.size > 0n)
    return slotIn(type.element, offset % type.element.size);
  const field = type.kind === "struct" ? type.offsets.findLastIndex((start) => start <= offset) : -1;
  if (type.kind !== "struct" || field < 0) return undefined;
  return slotIn(type.fields[field]!, offset - type.offsets[field]!, {
    owner: type,
    offset: type.offsets[field]!,
  });
}
