import { type Block, createInstruction, type Instruction, type Value } from "@x/ir";

/** Gives two values the same key if they are computed in the same way from the same variables. */
export class ValueNumbers {
  readonly #keys = new Map<Value, number>();
  readonly #numbers = new Map<string | Value, number>();

  of(value: Value): number {
    const key = this.#keys.get(value) ?? this.#find(value);
    this.#keys.set(value, key);
    return key;
  }

  #find(value: Value): number {
    let form: string | Value = value;
    if (value.kind === "int") form = `${value.type.text} ${value.value}`;
    else if ("op" in value && value.op !== "phi" && value.op !== "alloca") {
      if (value.op === "bitcast" && value.type.kind === "pointer") return this.of(value.operands[0]);
      const steps = value.op === "getelementptr" ? value.steps : [];
      const scales = steps.map((step) => (step.kind === "field" ? step.offset : step.stride));
      form = `${value.op} ${value.type.text} ${scales} ${value.operands.map((each) => this.of(each))}`;
    }
    const number = this.#numbers.get(form) ?? this.#numbers.size;
    this.#numbers.set(form, number);
    return number;
  }
}

/** The variables, local or global, that an operand mentions. */
export function variablesIn(operand: Value): Value[] {
  if (operand.kind === "expression") return operand.operands.flatMap(variablesIn);
  return operand.kind === "global" || (operand.kind === "instruction" && operand.op === "alloca")
    ? [operand]
    : [];
}

/** Replaces operands throughout some blocks. A constant expression that changes becomes instructions. */
export function replaceOperands(
  blocks: readonly Block[],
  replacement: (value: Value) => Value | undefined,
): void {
  for (const block of blocks) {
    for (const user of [...block.instructions]) {
      const replace = (value: Value, at: number): Value => {
        const direct = replacement(value);
        if (direct !== undefined || value.kind !== "expression") return direct ?? value;
        const operands = value.operands.map((each) => replace(each, at));
        if (operands.every((each, k) => each === value.operands[k])) return value;
        const home = user.op === "phi" ? user.incoming[at]! : block;
        const operation = { ...value, operands } as Parameters<typeof createInstruction>[0];
        const made: Instruction = createInstruction(
          operation,
          "",
          value.type,
          value.flags,
          home,
          user.position,
          0,
        );
        home.instructions.splice(user.op === "phi" ? -1 : home.instructions.indexOf(user), 0, made);
        return made;
      };
      const { operands } = user;
      for (let at = 0; at < operands.length; at++) operands[at] = replace(operands[at]!, at);
    }
  }
}
