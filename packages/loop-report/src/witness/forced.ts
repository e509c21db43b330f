import { Polynomial } from "@x/base";
import { second } from "@x/dependence";
import type { IrRegion } from "@x/dependence/ir";
import { all, any, equal, type Formula, not, type Rewrite, type Valuation, type Variable } from "@x/domain";
import { type Block, type Instruction, incomingValue, type Loop, type Value } from "@x/ir";

/** What the function itself makes of a variable that the solver takes to be free. */
export interface Forced {
  readonly value: Polynomial;
  /** The iterations, or the element, that this is about. */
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
const MAX_WORK = 96;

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

  constructor(
    readonly region: IrRegion,
    readonly values: Valuation,
  ) {}

  /** Undefined if the variable is free, or nothing is known of it. */
  forced(variable: Variable): Forced | undefined {
    const { domains, irLoop } = this.region;
    const rename: Rewrite = variable.original === undefined ? (value) => value : second(this.region);
    const origin = domains.symbols.originOf(variable);
    if (origin === undefined || origin.kind === "branch" || origin.value.type.kind !== "int")
      return undefined;
    const { value } = origin;
    if (value.kind !== "instruction") return undefined;
    const used: Formula[] = [];
    const pinned = (form: Polynomial): bigint => {
      used.push(equal(form, this.values.of(form)));
      return this.values.of(form);
    };
    const numberOf = (loop: Loop): bigint =>
      pinned(rename(Polynomial.variable(domains.symbols.scopeOf(loop).counter)));
    this.#work = MAX_WORK;
    let found: Polynomial | undefined;
    if (origin.kind === "content" && variable.definition.kind === "apply") {
      const [base, offset] = variable.definition.operands as [Polynomial, Polynomial];
      const reading = { load: value, base, offset };
      const block = irLoop!.preheader;
      found = this.#initial(reading, pinned) ?? (block && this.#stored(reading, { block, numberOf }));
    } else if (origin.kind === "value") {
      const reading = this.#readingOf(value);
      found =
        (reading && this.#initial({ ...reading, offset: rename(reading.offset) }, pinned)) ??
        this.#valueOf(value, numberOf);
    }
    const read = this.#readAs(variable, value, found);
    return read && { value: read, when: all(...used) };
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
  #initial({ load, base, offset }: Reading, pinned: (form: Polynomial) => bigint): Polynomial | undefined {
    const { terms, domains, facts } = this.region;
    const origin = base.degree === 1 ? domains.symbols.originOf(terms.get(base.variables()[0]!)) : undefined;
    if (origin?.kind !== "value" || origin.value.kind !== "global") return undefined;
    const value = facts.effects.fixedInteger(origin.value, this.values.of(offset), load.type);
    if (value === undefined) return undefined;
    pinned(offset);
    return Polynomial.of(value);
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
    const sources = new Set<Instruction | Loop>();
    const pending = [moment];
    const seen = new Set<Block>();
    for (const { block, before } of pending) {
      if (this.#work-- <= 0) return undefined;
      const write = facts
        .effectsIn(block)
        .findLast(
          ([instruction]) =>
            (before === undefined || instruction.id < before.id) && this.#mayChange(instruction, reading),
        );
      if (write !== undefined) sources.add(write[0]);
      else if (block === loop?.header) sources.add(loop);
      else if (block.predecessors.length === 0) return undefined;
      else
        for (const from of block.predecessors)
          if (!seen.has(from) && seen.add(from)) pending.push({ ...moment, block: from, before: undefined });
    }
    const [source, other] = sources;
    if (source === undefined || other !== undefined) return undefined;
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

  /** How many bytes a pointer lies past the reading, if that is constant. */
  #gap(pointer: Value, at: Block, { base, offset }: Reading): bigint | undefined {
    return this.region.domains.values.anyValue(pointer, at).minus(base).minus(offset).constant;
  }

  #mayChange(instruction: Instruction, reading: Reading): boolean {
    const { effects } = this.region.facts;
    const { obstacle, accesses } = effects.effectOf(instruction);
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
