import type { InstructionOf, Loop as IrLoop, Phi, Value } from "@x/ir";
import { compareConstants } from "../reason/predicate";
import type { Analysis } from "./analysis";
import type { Test } from "./conditions";
import { armsOf } from "./inductions";
import { type Computed, isComputed, shiftAmount, widthOf } from "./operations";

/** A phi that is shifted, or divided, in every iteration. */
export interface ShiftRecurrence {
  readonly start: Value;
  readonly shift: Computed;
}

export function shiftRecurrence(analysis: Analysis, phi: InstructionOf<Phi>): ShiftRecurrence | undefined {
  const loop = analysis.code.loops.loopOf(phi.block);
  if (loop?.header !== phi.block) return undefined;
  const { entries, backedges } = armsOf(analysis, phi, loop);
  const [shift] = backedges;
  if (entries.length !== 1 || shift === undefined || !isComputed(shift) || shift.operands[0] !== phi)
    return undefined;
  const isShift = ["shl", "lshr", "ashr", "udiv", "sdiv"].includes(shift.op);
  return isShift && backedges.every((value) => value === shift) ? { start: entries[0]!, shift } : undefined;
}

function losesABit(shift: Computed): boolean {
  const by = shift.operands[1];
  if (shift.op === "udiv" || shift.op === "sdiv") return by?.kind === "int" && by.value > 1n;
  return (shiftAmount(shift) ?? 0n) > 0n;
}

/** After as many shifts as it has bits a value is 0, or −1 if it keeps its sign. The test must fail there. */
export function boundByShifts(
  analysis: Analysis,
  loop: IrLoop,
  { predicate, left, right }: Test,
): bigint | undefined {
  if (right.kind !== "int" || left.kind !== "instruction") return undefined;
  const phi = left.op === "phi" ? left : left.operands[0];
  if (phi?.kind !== "instruction" || phi.op !== "phi" || phi.block !== loop.header) return undefined;
  const recurrence = shiftRecurrence(analysis, phi);
  if (recurrence === undefined || !losesABit(recurrence.shift)) return undefined;
  if (left !== phi && !(left.op === recurrence.shift.op && losesABit(left))) return undefined;

  const width = widthOf(phi);
  const ends = [0n];
  if (recurrence.shift.op === "ashr") {
    const start = analysis.use(recurrence.start, "machine", loop.header);
    const { min, max } = analysis.guards.onEntry(loop.header).range(start, "signed");
    if (min < 0n) ends.splice(0, max < 0n ? 1 : 0, -1n);
  }
  return ends.some((end) => compareConstants(predicate, end, right.value, width)) ? undefined : BigInt(width);
}
