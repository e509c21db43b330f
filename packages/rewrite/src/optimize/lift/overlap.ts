// The pairs of extents that must be apart for the nest's arrays to be separate.

import { entryOf, Polynomial } from "@x/base";
import { decline } from "../../refusal";
import type { Extent } from "../nest";
import { isAffine, type Polyhedra, type Range } from "../polyhedra";
import type { Use } from "./inputs";
import { type Place, type Root, ZERO } from "./places";
import type { Shaped } from "./shapes";
import { isArithmetic } from "./syntax";

/** A use, and whether it writes. */
export interface Touched extends Use {
  readonly isWrite: boolean;
}

type Box = NonNullable<ReturnType<Shaped<Use>["box"]>>;

export class Overlaps {
  readonly #byRoot = new Map<Root, Shaped<Touched>[]>();
  readonly #extents = new Map<Root, readonly Extent[]>();

  constructor(
    uses: readonly Shaped<Touched>[],
    private readonly polyhedra: Polyhedra,
    private readonly language: "c" | "c++",
  ) {
    for (const shaped of uses) entryOf(this.#byRoot, shaped.use.place.root, () => []).push(shaped);
  }

  /** Each root that is written, against every other. */
  pairs(): [Extent, Extent][] {
    const roots = [...this.#byRoot.keys()];
    const isWritten = (root: Root): boolean => this.#byRoot.get(root)!.some(({ use }) => use.isWrite);
    const pairs = roots
      .filter(isWritten)
      .flatMap((a) =>
        roots
          .filter((b, index) => !isWritten(b) || index > roots.indexOf(a))
          .flatMap((b) => this.#between(a, b)),
      );
    const tables = roots
      .filter((root) => root.kind === "rows" && isWritten(root))
      .flatMap((root) => this.#extentsOf(root));
    return [...tables.map((rows): [Extent, Extent] => [rows, rows]), ...pairs].filter(
      ([a, b], index, all) =>
        all.findIndex(([c, d]) => (a === c && b === d) || (a === d && b === c)) === index,
    );
  }

  #between(a: Root, b: Root): [Extent, Extent][] {
    if (a === b || (a.kind === "variable" && b.kind === "variable")) return [];
    // Two vectors share no element, so it is enough that they are two.
    if (a.kind === "vector" && b.kind === "vector") return this.#between(a.holder!, b.holder!);
    if (this.#excludes(a, b) || this.#excludes(b, a)) return [];
    // The check would seldom pass, if ever.
    for (const [row, whole] of [
      [a, b],
      [b, a],
    ] as const)
      if (row.movesWithin !== undefined && row.movesWithin === whole.text)
        decline(`${row.name} points into ${whole.text}, and one of them is written`);
    return this.#extentsOf(a).flatMap((ours) =>
      this.#extentsOf(b).map((theirs): [Extent, Extent] => [ours, theirs]),
    );
  }

  /** The storage of a vector holds no named variable. If it holds numbers, it holds no struct but of those numbers. */
  #excludes(vector: Root, other: Root): boolean {
    if (vector.kind !== "vector") return false;
    const placesOf = (root: Root): Place[] => this.#byRoot.get(root)!.map(({ use }) => use.place);
    const elements = placesOf(vector);
    const holdsNumbers = elements.every(({ steps, type }) => steps.length === 1 && isArithmetic(type));
    const number = elements[0]!.type.unqualified.replace(/^(un)?signed /, "");
    // Bytes are storage for any plain struct, but not for a container.
    const isForeign = ({ steps, type }: Place): boolean =>
      type.kind === "record" ||
      (steps[1]?.kind === "member" && number !== "char" && !type.unqualified.endsWith(number));
    return other.kind === "variable" || (holdsNumbers && placesOf(other).some(isForeign));
  }

  #extentsOf(root: Root): readonly Extent[] {
    return entryOf(this.#extents, root, (): Extent[] => {
      const { name, text } = root;
      const uses = this.#byRoot.get(root)!;
      if (
        text === undefined ||
        (root.kind !== "rows" && uses.some(({ use }) => use.place.rows.some(({ isZero }) => !isZero)))
      )
        return decline(`${name} may overlap another array, and its address can't be named to check that`);
      if (root.kind === "variable" || root.kind === "reference") {
        // A class may overload `&`.
        const mayOverload =
          this.language === "c++" && uses.some(({ use: { place } }) => place.steps[1]?.kind === "member");
        return [
          {
            name,
            pointer: mayOverload ? `__builtin_addressof(${text})` : `&${text}`,
            first: ZERO,
            last: ZERO,
          },
        ];
      }
      const boxes: Box[] = [];
      for (const box of uses.flatMap((use) => use.box() ?? [])) {
        const merged = boxes.map((other) => this.#hull(box, other));
        const index = merged.findIndex((hull) => hull !== undefined);
        if (index < 0) boxes.push(box);
        else boxes[index] = merged[index]!;
      }
      const rows = root.kind === "rows" ? this.#rowsOf(name, uses, boxes.length) : undefined;
      return boxes.map(({ ranges, strides }) => {
        const offset = (end: "low" | "high"): Polynomial =>
          ranges.reduce((sum, range, index) => sum.plus(range[end].times(strides[index]!)), ZERO);
        return { name, pointer: text, first: offset("low"), last: offset("high"), rows };
      });
    });
  }

  /** The check reads a table's pointers, so it must stay between two that the nest is sure to read. */
  #rowsOf(name: string, uses: readonly Shaped<Touched>[], boxes: number): Range {
    const ranges = uses.flatMap((each) => {
      const range = each.rows();
      return range ? [{ ...range, isReached: range.isReached && each.use.scope.control === "always" }] : [];
    });
    const reached = ranges.filter(({ isReached }) => isReached);
    const low = reached.find((a) => ranges.every((b) => this.polyhedra.proves(b.low.minus(a.low))))?.low;
    const high = reached.find((a) => ranges.every((b) => this.polyhedra.proves(a.high.minus(b.high))))?.high;
    return low && high && boxes === 1
      ? { low, high }
      : decline(`the rows of ${name} can't be checked for overlap`);
  }

  /** What holds of the parameters also holds when it is multiplied by one of them. */
  #proves(form: Polynomial): boolean {
    const { polyhedra } = this;
    const facts = form.degree > 1 ? polyhedra.context.filter(isAffine) : [];
    const products = form.monomials.flatMap(({ factors }) =>
      factors.flatMap((_, place) => {
        const others = Polynomial.sum([{ coefficient: 1n, factors: factors.toSpliced(place, 1) }]);
        return facts
          .filter((fact) => fact.variables().join() === factors[place])
          .map((fact) => fact.times(others));
      }),
    );
    return polyhedra.given(products).proves(form);
  }

  /** Undefined unless it is known which end of each range lies further out. */
  #hull(a: Box, b: Box): Box | undefined {
    if (
      a.strides.length !== b.strides.length ||
      !a.strides.every((stride, index) => stride.equals(b.strides[index]!))
    )
      return undefined;
    const ordered = (x: Polynomial, y: Polynomial): Polynomial[] | undefined =>
      this.#proves(y.minus(x)) ? [x, y] : this.#proves(x.minus(y)) ? [y, x] : undefined;
    const ranges = a.ranges.flatMap((range, index) => {
      const [low, high] = [
        ordered(range.low, b.ranges[index]!.low)?.[0],
        ordered(range.high, b.ranges[index]!.high)?.[1],
      ];
      return low && high ? [{ low, high }] : [];
    });
    return ranges.length === a.ranges.length ? { ranges, strides: a.strides } : undefined;
  }
}
