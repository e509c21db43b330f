import type { GlobalSymbol, Type } from "@x/ir";
import { type Linkage, LOCAL } from "./types";

export function linkageOf({ linkage, interposable }: GlobalSymbol): Linkage {
  if (interposable) return "replaceable";
  if (linkage === "internal" || linkage === "private") return "local";
  return linkage.endsWith("_odr") || linkage === "available_externally" ? "inline" : "external";
}

/** A symbol's name in a summary. */
export function nameOf(symbol: GlobalSymbol): string {
  return linkageOf(symbol) === "local" ? LOCAL + symbol.name : symbol.name;
}

/** Whether a mangled name belongs to the C++ library. */
export function isStandard(name: string): boolean {
  return /^\0?_Z[NKZ]*(S[tabsiod]|9__gnu_cxx)/.test(name);
}

export function holdsPointers(type: Type): boolean {
  if (type.kind === "struct") return type.fields.some(holdsPointers);
  return type.kind === "array" || type.kind === "vector"
    ? holdsPointers(type.element)
    : type.kind === "pointer";
}
