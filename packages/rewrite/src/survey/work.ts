// How much work one iteration of a loop does, as a sum of products of what is known just before the loop.
// The unit is the time of one 8-byte access in a vectorised loop, about a quarter of a nanosecond. Where it must guess,
// it guesses low: too high an estimate makes a program slower, and too low a one only leaves it as it was.

import { entryOf, once, Polynomial } from "@x/base";
import type { IrAccess } from "@x/dependence/ir";
import { all, conjuncts, type Formula, isInside, keyOf, not, type Variable } from "@x/domain";
import { type Block, calledFunction, type Instruction, intrinsicName, isCall, type Loop } from "@x/ir";
import { type LoopAnalysis, tripCount } from "@x/loop-analysis";
import type { Code, CodeWriter } from "./code";
import { type Locality, magnitude, surveyLocality } from "./locality";
import type { ProgramView } from "./program";
import { quickProver } from "./proofs";

/** `weight` times the product of the factors. */
export interface WorkTerm {
  readonly weight: number;
  readonly factors: readonly Code[];
}

/** A loop's work. */
export interface Work extends Pick<Locality, "isAligned" | "minTrips"> {
  /** Its iterations, if an estimate of them can be written. */
  readonly trips: WorkTerm | undefined;
  /** Of an average iteration. */
  readonly perIteration: readonly WorkTerm[];
  /** An inner loop's count grows or shrinks with this one's counter, or depends on a test of data. */
  readonly balance: "even" | "triangular" | "erratic";
  /** The 8-byte elements that it sweeps, for each unit of its work. */
  readonly streamShare: number;
  /** How many of its runs make one sweep of its results, as one for each plane of a grid. */
  readonly slices: WorkTerm;
  /** The share of its work that is stores of results, which stay in the cache of the core that made them. An update in place counts half. */
  readonly storeShare: number;
  /** The levels of loops inside it. */
  readonly depth: number;
  /** Its count is loaded anew in each iteration of the loop around it, as with a row of a sparse matrix. */
  readonly isSegment: boolean;
  /** The work that goes with each update that must be atomic. */
  readonly perAtomic: number;
  /** A condition before the loop under which none of those updates runs. */
  readonly avoidsAtomics: Code | undefined;
}

/** What a loop is taken to run when nothing before the nest can tell. */
export const GUESSED_TRIPS: number = 8;

const GUESS: WorkTerm = { weight: GUESSED_TRIPS, factors: [] };

/** Most instructions of unoptimised IR only move locals, and the optimiser removes them. */
const WORK_PER_INSTRUCTION = 0.1;

export function times(a: WorkTerm, b: WorkTerm): WorkTerm {
  return { weight: a.weight * b.weight, factors: [...a.factors, ...b.factors] };
}

/** What an unknown count is taken to be where the work is enough. */
const LARGE_TRIPS = 64;

/** A tile or chunk of at most this size is taken to be full. */
const MAX_TILE = 256n;

/** Estimates the work of the writer's loop. */
export function surveyWork(writer: CodeWriter, program: ProgramView, analysis: LoopAnalysis): Work {
  const updates = analysis.requires.flatMap((each) =>
    each.kind === "reduction" && each.storage.kind === "scattered" ? each.storage.accesses : [],
  );
  return new Estimator(writer, program).work(
    updates.filter(({ kind }) => kind === "write"),
    surveyLocality(writer.context, analysis),
  );
}

/** The value of a sum if each count that is known only at run time is a small one. */
export function typicalWork(terms: readonly WorkTerm[]): number {
  return terms.reduce((sum, { weight, factors }) => sum + weight * GUESSED_TRIPS ** factors.length, 0);
}

class Estimator {
  readonly #counts = new Map<Loop, Polynomial | null>();
  #balance: Work["balance"] = "even";

  constructor(
    private readonly writer: CodeWriter,
    private readonly program: ProgramView,
  ) {}

  work(
    atomics: readonly IrAccess[],
    { stores, overwrites, streams, isAligned, slicing, minTrips }: Locality,
  ): Work {
    const { loop, model } = this.writer.context;
    const { terms, domains } = model.region;
    const frequencies = this.#frequencies();
    const sums = new Map<string, WorkTerm>();
    for (const term of this.#iteration(loop, frequencies)) {
      const factors = term.factors.toSorted((a, b) => a.text.localeCompare(b.text));
      const key = factors.map(({ text }) => text).join("\n");
      sums.set(key, { weight: term.weight + (sums.get(key)?.weight ?? 0), factors });
    }
    const atLarge = (parts: readonly WorkTerm[]) =>
      parts.reduce((sum, { weight, factors }) => sum + weight * LARGE_TRIPS ** factors.length, 0);
    /** What some accesses come to for each unit of work, if each counts as `weightOf` says. */
    const shareOf = (accesses: readonly IrAccess[], weightOf = elementsOf) => {
      if (accesses.length === 0) return 0;
      const added = new Map<Instruction, number>();
      for (const each of accesses)
        added.set(each.instruction, (added.get(each.instruction) ?? 0) + weightOf(each));
      return atLarge(this.#iteration(loop, frequencies, added)) / atLarge([...sums.values()]) - 1;
    };
    const around = domains.symbols.scopeOf(loop.parent);
    const inputs = terms.support([this.#count(loop) ?? Polynomial.of(0n)]);
    const depthOf = ({ children }: Loop): number =>
      Math.max(0, ...children.map((child) => 1 + depthOf(child)));
    return {
      trips: this.#trips(loop),
      perIteration: [...sums.values()],
      balance: this.#balance,
      minTrips,
      isAligned,
      streamShare: shareOf(streams),
      slices: slicing.map((outer) => this.#trips(outer) ?? GUESS).reduce(times, { weight: 1, factors: [] }),
      storeShare: Math.min((shareOf(stores) + shareOf(overwrites)) / 2, 1),
      depth: depthOf(loop),
      perAtomic: atomics.length === 0 ? Number.MAX_VALUE : 1 / shareOf(atomics, () => 1),
      avoidsAtomics: atomics.length === 0 ? undefined : conditionAgainst(atomics, this.writer),
      isSegment:
        around !== undefined &&
        inputs.some(
          ({ definition, scope }) =>
            definition.kind === "apply" &&
            definition.operands.some((each) => terms.variesIn(each, around)) &&
            scope === around,
        ),
    };
  }

  /** How often each block runs for each iteration of its own loop, if branches go either way alike. */
  #frequencies(): Map<Block, number> {
    const { loop, model } = this.writer.context;
    const { loops, dominators } = model.region.facts.prepared;
    const frequencies = new Map<Block, number>([[loop.header, 1]]);
    const spread = (frequency: number, targets: readonly Block[]): void => {
      for (const next of targets)
        frequencies.set(next, (frequencies.get(next) ?? 0) + frequency / targets.length);
    };
    for (const block of model.region.facts.blocksOf(loop)) {
      const own = loops.loopOf(block)!;
      const frequency = frequencies.get(block) ?? 0;
      if (own !== loop && own.header === block)
        spread(
          frequency,
          own.exits.map(({ to }) => to).filter((to) => loops.loopOf(to) === own.parent),
        );
      spread(
        frequency,
        block.successors.filter((next) => own.contains(next) && !dominators.dominates(next, block)),
      );
    }
    return frequencies;
  }

  #iteration(
    loop: Loop,
    frequencies: ReadonlyMap<Block, number>,
    added?: ReadonlyMap<Instruction, number>,
  ): WorkTerm[] {
    const { loops } = this.writer.context.model.region.facts.prepared;
    let weight = 0.125;
    for (const block of loop.blocks) {
      if (loops.loopOf(block) !== loop) continue;
      for (const each of block.instructions) {
        const cost = this.#redundant().has(each) ? 0 : costOf(each, this.program);
        weight += (frequencies.get(block) ?? 0) * (cost + (added?.get(each) ?? 0));
      }
    }
    const inner = loop.children.flatMap((child) => {
      const trips = this.#trips(child) ?? GUESS;
      this.#noteBalance(child);
      // A compiler unrolls a few constant iterations, and their data is mostly in registers already.
      const isUnrolled =
        (this.#count(child)?.constant ?? Infinity) <= GUESSED_TRIPS && child.children.length <= 1;
      const scale =
        isUnrolled &&
        !child.blocks.some(({ instructions }) => instructions.some((each) => costOf(each, this.program) > 2))
          ? 0.6
          : 1;
      return this.#iteration(child, frequencies, added).map((term) =>
        times({ ...trips, weight: scale * trips.weight }, term),
      );
    });
    const calls = loop.blocks
      .filter((block) => loops.loopOf(block) === loop)
      .flatMap((block) =>
        block.instructions.flatMap((each) => this.#callee(each, frequencies.get(block) ?? 0)),
      );
    return [{ weight, factors: [] }, ...inner, ...calls];
  }

  /** A callee's work, in terms of the call's arguments. */
  #callee(call: Instruction, frequency: number): WorkTerm[] {
    const { values } = this.writer.context.model.region.domains;
    return (this.program.callOf(call)?.work.terms ?? []).map(({ coefficient, factors }) =>
      factors
        .map((factor) => this.#average(this.#smooth(values.integer(factor, "signed", call.block))) ?? GUESS)
        .reduce(times, { weight: frequency * coefficient * WORK_PER_INSTRUCTION, factors: [] }),
    );
  }

  /** The loads that an optimiser removes: those of an address that is fixed in their loop, or that it has just read. */
  readonly #redundant = once(() => {
    const { terms, accesses } = this.writer.context.model.region;
    const seen = new Set<string>();
    const loads = new Set<Instruction>();
    for (const { instruction, base, offset, scope } of accesses) {
      if (instruction.op !== "load") continue;
      const key = `${scope?.counter} ${base} ${offset}`;
      if (seen.has(key) || !terms.variesIn(base.plus(offset), scope!)) loads.add(instruction);
      seen.add(key);
    }
    return loads;
  });

  #noteBalance(inner: Loop): void {
    const { region, nest } = this.writer.context.model;
    const count = this.#count(inner);
    const isTestedOnData = count === undefined && region.domains.iterations(inner).ignored.length > 0;
    if (isTestedOnData) this.#balance = "erratic";
    else if (this.#balance === "even" && count?.variables().includes(nest.loop.counter))
      this.#balance = "triangular";
  }

  /** A count without the cases in which its loop doesn't run, wraps around or is cut short. */
  #smooth(count: Polynomial): Polynomial {
    return this.writer.context.model.region.terms.rewriter(({ definition }, rewrite) => {
      if (definition.kind === "wrap")
        return definition.width >= 32 ? rewrite(definition.operands[0]) : undefined;
      if (definition.kind !== "max" && definition.kind !== "min") return undefined;
      const [a, b] = definition.operands.map(rewrite) as [Polynomial, Polynomial];
      const [constant, other] = a.degree === 0 ? [a, b] : [b, a];
      if (constant.degree > 0) return undefined;
      return definition.kind === "min" && constant.constantTerm <= MAX_TILE ? constant : other;
    })(this.writer.abbreviated(count));
  }

  #count(loop: Loop): Polynomial | undefined {
    return (
      entryOf(this.#counts, loop, () => {
        const count = tripCount(this.writer.context.model.region, loop);
        return count === undefined ? null : this.#smooth(count);
      }) ?? undefined
    );
  }

  #trips(loop: Loop): WorkTerm | undefined {
    return this.#average(this.#count(loop));
  }

  /** A count's value when each counter of the nest is half-way. */
  #average(value: Polynomial | undefined): WorkTerm | undefined {
    const { writer } = this;
    const { region, nest } = writer.context.model;
    const { terms, domains } = region;
    let count = value;
    let divisor = 1n;
    const fraction = (
      variable: Variable,
    ): readonly [Polynomial | undefined, bigint | undefined] | undefined => {
      const { definition, scope } = variable;
      if (definition.kind === "floor" || definition.kind === "quotient")
        return [definition.operands[0], definition.operands[1].constant];
      return definition.kind === "counter" && isInside(scope, nest.loop)
        ? [this.#count(domains.symbols.loopOf(scope!)), 2n]
        : undefined;
    };
    for (let step = 0; count !== undefined && step < 16; step++) {
      const variable: Variable | undefined = count
        .variables()
        .map((name) => terms.get(name))
        .find((each) => fraction(each)?.[1]);
      if (variable === undefined) break;
      const [top, bottom] = fraction(variable)!;
      const line: ReturnType<Polynomial["linearIn"]> = count.linearIn(variable.name);
      count = line && top && line.rest.times(bottom!).plus(line.slope.times(top));
      divisor *= bottom!;
    }
    if (count === undefined || terms.variesIn(count, nest.loop)) return undefined;
    if (count.degree === 0)
      return { weight: Math.max(Number(count.constantTerm) / Number(divisor), 0), factors: [] };
    const named = writer.context.atEntry.rewrite(count);
    const varying = named.minus(named.constantTerm);
    const { content } = varying;
    // A small constant hardly matters where the work is enough.
    const kept =
      (named.constantTerm / (content || 1n)) ** 2n <= 64n &&
      varying.monomials.some(({ coefficient }) => coefficient > 0n)
        ? varying
        : named;
    if (kept.degree === 0 || !writer.isAvailable(kept)) return undefined;
    const factor = kept.dividedBy(kept.content).quotient;
    const isLone =
      factor.monomials.length === 1 && factor.degree === 1 && factor.monomials[0]!.coefficient === 1n;
    const code = writer.collect(() => (isLone ? writer.integer(factor) : writer.sumIn("double", factor)));
    return code && { weight: Number(kept.content) / Number(divisor), factors: [code] };
  }
}

/** The opposite of the tests that all these accesses are under, and that no iteration changes. */
function conditionAgainst(accesses: readonly IrAccess[], writer: CodeWriter): Code | undefined {
  const { model, checks } = writer.context;
  const { terms, loop, body } = model.nest;
  const testsOf = ({ domain }: IrAccess) => conjuncts(domain.condition);
  const isUnder = (test: Formula) => (access: IrAccess) =>
    testsOf(access).some((each) => keyOf(each) === keyOf(test));
  const tests = testsOf(accesses[0]!).filter(
    (test) =>
      !terms.variesIn(test, loop) &&
      accesses.every(isUnder(test)) &&
      !quickProver(writer.context).proves(test, body),
  );
  const against = tests.length === 0 ? undefined : checks.guarded(not(all(...tests)));
  return against && writer.collect(() => writer.condition(against.formula));
}

/** In units of 8 bytes. A callee's access may be to a whole section. */
function elementsOf({ bytes }: IrAccess): number {
  return bytes === undefined ? 0 : magnitude(bytes, LARGE_TRIPS) / 8;
}

const CHEAP_FUNCTIONS =
  /^(fmuladd|fma|f?abs|l?labs|f?(min|max)|[su](min|max)|m(in|ax)num|copysign|floor|ceil|trunc|ct(pop|lz|tz)|bswap|fsh[lr])/;

function costOf(instruction: Instruction, program: ProgramView): number {
  const width = Math.min(Number(instruction.type.size) / 8, 2);
  if (instruction.op === "load" || instruction.op === "store") return Math.min(instruction.bytes / 8, 4);
  if (/^(fadd|fsub|fmul|mul|fcmp|select|xor|lshr)$/.test(instruction.op)) return width / 4;
  if (/^(fdiv|frem|[su]div|[su]rem)$/.test(instruction.op))
    return instruction.operands[1]!.kind === "int" ? width : 4 * width;
  if (!isCall(instruction)) return 0;
  if (program.callOf(instruction) !== undefined) return 4;
  const name = intrinsicName(instruction) ?? calledFunction(instruction)?.name ?? "";
  if (/^mem(cpy|move|set)/.test(name)) {
    const size = instruction.operands[3];
    return size?.kind === "int" ? Number(size.value) / 16 : GUESSED_TRIPS;
  }
  if (CHEAP_FUNCTIONS.test(name)) return width / 2;
  if (name.startsWith("sqrt")) return 8;
  return instruction.type.kind === "float" ? 30 : intrinsicName(instruction) === undefined ? 8 : 0;
}
