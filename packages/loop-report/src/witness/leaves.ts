import { once } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import type { Valuation, Variable } from "@x/domain";
import type { Origin } from "@x/domain/ir";
import type { Block, Instruction } from "@x/ir";
import { fixedContentsAt } from "./contents";
import { appliesAt, type Trace, Tracer } from "./forced";
import type { LastWrites } from "./last-writes";
import { moves, type Reading, readingOfContent } from "./readings";
import { StoredValues, sourcesOf } from "./stored-values";
import { ANY, type Wish } from "./wishes";

/** A load whose bytes the function decides, on every way to the place. */
interface Written {
  readonly reading: Reading;
  readonly place: Block | Instruction;
}

/** A variable that the solver takes to be free, with what all the witnesses of a loop share about it. */
export class Leaf {
  readonly region: IrRegion;
  readonly isPointer: boolean;
  /** Whether the function's caller decides it. */
  readonly isControlled: boolean;
  /** The instruction that gives it, unless the caller decides it. */
  readonly #instruction: Instruction | undefined;
  readonly #content: Reading | undefined;
  readonly #traces: Trace[] = [];
  readonly #written = once(() => this.#findWritten());

  /** @param source The variable before it was moved to an instance. `origin` is that one's. */
  constructor(
    readonly variable: Variable,
    readonly source: Variable,
    readonly origin: Origin,
    isControlled: boolean,
    readonly writes: LastWrites,
  ) {
    this.region = writes.region;
    this.isControlled = isControlled;
    this.isPointer = this.region.domains.symbols.isPointer(variable);
    const value =
      isControlled || origin.kind === "branch" || origin.kind === "exit" ? undefined : origin.value;
    this.#instruction = value?.kind === "instruction" ? value : undefined;
    this.#content =
      value !== undefined && origin.kind === "content"
        ? readingOfContent(this.region, variable, source)
        : undefined;
  }

  /** What the function makes of an integer at a point. Undefined if there is nothing to follow. */
  traceAt(point: Valuation): Trace | undefined {
    const instruction = this.#instruction;
    if (instruction?.type.kind !== "int" || (instruction.op !== "load" && instruction.op !== "phi"))
      return undefined;
    for (let k = 0; k < this.#traces.length; k++)
      if (appliesAt(this.#traces[k]!, point)) return this.#traces[k];
    const trace = new Tracer(this.writes, point).trace(this.variable, instruction, this.#content);
    this.#traces.push(trace);
    return trace;
  }

  /**
   * Whether it rests on memory that the function has written, and is not seen to be able to have its value at the point.
   * @param isNull For a pointer, whether it must be null, or else must not be.
   */
  isDoubtfulAt(point: Valuation, isNull: boolean): boolean {
    const instruction = this.#instruction;
    if (instruction === undefined || this.#written().length === 0) return false;
    if (this.isPointer) return !this.#canBe(point, ({ kind }) => (kind === "null") === isNull);
    return !this.#canBe(point, instruction.type.kind === "int" ? point.value(this.variable.name) : ANY);
  }

  /** For a loaded integer that is doubtful at a point, a few values that it is seen to be able to have. */
  alternativesAt(point: Valuation): bigint[] {
    const { op, type } = this.#instruction!;
    if (op !== "load" || type.kind !== "int") return [];
    const [{ reading, place }] = this.#written() as [Written];
    const wanted = point.value(this.variable.name);
    const guesses = new Set([0n, 1n, 2n, -1n, wanted + 1n]);
    for (const { op, operands } of this.writes.allBefore(reading, place) ?? []) {
      const stored = op === "store" ? operands[1]! : undefined;
      const operand = stored?.kind === "instruction" ? stored.operands[1] : undefined;
      if (stored?.kind === "int") guesses.add(stored.value);
      if (operand?.kind === "int") guesses.add(operand.value).add(wanted | operand.value);
    }
    const read = this.variable.range.min === 0n ? BigInt.asUintN : BigInt.asIntN;
    return [...guesses].filter((guess) => this.#canBe(point, guess)).map((guess) => read(type.bits, guess));
  }

  /** An operation is free if the arrays that it reads are, and one of its other sources. */
  #canBe(point: Valuation, wish: Wish): boolean {
    const instruction = this.#instruction!;
    const written = this.#written();
    const stored = new StoredValues(this.writes, point);
    if (instruction.op === "load") return stored.canHold(written[0]!.reading, written[0]!.place, wish);
    const bound = written.filter(({ reading, place }) => !stored.canHold(reading, place, ANY));
    const isFree =
      bound.length < sourcesOf(this.region, instruction).length &&
      !bound.some(({ reading }) => moves(reading.load.operands[0]));
    return isFree || stored.canBe(instruction, wish);
  }

  #findWritten(): Written[] {
    const { region, writes } = this;
    const written = (reading: Reading | undefined, place: Written["place"] | undefined): Written[] =>
      reading &&
      place &&
      (fixedContentsAt(region, reading.load.operands[0]) ?? writes.allBefore(reading, place))
        ? [{ reading, place }]
        : [];
    if (this.#content !== undefined) return written(this.#content, region.irLoop!.preheader);
    return sourcesOf(region, this.#instruction!).flatMap((source) =>
      source.kind === "instruction" ? written(writes.readingOf(source), source) : [],
    );
  }
}
