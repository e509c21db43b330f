import { InputError } from "@x/base";
import type { IrFunction, Module } from "@x/ir";
import { releaseBody } from "@x/llvm";
import type { FunctionIdentity } from "@x/loop-report";

/** Asked once for each function, in the module's order, just before it would be analysed. */
export type Choice = (fn: FunctionIdentity) => boolean;

/** The same choice, which also frees each chosen function's body once its turn is over. */
export function releasingBodies(module: Module, isChosen: Choice): Choice {
  let last: IrFunction | undefined;
  return (fn) => {
    if (!isChosen(fn)) return false;
    if (last) releaseBody(last);
    last = module.symbol(fn.linkageName) as IrFunction;
    return true;
  };
}

/** Analyses the chosen functions. If that fails on valid input, only the function at fault is lost. */
export function isolatingFailures<Result>(
  analyze: (only: Choice) => Result[],
  isChosen: Choice,
  onFailure: (error: unknown, fn: FunctionIdentity) => void,
): Result[] {
  const decided = new Map<string, boolean>();
  for (;;) {
    let current: FunctionIdentity | undefined;
    try {
      return analyze((fn) => {
        const isTaken = decided.get(fn.linkageName) ?? isChosen(fn);
        decided.set(fn.linkageName, isTaken);
        current = isTaken ? fn : undefined;
        return isTaken;
      });
    } catch (error) {
      if (error instanceof InputError || current === undefined) throw error;
      decided.set(current.linkageName, false);
      onFailure(error, current);
    }
  }
}
