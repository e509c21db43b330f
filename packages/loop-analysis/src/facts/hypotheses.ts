import { entryOf, Polynomial } from "@x/base";
import type { Conflict, Hypothesis, HypothesisSource, MemoryDependence } from "@x/dependence";
import { collisions, dependenceKind, Evidence, later } from "@x/dependence/internal";
import type { IrAccess } from "@x/dependence/ir";
import { intersect, type Prover, type Valuation } from "@x/domain";
import type { LoopContext } from "../context";
import type { ArrayReference, Fact } from "../result";
import { type AccessPath, identityOf, isSubscript } from "../variables/holder";
import { type IndexFact, IndexFacts } from "./index-arrays";
import { type RowTable, type RowView, viewRows } from "./rows";
import { findScan, loadsOf } from "./scans";

/** That an array shares no storage with some others. It grows as more pairs are found. */
interface Distinct {
  readonly arrays: ArrayReference[];
  readonly accesses: Set<IrAccess>;
}

/** Step limit for the witness of what goes wrong if rows overlap. */
const STEPS_FOR_AN_EXAMPLE = 6000;

function membersOf({ steps }: AccessPath): string {
  return steps.map((step) => (isSubscript(step) ? "" : step.way.at(-1)!.name)).join();
}

/** Proposes the five named facts as remedies for one loop's conflicts. */
export class Hypotheses implements HypothesisSource<IrAccess> {
  readonly view: RowView;
  readonly #indices: IndexFacts;
  readonly #meanings = new Map<Hypothesis, readonly (IndexFact | Distinct | RowTable)[]>();
  readonly #distinct = new Map<string, { hypothesis: Hypothesis; meaning: Distinct }>();
  readonly #facts = new Map<IndexFact | Distinct | RowTable, Fact>();

  /** @param prefersUnique Asks for `unique` even where atomic updates would do without it. */
  constructor(
    readonly context: LoopContext,
    readonly prefersUnique: boolean,
  ) {
    this.view = viewRows(context);
    this.#indices = new IndexFacts(context);
  }

  /** Whether something that the program proves of a table has removed a conflict. */
  get usesProgram(): boolean {
    return this.view.usesProgram || this.#indices.usesProgram;
  }

  refutes(conflict: Conflict<IrAccess>, prover: Prover): boolean {
    return this.#indices.refutes(conflict, prover);
  }

  forSubscripts(
    conflict: Conflict<IrAccess>,
    prover: Prover,
    mayBeInjective: boolean,
  ): Hypothesis | undefined {
    const facts = this.#indices.find(conflict, prover, mayBeInjective || this.prefersUnique);
    if (facts === undefined) return undefined;
    for (const [hypothesis, meaning] of this.#meanings)
      if (meaning.length === facts.length && facts.every((fact) => meaning.includes(fact))) return hypothesis;
    return this.#propose(facts);
  }

  forPointers(pairs: readonly (readonly [IrAccess, IrAccess])[]): Hypothesis | undefined {
    const { region, nest } = this.context.model;
    const accesses = [...new Set(pairs.flat())];
    const [write] = accesses.filter(({ kind }) => kind === "write").sort((a, b) => a.order - b.order);
    const other = accesses.find(({ base }) => !base.equals(write!.base));
    const isSeenToOverlap = ([a, b]: readonly [IrAccess, IrAccess]): boolean =>
      a.origin === undefined || b.origin === undefined || region.facts.effects.mustAlias(a.origin, b.origin);
    if (other === undefined || pairs.some(isSeenToOverlap)) return undefined;
    const bases = [write!.base, other.base];
    // Pointers that together bound the loop, as `begin` and `end` do, are in one array.
    const bounding = nest.terms.support(
      [nest.body.condition],
      ({ definition }) => definition.kind !== "apply",
    );
    if (bases.every((base) => bounding.some(({ self }) => self.equals(base)))) return undefined;
    const [first, second] = bases.map((base) => this.arrayAt(base));
    if (first === undefined || second === undefined || identityOf(first.root) === identityOf(second.root))
      return undefined;
    const roots = bases.map((base) => region.domains.symbols.originOf(region.terms.get(`${base}`)));
    const [p, q] = roots.map((origin) =>
      origin !== undefined && "value" in origin ? origin.value : undefined,
    );
    if (p !== undefined && q !== undefined && region.facts.effects.mustAlias(p, q)) return undefined;
    const { hypothesis, meaning } = entryOf(this.#distinct, `${write!.base}`, () => {
      const meaning = { arrays: [first], accesses: new Set<IrAccess>() };
      return { hypothesis: this.#propose([meaning]), meaning };
    });
    meaning.arrays.push(second);
    for (const access of accesses) meaning.accesses.add(access.direct ?? access);
    return hypothesis;
  }

  /** For each table whose rows are assumed to be separate, what goes wrong if they are not. */
  rowDependences(
    isRealistic: (a: IrAccess, b: IrAccess, point: Valuation) => boolean,
  ): MemoryDependence<IrAccess>[] {
    const { nest, region } = this.context.model;
    return this.view.assumed.map((table) => {
      const [source, sink] = table.example;
      const conflict = { source, sink, pairs: intersect(later(nest, sink), collisions(nest, source, sink)) };
      const evidence = new Evidence(nest, region.prover.limitedTo(STEPS_FOR_AN_EXAMPLE), isRealistic);
      const found = evidence.witness(conflict);
      const witness = found === "impossible" || "cause" in found ? undefined : found;
      const vectors = evidence.vectors(conflict, witness);
      return {
        ...conflict,
        kind: dependenceKind(source, sink),
        vectors,
        witness,
        remedy: this.#propose([table]),
      };
    });
  }

  /** What a hypothesis says. Call it once the loop has been judged. */
  factsOf(hypothesis: Hypothesis): Fact[] {
    return this.#meanings
      .get(hypothesis)!
      .map((meaning) => entryOf(this.#facts, meaning, () => this.#factOf(meaning)));
  }

  /** That the rows of a table are separate. */
  factOfTable(table: RowTable): Fact {
    return entryOf(this.#facts, table, () => this.#factOf(table));
  }

  #propose(meaning: readonly (IndexFact | Distinct | RowTable)[]): Hypothesis {
    const hypothesis: Hypothesis = { kind: "hypothesis" };
    this.#meanings.set(hypothesis, meaning);
    return hypothesis;
  }

  /** Undefined if the base changes in the loop, or has no holder. */
  arrayAt(base: Polynomial): ArrayReference | undefined {
    const { model, inBody } = this.context;
    if (base.degree === 0 || model.nest.terms.variesIn(base, model.nest.loop)) return undefined;
    const root =
      inBody.holderOf(model.nest.terms.get(`${base}`)) ??
      inBody.path(base, Polynomial.of(0n), { bytes: undefined })?.root;
    return root && { root, path: undefined };
  }

  #factOf(meaning: IndexFact | Distinct | RowTable): Fact {
    const none = { kind: "fact", bounds: undefined, scan: undefined } as const;
    if ("arrays" in meaning)
      return { ...none, fact: "distinct", arrays: meaning.arrays, accesses: [...meaning.accesses] };
    if ("example" in meaning) {
      const [path, ...others] = meaning.paths;
      // An array of pointers that is a member of a struct goes by that member.
      const isMember =
        !isSubscript(path!.steps[0]!) && others.every((other) => membersOf(other) === membersOf(path!));
      return {
        ...none,
        fact: "rows",
        arrays: [{ root: path!.root, path: isMember ? path : undefined }],
        accesses: meaning.accesses,
      };
    }
    const { fact, array, limit } = meaning;
    const isLimitKnown =
      limit === undefined || (this.context.atEntry.gives(limit) && this.context.checks.isFixedOnEntry(limit));
    return {
      kind: "fact",
      fact,
      arrays: [{ root: array.path.root, path: array.path }],
      accesses: loadsOf(this.context, array) ?? [],
      bounds: limit && [Polynomial.of(0n), limit],
      scan: isLimitKnown ? findScan(this.context, array) : undefined,
    };
  }
}
