import type { IrFunction, Module } from "@x/ir";
import type { FunctionOptions } from "./analyze";
import { nameOf } from "./outline";

/** What is known of a function before its body is read. */
export interface FunctionIdentity {
  readonly name: string;
  readonly linkageName: string;
  /** Where debug information says that it is defined. */
  readonly file: string | undefined;
}

/** What to analyse in a module, and how hard to try. */
export interface ModuleOptions extends FunctionOptions {
  /** Chooses the functions, in order and each just before its turn. By default all are analysed. */
  only?(fn: FunctionIdentity): boolean;
}

/** Whether a function may have loops of the user's, and the options choose it. */
export function isChosen(fn: IrFunction, { only }: ModuleOptions): boolean {
  if (!fn.mayHaveLoops() || fn.subprogram()?.artificial) return false;
  return only?.({ name: nameOf(fn), linkageName: fn.name, file: fn.subprogram()?.file.name }) ?? true;
}

/** The functions that may have loops, and that the options choose. */
export function chosenFunctions(module: Module, options: ModuleOptions): IrFunction[] {
  return module.functions.filter((fn) => isChosen(fn, options));
}
