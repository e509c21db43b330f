import type { IrRegion } from "@x/dependence/ir";
import type { Valuation, Variable } from "@x/domain";
import type { Origin } from "@x/domain/ir";
import type { LastWrites } from "@x/effects/internal";
import { fixedContentsAt, moves, Reading } from "@x/effects/internal";
import type { Block, Instruction } from "@x/ir";
import { appliesAt, FREE, type Trace, Tracer } from "./forced";
import { ANY, type Goal } from "./goals";
import { type Copy, StoredValues, sourcesOf } from "./stored-values";

/** A load whose bytes the function decides, on every way to the place. */
interface Written {
  readonly reading: Reading;
  readonly place: Block | Instruction;
}

/** A variable that the solver takes to be free, with what all the witnesses of a loop share about it. */
export class Leaf {
  readonly isPointer: boolean;
  /** Its position, if it is an argument. */
  readonly parameter: number | undefined;
  /** The instruction that gives it, unless the caller decides it or it reads bytes that can hold anything. */
  readonly #instruction: Instruction | undefined;
  /** Given if it is what memory holds when the loop starts. */
  readonly #content: Reading | undefined;
  #traces: Trace[] | undefined;
  #written: readonly Written[] | undefined;

  /**
   * @param source The variable before it was moved to an instance. `origin` is that one's.
   * @param isControlled Whether the function's caller decides it.
   */
  constructor(
    readonly region: IrRegion,
    readonly variable: Variable,
    readonly source: Variable,
    readonly origin: Origin,
    readonly isControlled: boolean,
    readonly writes: LastWrites,
  ) {
    const value = origin.kind === "branch" ? undefined : origin.value;
    this.isPointer = value?.type.kind === "pointer";
    this.parameter = value?.kind === "argument" && origin.kind === "value" ? value.id : undefined;
    let instruction =
      value?.kind === "instruction" && !isControlled && origin.kind !== "exit" ? value : undefined;
    if (instruction?.op === "load") {
      // A stable load before the loop has seen what the loop starts with.
      const isInPlace =
        origin.kind !== "content" ||
        (variable.scope === undefined &&
          !region.irLoop!.contains(instruction.block) &&
          region.domains.symbols.isFirstApplication(variable));
      // Most pointers are never tested, and none is traced.
      if (isInPlace && !this.isPointer && writes.isOpen(instruction)) instruction = undefined;
      else if (origin.kind === "content" && "operands" in variable.definition) {
        const [base, offset] = variable.definition.operands;
        const isExact = region.domains.symbols.isFirstApplication(source);
        this.#content = new Reading(writes, instruction, isExact, { base: base!, offset: offset! });
      }
    }
    this.#instruction = instruction;
  }

  /** What the function makes of an integer at a point. Undefined if there is nothing to follow. */
  traceAt(point: Valuation): Trace | undefined {
    const instruction = this.#instruction;
    if (instruction?.type.kind !== "int" || (instruction.op !== "load" && instruction.op !== "phi"))
      return undefined;
    if (this.#traces === undefined) {
      const { preheader } = this.region.irLoop!;
      const isOpen =
        this.#content !== undefined &&
        preheader !== undefined &&
        this.writes.isOpenAt(this.#content, preheader);
      this.#traces = isOpen ? [FREE] : [];
    }
    for (const trace of this.#traces) if (appliesAt(trace, point)) return trace;
    const trace = new Tracer(this.region, this.writes, point).trace(
      this.variable,
      instruction,
      this.#content,
    );
    this.#traces.push(trace);
    return trace;
  }

  /**
   * Whether it rests on memory that the function has written, and is not seen to be able to have its value at the point.
   * @param isNull For a pointer, whether it must be null, or else must not be.
   */
  isDoubtfulAt(point: Valuation, isNull: boolean, copies: Copy[]): boolean {
    const instruction = this.#instruction;
    if (instruction === undefined) return false;
    this.#written ??= this.#findWritten(instruction);
    if (this.#written.length === 0) return false;
    if (this.isPointer) return !this.#canBe(point, ({ kind }) => (kind === "null") === isNull, copies);
    return !this.#canBe(
      point,
      instruction.type.kind === "int" ? point.value(this.variable.name) : ANY,
      copies,
    );
  }

  /** For a loaded integer that is doubtful at a point, a few values that it is seen to be able to have. */
  alternativesAt(point: Valuation): bigint[] {
    const { op, type } = this.#instruction!;
    if (op !== "load" || type.kind !== "int") return [];
    const { reading, place } = this.#written![0]!;
    const wanted = point.value(this.variable.name);
    const guesses = new Set([0n, 1n, 2n, -1n, wanted + 1n]);
    for (const { op, operands } of this.writes.allBefore(reading, place) ?? []) {
      const stored = op === "store" ? operands[1]! : undefined;
      const operand = stored?.kind === "instruction" ? stored.operands[1] : undefined;
      if (stored?.kind === "int") guesses.add(stored.value);
      if (operand?.kind === "int") guesses.add(operand.value).add(wanted | operand.value);
    }
    const read = this.variable.range.min === 0n ? BigInt.asUintN : BigInt.asIntN;
    return [...guesses]
      .filter((guess) => this.#canBe(point, guess, []))
      .map((guess) => read(type.bits, guess));
  }

  /** An operation is free if the arrays that it reads are, and one of its other sources. */
  #canBe(point: Valuation, goal: Goal, copies: Copy[]): boolean {
    const instruction = this.#instruction!;
    const written = this.#written!;
    const stored = new StoredValues(this.region, this.writes, point, copies);
    if (instruction.op === "load") return stored.canHold(written[0]!.reading, written[0]!.place, goal);
    const bound = written.filter(({ reading, place }) => !stored.canHold(reading, place, ANY));
    const isFree =
      bound.length < sourcesOf(this.region, instruction).length &&
      !bound.some(({ reading }) => moves(reading.pointer));
    return isFree || stored.canBe(instruction, goal);
  }

  #findWritten(instruction: Instruction): Written[] {
    const { region, writes } = this;
    const written: Written[] = [];
    for (const source of instruction.op === "load" ? [instruction] : sourcesOf(region, instruction)) {
      if (source.kind !== "instruction" || (this.#content === undefined && writes.isOpen(source))) continue;
      const reading = this.#content ?? writes.readingOf(source);
      const place = this.#content === undefined ? source : region.irLoop!.preheader;
      if (
        reading &&
        place &&
        (fixedContentsAt(region.facts.effects, reading.pointer) ?? writes.allBefore(reading, place))
      )
        written.push({ reading, place });
    }
    return written;
  }
}
