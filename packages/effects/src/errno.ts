import type { Block, Body, Instruction, IrFunction, Module, Value } from "@x/ir";
import { Formats } from "./formats";

/** The variable itself, and the functions by which C libraries give its address. */
const NAMES: readonly string[] = ["errno", "__errno_location", "__errno", "__error", "_errno", "___errno"];

/** The library functions that print the message for `errno`. */
const REPORTERS: readonly string[] = ["perror", "err", "verr", "warn", "vwarn"];

/** Whether an operand is `errno`, or the function that locates it. */
export function isErrno(value: Value): boolean {
  return (value.kind === "global" || value.kind === "function") && NAMES.includes(value.name);
}

function isReporter(value: Value): boolean {
  return value.kind === "function" && !value.defined && REPORTERS.includes(value.name);
}

function instructionsIn(blocks: readonly Block[]): Instruction[] {
  return blocks.flatMap(({ instructions }) => instructions);
}

/** Finds the code of one module that could see a change of `errno`. */
export class ErrnoUsers {
  /** Functions that neither use it nor lead to one that does. */
  readonly #indifferent = new Set<IrFunction>();

  readonly #formats = new Formats();
  #hasUsers: boolean | undefined;

  /** The blocks of a body in which it matters: all if the body uses it, else those that lead to a call that does. */
  sensitiveBlocks({ function: { module }, blocks }: Body): ReadonlySet<Block> {
    this.#hasUsers ??= this.#mayUse(module);
    if (!this.#hasUsers) return new Set();
    const isUse = (each: Instruction): boolean =>
      each.operands.some(isErrno) || this.#formats.isSavedBy(each);
    if (instructionsIn(blocks).some(isUse)) return new Set(blocks);
    const found = new Set(blocks.filter(({ instructions }) => this.#leadsToUse(instructions)));
    for (const { predecessors } of found) for (const from of predecessors) found.add(from);
    return found;
  }

  #mayUse(module: Module): boolean {
    return [...NAMES, ...REPORTERS].some((name) => module.symbol(name)) || this.#formats.mayOccurIn(module);
  }

  #leadsToUse(start: readonly Instruction[]): boolean {
    const reached = new Set<IrFunction>();
    const uses = (instruction: Instruction): boolean => {
      for (const value of instruction.operands) {
        if (isErrno(value) || isReporter(value)) return true;
        if (value.kind === "function" && value.defined && !this.#indifferent.has(value)) reached.add(value);
      }
      return this.#formats.mentionsErrno(instruction);
    };
    if (start.some((instruction) => uses(instruction) || this.#formats.isUnknownIn(instruction))) return true;
    for (const fn of reached) if (instructionsIn(fn.body()!.blocks).some(uses)) return true;
    for (const fn of reached) this.#indifferent.add(fn);
    return false;
  }
}
