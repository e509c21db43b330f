import { abs, max, min, typeRange } from "@x/base";
import { Flag, type InstructionOf, isCall, type Phi, type Value, type WrappedRange } from "@x/ir";
import { reading, type Signedness, type Unknown } from "../expression";
import { hull, type Range, reinterpret } from "../reason/interval";
import type { UnknownFacts } from "../reason/premises";
import { twos } from "../recurrences";
import type { Analysis } from "./analysis";
import { possibleBits } from "./bitwise";
import type { Memo } from "./memo";
import { blockOf, type Computed, intrinsicOf, isComputed, shiftAmount, widthOf } from "./operations";
import { shiftRecurrence } from "./shifts";

/** Unknowns looked into, one behind another. */
const MAX_NESTING = 3;
const MAX_ARMS = 4;

function within(ranges: readonly WrappedRange[] | undefined, width: number): UnknownFacts {
  if (ranges === undefined) return {};
  const cover = (signedness: Signedness): Range =>
    hull(
      ranges.flatMap(({ low, high }) => {
        const last = low + reading(high - low - 1n, width, "unsigned");
        return Object.values(reinterpret({ min: low, max: last }, width, signedness));
      }),
    );
  return { signed: cover("signed"), unsigned: cover("unsigned") };
}

function alignedTo(bytes: number): UnknownFacts {
  return { trailingZeros: bytes > 0 ? twos(BigInt(bytes)) : 0 };
}

/** What the definition of an unknown says about it: its metadata and attributes, and its operands' ranges. */
export class UnknownRanges {
  readonly #facts: Memo<Unknown, UnknownFacts>;
  #nesting = 0;

  constructor(private readonly analysis: Analysis) {
    this.#facts = analysis.questions.memo(
      (unknown) => {
        this.#nesting++;
        try {
          return this.#derive(analysis.symbols.valueOf(unknown) as Computed);
        } finally {
          this.#nesting--;
        }
      },
      () => ({}),
    );
  }

  of(unknown: Unknown): UnknownFacts {
    const { symbols } = this.analysis;
    const value = symbols.valueOf(unknown);
    const { width } = unknown;
    if (value === undefined || symbols.isInvariantMemory(unknown)) return {};
    if (value.kind === "argument") return within(value.attributes.range && [value.attributes.range], width);
    if (value.kind === "global") return alignedTo(value.align);
    if (!isComputed(value)) return {};
    if (value.op === "alloca") return alignedTo(value.align);
    if (value.op === "load") return within(value.range, width);
    if (isCall(value)) {
      if (intrinsicOf(value) === "vscale") {
        const isPowerOfTwo = this.analysis.code.body.function.attributes.flags.has("vscale_range");
        return { unsigned: { ...typeRange(width, "unsigned"), min: 1n }, isPowerOfTwo };
      }
      const { range } = value.resultAttributes;
      const countsBits = /^ct(pop|lz|tz)$/.test(intrinsicOf(value) ?? "");
      return countsBits ? { unsigned: { min: 0n, max: BigInt(width) } } : within(range && [range], width);
    }
    if (unknown.isPointer || (this.#nesting >= MAX_NESTING && !this.#facts.has(unknown))) return {};
    return this.#facts.get(unknown);
  }

  #range(operand: Value, user: Computed, signedness: Signedness): Range {
    const { analysis } = this;
    return analysis.everywhere.range(analysis.use(operand, "machine", blockOf(user)), signedness);
  }

  #derive(value: Computed): UnknownFacts {
    const { analysis } = this;
    if (value.kind === "instruction" && !analysis.code.dominators.contains(value.block)) return {};
    const range = (index: number, signedness: Signedness): Range =>
      this.#range(value.operands[index]!, value, signedness);
    const bits = (index: number): bigint =>
      possibleBits(analysis, analysis.use(value.operands[index]!, "machine", blockOf(value)));
    const ofBits = (possible: bigint, least = 0n): UnknownFacts => ({
      unsigned: { min: least, max: possible },
      trailingZeros: possible === 0n ? widthOf(value) : twos(possible),
    });
    switch (value.op) {
      case "and":
        return ofBits(bits(0) & bits(1));
      case "or":
        return ofBits(bits(0) | bits(1), max(range(0, "unsigned").min, range(1, "unsigned").min));
      case "xor":
        return ofBits(bits(0) | bits(1));
      case "lshr":
        return { unsigned: { min: 0n, max: range(0, "unsigned").max } };
      case "shl": {
        const [operand, amount] = [range(0, "unsigned"), range(1, "unsigned")];
        const last = BigInt(widthOf(value) - 1);
        const highest = operand.max << min(amount.max, last);
        const fits = highest <= typeRange(widthOf(value), "unsigned").max;
        return {
          ...ofBits(bits(0)),
          isPowerOfTwo: operand.min === operand.max && (operand.min & (operand.min - 1n)) === 0n,
          unsigned: fits ? { min: operand.min << min(amount.min, last), max: highest } : undefined,
        };
      }
      case "ashr": {
        const { min: low, max: high } = range(0, "signed");
        const amount = shiftAmount(value);
        return { signed: hull(amount === undefined ? [low, high, 0n] : [low >> amount, high >> amount]) };
      }
      case "sdiv": {
        const [top, bottom] = [range(0, "signed"), range(1, "signed")];
        if (bottom.min > 0n && bottom.max > 0n)
          return { signed: hull([top.min, top.max].flatMap((end) => [end / bottom.min, end / bottom.max])) };
        return bottom.min === 0n ? { signed: hull([top.min, top.max, 0n]) } : {};
      }
      case "srem": {
        const [top, bottom] = [range(0, "signed"), range(1, "signed")];
        const limit = max(max(abs(bottom.min), abs(bottom.max)) - 1n, 0n);
        return { signed: { min: min(max(top.min, -limit), 0n), max: max(min(top.max, limit), 0n) } };
      }
      case "select":
        return this.#union(value.operands.slice(1), value);
      case "phi":
        return this.#phi(value);
      default:
        return {};
    }
  }

  #union(arms: readonly Value[], user: Computed): UnknownFacts {
    if (arms.length > MAX_ARMS) return {};
    const cover = (signedness: Signedness): Range =>
      hull(arms.flatMap((arm) => Object.values(this.#range(arm, user, signedness))));
    const possible = arms.reduce(
      (bits, arm) => bits | possibleBits(this.analysis, this.analysis.use(arm, "machine", blockOf(user))),
      0n,
    );
    return {
      signed: cover("signed"),
      unsigned: cover("unsigned"),
      trailingZeros: possible === 0n ? 0 : twos(possible),
    };
  }

  #phi(phi: InstructionOf<Phi>): UnknownFacts {
    const recurrence = shiftRecurrence(this.analysis, phi);
    if (recurrence === undefined) {
      const isHeader = this.analysis.code.loops.loopOf(phi.block)?.header === phi.block;
      return isHeader && phi.operands.some(isComputed) ? {} : this.#union(phi.operands, phi);
    }
    const { start, shift } = recurrence;
    const signed = this.#range(start, phi, "signed");
    const unsigned = this.#range(start, phi, "unsigned");
    if (shift.op === "lshr" || shift.op === "udiv") return { unsigned: { min: 0n, max: unsigned.max } };
    if (shift.op === "ashr") return { signed: hull([signed.min, signed.max, signed.max < 0n ? -1n : 0n]) };
    if (shift.op !== "shl") return {};
    const grows = (shift.flags & Flag.nuw) !== 0;
    return grows ? { unsigned: { min: unsigned.min, max: typeRange(widthOf(phi), "unsigned").max } } : {};
  }
}
