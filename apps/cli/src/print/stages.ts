import type { Instruction, IrFunction } from "@x/ir";

/** A long result comes in pieces. `compiled` is the function as clang gave it, if it did. */
type Printer = (
  fn: IrFunction,
  textOf: (instruction: Instruction) => string,
  compiled?: IrFunction,
) => string | Iterable<string>;

/** A stage is loaded only when it is asked for. */
export const PRINTERS = {
  scev: async () => (await import("@x/scev/ir")).printScalarEvolution,
  delinearize: async () => (await import("@x/delinearize/ir")).printDelinearization,
  da: async (): Promise<Printer> => {
    const { printDependences } = await import("@x/dependence/ir");
    return (fn, textOf) => printDependences(fn, textOf);
  },
  scops: async () => (await import("./scops")).printFunctionScops,
} satisfies Record<string, () => Promise<Printer>>;

export type Stage = keyof typeof PRINTERS;
