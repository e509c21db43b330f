import type { FunctionFacts } from "@x/dependence/ir";
import { tagsForbidRead } from "@x/effects";
import { type Block, type Instruction, type InstructionOf, type Load, terminator, type Value } from "@x/ir";
import type { Expr, Loop, Unknown } from "@x/scev";
import type { ScalarEvolution } from "@x/scev/ir";
import type { AffineRegion, Definition } from "../affine/region";
import { merge, type Validation, validate } from "../affine/validate";

/** A value that has no expression, such as a comparison of floating-point numbers. */
export interface Inexpressible {
  readonly kind: "invalid";
  readonly culprit: undefined;
  readonly reason: string;
}

const LOGICAL: ReadonlySet<string> = new Set(["and", "or", "xor", "select", "phi"]);

/** Validates the values of a function relative to some of its blocks. */
export class IrValidator implements AffineRegion {
  readonly #conditions = new Map<Value, Validation | Inexpressible>();

  constructor(
    readonly facts: FunctionFacts,
    readonly evolution: ScalarEvolution,
    readonly blocks: ReadonlySet<Block>,
  ) {}

  /** Whether the loop's header is among the blocks. */
  containsLoop(loop: Loop): boolean {
    return this.blocks.has(this.evolution.irLoopOf(loop).header);
  }

  /** What an unknown stands for. */
  definitionOf(unknown: Unknown): Definition {
    const value = this.evolution.valueOf(unknown);
    if (value.kind === "null") return { kind: "null" };
    if (value.kind === "undef" || value.kind === "poison") return { kind: "undef" };
    if (value.kind !== "instruction" || !this.blocks.has(value.block)) return { kind: "outside" };
    const [first, second] = value.operands.map((operand) =>
      this.evolution.expressionOf(operand, value.block),
    );
    if (first === undefined) return { kind: "inside" };
    switch (value.op) {
      case "load":
        return { kind: "load", address: first, isUnchanged: this.#isUnchanged(value) };
      case "inttoptr":
      case "ptrtoint":
        return { kind: "cast", operand: first };
      case "sdiv":
      case "srem":
      case "urem":
        return { kind: value.op, operands: [first, second!] };
      case "ashr": {
        const isShort = second?.kind === "constant" && second.value >= 0n && second.value < first.width - 1;
        return isShort
          ? { kind: "sdiv", operands: [first, first.context.constant(1n << second.value, first.width)] }
          : { kind: "inside" };
      }
      default:
        return { kind: "inside" };
    }
  }

  /** An expression that is used in a block. */
  expression(expr: Expr, at: Block): Validation {
    const loop = this.facts.prepared.loops.loopOf(at);
    return validate(expr, this, loop && this.evolution.loopOf(loop));
  }

  /** An integer or pointer that is used in a block. */
  value(value: Value, at: Block): Validation | Inexpressible {
    const expr = this.evolution.expressionOf(value, at);
    return expr === undefined
      ? { kind: "invalid", culprit: undefined, reason: "it is no integer" }
      : this.expression(expr, at);
  }

  /** What a block branches on. */
  branch(block: Block): Validation | Inexpressible {
    const [condition] = terminator(block).operands;
    return condition === undefined || block.successors.length < 2
      ? merge([])
      : this.condition(condition, block);
  }

  /** Comparisons, joined by logical operations or by the branches of `&&` and `||`. */
  condition(value: Value, at: Block): Validation | Inexpressible {
    const isOwn =
      value.kind === "instruction" &&
      this.blocks.has(value.block) &&
      value.type.kind === "int" &&
      value.type.bits === 1;
    if (!isOwn || !(this.facts.prepared.loops.loopOf(value.block)?.contains(at) ?? true))
      return this.value(value, at);
    if (!this.#conditions.has(value)) {
      // A cycle through a loop's header is judged as a recurrence.
      this.#conditions.set(value, this.value(value, at));
      this.#conditions.set(value, this.#logical(value));
    }
    return this.#conditions.get(value)!;
  }

  #logical(value: Instruction): Validation | Inexpressible {
    const { op, operands, block } = value;
    const { dominators, loops } = this.facts.prepared;
    if (op === "fcmp")
      return { kind: "invalid", culprit: undefined, reason: "it compares floating-point numbers" };
    if ((op !== "icmp" && !LOGICAL.has(op)) || (op === "phi" && loops.loopOf(block)?.header === block))
      return this.value(value, block);
    const parts = operands.map((operand) =>
      op === "icmp" ? this.value(operand, block) : this.condition(operand, block),
    );
    const ways = new Set(op === "phi" ? block.predecessors : []);
    for (const way of ways) {
      if (!this.blocks.has(way)) return this.value(value, block);
      parts.push(this.branch(way));
      if (way !== dominators.parent(block)) for (const from of way.predecessors) ways.add(from);
    }
    return parts.find(({ kind }) => kind === "invalid") ?? merge(parts as Validation[]);
  }

  /** Writes through other pointers don't count: that they don't overlap is one of the model's assumptions. */
  #isUnchanged(load: InstructionOf<Load>): boolean {
    const { facts, evolution } = this;
    const ours = evolution.addressOf(load.operands[0], load.block);
    const writes = [...this.blocks]
      .flatMap((block) => facts.effectsIn(block))
      .flatMap(([, { accesses }]) =>
        accesses.filter((access) => access.kind === "write" && !tagsForbidRead(access, load)),
      );
    return writes.every(({ pointer, instruction, size, offset }) => {
      const theirs = evolution.addressOf(pointer, instruction.block);
      if (theirs.base !== ours.base) return true;
      const gap = evolution.context.sub(theirs.offset, ours.offset);
      if (gap.kind !== "constant" || size.kind !== "constant") return false;
      return gap.value + offset >= load.bytes || gap.value + offset + size.bytes <= 0n;
    });
  }
}
