import type { SourcePosition } from "../model/debug";
import type { Instruction } from "../model/values";
import { phisOf } from "../queries";
import type { Loop } from "./loops";

function isBefore(a: SourcePosition, b: SourcePosition): boolean {
  return a.line < b.line || (a.line === b.line && a.column < b.column);
}

/** Whether code belongs to the loop's statement in the source, as the first clause of a `for` does. */
export function isInStatement(
  position: SourcePosition | undefined,
  { position: start, metadata }: Loop,
): boolean {
  let own = position;
  while (own?.inlinedAt !== undefined && own.inlinedAt !== start?.inlinedAt) own = own.inlinedAt;
  if (own === undefined || start === undefined || isBefore(own, start)) return false;
  return metadata?.end === undefined || !isBefore(metadata.end, own);
}

/** The name of the instruction that steps the variable of a Fortran `do`. */
export const DO_STEP: string = "do.step";

/** The phi of a Fortran loop's `do` variable, once that is promoted. The loop's test is on a count, and not on that. */
export function doVariableOf({ header }: Loop): Instruction | undefined {
  return phisOf(header).find(({ operands }) =>
    operands.some((each) => each.kind === "instruction" && each.name === DO_STEP),
  );
}
