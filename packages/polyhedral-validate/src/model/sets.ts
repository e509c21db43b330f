import { type Budget, Polynomial } from "@x/base";
import {
  all,
  any,
  atLeast,
  axiomOf,
  type Domain,
  equal,
  type Formula,
  isAtom,
  less,
  mapForms,
  not,
  type Terms,
  TRUE,
  type Variable,
} from "@x/domain";
import { type Constraint, hasPoint, IntegerSet, Relation, type Tuple } from "@x/presburger";
import type { Parameters } from "./parameters";

/** A space whose dimensions are given by polynomials over the counters. */
export interface Space {
  readonly tuple: Tuple;
  readonly values: readonly Polynomial[];
}

const MAX_FIXED_DEFINITIONS = 2;

/** Whether linear constraints can define the variable, given its operands. */
function isPiecewiseLinear({ definition }: Variable): boolean {
  if (definition.kind === "quotient" || definition.kind === "remainder")
    return definition.operands[1].degree === 0;
  return ["floor", "min", "max", "wrap", "choice"].includes(definition.kind);
}

/** Translates formulas to integer sets. Counters and defined variables become existentials. */
export class SetBuilder {
  readonly #free = new Set<string>();
  readonly #verdicts = new Map<Variable, boolean>();

  constructor(
    readonly terms: Terms,
    readonly parameters: Parameters,
    readonly budget: Budget,
  ) {}

  /** Whether a set can state the value. */
  isAffine(value: Polynomial): boolean {
    return value.monomials.every(({ factors }) => {
      const product = Polynomial.sum([{ coefficient: 1n, factors }]);
      return (
        this.parameters.isFixed(product) ||
        (factors.length === 1 && this.#isExistential(this.terms.get(factors[0]!)))
      );
    });
  }

  /** The formula with each comparison that is not affine taken to hold. Negations are in the atoms, so it only grows. */
  relaxed(formula: Formula): Formula {
    if (isAtom(formula)) return this.isAffine(formula.form) ? formula : TRUE;
    const parts = formula.parts.map((part) => this.relaxed(part));
    if (parts.every((part, index) => part === formula.parts[index])) return formula;
    return (formula.kind === "all" ? all : any)(...parts);
  }

  /** Whether {@link SetBuilder.set} loses nothing of the domain's condition. */
  isExact({ condition }: Domain): boolean {
    return this.relaxed(condition) === condition;
  }

  /** A fixed value over the parameters' names. */
  named(value: Polynomial): Polynomial {
    return Polynomial.sum(
      value.monomials.map(({ coefficient, factors }) => ({
        coefficient,
        factors: factors.map((name) => this.parameters.nameOf(Polynomial.variable(name))).sort(),
      })),
    );
  }

  /** Without a space, a set of parameter values. */
  set(space: Space | undefined, formula: Formula): IntegerSet {
    const { pieces, context } = this.#pieces(space === undefined ? [] : [space], formula);
    const sets = pieces.map((piece) =>
      IntegerSet.of(space?.tuple, piece, existentialsIn(piece), this.budget),
    );
    return this.#tidy(IntegerSet.empty().union(...sets), context);
  }

  relation(domain: Space, range: Space, formula: Formula): Relation {
    const { pieces, context } = this.#pieces([domain, range], formula);
    const relations = pieces.map((piece) =>
      Relation.of(domain.tuple, range.tuple, piece, existentialsIn(piece), this.budget),
    );
    return this.#tidy(Relation.empty().union(...relations), context);
  }

  #tidy<T extends IntegerSet | Relation>(whole: T, context: readonly Constraint[]): T {
    const short = context.length === 0 ? whole : whole.gist(IntegerSet.of(undefined, context), this.budget);
    return short.coalesce(this.budget) as T;
  }

  /** A variable that a set may choose freely. */
  unconstrained(): Polynomial {
    const variable = this.terms.symbol("any", {}, this.parameters.program.loop);
    this.#free.add(`${variable}`);
    return variable;
  }

  #isExistential(variable: Variable): boolean {
    if (this.#free.has(variable.name)) return true;
    if (variable.definition.kind === "counter")
      return !this.parameters.isFixed(Polynomial.variable(variable.name));
    if (!this.#verdicts.has(variable)) {
      const { definition } = variable;
      const isLinear =
        isPiecewiseLinear(variable) &&
        "operands" in definition &&
        definition.operands.every((part) => this.isAffine(part));
      const condition = definition.kind === "choice" ? definition.condition : TRUE;
      this.#verdicts.set(
        variable,
        !this.#isBetterNamed(variable) && isLinear && this.relaxed(condition) === condition,
      );
    }
    return this.#verdicts.get(variable)!;
  }

  /** Each case of a definition multiplies the pieces of a set, so a fixed value with many becomes a parameter. */
  #isBetterNamed({ name }: Variable): boolean {
    const value = Polynomial.variable(name);
    if (!this.parameters.isFixed(value)) return false;
    const hasManyCases = ({ definition }: Variable): boolean => {
      if (definition.kind !== "wrap") return definition.kind === "choice";
      const { min, max } = this.terms.rangeOf(definition.operands[0]);
      return min === undefined || max === undefined || max - min > 2n << BigInt(definition.width);
    };
    const defined = this.terms.support([value], isPiecewiseLinear).filter(isPiecewiseLinear);
    return defined.length > MAX_FIXED_DEFINITIONS || defined.some(hasManyCases);
  }

  /** Every definition is a total function, so adding it beside the formula changes nothing else. */
  #pieces(spaces: readonly Space[], formula: Formula): { pieces: Constraint[][]; context: Constraint[] } {
    const defined = new Set<Variable>();
    const linear = (form: Polynomial): Polynomial =>
      Polynomial.sum(
        form.monomials.map(({ coefficient, factors }) => {
          const variable = factors.length === 1 ? this.terms.get(factors[0]!) : undefined;
          if (variable !== undefined && this.#isExistential(variable)) {
            defined.add(variable);
            return { coefficient, factors: [`?${variable.name}`] };
          }
          const product = Polynomial.sum([{ coefficient: 1n, factors }]);
          return { coefficient, factors: factors.length === 0 ? [] : [this.parameters.nameOf(product)] };
        }),
      );
    const parts = [
      ...spaces.flatMap(({ tuple, values }) =>
        values.map((value, index) => equal(Polynomial.variable(tuple.dimensions[index]!), linear(value))),
      ),
      mapForms(this.relaxed(formula), linear),
    ];
    for (const variable of defined) {
      const isCounter = variable.definition.kind === "counter";
      const axiom = isCounter
        ? atLeast(Polynomial.variable(variable.name), 0n)
        : axiomOf(this.terms, variable);
      parts.push(mapForms(axiom ?? TRUE, linear));
    }
    // Most ways to wrap around need a parameter outside its type.
    const context = [...defined].some(({ definition }) => definition.kind === "wrap")
      ? this.parameters.ranges
      : [];
    return { pieces: this.#expand(context, parts), context };
  }

  /** Disjunctive normal form, without the conjunctions that are empty. */
  #expand(known: readonly Constraint[], pending: readonly Formula[]): Constraint[][] {
    this.budget.spend(10);
    const constraints = [...known];
    const choices: Formula[][] = [];
    const queue = [...pending];
    for (const part of queue) {
      if (part.kind === "zero" || part.kind === "nonnegative")
        constraints.push({ kind: part.kind, form: part.form });
      else if (isAtom(part)) choices.push([less(part.form, 0n), not(atLeast(0n, part.form))]);
      else if (part.kind === "all") queue.push(...part.parts);
      else choices.push([...part.parts]);
    }
    if (hasPoint(constraints, this.budget) === false) return [];
    const [first, ...rest] = choices;
    if (first === undefined) return [constraints];
    return first.flatMap((choice) =>
      this.#expand(constraints, [choice, ...rest.map((options) => any(...options))]),
    );
  }
}

function existentialsIn(constraints: readonly Constraint[]): string[] {
  return [...new Set(constraints.flatMap(({ form }) => form.variables()))].filter((name) =>
    name.startsWith("?"),
  );
}
