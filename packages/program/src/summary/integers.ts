import { entryOf } from "@x/base";
import { Flag, type Instruction, type Value } from "@x/ir";
import type { Integer, Moment } from "./flow";
import { placeOf, type References } from "./references";

/** Operations that are followed from one use. */
const MAX_DEPTH = 24;

const OPERATIONS: ReadonlySet<string> = new Set(["add", "sub", "mul", "sdiv", "sext", "zext", "trunc"]);

/** What the integers need to know of their function. */
export interface IntegerContext {
  isOnce(instruction: Instruction): boolean;
  momentOf(instruction: Instruction): Moment | undefined;
  /** The index of a call in the flow. */
  callIndexOf(call: Instruction): number | undefined;
}

/** Describes the integers that a function stores, passes and returns. */
export class Integers {
  readonly #indices = new Map<Value | string, number>();

  constructor(
    readonly list: Integer[],
    private readonly references: References,
    private readonly context: IntegerContext,
  ) {}

  /** Undefined for a value that is no integer of 8 to 64 bits. */
  of(value: Value, depth = 0): number | undefined {
    if (value.type.kind !== "int" || value.type.bits > 64 || (depth === 0 && value.type.bits < 8))
      return undefined;
    const { bits } = value.type;
    const key = value.kind === "int" ? `${bits} ${value.value}` : value;
    let index = this.#indices.get(key);
    if (index === undefined) {
      // A phi may lead back to itself, so its index comes first.
      index = this.list.push({ op: "any", bits, isOnce: false }) - 1;
      this.#indices.set(key, index);
      this.list[index] = this.#describe(value, bits, depth);
    }
    return index;
  }

  /** The unsigned reading. */
  unsigned(value: Value): number | undefined {
    const signed = this.of(value);
    if (signed === undefined) return undefined;
    const widened = {
      op: "zext",
      bits: Math.max(64, this.list[signed]!.bits + 1),
      operands: [signed],
      noWrap: false,
      isOnce: false,
    } as const;
    return entryOf(this.#indices, `zext ${signed}`, () => this.list.push(widened) - 1);
  }

  #describe(value: Value, bits: number, depth: number): Integer {
    if (value.kind === "int" && Number.isSafeInteger(Number(value.value)))
      return { op: "range", bits, min: Number(value.value), max: Number(value.value) };
    if (value.kind === "argument") return { op: "argument", bits, index: value.id };
    if (value.kind !== "instruction") return { op: "any", bits, isOnce: false };
    const isOnce = this.context.isOnce(value);
    const at = value.op === "load" && !value.volatile ? this.references.of(value.operands[0]) : undefined;
    if (at && value.op === "load")
      return {
        op: "load",
        bits,
        place: placeOf(at, value.type, value.tag),
        moment: this.context.momentOf(value),
        isOnce,
      };
    const call = this.context.callIndexOf(value);
    if (call !== undefined) return { op: "result", bits, call, isOnce };
    const isChoice = value.op === "phi" || value.op === "select";
    if (depth < MAX_DEPTH && (isChoice || OPERATIONS.has(value.op))) {
      const operands = value.operands
        .slice(value.op === "select" ? 1 : 0)
        .map((each) => this.of(each, depth + 1));
      const op = isChoice ? "choice" : (value.op as "add");
      const noWrap = (value.flags & Flag.nsw) !== 0;
      if (!operands.includes(undefined)) return { op, bits, operands: operands as number[], noWrap, isOnce };
    }
    return { op: "any", bits, isOnce };
  }
}
