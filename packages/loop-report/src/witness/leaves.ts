import { once } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import type { Valuation, Variable } from "@x/domain";
import type { Origin } from "@x/domain/ir";
import type { Block, Instruction, Value } from "@x/ir";
import { fixedContentsAt } from "./contents";
import { appliesAt, type Trace, Tracer } from "./forced";
import type { LastWrites } from "./last-writes";
import { type Reading, readingOfContent } from "./readings";
import { StoredValues, sourcesOf } from "./stored-values";
import { ANY } from "./wishes";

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
    const stored = new StoredValues(this.writes, point);
    const wish = this.isPointer
      ? ({ kind }: Value): boolean => (kind === "null") === isNull
      : instruction.type.kind === "int"
        ? point.value(this.variable.name)
        : ANY;
    const isLoad = instruction.op === "load";
    const canHold = ({ reading, place }: Written): boolean =>
      stored.canHold(reading, place, isLoad ? wish : ANY);
    return !this.#written().every(canHold) && (isLoad || !stored.canBe(instruction, wish));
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
