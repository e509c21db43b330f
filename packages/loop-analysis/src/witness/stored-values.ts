import type { IrRegion } from "@x/dependence/ir";
import type { Valuation } from "@x/domain";
import { isFree } from "@x/effects";
import type { LastWrites } from "@x/effects/internal";
import {
  areOnePlace,
  constantsIn,
  copiedBy,
  fillOf,
  fixedContentsAt,
  moves,
  type Reading,
  storesOfHelper,
} from "@x/effects/internal";
import { type Block, type Instruction, intrinsicName, type Loop, terminator, type Value } from "@x/ir";
import { ANY, comparand, type Goal, meets, preimage } from "./goals";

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

/** An array, and another that is computed from it. */
export interface Copy {
  readonly source: Value;
  readonly target: Value;
}

/** A loop in which a value is stored to one element after another, and the address that it is stored to. */
interface Filler {
  readonly loop: Loop;
  readonly pointer: Value;
}

/**
 * Decides whether memory that the function has written can hold what a witness assumes. It says yes only where it sees
 * how: a constant that will do, or an input that reaches the store through operations that can give the value.
 *
 * A witness assumes each element by itself, so in a filler the value must come from a new input in each iteration.
 */
export class StoredValues {
  #work = MAX_WORK;

  constructor(
    readonly region: IrRegion,
    readonly writes: LastWrites,
    readonly point: Valuation,
    /** Those that the witness has relied on so far. */
    readonly copies: Copy[],
  ) {}

  /**
   * Whether the bytes can be as needed, just before an instruction or at the end of a block.
   * @param filler One that reads them. It comes to each element once, and so doesn't see its own stores.
   */
  canHold(reading: Reading, place: Block | Instruction, goal: Goal, filler?: Filler): boolean {
    const { type } = reading;
    const fixed = fixedContentsAt(this.region.facts.effects, reading.pointer);
    if (fixed !== undefined) return constantsIn(fixed, type).some((constant) => meets(constant, goal));
    const start = "op" in place ? place.block : place;
    const canLeave = (write: Instruction): boolean => {
      if (this.#work <= 0 || filler?.loop.contains(write.block)) return false;
      if (write.op !== "store") return this.#canFill(write, reading, goal);
      const [pointer, stored] = write.operands;
      let own: Filler | undefined;
      let loop = moves(pointer) ? this.region.facts.prepared.loops.loopOf(write.block) : undefined;
      for (; loop !== undefined && !loop.contains(start); loop = loop.parent) own = { loop, pointer };
      return (
        this.canBe(stored, stored.type.text === type.text ? goal : ANY, own) &&
        this.#canRun(write.block, start, stored, own)
      );
    };
    return this.writes.allBefore(reading, place)?.some(canLeave) ?? true;
  }

  /** Whether a value is seen to be able to be as needed. */
  canBe(value: Value, goal: Goal, filler?: Filler): boolean {
    if (this.#work-- <= 0) return false;
    if (value.kind === "argument") return filler === undefined && this.#isSpare(value, goal);
    if (value.kind !== "instruction" || value.op === "getelementptr" || value.op === "alloca")
      return meets(value, goal);
    if (filler?.loop.contains(value.block) === false) return false;
    const { effects, prepared } = this.region.facts;
    switch (value.op) {
      case "load": {
        const reading = this.writes.readingOf(value);
        if (reading === undefined) return true;
        const pointer = value.operands[0];
        const isNew = filler === undefined || (moves(pointer) && this.#draws(pointer, filler.pointer));
        return isNew && this.canHold(reading, value, goal, filler);
      }
      case "call":
      case "invoke":
        if (intrinsicName(value) === "fmuladd") return this.#isFreeProduct(value.operands.slice(1), filler);
        return !isFree(effects.effectOf(value));
      case "phi":
        if (filler !== undefined && prepared.loops.loopOf(value.block)?.header === value.block) return false;
        return value.operands.some(
          (arm, k) =>
            this.canBe(arm, goal, filler) && this.#canRun(value.incoming[k]!, value.block, arm, filler),
        );
      case "select": {
        const [condition, ...arms] = value.operands;
        return arms.some((arm) => this.canBe(arm, goal, filler) && this.#canDecide(condition, arm, filler));
      }
      case "fmul":
      case "fdiv":
        return this.#isFreeProduct(value.operands, filler);
      case "fneg":
        return this.canBe(value.operands[0], ANY, filler);
      case "icmp":
      case "fcmp": {
        if (goal === ANY) return this.canBe(value, 0n, filler) && this.canBe(value, 1n, filler);
        const needs = comparand(value, goal !== 0n);
        if (needs === undefined) return this.#isFreeSum(value.operands, filler);
        return needs.goals.some((each) => this.canBe(needs.operand, each, filler));
      }
      default: {
        const need = preimage(value, goal);
        if (need !== undefined) return this.canBe(need.operand, need.goal, filler);
        return /^(f?add|f?sub|xor)$/.test(value.op) && this.#isFreeSum(value.operands, filler);
      }
    }
  }

  /** What a helper computes counts as the result of a call does, unless it fills an array. */
  #canFill(call: Instruction, reading: Reading, goal: Goal): boolean {
    const fill = fillOf(this.region.facts.effects, call);
    if (fill !== undefined) return fill.constants(reading.type).some((constant) => meets(constant, goal));
    const source = copiedBy(call);
    if (source !== undefined) {
      const isNew = this.#work-- > 0 && (!moves(reading.pointer) || this.#draws(source, reading.pointer));
      return isNew && this.canHold(reading.through(source), call, goal);
    }
    const { effects } = this.region.facts;
    const stores = storesOfHelper(effects, call, reading);
    if (stores.length === 0) {
      const isBounded = effects
        .effectOf(call)
        .accesses.every(({ kind, size }) => kind === "read" || size.kind === "constant");
      return intrinsicName(call) === undefined && (isBounded || !moves(reading.pointer));
    }
    return stores.some(({ value, isFill }) =>
      value === undefined || value.kind === "instruction" || value.kind === "argument"
        ? !isFill
        : meets(value, goal),
    );
  }

  /** Whether a block that supplies a value can run on the way to a later one, whatever that value is. */
  #canRun(block: Block, later: Block, value: Value, filler: Filler | undefined): boolean {
    const { dominators, loops } = this.region.facts.prepared;
    const ends = filler === undefined ? [later] : loops.loopOf(block)!.latches;
    for (let each = block; !ends.every((end) => dominators.dominates(each, end)); ) {
      each = dominators.parent(each)!;
      const { op, operands } = terminator(each);
      const isTest = (op === "br" || op === "switch") && operands.length > 0;
      if (isTest && !this.#canDecide(operands[0]!, value, filler)) return false;
    }
    return true;
  }

  /** Whether a test says nothing of a value, as it does in `x < 0 ? 0 : x`, and in a filler can go either way each time. */
  #canDecide(condition: Value, value: Value, filler: Filler | undefined): boolean {
    const isConstant = value.kind !== "instruction" && value.kind !== "argument";
    return (
      (filler === undefined || this.canBe(condition, ANY, filler)) &&
      (isConstant || this.#areIndependent([value, condition]))
    );
  }

  /** Whether an array can be what another is computed from: the witness has no other use for it. */
  #draws(source: Value, target: Value): boolean {
    const { effects } = this.region.facts;
    if (areOnePlace(effects, source, target)) return true;
    const isTaken = this.copies.some(
      (copy) => areOnePlace(effects, copy.source, source) && !areOnePlace(effects, copy.target, target),
    );
    if (isTaken || this.#isReadByLoop(source)) return false;
    this.copies.push({ source, target });
    return true;
  }

  /** Whether the point leaves an argument open, or gives it the value. */
  #isSpare(argument: Value, goal: Goal): boolean {
    if (argument.type.kind !== "int") return true;
    const { domains, irLoop } = this.region;
    const value = domains.values.anyValue(argument, irLoop!.header);
    return (
      !value.mentions((name) => this.point.given.has(name)) ||
      meets({ kind: "int", type: argument.type, value: this.point.of(value) }, goal)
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

  #isFreeSum(terms: readonly Value[], filler: Filler | undefined): boolean {
    return terms.some((term) => this.canBe(term, ANY, filler)) && this.#areIndependent(terms);
  }

  #isFreeProduct(factors: readonly Value[], filler: Filler | undefined): boolean {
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
