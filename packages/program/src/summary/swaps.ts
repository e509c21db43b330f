import {
  type Block,
  type Instruction,
  type InstructionOf,
  isCall,
  lifetimeMarker,
  type Store,
  type Value,
} from "@x/ir";
import { rootOf } from "./references";

const MAX_DEPTH = 8;

const COMPUTING: ReadonlySet<string> = new Set([
  "getelementptr",
  "sext",
  "zext",
  "trunc",
  "add",
  "sub",
  "mul",
  "load",
]);

/** Whether two values are computed in the same way from the same values, and through the same loads. */
export function areWrittenAlike(a: Value, b: Value, depth = 0): boolean {
  if (a === b) return true;
  if (a.type !== b.type || depth > MAX_DEPTH) return false;
  if (a.kind === "int" && b.kind === "int") return a.value === b.value;
  if (!("op" in a && "op" in b) || a.op !== b.op || !COMPUTING.has(a.op)) return false;
  if (a.operands.length !== b.operands.length) return false;
  if (a.op === "getelementptr" && b.op === "getelementptr") {
    const sizeOf = (step: (typeof a.steps)[number]) => (step.kind === "field" ? step.offset : step.stride);
    if (a.steps.some((step, k) => step.kind !== b.steps[k]!.kind || sizeOf(step) !== sizeOf(b.steps[k]!)))
      return false;
  }
  return a.operands.every((operand, k) => areWrittenAlike(operand, b.operands[k]!, depth + 1));
}

/** The loads that an address is computed from. */
function loadsIn(value: Value, depth = 0): Instruction[] {
  if (value.kind !== "instruction" || !COMPUTING.has(value.op) || depth > MAX_DEPTH) return [];
  const inner = value.operands.flatMap((operand) => loadsIn(operand, depth + 1));
  return value.op === "load" ? [value, ...inner] : inner;
}

/** The stores of a block that exchange two elements of one array: `t = a[i]; a[i] = a[j]; a[j] = t`. */
export function swapsIn({ instructions }: Block): Instruction[] {
  const writes = instructions.filter(
    (each) => each.op === "store" || each.op === "opaque" || (isCall(each) && !lifetimeMarker(each)),
  );
  const swaps: Instruction[] = [];
  for (let k = 0; k + 1 < writes.length; k++) {
    const [first, second] = [writes[k]!, writes[k + 1]!];
    if (first.op !== "store" || second.op !== "store" || !isSwap(first, second, writes[k - 1]?.id ?? -1))
      continue;
    swaps.push(first, second);
    k++;
  }
  return swaps;
}

/** @param since The last write before the two. */
function isSwap(first: InstructionOf<Store>, second: InstructionOf<Store>, since: number): boolean {
  const [[p, fromQ], [q, fromP]] = [first.operands, second.operands];
  const isRecent = (load: Instruction): boolean => load.block === first.block && load.id > since;
  const reads = (value: Value, address: Value): boolean => {
    if (value.kind !== "instruction" || value.op !== "load" || !isRecent(value) || value.id > first.id)
      return false;
    // The two addresses are equal if whatever they load again is recent, and is not of the kind that is exchanged.
    const [before, after] = [loadsIn(value.operands[0]), loadsIn(address)];
    const isUnchanged = (load: Instruction): boolean =>
      isRecent(load) &&
      (load.type !== value.type || (load.type.kind === "pointer" && loadsIn(load.operands[0]!).length === 0));
    const again = [
      ...before.filter((load) => !after.includes(load)),
      ...after.filter((load) => !before.includes(load)),
    ];
    return areWrittenAlike(value.operands[0], address) && again.every(isUnchanged);
  };
  const [left, right] = [rootOf(p), rootOf(q)];
  const isSameArray =
    left === right ||
    (areWrittenAlike(left, right) && [left, right].flatMap((each) => loadsIn(each)).every(isRecent));
  return fromP.type === fromQ.type && isSameArray && reads(fromQ, q) && reads(fromP, p);
}
