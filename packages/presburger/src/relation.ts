import { type Budget, Polynomial } from "@x/base";
import { Collection, type Point, unlimited } from "./collection";
import type { Constraint } from "./constraints";
import { fromPiece, namer } from "./conversion";
import { parse } from "./notation/parse";
import { type Order, orderCases } from "./pieces/lexicographic";
import { simplifyAll } from "./pieces/simplify";
import { IntegerSet } from "./set";
import { Row } from "./solver/row";
import { anonymous, counting, join, type Layout, rearrange, sameTuple, type Tuple, unionOf } from "./union";

function matches(a: Tuple | undefined, b: Tuple | undefined): boolean {
  return a !== undefined && b !== undefined && sameTuple(a, b);
}

/**
 * A set of pairs of integer tuples, such as `{ S[i, j] -> A[j, i + 1] : i < j }`.
 * @example
 * ```ts
 * import { Relation } from "@x/presburger";
 *
 * const next = Relation.parse("{ [i] -> [i + 1] }");
 * console.log(next.andThen(next).equals(Relation.parse("{ [i] -> [i + 2] }"))); // → true
 * ```
 */
export class Relation extends Collection {
  /** Reads isl's notation. Bad text throws an `InputError` with its line and column, and `file` if given. */
  static parse(text: string, file?: string): Relation {
    return new Relation(parse(text, "relation", file));
  }

  static empty(): Relation {
    return new Relation(unionOf([], []));
  }

  /**
   * The pairs that satisfy the constraints for some values of the existentials. Any other variable is a
   * parameter. Precondition: the two tuples give their dimensions different names.
   */
  static of(
    domain: Tuple,
    range: Tuple,
    constraints: readonly Constraint[] = [],
    existentials: readonly string[] = [],
    budget: Budget = unlimited(),
  ): Relation {
    return new Relation(fromPiece({ tuples: [domain, range], constraints, existentials }, budget));
  }

  /** `domain -> name[forms…] : constraints`, such as an access or a schedule. */
  static ofFunction(
    domain: Tuple,
    name: string,
    forms: readonly Polynomial[],
    constraints: readonly Constraint[] = [],
    existentials: readonly string[] = [],
    budget: Budget = unlimited(),
  ): Relation {
    const mentioned = [...forms, ...constraints.map(({ form }) => form)].flatMap((form) => form.variables());
    const dimensions = anonymous(forms.length, "o").dimensions.map(
      namer([...domain.dimensions, ...existentials, ...mentioned]),
    );
    const values = forms.map(
      (form, k): Constraint => ({ kind: "zero", form: form.minus(Polynomial.variable(dimensions[k]!)) }),
    );
    return Relation.of(domain, { name, dimensions }, [...constraints, ...values], existentials, budget);
  }

  /** Every point of one set with every point of another. */
  static between(domain: IntegerSet, range: IntegerSet, budget: Budget = unlimited()): Relation {
    return new Relation(
      join(
        domain.contents,
        range.contents,
        ([a], [b]) => a && b && { kept: [a, b], slots: [[0], [1]] },
        budget,
      ),
    );
  }

  /** Each point of a set with itself. */
  static identity(set: IntegerSet, budget: Budget = unlimited()): Relation {
    const plan = ([tuple]: readonly Tuple[]): Layout | undefined =>
      tuple && {
        kept: [tuple, tuple],
        slots: [[0]],
        cases: ([a, b]) => orderCases(a!, b!, tuple.dimensions.length, "="),
      };
    return new Relation(rearrange(set.contents, plan, budget));
  }

  /** `{ x -> y : x order y }` on anonymous tuples of this size, compared lexicographically. */
  static lexicographic(size: number, order: Order): Relation {
    const pieces = simplifyAll(orderCases(0, size, size, order), 2 * size, unlimited());
    return new Relation(unionOf([], [{ tuples: [anonymous(size, "i"), anonymous(size, "o")], pieces }]));
  }

  domain(budget: Budget = unlimited()): IntegerSet {
    return new IntegerSet(
      rearrange(this.contents, ([a, b]) => ({ kept: [a!], hidden: [b!], slots: [[0, 1]] }), budget),
    );
  }

  range(budget: Budget = unlimited()): IntegerSet {
    return new IntegerSet(
      rearrange(this.contents, ([a, b]) => ({ kept: [b!], hidden: [a!], slots: [[1, 0]] }), budget),
    );
  }

  /** The values of the parameters for which the relation has an element. */
  parameterSet(budget: Budget = unlimited()): IntegerSet {
    return new IntegerSet(
      rearrange(this.contents, (hidden) => ({ kept: [], hidden, slots: [[0, 1]] }), budget),
    );
  }

  inverse(budget: Budget = unlimited()): Relation {
    return new Relation(rearrange(this.contents, ([a, b]) => ({ kept: [b!, a!], slots: [[1, 0]] }), budget));
  }

  /** Composition: `{ x -> z : x -> y in this and y -> z in next }`. */
  andThen(next: Relation, budget: Budget = unlimited()): Relation {
    const plan = ([x, y]: readonly Tuple[], [via, z]: readonly Tuple[]): Layout | undefined =>
      matches(y, via)
        ? {
            kept: [x!, z!],
            hidden: [y!],
            slots: [
              [0, 2],
              [2, 1],
            ],
          }
        : undefined;
    return new Relation(join(this.contents, next.contents, plan, budget));
  }

  /** The image of a set. */
  apply(set: IntegerSet, budget: Budget = unlimited()): IntegerSet {
    const plan = ([x, y]: readonly Tuple[], [given]: readonly Tuple[]): Layout | undefined =>
      matches(x, given) ? { kept: [y!], hidden: [x!], slots: [[1, 0], [1]] } : undefined;
    return new IntegerSet(join(this.contents, set.contents, plan, budget));
  }

  intersectDomain(set: IntegerSet, budget: Budget = unlimited()): Relation {
    return this.#restrict(0, set, budget);
  }

  intersectRange(set: IntegerSet, budget: Budget = unlimited()): Relation {
    return this.#restrict(1, set, budget);
  }

  #restrict(side: 0 | 1, set: IntegerSet, budget: Budget): Relation {
    const plan = (kept: readonly Tuple[], [given]: readonly Tuple[]): Layout | undefined =>
      matches(kept[side], given) ? { kept, slots: [[0, 1], [side]] } : undefined;
    return new Relation(join(this.contents, set.contents, plan, budget));
  }

  /** `{ x -> y : this(x) order other(y) }`, for images in the same space. With a schedule and `<`: x runs before y. */
  compareImages(order: Order, other: Relation, budget: Budget = unlimited()): Relation {
    const plan = ([x, s]: readonly Tuple[], [y, t]: readonly Tuple[]): Layout | undefined =>
      matches(s, t)
        ? {
            kept: [x!, y!],
            hidden: [s!, t!],
            slots: [
              [0, 2],
              [1, 3],
            ],
            cases: (starts) => orderCases(starts[2]!, starts[3]!, s!.dimensions.length, order),
          }
        : undefined;
    return new Relation(join(this.contents, other.contents, plan, budget));
  }

  /** `{ y - x : x -> y }`, over the pairs whose two tuples are in the same space. */
  deltas(budget: Budget = unlimited()): IntegerSet {
    const plan = ([x, y]: readonly Tuple[]): Layout | undefined => {
      if (!matches(x, y)) return undefined;
      const gaps = (starts: readonly number[]): Row[] =>
        counting(0, x!.dimensions.length).map(
          (k) =>
            new Row(
              starts.map((start) => start + k),
              [1, 1, -1],
              0,
            ),
        );
      return {
        kept: [x!],
        hidden: [x!, y!],
        slots: [[1, 2]],
        cases: (starts) => [{ equalities: gaps(starts), inequalities: [] }],
      };
    };
    return new IntegerSet(rearrange(this.contents, plan, budget));
  }

  /** Whether no point has two images. */
  isSingleValued(budget: Budget = unlimited()): boolean {
    const plan = ([x, a]: readonly Tuple[], [y, b]: readonly Tuple[]): Layout | undefined => {
      if (!matches(x, y)) return undefined;
      const layout = {
        kept: [x!, a!, b!],
        slots: [
          [0, 1],
          [0, 2],
        ],
      };
      return matches(a, b)
        ? { ...layout, cases: (starts) => orderCases(starts[1]!, starts[2]!, a!.dimensions.length, "<") }
        : layout;
    };
    return join(this.contents, this.contents, plan, budget).parts.length === 0;
  }

  /** Every pair, space by space in lexicographic order. Precondition: given these parameters, there are finitely many. */
  pairs(parameters: Readonly<Record<string, bigint>> = {}, budget: Budget = unlimited()): [Point, Point][] {
    return this.elements(parameters, budget).map(([from, to]) => [from!, to!]);
  }
}
