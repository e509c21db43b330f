import { once } from "node:events";
import { functionsOf } from "@x/driver";
import { formatInstruction, type Instruction, type IrFunction, promoteLocals } from "@x/ir";
import { instructionText } from "@x/llvm";
import type { InputOptions } from "../input/options";
import { loadOne } from "../input/project";
import { harmlessLines } from "../output/terminal";
import { PRINTERS, type Stage } from "./stages";
import { withMembers } from "./with-members";

export interface PrintOptions extends InputOptions {
  readonly function?: readonly string[];
}

export async function runPrint(stage: Stage, path: string, options: PrintOptions): Promise<void> {
  const [loaded, print] = await Promise.all([
    loadOne(path, { ...options, asWritten: true }),
    PRINTERS[stage](),
  ]);
  const asWritten = (instruction: Instruction) => instructionText(loaded.module, instruction);
  for (const fn of functionsOf(loaded, options.function)) {
    const text =
      loaded.unit.kind === "ir" ? print(fn, asWritten) : print(promoted(fn), formatInstruction, fn);
    await write(typeof text === "string" ? [text] : text);
  }
}

/** Writes in batches, and waits for a slow reader, since the pairs of a large function may not fit in memory. */
async function write(pieces: Iterable<string>): Promise<void> {
  let batch = "";
  const flush = async () => {
    if (!process.stdout.write(harmlessLines(batch))) await once(process.stdout, "drain");
    batch = "";
  };
  for (const piece of pieces) {
    batch += piece;
    if (batch.length >= 1 << 16) await flush();
  }
  await flush();
}

/** The function with its locals in registers. A compiler keeps them all in memory, where no stage would see a recurrence. */
function promoted(fn: IrFunction): IrFunction {
  const { body } = promoteLocals(fn);
  return withMembers(fn, { body: () => body });
}
