// Symbolic constant propagation: the integers that have one value in a whole run, though it is not known which.
import { Polynomial } from "@x/base";
import type { IntegerSum } from "../summary/flow";
import type { Instance } from "./heap";
import type { Cell, IntegerSources } from "./integer-sources";
import type { Order } from "./order";
import type { Ranges } from "./ranges";

const MAX_DEPTH = 200;

export class RunConstants {
  readonly #known = new Map<Cell, Polynomial | undefined>();
  #depth = 0;

  constructor(
    private readonly sources: IntegerSources,
    private readonly ranges: Ranges,
    private readonly order: Order,
  ) {}

  /** A sum as a polynomial in the values that the program computes once. */
  of(instance: Instance, sum: IntegerSum): Polynomial | undefined {
    let total = Polynomial.of(0n);
    for (const [coefficient, ...factors] of sum) {
      const values = factors.map((factor) => this.#valueOf(this.sources.cellOf(instance, factor)));
      if (values.includes(undefined)) return undefined;
      total = total.plus(
        (values as Polynomial[]).reduce((a, b) => a.times(b), Polynomial.of(BigInt(coefficient))),
      );
    }
    return total;
  }

  #valueOf(cell: Cell): Polynomial | undefined {
    if (this.#known.has(cell) || this.#depth > MAX_DEPTH) return this.#known.get(cell);
    const { instance, index, integer } = cell;
    const range = this.ranges.of(instance, index);
    this.#known.set(cell, undefined);
    this.#depth++;
    const derived = range && range.min === range.max ? Polynomial.of(range.min) : this.#derive(cell);
    this.#depth--;
    const isOnce =
      this.order.runsOnce(instance) && (integer.op === "argument" || ("isOnce" in integer && integer.isOnce));
    const value = derived ?? (isOnce ? Polynomial.variable(`${instance.id}.${index}`) : undefined);
    this.#known.set(cell, value);
    return value;
  }

  #derive(cell: Cell): Polynomial | undefined {
    const { instance, integer } = cell;
    if (integer.op === "any" || integer.op === "range") return undefined;
    const sources = "operands" in integer ? undefined : this.sources.of(cell);
    const inputs =
      "operands" in integer
        ? integer.operands.map((each) => this.sources.cellOf(instance, each))
        : sources!.cells;
    const values = inputs?.map((input) => this.#valueOf(input));
    if (!values?.length || values.includes(undefined) || sources?.mayBeZero) return undefined;
    const [a, b] = values as [Polynomial, Polynomial];
    // No size or distance between rows is large enough for the two readings of 64 bits to differ, or for a product to wrap.
    if (integer.bits > 64) return a;
    switch (integer.op) {
      case "add":
      case "sub":
      case "mul":
        if (
          !(integer.noWrap || (integer.op === "mul" && integer.bits === 64)) ||
          a.monomials.length * b.monomials.length > 16
        )
          return undefined;
        return integer.op === "mul" ? a.times(b) : integer.op === "add" ? a.plus(b) : a.minus(b);
      case "sext":
        return a;
      case "zext":
      case "trunc":
      case "sdiv":
        return Polynomial.variable(
          `${integer.op} ${inputs![0]!.integer.bits} ${integer.bits}(${values.join()})`,
        );
      default:
        return values.every((value) => value!.equals(a)) ? a : undefined;
    }
  }
}
