import { Budget, Polynomial, type Undecided, withinBudget } from "@x/base";
import { proverFor } from "@x/dependence/internal";
import {
  all,
  between,
  type Domain,
  type Formula,
  inIteration,
  mapForms,
  not,
  type Prover,
  rewriteDomain,
  type Scope,
} from "@x/domain";
import { IntegerSet, Relation } from "@x/presburger";
import { loopsAround, type Program, type Statement, type StatementAccess, variableOf } from "../program";
import { originalOrder, type Tree } from "../transform/tree";
import { ArrayShaper, type ShapedArray } from "./arrays";
import type { Assumption, Model, ModelAccess, ModelStatement } from "./model";
import { dimensionsOf, type Naming, Parameters } from "./parameters";
import { SetBuilder, type Space } from "./sets";
import { withoutWideWraps } from "./wraps";

/** What the model needs beside the program. */
export interface ModelOptions<A extends StatementAccess = StatementAccess> extends Naming {
  /** The source's name for what an access touches. */
  arrayName(access: A): string;
  /** The sizes that the type of an access declares, for all dimensions but the outermost. */
  declaredSizes?(access: A, elementSize: bigint): readonly bigint[];
  /** When an iteration goes on to the next. It is needed for loops whose domains have prefixes. */
  continues?(loop: Scope): Formula;
  readonly prover?: Prover;
  /** The budget for operations on sets. */
  readonly steps?: number;
}

const MODEL_STEPS = 400_000;

/** Each statement's places among its siblings and those of its loops, outermost first. */
function placesIn(trees: readonly Tree[]): [Statement, number[]][] {
  return trees.flatMap((tree, place): [Statement, number[]][] =>
    tree.kind === "statement"
      ? [[tree.statement, [place]]]
      : placesIn(tree.children).map(([statement, places]) => [statement, [place, ...places]]),
  );
}

class ModelBuilder<A extends StatementAccess> {
  readonly #sets: SetBuilder;
  readonly #prover: Prover;
  readonly #arrays = new Map<string, ShapedArray>();
  readonly #places: ReadonlyMap<Statement, readonly number[]>;

  constructor(
    readonly program: Program<A>,
    readonly options: ModelOptions<A>,
    readonly given: readonly Assumption[] = [],
  ) {
    this.#sets = new SetBuilder(
      program.terms,
      new Parameters(program, options),
      new Budget(options.steps ?? MODEL_STEPS),
    );
    this.#prover = options.prover ?? proverFor(program);
    this.#places = new Map(placesIn(originalOrder(program)));
  }

  build(): Model<A> | Undecided {
    const { program } = this;
    const { parameters } = this.#sets;
    if (program.statements.some(({ isOpaque }) => isOpaque))
      return { kind: "unknown", reason: "a statement has unknown effects" };
    if (program.loops.some(({ hasDataExit, start }) => hasDataExit || !this.#sets.isAffine(start)))
      return { kind: "unknown", reason: "the bounds of a loop are not affine" };
    const accesses = program.statements.flatMap((statement) => statement.accesses);
    if (!accesses.every(({ base }) => parameters.isFixed(base)))
      return { kind: "unknown", reason: "a base pointer changes" };
    for (const { base } of accesses) {
      if (!this.#arrays.has(`${base}`))
        this.#arrays.set(`${base}`, this.#shape(accesses.filter((access) => access.base.equals(base))));
    }
    const statements = program.statements.map((statement) => this.#statement(statement));
    const arrays = [...this.#arrays.values()];
    const context = IntegerSet.of(undefined, parameters.ranges);
    const assumptions = [
      ...this.given,
      ...arrays.flatMap((array) => array.assumptions),
      ...this.#aliasAssumptions(),
    ].flatMap((assumption) => {
      const { holds } = assumption;
      if (holds === undefined) return [assumption];
      return context.isSubset(holds, this.#sets.budget)
        ? []
        : [{ ...assumption, holds: holds.gist(context, this.#sets.budget) }];
    });
    return {
      kind: "model",
      parameters: parameters.list,
      context,
      arrays: arrays.map(({ array }) => array),
      statements,
      assumptions,
    };
  }

  #shape(accesses: readonly A[]): ShapedArray {
    const { options } = this;
    const name = this.#sets.parameters.identifiers.fresh(options.arrayName(accesses[0]!));
    return new ArrayShaper(this.#sets, this.#prover, name, accesses).shape(
      (unit) =>
        accesses
          .map((access) => options.declaredSizes?.(access, unit) ?? [])
          .sort((a, b) => b.length - a.length)[0]!,
    );
  }

  #aliasAssumptions(): Assumption[] {
    const { program, options } = this;
    const nameOf = (access: A): string =>
      this.#arrays.get(`${access.base}`)?.array.name ?? options.arrayName(access);
    const found = new Map<string, Assumption>();
    const inStatements = new Set(program.statements.flatMap(({ accesses }) => accesses));
    for (const write of program.accesses.filter(({ kind }) => kind === "write")) {
      for (const other of program.accesses) {
        if (write.base.equals(other.base) || !program.mayAlias(write, other)) continue;
        const isBound = !inStatements.has(other);
        const text = isBound
          ? `writes to ${nameOf(write)} don't change what is read through ${nameOf(other)}`
          : `${[nameOf(write), nameOf(other)].sort().join(" and ")} don't overlap`;
        found.set(text, { kind: isBound ? "invariant" : "no-overlap", text });
      }
    }
    return [...found.values()];
  }

  #space(statement: Statement): Space {
    const { program } = this;
    const tuple = { name: statement.name, dimensions: dimensionsOf(program, statement) };
    return { tuple, values: loopsAround(program, statement.scope).map(variableOf) };
  }

  /** The domain, less the instances that follow an iteration which left one of the loops. */
  #instances(statement: Statement, space: Space, { condition, prefixes }: Domain): IntegerSet {
    const { program, options } = this;
    const sets = this.#sets;
    const simple = mapForms(condition, this.#prover.simplifier(all()));
    let instances = sets.set(space, simple);
    for (const { scope } of prefixes.length === 0 ? [] : loopsAround(program, statement.scope)) {
      const earlier = sets.unconstrained();
      const leaves = mapForms(
        not(options.continues?.(scope) ?? all()),
        inIteration(program.terms, scope, earlier),
      );
      if (sets.relaxed(leaves) !== leaves) continue;
      const late = sets.set(
        space,
        all(between(0n, earlier, Polynomial.variable(scope.counter).minus(1n)), leaves),
      );
      instances = instances.subtract(late, sets.budget).coalesce(sets.budget);
    }
    return instances;
  }

  #statement(statement: Statement<A>): ModelStatement<A> {
    const sets = this.#sets;
    const space = this.#space(statement);
    const domain = this.#instances(statement, space, statement.domain);
    const isExact =
      sets.isExact(statement.domain) &&
      (statement.domain.prefixes.length === 0 || this.options.continues !== undefined);
    const isOwn = (read: A): boolean =>
      read.role !== undefined &&
      statement.accesses.some(
        ({ kind, base, order }) => kind === "write" && base.equals(read.base) && order < read.order,
      );
    const accesses = statement.accesses
      .filter((access) => access.kind === "write" || !isOwn(access))
      .map((origin): ModelAccess<A> => {
        const { array, footprints } = this.#arrays.get(`${origin.base}`)!;
        const footprint = footprints.get(origin)!;
        const element = {
          name: array.name,
          dimensions: footprint.subscripts.map((_, index) => `o${index}`),
        };
        const where =
          origin.domain === statement.domain ? domain : this.#instances(statement, space, origin.domain);
        const relation = sets.relation(
          space,
          { tuple: element, values: footprint.subscripts },
          footprint.range,
        );
        const isCertain = isExact && sets.isExact(origin.domain) && footprint.isExact && !origin.isUncertain;
        return {
          kind: origin.kind,
          array,
          relation: relation.intersectDomain(where, sets.budget),
          isCertain,
          origin,
        };
      });
    return { name: statement.name, domain, isExact, schedule: this.#schedule(statement, space), accesses };
  }

  #schedule(statement: Statement, { tuple }: Space): Relation {
    const loops = loopsAround(this.program, statement.scope);
    const depth = Math.max(...[...this.#places.values()].map(({ length }) => length));
    const places = this.#places.get(statement)!;
    const time = Array.from({ length: depth }, (_, level) => {
      const loop = loops[level];
      const place = Polynomial.of(BigInt(places[level] ?? 0));
      return [
        place,
        loop
          ? Polynomial.variable(tuple.dimensions[level]!).times(loop.step < 0n ? -1n : 1n)
          : Polynomial.of(0n),
      ];
    });
    return Relation.ofFunction(tuple, "", time.flat().slice(0, -1));
  }
}

/** The same program if no wide arithmetic in its bounds and conditions wraps. Undefined if none can. */
function withExactControl<A extends StatementAccess>(
  program: Program<A>,
  options: ModelOptions<A>,
): ModelBuilder<A> | undefined {
  let canWrap = false;
  const exact = withoutWideWraps(program.terms, () => {
    canWrap = true;
  });
  const rewritten = new Map<Domain, Domain>();
  const moved = <T extends { readonly domain: Domain }>(part: T): T => {
    if (!rewritten.has(part.domain)) rewritten.set(part.domain, rewriteDomain(part.domain, exact));
    return { ...part, domain: rewritten.get(part.domain)! };
  };
  const copies = new Map(
    [...program.accesses, ...program.statements.flatMap(({ accesses }) => accesses)].map((access) => [
      access,
      moved(access),
    ]),
  );
  const changed: Program<A> = {
    ...program,
    accesses: program.accesses.map((access) => copies.get(access)!),
    loops: program.loops.map((loop) => ({ ...loop, start: exact(loop.start) })),
    statements: program.statements.map((statement) => ({
      ...moved(statement),
      accesses: statement.accesses.map((access) => copies.get(access)!),
    })),
  };
  const { continues } = options;
  const assumption: Assumption = {
    kind: "no-wrap",
    text: "the loop bounds and conditions don't wrap around",
  };
  const unwrapped = {
    ...options,
    continues: continues && ((loop: Scope) => mapForms(continues(loop), exact)),
  };
  return canWrap ? new ModelBuilder(changed, unwrapped, [assumption]) : undefined;
}

/**
 * The polyhedral model of a program, or why it has none. Bounds and conditions that can wrap are modelled exactly if
 * the budget allows, and otherwise assumed not to.
 */
export function buildModel<A extends StatementAccess>(
  program: Program<A>,
  options: ModelOptions<A>,
): Model<A> | Undecided {
  const exact = withinBudget(() => new ModelBuilder(program, options).build());
  return exact.kind === "model"
    ? exact
    : withinBudget(() => withExactControl(program, options)?.build() ?? exact);
}
