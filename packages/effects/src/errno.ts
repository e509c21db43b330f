import type { Block, Body, IrFunction, Value } from "@x/ir";

/** The variable itself, and the functions by which C libraries give its address. */
const NAMES: readonly string[] = ["errno", "__errno_location", "__errno", "__error", "_errno", "___errno"];

/** The library functions that print the message for `errno`. */
const REPORTERS: readonly string[] = ["perror", "err", "verr", "warn", "vwarn"];

/** Whether an operand is `errno`, or the function that locates it. */
export function isErrno(value: Value): boolean {
  return (value.kind === "global" || value.kind === "function") && NAMES.includes(value.name);
}

function observesErrno(value: Value): boolean {
  return isErrno(value) || (value.kind === "function" && !value.defined && REPORTERS.includes(value.name));
}

function operandsIn(blocks: Iterable<Block>): Value[] {
  return [...blocks].flatMap(({ instructions }) => instructions.flatMap(({ operands }): Value[] => operands));
}

/** Finds the code of one module that could see a change of `errno`. */
export class ErrnoUsers {
  /** Functions that neither use it nor lead to one that does. */
  readonly #indifferent = new Set<IrFunction>();

  /** The blocks of a body in which it matters: all if the body uses it, else those that lead to a callee that does. */
  sensitiveBlocks({ function: { module }, blocks }: Body): ReadonlySet<Block> {
    if (![...NAMES, ...REPORTERS].some((name) => module.symbol(name))) return new Set();
    if (operandsIn(blocks).some(isErrno)) return new Set(blocks);
    const found = new Set(blocks.filter((block) => this.#leadsToUse(operandsIn([block]))));
    for (const { predecessors } of found) for (const from of predecessors) found.add(from);
    return found;
  }

  #leadsToUse(operands: readonly Value[]): boolean {
    const reached = new Set<IrFunction>();
    const reach = (values: readonly Value[]): boolean => {
      for (const value of values)
        if (value.kind === "function" && value.defined && !this.#indifferent.has(value)) reached.add(value);
      return values.some(observesErrno);
    };
    if (reach(operands)) return true;
    for (const fn of reached) if (reach(operandsIn(fn.body()!.blocks))) return true;
    for (const fn of reached) this.#indifferent.add(fn);
    return false;
  }
}
