// Facts about index arrays. Each is a statement about all the elements, which is instantiated only for the few
// entries that one conflict mentions, as in the lazy instantiation of array axioms in SMT solvers.

import { entryOf, hull, type Interval, Polynomial } from "@x/base";
import type { Conflict } from "@x/dependence";
import { atSecond, factsOfPair, later } from "@x/dependence/internal";
import type { IrAccess } from "@x/dependence/ir";
import {
  all,
  any,
  atLeast,
  between,
  equal,
  type Formula,
  isInside,
  less,
  not,
  type Prover,
  type Variable,
} from "@x/domain";
import type { Instruction } from "@x/ir";
import type { LoopContext } from "../context";
import { elementOf } from "../variables/access-path";
import { type AccessPath, endsInBitFields, isSubscript } from "../variables/holder";
import { areInOneColumn, type Entry, entryIn, strideOf } from "./tables";

/** The integers of one array, or one member of each element of an array of structs. */
export interface IndexArray {
  /** To one of its elements. */
  readonly path: AccessPath;
  /** Those that the conflicts so far have mentioned. */
  readonly entries: Set<Entry>;
}

/** A statement about an index array. */
export interface IndexFact {
  readonly fact: "unique" | "increasing" | "range";
  readonly array: IndexArray;
  /** For `range`: each element lies between 0 and this. */
  readonly limit?: Polynomial;
}

/** A fact, and what it says of the entries in one conflict. */
interface Candidate {
  readonly fact: IndexFact;
  readonly lemma: Formula;
}

/** Lemmas are quadratic in the entries, and the search in the candidates. */
const MAX_ENTRIES = 12;
const MAX_CANDIDATES = 12;
/** Step limit for one query. Where facts empty a conflict at all, they do so quickly. */
const STEPS_FOR_A_QUERY = 4000;

function signednessOf({ path: { type } }: IndexArray): "signed" | "unsigned" {
  return type?.kind === "integer" && !type.signed ? "unsigned" : "signed";
}

/** Finds the fewest facts about index arrays that empty a conflict. */
export class IndexFacts {
  readonly #entries = new Map<Variable, { entry: Entry; array: IndexArray } | undefined>();
  readonly #arrays = new Map<string, IndexArray>();
  readonly #facts = new Map<IndexArray, Map<string, IndexFact>>();
  /** Those that earlier conflicts needed, which cost nothing more. */
  readonly #chosen = new Set<IndexFact>();
  usesProgram = false;

  constructor(readonly context: LoopContext) {}

  /** Whether what the program proves of its tables empties the conflict. */
  refutes(conflict: Conflict<IrAccess>, prover: Prover): boolean {
    const known = this.#proved(this.#arraysIn([conflict.pairs.condition]));
    const isEmpty =
      known.length > 0 && prover.limitedTo(STEPS_FOR_A_QUERY).excludes(conflict.pairs, ...known);
    this.usesProgram ||= isEmpty;
    return isEmpty;
  }

  /** One fact or two. Undefined if they don't do. */
  find(conflict: Conflict<IrAccess>, prover: Prover, mayBeUnique: boolean): IndexFact[] | undefined {
    const { nest } = this.context.model;
    const { source, sink, pairs } = conflict;
    const given = factsOfPair(nest, source, sink);
    const arrays = this.#arraysIn([pairs.condition, ...given]);
    const candidates = [...arrays]
      .flatMap(([array, entries]) => this.#candidates(array, entries, conflict, mayBeUnique))
      .sort((a, b) => Number(this.#chosen.has(b.fact)) - Number(this.#chosen.has(a.fact)))
      .slice(0, MAX_CANDIDATES);
    if (candidates.length === 0) return undefined;
    const proved = this.#proved(arrays);
    const known = [...proved, ...given];
    const lemmasOf = (set: readonly Candidate[]): Formula[] => [...known, ...set.map(({ lemma }) => lemma)];
    const empties = (set: readonly Candidate[]): boolean =>
      prover.limitedTo(STEPS_FOR_A_QUERY).excludes(pairs, ...lemmasOf(set));
    if (prover.limitedTo(STEPS_FOR_A_QUERY).admits(pairs, ...lemmasOf(candidates))) return undefined;
    // A fact under which the two accesses never both run, such as a falling table that is said to rise, is no help.
    const bothRun = all(later(nest, sink), source.domain.condition, atSecond(nest, sink.domain.condition));
    const sets = [
      ...candidates.map((one) => [one]),
      ...candidates.flatMap((one, index) =>
        candidates
          .slice(index + 1)
          .flatMap((other) => (other.fact.array === one.fact.array ? [] : [[one, other]])),
      ),
    ];
    const found = sets.find(
      (set) => empties(set) && !prover.limitedTo(STEPS_FOR_A_QUERY).excludes(bothRun, ...lemmasOf(set)),
    );
    this.usesProgram ||= found !== undefined && proved.length > 0;
    for (const { fact } of found ?? []) this.#chosen.add(fact);
    return found?.map(({ fact }) => fact);
  }

  /** The arrays of which the loop moves over the elements, each with the entries in the conflict. */
  #arraysIn(conflict: readonly Formula[]): Map<IndexArray, Entry[]> {
    const { terms, loop } = this.context.model.nest;
    const arrays = new Map<IndexArray, Entry[]>();
    for (const variable of terms.support(conflict)) {
      const found = entryOf(this.#entries, variable, () => this.#classify(variable));
      if (found !== undefined) entryOf(arrays, found.array, () => []).push(found.entry);
    }
    for (const [array, entries] of arrays) {
      if (entries.length > MAX_ENTRIES || !entries.some(({ variable }) => isInside(variable.scope, loop)))
        arrays.delete(array);
      else for (const entry of entries) array.entries.add(entry);
    }
    return arrays;
  }

  #classify(variable: Variable): { entry: Entry; array: IndexArray } | undefined {
    const { model, inBody } = this.context;
    const entry = entryIn(model.region, variable);
    if (entry?.load.type.kind !== "int" || model.nest.terms.variesIn(entry.base, model.nest.loop))
      return undefined;
    const { base, offset, load } = entry;
    const path = inBody.path(base, offset, elementOf(load.type), () => true);
    if (path === undefined || path.cast !== undefined || !path.steps.some(isSubscript)) return undefined;
    if (path.type !== undefined && path.type.bytes !== Number(load.type.storeSize)) return undefined;
    if (endsInBitFields(path)) return undefined;
    const members = path.steps.map((step) => (isSubscript(step) ? "" : step.way.at(-1)!.name));
    const array = entryOf(this.#arrays, `${base} ${load.type.text} ${members}`, () => ({
      path,
      entries: new Set<Entry>(),
    }));
    return { entry, array };
  }

  /** @param signedness How the entries are read: by default as their declared type, which is how a user means a fact. */
  #lemma(
    { fact, array, limit }: IndexFact,
    entries: readonly Entry[],
    signedness = signednessOf(array),
  ): Formula {
    const { terms } = this.context.model.nest;
    const read = ({ variable, load }: Entry): Polynomial =>
      terms.wrap(variable.self, 8 * Number(load.type.storeSize), signedness);
    if (fact === "range") return all(...entries.map((entry) => between(0n, read(entry), limit!)));
    const inOrder = (a: Entry, b: Entry): Formula => any(less(b.offset, a.offset), atLeast(read(b), read(a)));
    const ofPair = (a: Entry, b: Entry): Formula =>
      fact === "unique"
        ? any(equal(a.offset, b.offset), not(equal(read(a), read(b))))
        : all(inOrder(a, b), inOrder(b, a));
    return all(...entries.flatMap((a, index) => entries.slice(index + 1).map((b) => ofPair(a, b))));
  }

  #standing(
    fact: "unique" | "increasing",
    array: IndexArray,
    entries: readonly Entry[],
  ): "proved" | "contradicted" | undefined {
    const { region, nest } = this.context.model;
    const { effects } = region.facts;
    const loads = entries.map(({ load }) => load);
    if (loads.some((load) => effects.tableFact(fact, load) === "contradicted")) return "contradicted";
    // The program's knowledge is about what one load reads. It doesn't compare one column or member with another.
    const stride = strideOf(entries.filter(({ variable }) => isInside(variable.scope, nest.loop)));
    const isProved =
      array.path.steps.every(isSubscript) &&
      entries.every((entry) => areInOneColumn(entry, entries[0]!, stride)) &&
      [...loads, ...this.#readsLike(entries[0]!)].every(
        (read) => read.op === "load" && effects.tableFact(fact, read) === "proved",
      );
    return isProved ? "proved" : undefined;
  }

  /** The loop's loads for which an entry's own may stand. */
  #readsLike({ base, load }: Entry): Instruction[] {
    return this.context.model.nest.accesses
      .filter((access) => access.kind === "read" && access.base.equals(base))
      .map(({ instruction }) => instruction)
      .filter(({ type }) => type === load.type);
  }

  #proved(arrays: ReadonlyMap<IndexArray, readonly Entry[]>): Formula[] {
    return [...arrays].flatMap(([array, entries]) => [
      ...(["unique", "increasing"] as const)
        .filter((fact) => this.#standing(fact, array, entries) === "proved")
        // The program orders the elements as signed integers, whatever their type.
        .map((fact) => this.#lemma({ fact, array }, entries, "signed")),
      ...this.#knownRange(entries),
    ]);
  }

  /** One variable may stand for several loads, so the range is that of all the loop's loads from the array. */
  #knownRange(entries: readonly Entry[]): Formula[] {
    const { region, nest } = this.context.model;
    const { load } = entries[0]!;
    const ranges = this.#readsLike(entries[0]!).map((read) => region.facts.effects.rangeOf(read));
    if (ranges.length === 0 || !ranges.every((range) => range !== undefined)) return [];
    const { min, max } = ranges.reduce<Interval>(hull, ranges[0]!);
    const bits = 8 * Number(load.type.storeSize);
    return entries
      .filter(({ variable }) => isInside(variable.scope, nest.loop))
      .map(({ variable }) => between(min!, nest.terms.wrap(variable.self, bits, "signed"), max!));
  }

  #candidates(
    array: IndexArray,
    entries: readonly Entry[],
    conflict: Conflict,
    mayBeUnique: boolean,
  ): Candidate[] {
    const isOpen = (fact: "unique" | "increasing"): boolean => {
      const standing = this.#standing(fact, array, entries);
      return (
        standing === undefined ||
        (standing === "proved" && fact === "increasing" && signednessOf(array) === "unsigned")
      );
    };
    const kinds = (["increasing", "unique"] as const).filter(
      (fact) => (mayBeUnique || fact !== "unique") && isOpen(fact),
    );
    const facts: IndexFact[] = [
      ...this.#limitsFor(conflict).map((limit) => ({ fact: "range" as const, array, limit })),
      ...kinds.map((fact) => ({ fact, array })),
    ];
    const known = entryOf(this.#facts, array, () => new Map());
    return facts
      .map((fact) => entryOf(known, `${fact.fact} ${fact.limit}`, () => fact))
      .map((fact) => ({ fact, lemma: this.#lemma(fact, entries) }));
  }

  /** The capacity of a bucket is the ratio of two strides of the address. A count may reach it, and an index stays below. */
  #limitsFor({ source: { offset, bytes } }: Conflict): Polynomial[] {
    const { model, inBody } = this.context;
    const { terms, loop } = model.nest;
    const exact = inBody.asWritten(offset);
    const strides = exact
      .variables()
      .filter((name) => isInside(terms.get(name).scope, loop))
      .flatMap((name) => exact.linearIn(name)?.slope ?? [])
      .filter((stride) => !terms.variesIn(stride, loop))
      .map((stride) => (stride.monomials[0]!.coefficient < 0n ? stride.negated() : stride));
    const limits = new Map<string, Polynomial>();
    for (const outer of strides) {
      for (const inner of [...strides, bytes?.degree === 0 && !bytes.isZero ? bytes : Polynomial.of(1n)]) {
        const { quotient, remainder } = outer.dividedBy(inner);
        if (!remainder.isZero || (quotient.constant ?? 2n) < 2n || !inBody.gives(quotient)) continue;
        for (const limit of [quotient, quotient.minus(1n)]) limits.set(`${limit}`, limit);
      }
    }
    // The widest range that will do is the one most likely to be true.
    const sizeOf = ({ constant }: Polynomial): number => Number(constant ?? 2n ** 64n);
    return [...limits.values()].sort((a, b) => sizeOf(b) - sizeOf(a));
  }
}
