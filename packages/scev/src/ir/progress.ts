import { type Instruction, type Loop as IrLoop, isCall } from "@x/ir";
import type { Guarantees } from "../count/limit";
import type { Analysis } from "./analysis";
import { intrinsicOf } from "./operations";

/** Intrinsics that return, and at most touch ordinary memory, whatever attributes a file gives them. */
const QUIET_INTRINSICS =
  /^(assume|lifetime\.|expect|[su](add|sub|mul)\.|[su](min|max)$|abs$|ct(pop|lz|tz)$|vscale$)/;

/** Whether control may never reach the next instruction. */
export function mayNotContinue(instruction: Instruction): boolean {
  if (instruction.op === "store") return instruction.volatile;
  if (instruction.op === "opaque") return !instruction.pure;
  if (!isCall(instruction)) return false;
  const { flags } = instruction.attributes;
  return (
    !(flags.has("willreturn") && flags.has("nounwind")) &&
    !QUIET_INTRINSICS.test(intrinsicOf(instruction) ?? "")
  );
}

/** Whether it may interact with the environment, which lets a `mustprogress` loop run for ever. */
function mayMakeProgress(instruction: Instruction): boolean {
  if (instruction.op === "load" || instruction.op === "store")
    return instruction.volatile || instruction.atomic;
  if (!isCall(instruction)) return false;
  const name = intrinsicOf(instruction) ?? "";
  if (QUIET_INTRINSICS.test(name)) return false;
  if (/^mem(cpy|move|set)$/.test(name)) {
    const isVolatile = instruction.operands[4];
    return isVolatile?.kind !== "int" || isVolatile.value !== 0n;
  }
  return Object.values(instruction.attributes.memory).some(
    (access) => access === "write" || access === "readwrite",
  );
}

function anyInstruction(loop: IrLoop, test: (instruction: Instruction) => boolean): boolean {
  return loop.blocks.some(({ instructions }) => instructions.some(test));
}

/** Precondition: the loop has one exit, and every instruction in it continues. */
function mustEnd({ code }: Analysis, loop: IrLoop): boolean {
  if (code.body.function.attributes.flags.has("willreturn")) return true;
  return loop.mustProgress && !anyInstruction(loop, mayMakeProgress);
}

function innerLoopsEnd(analysis: Analysis, loop: IrLoop): boolean {
  return loop.children.every(
    (inner) =>
      mustEnd(analysis, inner) ||
      (analysis.counts.get(inner).symbolicMax !== undefined && innerLoopsEnd(analysis, inner)),
  );
}

/** For the test of a loop's only exit. */
export function guaranteesOf(analysis: Analysis, loop: IrLoop): Guarantees {
  let isClosed: boolean | undefined;
  const closed = (): boolean => {
    isClosed ??= !anyInstruction(loop, mayNotContinue) && analysis.mayEndOtherwise?.(loop) !== true;
    return isClosed;
  };
  return {
    isOnlyExit: () =>
      closed() && (mustEnd(analysis, loop) || (!loop.hasIrreducible && innerLoopsEnd(analysis, loop))),
    mustBeTaken: () => closed() && mustEnd(analysis, loop),
  };
}
