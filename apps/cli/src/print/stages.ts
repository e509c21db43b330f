import type { Instruction, IrFunction } from "@x/ir";

/** A long result comes in pieces. */
type Printer = (fn: IrFunction, textOf: (instruction: Instruction) => string) => string | Iterable<string>;

/** A stage is loaded only when it is asked for. */
export const PRINTERS = {
  scev: async () => (await import("@x/scev/ir")).printScalarEvolution,
  delinearize: async () => (await import("@x/delinearize/ir")).printDelinearization,
  da: async () => (await import("@x/dependence/ir")).printDependences,
} satisfies Record<string, () => Promise<Printer>>;

export type Stage = keyof typeof PRINTERS;
