import { Polynomial } from "@x/base";
import { second } from "@x/dependence";
import type { IrRegion } from "@x/dependence/ir";
import { all, any, equal, type Formula, not, type Valuation, type Variable } from "@x/domain";
import type { Effect } from "@x/effects";
import {
  type Block,
  type Constant,
  type Instruction,
  incomingValue,
  type Loop,
  type Type,
  type Value,
} from "@x/ir";

/** What the function itself makes of a variable that the solver takes to be free. */
export interface Forced {
  readonly value: Polynomial;
  /** The iterations that this is about. */
  readonly when: Formula;
}

/** A load, and where it reads. */
interface Reading {
  readonly load: Instruction;
  readonly base: Polynomial;
  readonly offset: Polynomial;
}

/** A point in a run: a place just before an instruction, or at the end of a block, and the iterations around it. */
interface Moment {
  readonly block: Block;
  readonly before?: Instruction;
  readonly numberOf: (loop: Loop) => bigint;
}

/** Blocks and values that are looked at for one variable. */
const MAX_WORK = 48;

/** That a variable has the value that is forced on it. */
export function obeys({ name }: Variable, { value, when }: Forced): Formula {
  return any(not(when), equal(Polynomial.variable(name), value));
}

/** The integer of this type that lies at a byte offset in a constant, if one does. */
function integerIn(constant: Constant, offset: bigint, type: Type): bigint | undefined {
  const whole = constant.type;
  if (offset < 0n || offset + type.storeSize > whole.size) return undefined;
  if (constant.kind === "zero") return 0n;
  if (constant.kind === "int") return offset === 0n && whole.text === type.text ? constant.value : undefined;
  if (constant.kind !== "aggregate") return undefined;
  if (whole.kind === "array") {
    const { size } = whole.element;
    return integerIn(constant.elements[Number(offset / size)]!, offset % size, type);
  }
  if (whole.kind !== "struct") return undefined;
  const field = whole.offsets.findLastIndex((start) => start <= offset);
  return integerIn(constant.elements[field]!, offset - whole.offsets[field]!, type);
}

/**
 * Follows a load back to the store that it sees, and a phi back through the iterations before it. That gives the
 * values of a counter that lives in memory, or of a variable in the first iteration, which a witness may not choose.
 * As everywhere in a witness, separate pointers have separate buffers.
 */
export class Tracer {
  #work = 0;

  constructor(
    readonly region: IrRegion,
    readonly values: Valuation,
  ) {}

  /**
   * Undefined if the variable is free, or nothing is known of it. `lookup`: it is an entry of a constant table, at a
   * subscript that is free.
   */
  forced(variable: Variable): Forced | "lookup" | undefined {
    const { terms, domains, irLoop } = this.region;
    const origin = domains.symbols.originOf(variable);
    if (origin?.kind !== "content" && origin?.kind !== "value") return undefined;
    const { value } = origin;
    if (value.type.kind !== "int" || value.kind !== "instruction") return undefined;
    const { definition } = variable;
    const reading =
      definition.kind === "apply"
        ? { load: value, base: definition.operands[0]!, offset: definition.operands[1]! }
        : this.#readingOf(value);
    const initial = reading && this.#initial(reading);
    if (initial === "lookup") return initial;
    const counters = new Set<Polynomial>();
    const numberOf = (loop: Loop): bigint => {
      const first = terms.get(domains.symbols.scopeOf(loop).counter).self;
      const counter = variable.original === undefined ? first : second(this.region)(first);
      counters.add(counter);
      return this.values.of(counter);
    };
    this.#work = MAX_WORK;
    const block = irLoop!.preheader;
    const found =
      initial ??
      (origin.kind === "content"
        ? block && this.#stored(reading!, { block, numberOf })
        : this.#valueOf(value, numberOf));
    const read = this.#readAs(variable, value, found);
    return (
      read && {
        value: read,
        when: all(...[...counters].map((counter) => equal(counter, this.values.of(counter)))),
      }
    );
  }

  /** The bits of an integer, under the variable's reading of them. */
  #readAs({ range }: Variable, { type }: Value, bits: Polynomial | undefined): Polynomial | undefined {
    if (bits === undefined || type.kind !== "int") return undefined;
    return this.region.terms.wrap(bits, type.bits, range.min === 0n ? "unsigned" : "signed");
  }

  #readingOf(load: Instruction): Reading | undefined {
    if (load.op !== "load" || load.volatile || load.atomic) return undefined;
    const [target, other] = this.region.domains.values.targets(load.operands[0], load.block);
    return other === undefined ? { load, base: target!.base, offset: target!.offset } : undefined;
  }

  /** What a global that nothing writes starts with. */
  #initial({ load, base, offset }: Reading): Polynomial | "lookup" | undefined {
    const { terms, domains, facts } = this.region;
    const origin = base.degree === 1 ? domains.symbols.originOf(terms.get(base.variables()[0]!)) : undefined;
    if (origin?.kind !== "value" || origin.value.kind !== "global") return undefined;
    const contents = facts.effects.fixedContents(origin.value);
    if (contents === undefined) return undefined;
    if (offset.degree > 0) return contents.kind === "zero" ? Polynomial.of(0n) : "lookup";
    const value = integerIn(contents, offset.constantTerm, load.type);
    return value === undefined ? undefined : Polynomial.of(value);
  }

  /** A load or a header's phi. */
  #valueOf(value: Instruction, numberOf: Moment["numberOf"]): Polynomial | undefined {
    const { block, type } = value;
    if (type.kind !== "int") return undefined;
    const reading = this.#readingOf(value);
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

  /** An integer in terms of what doesn't change in any loop. */
  #evaluate(value: Value, { block, numberOf }: Moment): Polynomial | undefined {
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
    })(domains.values.anyValue(value, block));
    return isKnown ? result : undefined;
  }

  /** What the bytes hold at a moment, if all ways there lead back to one store, or to the header of the loop. */
  #stored(reading: Reading, moment: Moment): Polynomial | undefined {
    const { terms, domains, facts } = this.region;
    const loop = facts.prepared.loops.loopOf(moment.block);
    const source = this.#reaching(reading, moment, loop);
    if (source === undefined) return undefined;
    if (!("op" in source)) {
      const moves = terms.variesIn(reading.base.plus(reading.offset), domains.symbols.scopeOf(source));
      const earlier = moves ? undefined : this.#beforeHeader(source, moment.numberOf);
      return earlier && this.#stored(reading, earlier);
    }
    const isWhole =
      source.op === "store" &&
      facts.prepared.loops.loopOf(source.block) === loop &&
      source.operands[1].type.text === reading.load.type.text &&
      this.#gap(source.operands[0], source.block, reading) === 0n;
    return isWhole
      ? this.#evaluate(source.operands[1]!, { block: source.block, numberOf: moment.numberOf })
      : undefined;
  }

  /** The one write, or else the loop whose header, all ways back from a moment come to first. */
  #reaching(reading: Reading, moment: Moment, loop: Loop | undefined): Instruction | Loop | undefined {
    let source: Instruction | Loop | undefined;
    const blocks = [moment.block];
    for (const [index, block] of blocks.entries()) {
      const end = (index === 0 ? moment.before?.id : undefined) ?? Number.POSITIVE_INFINITY;
      const write = this.region.facts
        .effectsIn(block)
        .findLast((entry) => entry[0].id < end && this.#mayChange(entry[0], entry[1], reading))?.[0];
      const found = write ?? (block === loop?.header ? loop : undefined);
      if (this.#work-- <= 0 || (write !== undefined && write.op !== "store")) return undefined;
      if (found === undefined ? block.predecessors.length === 0 : source !== undefined) return undefined;
      source ??= found;
      for (const from of found === undefined ? block.predecessors : [])
        if (!blocks.includes(from)) blocks.push(from);
    }
    return source;
  }

  /** How many bytes a pointer lies past the reading, if that is constant. */
  #gap(pointer: Value, at: Block, { base, offset }: Reading): bigint | undefined {
    return this.region.domains.values.anyValue(pointer, at).minus(base).minus(offset).constant;
  }

  #mayChange(instruction: Instruction, { obstacle, accesses }: Effect, reading: Reading): boolean {
    const { effects } = this.region.facts;
    if (obstacle !== undefined) return true;
    const ours = effects.objectsOf(reading.load.operands[0]!);
    return accesses.some(({ kind, pointer, offset, size }) => {
      const isSameObject = (): boolean =>
        effects
          .objectsOf(pointer)
          .some((theirs) =>
            ours.some((own) => own === theirs || own.kind === "unknown" || theirs.kind === "unknown"),
          );
      if (kind !== "write" || !isSameObject()) return false;
      const gap = this.#gap(pointer, instruction.block, reading);
      if (gap === undefined || size.kind !== "constant") return true;
      return gap + offset < reading.load.type.storeSize && gap + offset + size.bytes > 0n;
    });
  }
}
