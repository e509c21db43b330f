// The integer program for one member, after Bondhugula, Hartono, Ramanujam and Sadayappan, "A Practical Automatic
// Polyhedral Parallelizer and Locality Optimizer" (2008). Statement S gets c_S·x + s_S. Each coefficient is the
// difference of two variables that are at least 0, so that loops which count down need no special care.

import { abs, type Budget, gcd, Polynomial } from "@x/base";
import { type Constraint, IntegerProgram } from "@x/presburger";
import { distinct, nonnegative, zero } from "../conjunction";
import type { Dependence } from "../dependences";
import type { Model } from "../model";
import { affine } from "../quasi-affine";
import type { Member } from "../tree";
import type { Generator } from "./farkas";

/** For each statement, a basis of the vectors orthogonal to the linear parts of its members so far. */
export type Complements = ReadonlyMap<string, readonly (readonly bigint[])[]>;

/** How large a member's numbers may be. */
export interface Limits {
  readonly maxCoefficient: bigint;
  readonly maxShift: bigint;
}

/** The search for linearly independent coefficients gives up after branching this often for each statement. */
const BRANCHES_PER_STATEMENT = 8;

/**
 * What is minimised, in order: how fast distances grow along rays, which is with the parameters; the largest
 * distance at a vertex; the sums of the coefficients' sizes, of the negative coefficients, and of the shifts.
 */
const OBJECTIVES = ["growth", "distance", "size", "reversal", "shifts"];

/** More than the distance at any vertex, where coefficients and constants are small. */
const ANY_DISTANCE = 4096n;

const variable = Polynomial.variable;

function total(forms: readonly Polynomial[]): Polynomial {
  return Polynomial.sum(forms.flatMap(({ monomials }) => monomials));
}

function dot(a: readonly bigint[], b: readonly bigint[]): bigint {
  return a.reduce((sum, value, k) => sum + value * b[k]!, 0n);
}

/** A basis of the vectors in the span of `basis` that are orthogonal to `row`. */
function orthogonalTo(basis: readonly (readonly bigint[])[], row: readonly bigint[]): (readonly bigint[])[] {
  const pivot = basis.find((vector) => dot(vector, row) !== 0n);
  if (pivot === undefined) return [...basis];
  const a = dot(pivot, row);
  return basis.flatMap((vector) => {
    if (vector === pivot) return [];
    const b = dot(vector, row) * (a < 0n ? -1n : 1n);
    const combined = vector.map((value, k) => abs(a) * value - b * pivot[k]!);
    const common = combined.reduce(gcd, 0n);
    return [combined.map((value) => value / common)];
  });
}

/** The members that keep some dependences, as the points of an integer program. */
export class Hyperplanes {
  readonly #program: IntegerProgram;
  readonly #order: readonly string[];

  constructor(
    private readonly model: Model,
    private readonly statements: readonly string[],
    private readonly dependences: readonly Dependence[],
    private readonly generatorsOf: (dependence: Dependence) => readonly Generator[],
    { maxCoefficient, maxShift }: Limits,
    private readonly budget: Budget,
  ) {
    // Inner iterators come first, so that a tie leaves them at 0 and keeps the original order of the loops.
    const parts = (sign: string): string[] =>
      statements.flatMap((name) =>
        this.#iterators(name)
          .map((_, k) => `${sign}${k} ${name}`)
          .reverse(),
      );
    const [rising, falling, shifts] = [parts("+"), parts("-"), statements.map((name) => `shift ${name}`)];
    this.#order = [...OBJECTIVES, ...rising.flatMap((name, k) => [name, falling[k]!]), ...shifts];
    const sumOf = (objective: string, names: readonly string[]): Constraint =>
      zero(total(names.map(variable)).minus(variable(objective)));
    const atMost = (limit: bigint) => (name: string) => nonnegative(variable(name).negated().plus(limit));
    const legality = dependences.flatMap((dependence) =>
      this.#distances(dependence).flatMap(({ weight, form }) => {
        const bound = weight === 0n ? variable("growth") : variable("distance").times(weight);
        return [nonnegative(form), nonnegative(bound.minus(form))];
      }),
    );
    const constraints = [
      sumOf("size", [...rising, ...falling]),
      sumOf("reversal", falling),
      sumOf("shifts", shifts),
      ...[...rising, ...falling].map(atMost(maxCoefficient)),
      ...shifts.map(atMost(maxShift)),
      ...distinct(legality),
    ];
    // All coefficients 0 is a solution.
    this.#program = IntegerProgram.over(this.#order).with(constraints, budget)!;
  }

  #iterators(statement: string): readonly string[] {
    return this.model.statements.get(statement)!.iterators;
  }

  /** c_S·vector. */
  #along(statement: string, vector: readonly bigint[]): Polynomial {
    return Polynomial.sum(
      vector.flatMap((value, k) => [
        { coefficient: value, factors: [`+${k} ${statement}`] },
        { coefficient: -value, factors: [`-${k} ${statement}`] },
      ]),
    );
  }

  /** The distance at each generator, times its weight for a vertex. */
  #distances(dependence: Dependence): { weight: bigint; form: Polynomial }[] {
    const lag = variable(`shift ${dependence.sink}`).minus(variable(`shift ${dependence.source}`));
    return this.generatorsOf(dependence).map(({ weight, source, sink }) => ({
      weight,
      form: this.#along(dependence.sink, sink)
        .minus(this.#along(dependence.source, source))
        .plus(lag.times(weight)),
    }));
  }

  #coefficients(program: IntegerProgram, statement: string): bigint[] {
    return this.#iterators(statement).map(
      (_, k) => program.value(`+${k} ${statement}`) - program.value(`-${k} ${statement}`),
    );
  }

  #compare(a: IntegerProgram, b: IntegerProgram, names: readonly string[]): number {
    const name = names.find((name) => a.value(name) !== b.value(name));
    return name === undefined ? 0 : a.value(name) < b.value(name) ? -1 : 1;
  }

  /** The ways for a statement to get a new direction, best first: by the first basis vector with c·v ≠ 0, and its sign. */
  #branches(program: IntegerProgram, statement: string, complements: Complements): IntegerProgram[] {
    const products = complements.get(statement)!.map((vector) => this.#along(statement, vector));
    return products
      .flatMap((product, k) =>
        [product, product.negated()].flatMap(
          (side) =>
            program.with([...products.slice(0, k).map(zero), nonnegative(side.minus(1n))], this.budget) ?? [],
        ),
      )
      .sort((a, b) => this.#compare(a, b, this.#order));
  }

  #result(program: IntegerProgram, complements: Complements): Hyperplane {
    const narrowed = new Map(complements);
    const values = this.statements.map((name) => {
      const row = this.#coefficients(program, name);
      narrowed.set(name, orthogonalTo(complements.get(name)!, row));
      const form = total(this.#iterators(name).map((iterator, k) => variable(iterator).times(row[k]!)));
      return [name, affine(form.plus(program.value(`shift ${name}`)))];
    });
    return { member: { values: Object.fromEntries(values) }, complements: narrowed };
  }

  /**
   * The member with the shortest distances that gives a new direction to each statement that lacks the most, or
   * undefined if none is found. Branch and bound, which goes on only while the distances can still improve.
   */
  independent(complements: Complements): Hyperplane | undefined {
    const lacking = (name: string): number => complements.get(name)!.length;
    const most = Math.max(...this.statements.map(lacking));
    if (most === 0) return undefined;
    const needy = this.statements.filter((name) => lacking(name) === most);
    let best: IntegerProgram | undefined;
    let branchings = 0;
    const search = (program: IntegerProgram): void => {
      if (best !== undefined && this.#compare(program, best, OBJECTIVES.slice(0, 2)) >= 0) return;
      const stuck = needy.find((name) => {
        const row = this.#coefficients(program, name);
        return complements.get(name)!.every((vector) => dot(vector, row) === 0n);
      });
      if (stuck === undefined) best = program;
      else if (branchings-- > 0) this.#branches(program, stuck, complements).forEach(search);
    };
    // Once distances grow with the parameters, those at the vertices say nothing, and must not outweigh a plain order.
    const isBounded = zero(variable("growth"));
    for (const choice of [isBounded, nonnegative(variable("distance").minus(ANY_DISTANCE))]) {
      branchings = BRANCHES_PER_STATEMENT * (needy.length + 1);
      if (best === undefined) search(this.#program.with([choice], this.budget)!);
    }
    return best && this.#result(best, complements);
  }

  /**
   * A member that orders some dependent pairs, whatever its direction, as in Feautrier's scheduler: greedily all
   * pairs of as many dependences as it can, and failing that any pair at all.
   */
  carrying(complements: Complements): Hyperplane | undefined {
    let program: IntegerProgram | undefined = this.#program;
    const distances = this.dependences.map((dependence) => this.#distances(dependence));
    for (const generators of distances) {
      const carried = generators.map(({ weight, form }) => nonnegative(form.minus(weight)));
      program = program.with(carried, this.budget) ?? program;
    }
    program = program.with(
      [nonnegative(total(distances.flat().map(({ form }) => form)).minus(1n))],
      this.budget,
    );
    return program && this.#result(program, complements);
  }
}

/** A member, and the directions that remain after it. */
export interface Hyperplane {
  readonly member: Member;
  readonly complements: Complements;
}
