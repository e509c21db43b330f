import type { Type } from "../model/types";
import type { Constant, GlobalVariable, Instruction } from "../model/values";
import { type Datum, membersOf, POISON, type Pointer, Stop, undefinedBehaviour, unsupported } from "./data";
import type { Iteration, RunOptions } from "./events";
import { Memory } from "./memory";
import { computation, zeroOf } from "./operations";
import type { NoAliasPromise } from "./restrict";

/** The state of one run that all its calls share. */
export class Machine {
  readonly memory: Memory;
  readonly limit: number;
  /** Those of the calls in progress. */
  readonly promises: NoAliasPromise[] = [];
  steps = 0;
  instruction: Instruction | undefined;
  iteration: Iteration | undefined;

  constructor(readonly options: RunOptions) {
    this.memory = options.memory ?? new Memory();
    this.limit = options.steps ?? 1_000_000;
  }

  spend(steps: number): void {
    this.steps += steps;
    if (this.steps > this.limit) throw new Stop("out-of-steps", `reached the limit of ${this.limit} steps`);
  }

  /** Checks that the current instruction may make this access, and reports it. */
  access(kind: "read" | "write", datum: Datum, bytes: bigint, align = 1): Pointer {
    if (datum === POISON) undefinedBehaviour("the address is poison");
    const pointer = datum as Pointer;
    const { object, offset } = pointer;
    if (!object.alive) undefinedBehaviour(`${object.name} is used after its lifetime`);
    if (
      object.size === undefined
        ? object.kind === "global" && offset < 0n
        : offset < 0n || offset + bytes > object.size
    ) {
      undefinedBehaviour(`offset ${offset} is outside ${object.name}`);
    }
    if (offset !== 0n && align > 1 && (object.base + offset) % BigInt(align) !== 0n) {
      undefinedBehaviour(`offset ${offset} of ${object.name} is misaligned`);
    }
    if (kind === "write" && object.origin?.kind === "global" && object.origin.constant) {
      undefinedBehaviour(`${object.name} is constant`);
    }
    for (const promise of this.promises) promise.record(pointer, bytes, kind === "write");
    const { generation } = object;
    this.options.access?.({
      instruction: this.instruction!,
      kind,
      object,
      generation,
      offset,
      bytes,
      iteration: this.iteration,
    });
    return pointer;
  }

  constant(value: Constant): Datum {
    switch (value.kind) {
      case "int":
      case "float":
        return value.value;
      case "null":
      case "zero":
        return zeroOf(value.type, this.memory);
      case "undef":
      case "poison":
        return POISON;
      case "unknown":
        return unsupported(`a constant of type ${value.type.text}`);
      case "aggregate":
        return value.elements.map((element) => this.constant(element));
      case "expression": {
        const operands = value.operands.map((operand) => this.constant(operand as Constant));
        return computation(value, [...operands.keys()])(operands, this.memory);
      }
      case "alias":
        return this.constant(value.aliasee());
      case "function":
        return this.memory.symbol(value) ?? this.memory.allocate("global", value.name, value, 0n);
      case "global":
        return this.memory.symbol(value) ?? this.#allocateGlobal(value);
    }
  }

  #allocateGlobal(global: GlobalVariable): Pointer {
    const { memory } = this;
    const initializer =
      global.constant || this.options.globals !== "arbitrary" ? global.initializer() : undefined;
    const size = global.defined || global.valueType.size > 0n ? global.valueType.size : undefined;
    const zeros = (_: Pointer, type: Type) => zeroOf(type, memory);
    const pointer = memory.allocate(
      "global",
      global.name,
      global,
      size,
      initializer ? zeros : memory.initial,
    );
    if (initializer) this.#initialize(pointer, initializer);
    return pointer;
  }

  #initialize({ object, offset }: Pointer, value: Constant): void {
    if (value.kind === "aggregate") {
      for (const [k, member] of membersOf(value.type)!.entries()) {
        this.#initialize({ object, offset: offset + member.offset }, value.elements[k]!);
      }
    } else if (value.kind !== "zero") this.memory.store({ object, offset }, value.type, this.constant(value));
  }
}

/** The address of a global in this memory, for a caller that wants to point into it or fill it before a run. */
export function addressOfGlobal(
  global: GlobalVariable,
  options: RunOptions & { readonly memory: Memory },
): Pointer {
  return new Machine(options).constant(global) as Pointer;
}
