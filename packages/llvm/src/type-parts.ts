import type { Type } from "@x/ir";

/** A vector's element type, or the type itself. */
export function scalarOf(type: Type): Type {
  return type.kind === "vector" ? type.element : type;
}

/** Undefined if the type has no such field or element. */
export function memberType(type: Type, index: number): Type | undefined {
  if (type.kind === "struct") return type.fields[index];
  return "element" in type && index < type.length ? type.element : undefined;
}
