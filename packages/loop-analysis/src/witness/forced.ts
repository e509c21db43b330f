import { entryOf, Polynomial } from "@x/base";
import { second } from "@x/dependence/internal";
import type { IrRegion } from "@x/dependence/ir";
import { all, any, atLeast, equal, type Formula, not, type Valuation, type Variable } from "@x/domain";
import type { LastWrites, Reading } from "@x/effects/internal";
import { type Fill, fillOf, fixedContentsAt, integerIn } from "@x/effects/internal";
import { type Block, type Instruction, incomingValue, type Loop, type Value } from "@x/ir";

/** What the function itself makes of a variable that the solver takes to be free. */
export interface Trace {
  /** Undefined if it is free, or nothing is known. `lookup`: it is an entry of a constant table, at a free subscript. */
  readonly value: Polynomial | "lookup" | undefined;
  /** The iterations and inputs that this is about. */
  readonly counters: ReadonlyMap<Polynomial, bigint>;
  readonly premises: readonly Formula[];
}

/** Of a variable that is free at every point. */
export const FREE: Trace = { value: undefined, counters: new Map(), premises: [] };

/** A point in a run: a place just before an instruction, or at the end of a block, and the iterations around it. */
interface Moment {
  readonly block: Block;
  readonly before?: Instruction;
  readonly numberOf: (loop: Loop) => bigint;
}

/** Trails and values that are looked at for one variable. */
const MAX_WORK = 48;

/** That a variable has the value that is forced on it. Precondition: one is. */
export function obeys({ self }: Variable, { value, counters, premises }: Trace): Formula {
  const when = all(...[...counters].map(([counter, number]) => equal(counter, number)), ...premises);
  return any(not(when), equal(self, value as Polynomial));
}

/** Whether a trace that was made at one point holds at another. */
export function appliesAt({ counters, premises }: Trace, point: Valuation): boolean {
  if (counters.size > 0)
    for (const counter of counters.keys()) if (point.of(counter) !== counters.get(counter)) return false;
  return premises.length === 0 || premises.every((premise) => point.satisfies(premise));
}

/**
 * Follows a load back to the store that it sees, and a phi back through the iterations before it. That gives the
 * values of a counter that lives in memory, or of a variable in the first iteration, which a witness may not choose.
 * Each tracer follows one variable.
 */
export class Tracer {
  #work = MAX_WORK;
  readonly #premises: Formula[] = [];

  constructor(
    readonly region: IrRegion,
    readonly writes: LastWrites,
    readonly values: Valuation,
  ) {}

  /** @param content Given if the variable is what memory holds when the loop starts, and not the instruction's value. */
  trace(variable: Variable, instruction: Instruction, content: Reading | undefined): Trace {
    const { terms, domains, irLoop } = this.region;
    const counters = new Map<Polynomial, bigint>();
    const numberOf = (loop: Loop): bigint => {
      const first = terms.get(domains.symbols.scopeOf(loop).counter).self;
      const counter = variable.original === undefined ? first : second(this.region)(first);
      return entryOf(counters, counter, () => this.values.of(counter));
    };
    const reading = content ?? this.writes.readingOf(instruction);
    const block = irLoop!.preheader;
    const found =
      (reading && this.#initial(reading)) ??
      (content ? block && this.#stored(content, { block, numberOf }) : this.#valueOf(instruction, numberOf));
    const value = found === "lookup" ? found : this.#readAs(variable, instruction, found);
    return { value, counters, premises: this.#premises };
  }

  /** The bits of an integer, under the variable's reading of them. */
  #readAs({ range }: Variable, { type }: Value, bits: Polynomial | undefined): Polynomial | undefined {
    if (bits === undefined || type.kind !== "int") return undefined;
    // A computed value is already read as signed. Out of range it has overflowed, and the variable cannot follow it.
    if (range.min !== 0n && bits.degree > 0) return bits;
    return this.region.terms.wrap(bits, type.bits, range.min === 0n ? "unsigned" : "signed");
  }

  /** What a global that nothing writes starts with. */
  #initial(reading: Reading): Polynomial | "lookup" | undefined {
    const contents = fixedContentsAt(this.region.facts.effects, reading.pointer);
    const offset = contents && reading.address()?.offset;
    if (contents === undefined || offset === undefined) return undefined;
    if (offset.degree > 0) return contents.kind === "zero" ? Polynomial.of(0n) : "lookup";
    const value = integerIn(contents, offset.constantTerm, reading.type);
    return value === undefined ? undefined : Polynomial.of(value);
  }

  /** A load or a header's phi. */
  #valueOf(value: Instruction, numberOf: Moment["numberOf"]): Polynomial | undefined {
    const { block, type } = value;
    if (type.kind !== "int") return undefined;
    const reading = this.writes.readingOf(value);
    if (reading !== undefined) return this.#stored(reading, { block, before: value, numberOf });
    const loop = this.region.facts.prepared.loops.loopOf(block);
    if (value.op !== "phi" || loop?.header !== block) return undefined;
    const earlier = this.#beforeHeader(loop, numberOf);
    return earlier && this.#evaluate(incomingValue(value, earlier.block), earlier);
  }

  /** The moment that leads to the header. Memory that the region takes for stable is so only within one run of it. */
  #beforeHeader(loop: Loop, numberOf: Moment["numberOf"]): Moment | undefined {
    const number = numberOf(loop);
    if (number === 0n) return loop.preheader && { block: loop.preheader, numberOf };
    if (loop.latches.length !== 1 || !this.region.irLoop!.containsLoop(loop)) return undefined;
    return { block: loop.latches[0]!, numberOf: (each) => (each === loop ? number - 1n : numberOf(each)) };
  }

  #evaluate(value: Value, { block, numberOf }: Moment): Polynomial | undefined {
    return this.#pin(this.region.domains.values.anyValue(value, block), numberOf);
  }

  /** An integer in terms of what doesn't change in any loop. */
  #pin(term: Polynomial, numberOf: Moment["numberOf"]): Polynomial | undefined {
    const { terms, domains } = this.region;
    if (this.#work-- <= 0) return undefined;
    let isKnown = true;
    const result = terms.rewriter((variable) => {
      const { definition, scope } = variable;
      if (definition.kind === "counter") return numberOf(domains.symbols.loopOf(scope!));
      const origin = definition.kind === "symbol" ? domains.symbols.originOf(variable) : undefined;
      if (origin === undefined) return undefined;
      const source =
        origin.kind === "value" && origin.value.kind === "instruction" ? origin.value : undefined;
      const traced = source && this.#readAs(variable, source, this.#valueOf(source, numberOf));
      isKnown &&= traced !== undefined || scope === undefined;
      return traced;
    })(term);
    return isKnown ? result : undefined;
  }

  /** What the bytes hold at a moment, if all ways there lead back to one write, or to the header of the loop. */
  #stored(reading: Reading, { block, before, numberOf }: Moment): Polynomial | undefined {
    const { terms, domains } = this.region;
    const trail = this.#work-- > 0 ? this.writes.before(reading, before ?? block) : undefined;
    if (!trail?.isExact || trail.writes.length !== (trail.loop === undefined ? 1 : 0)) return undefined;
    const address = reading.address();
    if (address === undefined) return undefined;
    if (trail.loop !== undefined) {
      const moves = terms.variesIn(address.base.plus(address.offset), domains.symbols.scopeOf(trail.loop));
      const earlier = moves ? undefined : this.#beforeHeader(trail.loop, numberOf);
      return earlier && this.#stored(reading, earlier);
    }
    const write = trail.writes[0]!;
    const then = { block: write.block, numberOf };
    const fill = fillOf(this.region.facts.effects, write);
    if (fill !== undefined) return this.#filled(reading, fill, then);
    const isWhole =
      write.op === "store" &&
      write.operands[1].type.text === reading.type.text &&
      this.writes.gap(write.operands[0], write.block, reading) === 0n;
    return isWhole ? this.#evaluate(write.operands[1]!, then) : undefined;
  }

  /** What a fill leaves in the bytes, if it covers them at this point. */
  #filled(reading: Reading, fill: Fill, moment: Moment): Polynomial | undefined {
    const { base, offset } = reading.address()!;
    const start = this.region.domains.values.anyValue(fill.start, moment.block);
    if (!base.variables().every((name) => start.variables().includes(name))) return undefined;
    const gap = this.#pin(base.plus(offset).minus(start), moment.numberOf);
    if (fill.length !== undefined) {
      const length = this.#evaluate(fill.length, moment);
      const covers =
        gap && length && all(atLeast(gap, 0n), atLeast(length, gap.plus(reading.type.storeSize)));
      if (covers === undefined) return undefined;
      const isCovered = this.values.satisfies(covers);
      this.#premises.push(isCovered ? covers : not(covers));
      if (!isCovered) return undefined;
    }
    const value = fill.integerAt(gap?.constant, reading.type);
    return value === undefined ? undefined : Polynomial.of(value);
  }
}
