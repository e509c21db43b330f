// Gives each access its subscripts, and finds the conditions under which different subscripts are different elements.

import { groupBy, Polynomial } from "@x/base";
import { recoverShape } from "@x/delinearize";
import { decline } from "../../refusal";
import { isAffine, type Polyhedra, type Range } from "../polyhedra";
import type { Inputs, Use } from "./inputs";
import { labelOf, type Step } from "./places";
import { domainOf } from "./scope";

/** A use with its subscripts. */
export interface Shaped<U extends Use> {
  readonly use: U;
  readonly subscripts: Polynomial[];
  /** The length of the last of several dimensions, if that is a constant. */
  readonly rowLength: bigint | undefined;
  /** In a table of pointers, the rows that it uses. Missing if it never runs. */
  rows(): Range | undefined;
  /** The range of each subscript that the index on the root splits into, and their strides. Missing if it never runs. */
  box(): { readonly ranges: readonly Range[]; readonly strides: readonly Polynomial[] } | undefined;
}

type Index = Extract<Step, { kind: "index" }>;

export class Shaper {
  /** Over the parameters. */
  readonly conditions: Polynomial[] = [];

  constructor(
    private readonly inputs: Inputs,
    private readonly polyhedra: Polyhedra,
  ) {}

  /** Precondition: all are uses of one array. */
  shape<U extends Use>(uses: readonly U[], isWritten: boolean): Shaped<U>[] {
    const indices = uses.map(({ place }) => place.steps.filter((step) => step.kind === "index"));
    const dimensions = indices[0]!.map((_, position) =>
      this.#split(
        uses,
        indices.map((own) => own[position]!),
        isWritten,
      ),
    );
    const [{ sizes, subscripts: outermost }] = dimensions as [(typeof dimensions)[number]];
    const strides = [
      ...sizes.map((_, from) => sizes.slice(from).reduce((product, size) => product.times(size))),
      Polynomial.of(1n),
    ];
    const rowLength =
      dimensions.at(-1)!.sizes.at(-1)?.constant ??
      (dimensions.length > 1 ? indices[0]!.at(-1)!.length?.constant : undefined);
    const all = uses.map(({ place }, index) => [
      ...place.rows,
      ...dimensions.flatMap(({ subscripts }) => subscripts[index]!),
    ]);
    // A product of parameters that all accesses share moves none against another.
    const shared = all[0]!.map((subscript) =>
      subscript.filter(({ factors }) => factors.length > 1 && !factors.some(this.#isCounter)),
    );
    return uses.map((use, index) => {
      const subscripts = all[index]!.map((subscript, position) => subscript.minus(shared[position]!));
      if (isWritten && !subscripts.every(isAffine))
        decline(`the subscripts of ${labelOf(use.place)} are not affine`);
      const rows = (): Range | undefined =>
        this.#runs(use) ? this.#range(use.place.rows[0]!, use) : undefined;
      const box = (): ReturnType<Shaped<U>["box"]> => {
        if (!this.#runs(use)) return undefined;
        this.conditions.push(...sizes);
        // A subscript that wraps around has been split wrongly, as if it left its row.
        const flat =
          use.access?.regularIf &&
          this.polyhedra.rangeOf(indices[index]![0]!.value, domainOf(use.scope), this.inputs.counters);
        if (flat) return { ranges: [flat], strides: strides.slice(-1) };
        return { ranges: outermost[index]!.map((subscript) => this.#range(subscript, use)), strides };
      };
      return { use, subscripts, rowLength, box, rows };
    });
  }

  /** Splits a flat index such as `i * n + j` into subscripts. */
  #split(
    uses: readonly Use[],
    indices: readonly Index[],
    isWritten: boolean,
  ): { sizes: readonly Polynomial[]; subscripts: readonly (readonly Polynomial[])[] } {
    const offsets = indices.map(({ value }) => value);
    for (const [position, { value, length }] of indices.entries()) {
      if (length === undefined || !this.#runs(uses[position]!)) continue;
      const { low, high } = this.#range(value, uses[position]!);
      this.conditions.push(low, length.minus(high).minus(1n));
    }
    for (const constantSizes of [true, false]) {
      const { sizes, subscripts } = recoverShape(offsets, 1n, this.#isCounter, { constantSizes });
      const needed = isWritten
        ? sizes.flatMap((size, position) =>
            this.#fitsIn(
              size,
              subscripts.map((own) => own[position + 1]!),
              uses,
            ),
          )
        : [];
      if (constantSizes && !this.#allowsLongLoops(needed, uses)) continue;
      this.conditions.push(...needed);
      return { sizes, subscripts };
    }
    return decline("no shape fits");
  }

  /** If no two values of a subscript are a whole size apart, equal offsets have equal subscripts. */
  #fitsIn(size: Polynomial, subscripts: readonly Polynomial[], uses: readonly Use[]): Polynomial[] {
    const ranges = subscripts.flatMap((subscript, index) =>
      this.#runs(uses[index]!) ? [this.#range(subscript, uses[index]!)] : [],
    );
    const distinct = (forms: Polynomial[]): Polynomial[] => groupBy(forms, String).map(([form]) => form!);
    const lows = distinct(ranges.map(({ low }) => low));
    return distinct(ranges.map(({ high }) => high)).flatMap((high) =>
      lows.map((low) => size.minus(high.minus(low)).minus(1n)),
    );
  }

  /** A constant stride may be a step within one row, and then taking it for a row would keep the loops short. */
  #allowsLongLoops(conditions: readonly Polynomial[], uses: readonly Use[]): boolean {
    const parameters = new Set(
      uses.flatMap(({ scope }) => domainOf(scope)).flatMap((form) => form.variables()),
    );
    const long = [...parameters]
      .filter((name) => !this.#isCounter(name))
      .map((name) => Polynomial.variable(name).minus(16n));
    return this.polyhedra.admits([...conditions, ...long]);
  }

  #runs({ scope }: Use): boolean {
    return scope.control === "always" || this.polyhedra.admits(domainOf(scope));
  }

  #range(form: Polynomial, { place, scope }: Use): Range {
    return (
      this.polyhedra.rangeOf(form, domainOf(scope), this.inputs.counters) ??
      decline(`the subscripts of ${labelOf(place)} have no known bounds`)
    );
  }

  readonly #isCounter = (name: string): boolean => this.inputs.counters.has(name);
}
