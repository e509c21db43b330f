import type { Polynomial } from "@x/base";
import type { Terms } from "@x/domain";
import { type FunctionEffects, tagsForbidRead } from "@x/effects";
import { storageFieldOf, vectorFieldOf } from "@x/effects/internal";
import type { Value } from "@x/ir";
import type { Region } from "../nest";
import type { IrAccess } from "./accesses";

/** The vector into whose storage an access goes, if its pointer is loaded in the state of memory that the loop sees. */
function vectorOf(
  { origin, base }: IrAccess,
  terms: Terms,
): { base: Polynomial; offset: Polynomial; address: Value } | undefined {
  const field = storageFieldOf(origin);
  const definition = field && base.degree === 1 ? terms.get(base.variables()[0]!).definition : undefined;
  if (definition?.kind !== "apply") return undefined;
  const [holder, offset] = definition.operands as [Polynomial, Polynomial];
  return {
    base: holder,
    offset: offset.minus(field!.offset),
    address: (origin as { operands: Value[] }).operands[0]!,
  };
}

/** Whether what `std::vector` guarantees keeps two accesses apart in one run of a loop. */
export function areApartByVector(
  a: IrAccess,
  b: IrAccess,
  { terms, loop }: Pick<Region, "terms" | "loop">,
  effects: FunctionEffects,
): boolean {
  if (storageFieldOf(a.origin) === undefined && storageFieldOf(b.origin) === undefined) return false;
  const [first, second] = [vectorOf(a, terms), vectorOf(b, terms)];
  // Its storage holds only its elements: no pointer of a vector that has another type, and not the vector itself.
  const isOutside = (element: IrAccess, vector: typeof first, other: IrAccess): boolean => {
    const field = storageFieldOf(element.origin);
    if (field !== undefined && vectorFieldOf(other.tag) !== undefined && tagsForbidRead(element, other))
      return true;
    return field?.isOnHeap === true && vector?.base.equals(other.base) === true && isFixed(other.base);
  };
  const isFixed = (part: Polynomial): boolean => loop !== undefined && !terms.variesIn(part, loop);
  if (isOutside(a, first, b) || isOutside(b, second, a)) return true;
  if (first === undefined || second === undefined) return false;
  // Two vectors never share storage. What changes in a loop may be equal in two of its iterations.
  if (first.base.equals(second.base)) {
    const isOnePlace = [first.base, first.offset].every(isFixed);
    return isOnePlace && (first.offset.minus(second.offset).constant ?? 0n) !== 0n;
  }
  const alias = effects.alias(first.address, second.address);
  return alias.kind === "disjoint" && alias.reason !== "restrict" && alias.reason !== "constant memory";
}
