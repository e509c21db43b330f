// What Fortran guarantees of the storage behind a descriptor (Fortran 2018, 8.5.17, 9.7.1 and 15.5.2.13). An allocatable owns
// its storage, so a variable and all that it owns form a tree. A pointer leads only into the tree of a target.
import { constantOffset, type Pointee, type Value } from "@x/ir";
import type { MemoryObject } from "./objects";

/** An object, as the variable or the pointer's target that it belongs to, and the descriptors on the way from there. */
interface Lineage {
  readonly root: MemoryObject;
  readonly steps: readonly Pointee[];
}

type Apartness = "distinct objects" | "restrict";

const MAX_STEPS = 16;

function pointeeOf(value: Value): Pointee | undefined {
  return value.kind === "instruction" && value.op === "load" ? value.pointee : undefined;
}

/**
 * Whether an object is known to be a target. In code that is inlined it isn't: a callee may point to its dummy
 * argument, although the caller's variable is no target.
 */
function isPointedTo({ value }: MemoryObject): boolean {
  return (
    pointeeOf(value)?.kind === "target" &&
    value.kind === "instruction" &&
    value.block.inlinedFrom === undefined
  );
}

function associationOf({ value, kind }: MemoryObject): "exclusive" | "target" | undefined {
  if (value.kind === "argument") return kind === "restrict" ? "exclusive" : "target";
  return value.kind === "global" || (value.kind === "instruction" && value.op === "alloca")
    ? value.association
    : undefined;
}

/** Whether a view is loaded from an argument of this function. What an inlined callee sees may be any part of anything. */
function isOwnView(load: Value): boolean {
  let address = (load as { operands: Value[] }).operands[0]!;
  while ("op" in address && address.op === "getelementptr" && constantOffset(address) !== undefined)
    address = address.operands[0];
  return address.kind === "argument" && address.attributes.describes === true;
}

function lineageOf(object: MemoryObject): Lineage | undefined {
  const steps: Pointee[] = [];
  for (let root = object; steps.length < MAX_STEPS; ) {
    const pointee = pointeeOf(root.value);
    // A compiler's temporary may be a shallow copy of any variable.
    if (pointee === undefined || pointee.kind === "target")
      return isPointedTo(root) || associationOf(root) !== undefined ? { root, steps } : undefined;
    const [owner, other] = root.holders?.() ?? [];
    if (owner === undefined || other !== undefined || (pointee.kind === "view" && !isOwnView(root.value)))
      return undefined;
    steps.unshift(pointee);
    root = owner;
  }
  return undefined;
}

/**
 * Why two objects are apart, if at least one is behind a descriptor. `restrict` says nothing about two reads.
 * @param ofVariables The same question about two objects that no descriptor leads to.
 */
export function whyUnassociated(
  a: MemoryObject,
  b: MemoryObject,
  ofVariables: (a: MemoryObject, b: MemoryObject) => string | undefined,
): Apartness | undefined {
  const [ours, theirs] = [pointeeOf(a.value), pointeeOf(b.value)];
  const isOwned = ours?.kind === "owned";
  if (isOwned && (b.kind === "local" || b.kind === "global")) return "distinct objects";
  if (isOwned && theirs?.kind === "owned" && !ours.isKept && !theirs.isKept && areNamedApart(ours, theirs))
    return "distinct objects";
  // A dummy argument that is a target may be associated with nothing else that is written, unless that is a target too.
  if (ours === undefined)
    return a.kind === "argument" && b.kind === "global" && associationOf(b) === "exclusive"
      ? "restrict"
      : undefined;
  const [first, second] = [lineageOf(a), lineageOf(b)];
  if (first === undefined || second === undefined) return undefined;
  const steps = [...first.steps, ...second.steps];
  const isView = steps.some(({ kind }) => kind === "view");
  const hasExclusiveRoot = [first, second].some(({ root }) => associationOf(root) === "exclusive");
  if (!hasExclusiveRoot && steps.some(({ isKept }) => isKept)) return undefined;
  if (first.root === second.root) {
    // One load in a loop may lead to an object and then to a part of it.
    if (isPointedTo(first.root)) return undefined;
    const differ =
      first.steps.length !== second.steps.length ||
      first.steps.some((step, k) => areNamedApart(step, second.steps[k]!));
    return differ ? (isView ? "restrict" : "distinct objects") : undefined;
  }
  if ([first, second].some(({ root }) => isPointedTo(root) || root.kind === "argument"))
    return hasExclusiveRoot ? "restrict" : undefined;
  const reason = ofVariables(first.root, second.root);
  if (reason === undefined) return undefined;
  return isView || first.root.kind === "restrict" || second.root.kind === "restrict"
    ? "restrict"
    : "distinct objects";
}

function areNamedApart(a: Pointee, b: Pointee): boolean {
  return a.name !== undefined && b.name !== undefined && a.name !== b.name;
}
