// Interval analysis of the integers that callers pass and that memory holds, with widening (Cousot and Cousot).
import { intersectIntervals, max, min, typeRange } from "@x/base";
import type { ValueRange } from "@x/effects";
import type { IntegerSum } from "../summary/flow";
import { components } from "./components";
import type { Instance } from "./heap";
import type { Cell, IntegerSources } from "./integer-sources";

/** Around a cycle, a bound that has moved this often goes to the end of its type. */
const WIDENING_DELAY = 3;

export class Ranges {
  /** Undefined for a value that no run computes. */
  readonly #known = new Map<Cell, ValueRange | undefined>();

  constructor(private readonly sources: IntegerSources) {}

  of(instance: Instance, index: number): ValueRange | undefined {
    const cell = this.sources.cellOf(instance, index);
    if (!this.#known.has(cell)) {
      const open = (each: Cell) => this.#inputsOf(each).filter((input) => !this.#known.has(input));
      for (const members of components([cell], open)) this.#settle(members.reverse());
    }
    return this.#known.get(cell);
  }

  /** The least value of a sum. Undefined if no run computes it. */
  leastOf(instance: Instance, sum: IntegerSum): bigint | undefined {
    let least = 0n;
    for (const [coefficient, ...factors] of sum) {
      const ranges = factors.map((factor) => this.of(instance, factor));
      if (ranges.includes(undefined)) return undefined;
      least += (ranges as ValueRange[]).reduce(product, spanning([BigInt(coefficient)])).min;
    }
    return least;
  }

  #inputsOf(cell: Cell): readonly Cell[] {
    const { integer, instance } = cell;
    if ("operands" in integer)
      return integer.operands.map((operand) => this.sources.cellOf(instance, operand));
    return integer.op === "range" || integer.op === "any" ? [] : (this.sources.of(cell).cells ?? []);
  }

  #settle(members: readonly Cell[]): void {
    const moves = new Map<Cell, number>();
    for (const member of members) this.#known.set(member, undefined);
    for (let changed = true; changed; ) {
      changed = false;
      for (const member of members) {
        const before = this.#known.get(member);
        let after = union([before, this.#evaluate(member)]);
        if (after === undefined || (after.min === before?.min && after.max === before.max)) continue;
        moves.set(member, (moves.get(member) ?? 0) + 1);
        if (before && moves.get(member)! > WIDENING_DELAY) {
          const type = typeRange(member.integer.bits, "signed");
          after = {
            min: after.min < before.min ? type.min : after.min,
            max: after.max > before.max ? type.max : after.max,
          };
        }
        this.#known.set(member, after);
        changed = true;
      }
    }
  }

  #evaluate(cell: Cell): ValueRange | undefined {
    const { integer } = cell;
    const type = typeRange(integer.bits, "signed");
    if (integer.op === "any") return type;
    if (integer.op === "range") return { min: BigInt(integer.min), max: BigInt(integer.max) };
    const cells = this.#inputsOf(cell);
    const inputs = cells.map((input) => this.#known.get(input));
    if (!("operands" in integer)) {
      const { cells, mayBeZero, mayLoseBytes, guards } = this.sources.of(cell);
      const copied = union([...inputs, mayBeZero ? spanning([0n]) : undefined]);
      // What is left of a value that is not negative lies between it and 0.
      const range = cells === undefined || (mayLoseBytes && copied!.min < 0n) ? type : copied;
      return guards.reduce(
        (rest, guard) =>
          rest && clamp(rest, { min: BigInt(guard.min ?? type.min), max: BigInt(guard.max ?? type.max) }),
        range,
      );
    }
    if (integer.op === "choice") return union(inputs);
    if (inputs.includes(undefined)) return undefined;
    const [a, b] = inputs as [ValueRange, ValueRange];
    const exact = {
      add: () => ({ min: a.min + b.min, max: a.max + b.max }),
      sub: () => ({ min: a.min - b.max, max: a.max - b.min }),
      mul: () => product(a, b),
      sdiv: () =>
        b.min > 0n ? spanning([a.min / b.min, a.min / b.max, a.max / b.min, a.max / b.max]) : type,
      sext: () => a,
      trunc: () => a,
      zext: () => (a.min >= 0n ? a : typeRange(cells[0]!.integer.bits, "unsigned")),
    }[integer.op]();
    const fits = exact.min >= type.min && exact.max <= type.max;
    return fits ? exact : integer.noWrap ? (clamp(exact, type) ?? type) : type;
  }
}

export function union(ranges: readonly (ValueRange | undefined)[]): ValueRange | undefined {
  let all: ValueRange | undefined;
  for (const range of ranges) {
    if (range === undefined || (all && all.min <= range.min && range.max <= all.max)) continue;
    all = all ? { min: min(all.min, range.min), max: max(all.max, range.max) } : range;
  }
  return all;
}

function product(a: ValueRange, b: ValueRange): ValueRange {
  return spanning([a.min * b.min, a.min * b.max, a.max * b.min, a.max * b.max]);
}

function clamp(a: ValueRange, b: ValueRange): ValueRange | undefined {
  const range = intersectIntervals(a, b);
  return range.min <= range.max ? range : undefined;
}

function spanning(values: readonly bigint[]): ValueRange {
  return { min: values.reduce(min), max: values.reduce(max) };
}
