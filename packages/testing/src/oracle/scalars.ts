import {
  type Allocation,
  addressOf,
  type Block,
  calledFunction,
  type Datum,
  type Instruction,
  type IrFunction,
  type Iteration,
  lifetimeMarker,
  POISON,
  type Pointer,
  stripCasts,
  type TracedAccess,
  type Type,
  usersOf,
  type Value,
} from "@x/ir";
import { declarationsOf } from "./scopes";

/** A local that is only loaded and stored whole, or passed to a function that could be inlined. */
export interface ScalarSlot {
  readonly slot: Instruction;
  readonly type: Type;
  /** Undefined for the compiler's own, such as the slot for the result. */
  readonly name: string | undefined;
}

export function scalarSlots(fn: IrFunction): Map<Value, ScalarSlot> {
  const body = fn.body()!;
  const users = usersOf(body);
  const declarations = declarationsOf(fn);
  const isMarker = (user: Instruction): boolean =>
    lifetimeMarker(user) !== undefined || (user.op === "bitcast" && users(user).every(isMarker));
  const slots = new Map<Value, ScalarSlot>();
  for (const slot of body.blocks[0]!.instructions) {
    if (slot.op !== "alloca" || !/int|float|pointer/.test(slot.allocated.kind)) continue;
    const isWhole = (user: Instruction) =>
      (user.op === "load" || (user.op === "store" && user.operands[1] !== slot)) &&
      BigInt(user.bytes) === slot.allocated.storeSize;
    if (
      !users(slot).every(
        (user) => isWhole(user) || isMarker(user) || (user.op === "call" && calledFunction(user)?.defined),
      )
    )
      continue;
    const name = declarations.find(({ value }) => stripCasts(value) === slot)?.variable.name;
    slots.set(slot, { slot, type: slot.allocated, name });
  }
  return slots;
}

/** Counters of nests up to three deep are polynomials of at most this degree. */
const MAX_DEGREE = 3;

/** Whether the values that a scalar had in successive iterations could be those of a closed form. */
export function looksPolynomial(samples: readonly Datum[], type: Type): boolean {
  if (type.kind === "float" || samples.includes(POISON)) return false;
  let values = samples.map((datum) => (typeof datum === "bigint" ? datum : addressOf(datum as Pointer)));
  for (let order = 0; order <= MAX_DEGREE; order++)
    values = values.slice(1).map((value, k) => value - values[k]!);
  return values.every((difference) => BigInt.asUintN(8 * Number(type.storeSize), difference) === 0n);
}

/** Notices exits that depend on data: on a load from memory whose address changes as the loop runs. */
export class ExitWatch {
  /** For each load, its latest access and the latest one before that to another address. */
  readonly #loads = new Map<Value, { now: TracedAccess; elsewhere: TracedAccess | undefined }>();
  /** The last store to each scalar. */
  readonly #stores = new Map<Allocation["origin"], Instruction>();
  #decision: Instruction | undefined;

  access(now: TracedAccess, isScalar: boolean): void {
    if (now.kind === "write" && isScalar) this.#stores.set(now.object.origin, now.instruction);
    if (now.kind === "write" || isScalar) return;
    const before = this.#loads.get(now.instruction);
    const moved = before && (before.now.object !== now.object || before.now.offset !== now.offset);
    this.#loads.set(now.instruction, { now, elsewhere: moved ? before.now : before?.elsewhere });
  }

  /** Only `br` decides: a `switch` that follows it merely routes control through clean-ups. */
  jump(from: Block): void {
    const last = from.instructions.at(-1)!;
    if (last.op === "br" && last.operands.length > 0) this.#decision = last;
  }

  /** Whether the branch that has just ended this run read such a load. */
  dependsOnData(last: Iteration): boolean {
    const { loop } = last.run;
    const slice = new Set<Value>(last.index > 0 ? this.#decision?.operands : []);
    for (const value of slice) {
      if (value.kind !== "instruction" || !loop.contains(value.block)) continue;
      for (let at = this.#loads.get(value)?.elsewhere?.iteration; at; at = at.run.outer) {
        if (at.run === last.run) return true;
      }
      const store = value.op === "load" ? this.#stores.get(value.operands[0]) : undefined;
      for (const operand of store ? [store] : value.operands) slice.add(operand);
    }
    return false;
  }
}
