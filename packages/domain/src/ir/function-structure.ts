import { type Interval, typeRange } from "@x/base";
import type { Block, Instruction, Prepared, Value } from "@x/ir";
import type { Signedness } from "@x/scev";
import { Joins } from "./joins";

const UNSIGNED_USES: ReadonlySet<string> = new Set(["zext", "udiv", "urem", "lshr", "uitofp"]);
const UNBOUNDED: Interval = { min: undefined, max: undefined };

/** What holds of a function whatever is assumed about its memory, and so can be shared by all its domains. */
export class FunctionStructure {
  readonly joins: Joins;
  readonly #readings = new Map<Value, Signedness>();

  /** @param isErrorPath Blocks that end the process. An edge from a loop to one is then no exit of that loop. */
  constructor(
    readonly prepared: Prepared,
    isErrorPath?: (block: Block) => boolean,
  ) {
    this.joins = new Joins(prepared, isErrorPath);
  }

  /** The values of an integer or pointer under its natural reading. */
  naturalRange(value: Value): Interval {
    const { type } = value;
    return type.kind === "int" || type.kind === "pointer"
      ? typeRange(type.bits, this.naturalReading(value))
      : UNBOUNDED;
  }

  /** The reading that needs the fewest conversions later. */
  naturalReading(value: Value): Signedness {
    const { type } = value;
    if (type.kind !== "int") return "unsigned";
    let reading = this.#readings.get(value);
    if (reading === undefined) {
      reading = this.#guessReading(value, type.bits);
      this.#readings.set(value, reading);
    }
    return reading;
  }

  /** Either reading is right. This guesses the source's, so that most conversions vanish. */
  #guessReading(value: Value, bits: number): Signedness {
    if (bits === 1) return "unsigned";
    if (value.kind !== "argument" && value.kind !== "instruction") return "signed";
    const declared = this.prepared.localOf(value)?.type;
    if (declared?.kind === "integer" && declared.bytes === bits / 8)
      return declared.signed ? "signed" : "unsigned";
    const users = this.prepared.users(value);
    return users.some(isUnsigned) && !users.some(isSigned) ? "unsigned" : "signed";
  }
}

function isUnsigned(user: Instruction): boolean {
  return user.op === "icmp" ? user.predicate.startsWith("u") : UNSIGNED_USES.has(user.op);
}

function isSigned(user: Instruction): boolean {
  return user.op === "icmp" ? user.predicate.startsWith("s") : user.op === "sext";
}
