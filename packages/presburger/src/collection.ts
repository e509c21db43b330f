import { Budget } from "@x/base";
import { type Piece, toPieces } from "./conversion";
import { print } from "./notation/print";
import { coalesce } from "./pieces/coalesce";
import { difference, isCovered } from "./pieces/difference";
import { gist } from "./pieces/gist";
import { lexicographicExtreme } from "./pieces/lexicographic";
import { pointsOf } from "./pieces/points";
import { quantifierFree } from "./pieces/quantifiers";
import { simplifyAll } from "./pieces/simplify";
import type { IntegerSet } from "./set";
import { abs, add, fromBig, type Int } from "./solver/int";
import { Row } from "./solver/row";
import { smallPoint } from "./solver/small-point";
import { mapRows } from "./solver/system";
import {
  align,
  counting,
  join,
  mapParts,
  piecesIn,
  relocate,
  sameSpace,
  sizeOf,
  type Tuple,
  type Union,
  unionOf,
} from "./union";

/** A point of a named tuple, such as `S[2, 0]`. */
export interface Point {
  readonly name: string;
  readonly coordinates: readonly bigint[];
}

/** One element, and the values of the parameters for which it is one. */
export interface Sample {
  readonly parameters: ReadonlyMap<string, bigint>;
  /** One point for a set; domain and range for a relation. */
  readonly points: readonly Point[];
}

export function unlimited(): Budget {
  return new Budget(Number.MAX_SAFE_INTEGER);
}

function splitPoint(tuples: readonly Tuple[], values: readonly bigint[]): Point[] {
  return tuples.map(({ name }, k) => ({
    name,
    coordinates: values.slice(sizeOf(tuples.slice(0, k)), sizeOf(tuples.slice(0, k + 1))),
  }));
}

/**
 * What sets and relations share: each is an immutable union of convex pieces, over any number of spaces, with
 * parameters that are matched by name. Every operation is exact. One that is given a budget unwinds to the
 * caller's `withinBudget` when it runs out; without one, it runs to the end.
 */
export abstract class Collection {
  /** @hidden */
  readonly contents: Union;

  /** @hidden */
  constructor(contents: Union) {
    this.contents = contents;
  }

  /** @hidden */
  protected with(contents: Union): this {
    return new (this.constructor as new (contents: Union) => this)(contents);
  }

  get parameters(): readonly string[] {
    return this.contents.parameters;
  }

  /** Whether there is no element, for any value of the parameters. */
  isEmpty(): boolean {
    return this.contents.parts.length === 0;
  }

  /** The convex pieces, which may overlap. None is empty. */
  pieces(): Piece[] {
    return toPieces(this.contents);
  }

  /** The tuples of each space that has elements. */
  spaces(): (readonly Tuple[])[] {
    return this.contents.parts.map(({ tuples }) => tuples);
  }

  /** The elements in the spaces whose tuples pass the test. */
  filter(test: (...tuples: Tuple[]) => boolean): this {
    return this.with({
      parameters: this.parameters,
      parts: this.contents.parts.filter(({ tuples }) => test(...tuples)),
    });
  }

  union(...others: this[]): this {
    return this.with(
      others.reduce((sum, other) => {
        const [a, b] = align(sum, other.contents);
        return unionOf(a.parameters, [...a.parts, ...b.parts]);
      }, this.contents),
    );
  }

  intersect(other: this, budget: Budget = unlimited()): this {
    const slots = (tuples: readonly Tuple[]): number[][] => [
      counting(0, tuples.length),
      counting(0, tuples.length),
    ];
    return this.with(
      join(
        this.contents,
        other.contents,
        (a, b) => (sameSpace(a, b) ? { kept: a, slots: slots(a) } : undefined),
        budget,
      ),
    );
  }

  subtract(other: this, budget: Budget = unlimited()): this {
    const [a, b] = align(this.contents, other.contents);
    return this.with(
      mapParts(a, ({ tuples, pieces }, width) => difference(pieces, piecesIn(b, tuples), width, budget)),
    );
  }

  isSubset(other: this, budget: Budget = unlimited()): boolean {
    const [a, b] = align(this.contents, other.contents);
    return a.parts.every(({ tuples, pieces }) =>
      pieces.every((piece) =>
        isCovered(piece, piecesIn(b, tuples), a.parameters.length + sizeOf(tuples), budget),
      ),
    );
  }

  equals(other: this, budget: Budget = unlimited()): boolean {
    return this.isSubset(other, budget) && other.isSubset(this, budget);
  }

  /** Something simpler that is the same inside the context. A context such as `[n] -> { : n > 0 }` fits every space. */
  gist(context: this | IntegerSet, budget: Budget = unlimited()): this {
    const [a, b] = align(this.contents, context.contents);
    const count = a.parameters.length;
    return this.with(
      mapParts(a, ({ tuples, pieces }, width) => {
        const general =
          tuples.length === 0
            ? []
            : piecesIn(b, []).map((piece) => relocate(piece, counting(0, count), width));
        return coalesce(gist(pieces, [...piecesIn(b, tuples), ...general], width, budget), width, budget);
      }),
    );
  }

  /** The same elements in fewer pieces, where pairs of them can be merged. */
  coalesce(budget: Budget = unlimited()): this {
    return this.with(mapParts(this.contents, ({ pieces }, width) => coalesce(pieces, width, budget)));
  }

  /** The same elements, with every existential variable written as a floor of the others. */
  withoutQuantifiers(budget: Budget = unlimited()): this {
    return this.with(
      mapParts(this.contents, ({ pieces }, width) =>
        pieces.flatMap((piece) => quantifierFree(piece, width, budget)),
      ),
    );
  }

  /** Keeps the values of the parameters for which `condition` has an element. */
  intersectParameters(condition: IntegerSet, budget: Budget = unlimited()): this {
    return this.with(
      join(
        this.contents,
        condition.contents,
        (kept, hidden) => ({
          kept,
          hidden,
          slots: [counting(0, kept.length), counting(kept.length, hidden.length)],
        }),
        budget,
      ),
    );
  }

  /** Replaces some parameters by values. */
  fixParameters(values: Readonly<Record<string, bigint>>, budget: Budget = unlimited()): this {
    const fixed = this.parameters.flatMap((name, k) =>
      Object.hasOwn(values, name) ? [{ k, value: Row.constant(fromBig(values[name]!)) }] : [],
    );
    const fix = (row: Row): Row => fixed.reduce((result, { k, value }) => result.substitute(k, value), row);
    const contents = mapParts(this.contents, ({ pieces }) => pieces.map((piece) => mapRows(piece, fix)));
    return this.with(contents).projectOutParameters(Object.keys(values), budget);
  }

  /** The elements that exist for some values of these parameters. */
  projectOutParameters(names: readonly string[], budget: Budget = unlimited()): this {
    const kept = this.parameters.filter((name) => !names.includes(name));
    const gone = this.parameters.filter((name) => names.includes(name));
    const { parts } = mapParts(this.contents, ({ tuples, pieces }, width) => {
      const narrower = width - gone.length;
      const places = this.parameters.map((name) =>
        gone.includes(name) ? narrower + gone.indexOf(name) : kept.indexOf(name),
      );
      places.push(...counting(kept.length, sizeOf(tuples)));
      return simplifyAll(
        pieces.map((piece) => relocate(piece, places, width)),
        narrower,
        budget,
      );
    });
    return this.with({ parameters: kept, parts });
  }

  /**
   * In each space and for each value of the parameters, the lexicographically least point of a set, or the
   * least image of each point under a relation. Where there is no least one, the result has none.
   */
  lexmin(budget: Budget = unlimited()): this {
    return this.#extreme(1, budget);
  }

  /** Like {@link lexmin}, for the greatest. */
  lexmax(budget: Budget = unlimited()): this {
    return this.#extreme(-1, budget);
  }

  #extreme(sign: 1 | -1, budget: Budget): this {
    return this.with(
      mapParts(this.contents, ({ tuples, pieces }, width) =>
        lexicographicExtreme(pieces, width - sizeOf(tuples.slice(-1)), width, sign, budget),
      ),
    );
  }

  /** An element with small coordinates and parameters, if there is any. */
  sample(budget: Budget = unlimited()): Sample | undefined {
    const count = this.parameters.length;
    let best: { size: Int; tuples: readonly Tuple[]; values: bigint[] } | undefined;
    for (const { tuples, pieces } of this.contents.parts) {
      for (const piece of pieces) {
        const point = smallPoint(piece, budget)!;
        const values = counting(0, count + sizeOf(tuples)).map((k) => point[k] ?? 0);
        const size = values.reduce<Int>((sum, value) => add(sum, abs(value)), 0);
        if (best === undefined || size < best.size) best = { size, tuples, values: values.map(BigInt) };
      }
    }
    if (best === undefined) return undefined;
    const { tuples, values } = best;
    return {
      parameters: new Map(this.parameters.map((name, k) => [name, values[k]!])),
      points: splitPoint(tuples, values.slice(count)),
    };
  }

  /** @hidden */
  protected elements(values: Readonly<Record<string, bigint>>, budget: Budget): Point[][] {
    const missing = this.parameters.find((name) => !Object.hasOwn(values, name));
    if (missing !== undefined) throw new RangeError(`the parameter ${missing} has no value`);
    return this.fixParameters(values, budget).contents.parts.flatMap(({ tuples, pieces }) =>
      pointsOf(pieces, sizeOf(tuples), budget).map((point) => splitPoint(tuples, point)),
    );
  }

  /** In isl's notation. Characters that isl does not allow in a name become `_`. */
  toString(): string {
    return print(this.contents);
  }
}
