import type { IrFunction, Module } from "@x/ir";
import { functionsOf, loadOne } from "../input/load";
import type { InputOptions } from "../input/options";
import { harmlessLines } from "../output/terminal";

export type Stage = "scev" | "delinearize" | "da" | "scops";

export interface PrintOptions extends InputOptions {
  readonly function?: readonly string[];
}

type Printer = (fn: IrFunction, module: Module) => string;

const PRINTERS: Partial<Record<Stage, () => Promise<Printer>>> = {};

export async function runPrint(stage: Stage, path: string, options: PrintOptions): Promise<void> {
  const [loaded, print] = await Promise.all([loadOne(path, options), PRINTERS[stage]!()]);
  for (const fn of functionsOf(loaded, options.function))
    process.stdout.write(harmlessLines(print(fn, loaded.module)));
}
