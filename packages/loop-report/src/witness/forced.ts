import { Polynomial } from "@x/base";
import { second } from "@x/dependence";
import type { IrRegion } from "@x/dependence/ir";
import { all, any, atLeast, equal, type Formula, not, type Valuation, type Variable } from "@x/domain";
import type { Effect } from "@x/effects";
import { type Block, type Instruction, incomingValue, type Loop, type Value } from "@x/ir";
import { canBe, type Fill, fillOf, integerIn, isCalloc } from "./contents";

/** What the function itself makes of a variable that the solver takes to be free. */
export interface Forced {
  readonly value: Polynomial;
  /** The iterations and inputs that this is about. */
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

/**
 * Follows a load back to the store that it sees, and a phi back through the iterations before it. That gives the
 * values of a counter that lives in memory, or of a variable in the first iteration, which a witness may not choose.
 * As everywhere in a witness, separate pointers have separate buffers.
 */
export class Tracer {
  #work = 0;
  /** What the trace so far has taken from the point. */
  #premises: Formula[] = [];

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
    const source = this.#sourceOf(variable);
    if (source === undefined) return undefined;
    const { value, reading, isContent } = source;
    const initial = reading && this.#initial(reading);
    if (initial === "lookup") return initial;
    const numberOf = (loop: Loop): bigint => {
      const first = terms.get(domains.symbols.scopeOf(loop).counter).self;
      const counter = variable.original === undefined ? first : second(this.region)(first);
      this.#premises.push(equal(counter, this.values.of(counter)));
      return this.values.of(counter);
    };
    this.#work = MAX_WORK;
    this.#premises = [];
    const block = irLoop!.preheader;
    const found =
      initial ??
      (isContent ? block && this.#stored(reading!, { block, numberOf }) : this.#valueOf(value, numberOf));
    const read = this.#readAs(variable, value, found);
    return read && { value: read, when: all(...this.#premises) };
  }

  /**
   * Whether every way to a load passes a store to its bytes, or a loop that fills their array, that is not seen to be
   * able to leave the value which the point gives it.
   */
  isDoubtful(variable: Variable): boolean {
    const { reading, isContent } = this.#sourceOf(variable) ?? {};
    if (reading === undefined) return false;
    const { facts, irLoop } = this.region;
    const start = isContent ? irLoop!.header : reading.load.block;
    const wanted = this.values.value(variable.name);
    const blocks = new Set([start]);
    for (const block of blocks) {
      let filler: Loop | undefined;
      for (let loop = facts.prepared.loops.loopOf(block); loop && !loop.contains(start); loop = loop.parent)
        filler = loop;
      const end = block !== start ? Number.POSITIVE_INFINITY : isContent ? 0 : reading.load.id;
      const writes = [...(filler?.blocks ?? [block])]
        .flatMap((each) => facts.effectsIn(each))
        .filter(([write, effect]) => write.id < end && this.#mayChange(write, effect, reading))
        .map(([write]) => write)
        .filter((write) => write.op !== "store" || this.#storesToBase(write, reading));
      const last = filler
        ? -1
        : writes.findLastIndex(
            (write) => write.op === "store" && this.#gap(write.operands[0], block, reading) === 0n,
          );
      const visible = writes.slice(Math.max(last, 0));
      if (visible.some((write) => write.op !== "store" || canBe(write.operands[1], wanted))) return false;
      if (filler ? writes.length > 0 : last >= 0) continue;
      const { predecessors } = filler?.header ?? block;
      if (predecessors.length === 0) return false;
      for (const from of predecessors) if (!filler?.contains(from)) blocks.add(from);
    }
    return true;
  }

  #storesToBase({ operands: [pointer, value], block }: Instruction, { base, load }: Reading): boolean {
    return (
      value!.type.text === load.type.text &&
      this.region.domains.values.targets(pointer!, block).some((target) => target.base.equals(base))
    );
  }

  /** The integer instruction that a variable stands for, and where it reads if it is a load. */
  #sourceOf(
    variable: Variable,
  ): { value: Instruction; reading: Reading | undefined; isContent: boolean } | undefined {
    const origin = this.region.domains.symbols.originOf(variable);
    if (origin?.kind !== "content" && origin?.kind !== "value") return undefined;
    const { value } = origin;
    if (value.type.kind !== "int" || value.kind !== "instruction") return undefined;
    const { definition } = variable;
    const reading =
      definition.kind === "apply"
        ? { load: value, base: definition.operands[0]!, offset: definition.operands[1]! }
        : this.#readingOf(value);
    return { value, reading, isContent: origin.kind === "content" };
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

  #pointerIn(base: Polynomial): Value | undefined {
    const { terms, domains } = this.region;
    const origin = base.degree === 1 ? domains.symbols.originOf(terms.get(base.variables()[0]!)) : undefined;
    return origin?.kind === "value" ? origin.value : undefined;
  }

  /** What a global that nothing writes starts with. */
  #initial({ load, base, offset }: Reading): Polynomial | "lookup" | undefined {
    const object = this.#pointerIn(base);
    const contents = object?.kind === "global" ? this.region.facts.effects.fixedContents(object) : undefined;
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
    if (facts.prepared.loops.loopOf(source.block) !== loop) return undefined;
    const then = { block: source.block, numberOf: moment.numberOf };
    const fill = fillOf(this.region, source);
    if (fill !== undefined) return this.#filled(reading, fill, then);
    const isWhole =
      source.op === "store" &&
      source.operands[1].type.text === reading.load.type.text &&
      this.#gap(source.operands[0], source.block, reading) === 0n;
    return isWhole ? this.#evaluate(source.operands[1]!, then) : undefined;
  }

  /** What a fill leaves in the bytes, if it covers them at this point. */
  #filled({ load, base, offset }: Reading, fill: Fill, moment: Moment): Polynomial | undefined {
    const start = this.region.domains.values.anyValue(fill.start, moment.block);
    if (!base.variables().every((name) => start.variables().includes(name))) return undefined;
    const gap = this.#pin(base.plus(offset).minus(start), moment.numberOf);
    if (fill.length !== undefined) {
      const length = this.#evaluate(fill.length, moment);
      const covers = gap && length && all(atLeast(gap, 0n), atLeast(length, gap.plus(load.type.storeSize)));
      if (covers === undefined || !this.values.satisfies(covers)) return undefined;
      this.#premises.push(covers);
    }
    const value = fill.integerAt(gap?.constant, load.type);
    return value === undefined ? undefined : Polynomial.of(value);
  }

  /** The one write, or else the loop whose header, all ways back from a moment come to first. */
  #reaching(reading: Reading, moment: Moment, loop: Loop | undefined): Instruction | Loop | undefined {
    let source: Instruction | Loop | undefined;
    const blocks = [moment.block];
    const object = this.#pointerIn(reading.base);
    const allocation = object !== undefined && isCalloc(object) ? object : undefined;
    for (const [index, block] of blocks.entries()) {
      const end = (index === 0 ? moment.before?.id : undefined) ?? Number.POSITIVE_INFINITY;
      const write = this.region.facts
        .effectsIn(block)
        .findLast((entry) => entry[0].id < end && this.#mayChange(entry[0], entry[1], reading))?.[0];
      const isFresh = allocation?.block === block && allocation.id > (write?.id ?? -1);
      const found = isFresh ? allocation : (write ?? (block === loop?.header ? loop : undefined));
      if (this.#work-- <= 0) return undefined;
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
