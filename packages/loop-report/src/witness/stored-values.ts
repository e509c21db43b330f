import type { IrRegion } from "@x/dependence/ir";
import type { Valuation } from "@x/domain";
import { isFree } from "@x/effects";
import { type Block, type Instruction, intrinsicName, type Loop, terminator, type Value } from "@x/ir";
import { constantsIn, copiedBy, fillOf, fixedContentsAt } from "./contents";
import type { LastWrites } from "./last-writes";
import { areOnePlace, type Reading, readingThrough } from "./readings";
import { ANY, comparand, grants, preimage, type Wish } from "./wishes";

/** Values that are looked at for one assumption. */
const MAX_WORK = 64;

/** The loads and arguments that a value is computed from, within one iteration. */
export function sourcesOf({ facts }: IrRegion, value: Value): Value[] {
  const sources: Value[] = [];
  const values = new Set([value]);
  for (const each of values) {
    if (each.kind === "argument" || (each.kind === "instruction" && each.op === "load")) sources.push(each);
    else if (each.kind === "instruction" && values.size < MAX_WORK && isFree(facts.effects.effectOf(each))) {
      const isCarried = each.op === "phi" && facts.prepared.loops.loopOf(each.block)?.header === each.block;
      if (!isCarried) for (const operand of each.operands) values.add(operand);
    }
  }
  return sources;
}

/** Whether a subscript takes part in an address. */
function moves(pointer: Value): boolean {
  if (!("op" in pointer)) return false;
  if (pointer.op !== "getelementptr" && pointer.op !== "bitcast") return pointer.op === "phi";
  return pointer.operands.some((operand, k) => (k === 0 ? moves(operand) : operand.kind !== "int"));
}

/**
 * Decides whether memory that the function has written can hold what a witness assumes. It says yes only where it sees
 * how: a constant that will do, or an input that reaches the store through operations that can give the value.
 *
 * A `filler` is the loop in which a value is stored to one element after another. A witness assumes each element by
 * itself, so there the value must come from an input of its own in each iteration.
 */
export class StoredValues {
  readonly region: IrRegion;
  #work = MAX_WORK;

  constructor(
    readonly writes: LastWrites,
    readonly point: Valuation,
  ) {
    this.region = writes.region;
  }

  /** Whether the bytes can be as wished, just before an instruction or at the end of a block. */
  canHold(reading: Reading, place: Block | Instruction, wish: Wish): boolean {
    const { type, operands } = reading.load;
    const fixed = fixedContentsAt(this.region, operands[0]);
    if (fixed !== undefined) return constantsIn(fixed, type).some((constant) => grants(constant, wish));
    const start = "op" in place ? place.block : place;
    const canLeave = (write: Instruction): boolean => {
      if (write.op !== "store") return this.#canFill(write, reading, wish);
      let filler: Loop | undefined;
      let loop = moves(write.operands[0]) ? this.region.facts.prepared.loops.loopOf(write.block) : undefined;
      for (; loop !== undefined && !loop.contains(start); loop = loop.parent) filler = loop;
      const stored = write.operands[1];
      return (
        stored.type.text === type.text &&
        this.canBe(stored, wish, filler) &&
        this.#canRun(write.block, filler)
      );
    };
    return this.writes.allBefore(reading, place)?.some(canLeave) ?? true;
  }

  /** Whether a value is seen to be able to be as wished. */
  canBe(value: Value, wish: Wish, filler?: Loop): boolean {
    if (this.#work-- <= 0) return false;
    if (value.kind === "argument") return filler === undefined && this.#isSpare(value, wish);
    if (value.kind !== "instruction" || value.op === "getelementptr" || value.op === "alloca")
      return grants(value, wish);
    if (filler?.contains(value.block) === false) return false;
    const { effects, prepared } = this.region.facts;
    switch (value.op) {
      case "load": {
        const reading = this.writes.readingOf(value);
        if (reading === undefined) return true;
        const pointer = value.operands[0];
        return (
          (filler === undefined || (moves(pointer) && !this.#isReadByLoop(pointer))) &&
          this.canHold(reading, value, wish)
        );
      }
      case "call":
      case "invoke":
        if (intrinsicName(value) === "fmuladd") return this.#isFreeProduct(value.operands.slice(1), filler);
        return !isFree(effects.effectOf(value));
      case "phi":
        if (filler !== undefined && prepared.loops.loopOf(value.block)?.header === value.block) return false;
        return value.operands.some(
          (arm, k) => this.canBe(arm, wish, filler) && this.#canRun(value.incoming[k]!, filler),
        );
      case "select":
        return (
          (filler === undefined || this.canBe(value.operands[0], ANY, filler)) &&
          (this.canBe(value.operands[1], wish, filler) || this.canBe(value.operands[2], wish, filler))
        );
      case "fmul":
      case "fdiv":
        return this.#isFreeProduct(value.operands, filler);
      case "fneg":
        return this.canBe(value.operands[0], ANY, filler);
      case "icmp":
      case "fcmp": {
        if (wish === ANY) return this.canBe(value, 0n, filler) && this.canBe(value, 1n, filler);
        const needs = comparand(value, wish !== 0n);
        if (needs === undefined) return this.#isFreeSum(value.operands, filler);
        return needs.wishes.some((each) => this.canBe(needs.operand, each, filler));
      }
      default: {
        const need = preimage(value, wish);
        if (need !== undefined) return this.canBe(need.operand, need.wish, filler);
        return /^(f?add|f?sub|xor)$/.test(value.op) && this.#isFreeSum(value.operands, filler);
      }
    }
  }

  /** A helper's stores are not looked into. */
  #canFill(call: Instruction, reading: Reading, wish: Wish): boolean {
    const fill = fillOf(this.region, call);
    if (fill !== undefined)
      return fill.constants(reading.load.type).some((constant) => grants(constant, wish));
    const source = copiedBy(call);
    return (
      source !== undefined &&
      this.#work-- > 0 &&
      !this.#isReadByLoop(source) &&
      this.canHold(readingThrough(source, reading), call, wish)
    );
  }

  /** Whether the inputs decide, in each iteration of a filler, that a block of it runs. */
  #canRun(block: Block, filler: Loop | undefined): boolean {
    if (filler === undefined) return true;
    const { dominators, loops } = this.region.facts.prepared;
    const loop = loops.loopOf(block)!;
    const isAlwaysRun = (each: Block): boolean =>
      loop.latches.every((latch) => dominators.dominates(each, latch));
    for (let each = block; loop.contains(each) && !isAlwaysRun(each); ) {
      each = dominators.parent(each)!;
      const [condition] = terminator(each).operands;
      if (condition !== undefined && !this.canBe(condition, ANY, filler)) return false;
    }
    return true;
  }

  /** Whether the point leaves an argument open, or gives it the value. */
  #isSpare(argument: Value, wish: Wish): boolean {
    if (argument.type.kind !== "int") return true;
    const { domains, irLoop } = this.region;
    const value = domains.values.anyValue(argument, irLoop!.header);
    return (
      !value.mentions((name) => this.point.given.has(name)) ||
      grants({ kind: "int", type: argument.type, value: this.point.of(value) }, wish)
    );
  }

  /** A copy of what the loop itself reads is not independent of it. */
  #isReadByLoop(pointer: Value): boolean {
    const { facts, irLoop } = this.region;
    return irLoop!.blocks.some((block) =>
      facts
        .effectsIn(block)
        .some(([each]) => each.op === "load" && areOnePlace(facts.effects, each.operands[0], pointer)),
    );
  }

  #isFreeSum(terms: readonly Value[], filler: Loop | undefined): boolean {
    return terms.some((term) => this.canBe(term, ANY, filler)) && this.#areIndependent(terms);
  }

  #isFreeProduct(factors: readonly Value[], filler: Loop | undefined): boolean {
    const isNonzero = (factor: Value): boolean =>
      factor.kind === "float"
        ? factor.value !== 0
        : factor.kind === "argument" || this.canBe(factor, ANY, filler);
    return factors.every(isNonzero) && this.#isFreeSum(factors, filler);
  }

  #areIndependent(values: readonly Value[]): boolean {
    const { effects } = this.region.facts;
    const areOne = (a: Value, b: Value): boolean =>
      a === b || ("op" in a && "op" in b && areOnePlace(effects, a.operands[0]!, b.operands[0]!));
    const sources = values.map((value) => sourcesOf(this.region, value));
    return !sources.some((own, k) =>
      sources
        .slice(0, k)
        .flat()
        .some((a) => own.some((b) => areOne(a, b))),
    );
  }
}
