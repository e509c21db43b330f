import { entryOf } from "@x/base";
import {
  calledFunction,
  dominatorTree,
  type GlobalVariable,
  type Instruction,
  type IrFunction,
  isCall,
  type Value,
} from "@x/ir";
import { MARKERS } from "./directives/directive";
import { variablesIn } from "./lower/addresses";
import { constantOf } from "./lower/extents";
import { calleeName } from "./lower/frame";
import type { Unit } from "./unit";

/** What the code of a marked module may do outside all parallel regions. */
export class SerialCode {
  readonly #instructions = new Map<IrFunction, readonly Instruction[]>();
  readonly #assigned = new Map<GlobalVariable, boolean>();

  constructor(readonly unit: Unit) {}

  /** Whether it may assign a variable, by name or through its address. */
  maySet(variable: GlobalVariable): boolean {
    const { module, options } = this.unit;
    return entryOf(this.#assigned, variable, () => {
      if (variable.linkage !== "internal" && !options.hasNoOtherCallers?.(variable.name)) return true;
      if (variable.initializer() === undefined) return true;
      return [...module.mayMention(variable)].some(
        (user) =>
          user.kind !== "function" || (this.#assigns(user, variable) && this.#mayRun(user, new Set())),
      );
    });
  }

  #assigns(fn: IrFunction, variable: GlobalVariable): boolean {
    const addresses = new Set<Value>();
    const isAddress = (value: Value) => addresses.has(value) || variablesIn(value).includes(variable);
    return this.#outsideTeams(fn).some((each) => {
      if (each.op === "load" || !each.operands.some(isAddress)) return false;
      const isDerived =
        each.op === "getelementptr" ||
        each.op === "bitcast" ||
        calleeName(each)?.startsWith("llvm.threadlocal");
      if (isDerived) addresses.add(each);
      return !isDerived && calleeName(each) !== MARKERS.item;
    });
  }

  #mayRun(fn: IrFunction, seen: Set<IrFunction>): boolean {
    if (seen.has(fn)) return false;
    seen.add(fn);
    const callsIt = (each: Instruction) => isCall(each) && calledFunction(each) === fn;
    return (
      this.unit
        .callersOf(fn)
        ?.some((caller) => this.#outsideTeams(caller).some(callsIt) && this.#mayRun(caller, seen)) ?? true
    );
  }

  #outsideTeams(fn: IrFunction): readonly Instruction[] {
    return entryOf(this.#instructions, fn, () => {
      const body = fn.body()!;
      const dominators = dominatorTree(body);
      const starts = [...fn.calls()]
        .filter(
          (call) =>
            calleeName(call) === MARKERS.directive &&
            this.unit.directives[constantOf(call.operands[1])!]!.leaves.includes("parallel"),
        )
        .map(({ block }) => block.successors[1]!);
      return body.blocks
        .filter(
          (block) =>
            dominators.contains(block) && !starts.some((start) => dominators.dominates(start, block)),
        )
        .flatMap(({ instructions }) => instructions);
    });
  }
}
