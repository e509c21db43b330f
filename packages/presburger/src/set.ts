import { type Budget, withinBudget } from "@x/base";
import { Collection, type Point, unlimited } from "./collection";
import type { Constraint, Extremum } from "./constraints";
import { fromPiece } from "./conversion";
import { parse } from "./notation/parse";
import { difference } from "./pieces/difference";
import { simplifyAll } from "./pieces/simplify";
import { minimum } from "./solver/optimum";
import { Row } from "./solver/row";
import { counting, EVERYTHING, mapParts, rearrange, relocate, type Tuple, unionOf } from "./union";

/**
 * A set of integer tuples, such as `[n] -> { S[i] : 0 <= i < n }`, or a condition on parameters alone.
 * @example
 * ```ts
 * import { IntegerSet } from "@x/presburger";
 *
 * const even = IntegerSet.parse("{ [i] : i mod 2 = 0 }");
 * console.log(IntegerSet.parse("{ [i] : i mod 6 = 4 }").isSubset(even)); // → true
 * ```
 */
export class IntegerSet extends Collection {
  /** Reads isl's notation. Bad text throws an `InputError` with its line and column, and `file` if given. */
  static parse(text: string, file?: string): IntegerSet {
    return new IntegerSet(parse(text, "set", file));
  }

  static empty(): IntegerSet {
    return new IntegerSet(unionOf([], []));
  }

  /**
   * The points of a tuple that satisfy the constraints for some values of the existentials. Any other variable
   * is a parameter. With no tuple, it is a condition on the parameters.
   */
  static of(
    tuple: Tuple | undefined,
    constraints: readonly Constraint[] = [],
    existentials: readonly string[] = [],
    budget: Budget = unlimited(),
  ): IntegerSet {
    return new IntegerSet(
      fromPiece({ tuples: tuple === undefined ? [] : [tuple], constraints, existentials }, budget),
    );
  }

  /** The other points of the spaces in which this set has elements. */
  complement(budget: Budget = unlimited()): IntegerSet {
    return new IntegerSet(
      mapParts(this.contents, ({ pieces }, width) => difference([EVERYTHING], pieces, width, budget)),
    );
  }

  /** The exact projection of each tuple onto the distinct dimensions at these positions, in this order. */
  project(positions: readonly number[], budget: Budget = unlimited()): IntegerSet {
    const count = this.parameters.length;
    const parts = this.contents.parts.map(({ tuples: [tuple], pieces }) => {
      const size = tuple?.dimensions.length ?? 0;
      const order = [...positions, ...counting(0, size).filter((k) => !positions.includes(k))];
      if (tuple === undefined || order.length !== size)
        throw new RangeError(`no dimensions ${positions} to project onto`);
      const places = [...counting(0, count), ...counting(0, size).map((k) => count + order.indexOf(k))];
      const moved = pieces.map((piece) => relocate(piece, places, count + size));
      return {
        tuples: [{ name: tuple.name, dimensions: positions.map((k) => tuple.dimensions[k]!) }],
        pieces: simplifyAll(moved, count + positions.length, budget),
      };
    });
    return new IntegerSet(unionOf(this.parameters, parts));
  }

  /** The values of the parameters for which the set has an element. */
  parameterSet(budget: Budget = unlimited()): IntegerSet {
    return new IntegerSet(
      rearrange(
        this.contents,
        (hidden) => ({ kept: [], hidden, slots: [counting(0, hidden.length)] }),
        budget,
      ),
    );
  }

  /** The least and greatest value of a dimension, by position, or of a parameter, by name, over all elements. */
  bounds(
    variable: number | string,
    budget: Budget = unlimited(),
  ): { readonly min: Extremum; readonly max: Extremum } {
    const index = (size: number): number => {
      const found =
        typeof variable === "string"
          ? this.parameters.indexOf(variable)
          : counting(this.parameters.length, size)[variable];
      if (found === undefined || found < 0) throw new RangeError(`the set has no variable ${variable}`);
      return found;
    };
    const extreme = (sign: 1 | -1): Extremum => {
      let best: bigint | undefined;
      for (const { tuples, pieces } of this.contents.parts) {
        for (const piece of pieces) {
          const least = minimum(piece, Row.term(index(tuples[0]?.dimensions.length ?? 0), sign), budget);
          if (typeof least === "string") return { kind: "unbounded" };
          if (best === undefined || least < best) best = BigInt(least);
        }
      }
      return best === undefined ? { kind: "empty" } : { kind: "value", value: BigInt(sign) * best };
    };
    return { min: withinBudget(() => extreme(1)), max: withinBudget(() => extreme(-1)) };
  }

  /** Every point, space by space in lexicographic order. Precondition: given these parameters, the set is bounded. */
  points(parameters: Readonly<Record<string, bigint>> = {}, budget: Budget = unlimited()): Point[] {
    return this.elements(parameters, budget).map(([point]) => point ?? { name: "", coordinates: [] });
  }
}
