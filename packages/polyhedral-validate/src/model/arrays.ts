import { gcd, Polynomial } from "@x/base";
import { recoverShape } from "@x/delinearize";
import { all, any, atLeast, between, type Formula, less, not, type Prover, typeRange } from "@x/domain";
import { IntegerSet } from "@x/presburger";
import type { StatementAccess } from "../program";
import type { Assumption, ModelArray } from "./model";
import type { SetBuilder } from "./sets";

/** The elements that one access touches. */
export interface Footprint {
  readonly subscripts: readonly Polynomial[];
  /** Limits the subscripts that stand for several elements. */
  readonly range: Formula;
  /** If false, a subscript is not affine, and stands for any value. */
  readonly isExact: boolean;
}

/** An array's shape, and each access in it. */
export interface ShapedArray {
  readonly array: ModelArray;
  readonly footprints: ReadonlyMap<StatementAccess, Footprint>;
  readonly assumptions: readonly Assumption[];
}

/** Narrower arithmetic is often meant to wrap, and is modelled exactly. */
const ASSUMED_WIDTH = 32;

/** Recovers the shape of one array from all its accesses. */
export class ArrayShaper {
  /** The instances in which a subscript would wrap. */
  readonly #wraps: Formula[] = [];

  constructor(
    readonly sets: SetBuilder,
    readonly prover: Prover,
    readonly name: string,
    readonly accesses: readonly StatementAccess[],
  ) {}

  /** @param declared The sizes that the array's type gives, for elements of a size. */
  shape(declared: (elementSize: bigint) => readonly bigint[]): ShapedArray {
    const { sets, accesses, name } = this;
    const rows = accesses[0]!.rows?.length ?? 0;
    if (accesses[0]!.role !== undefined) {
      const footprints = accesses.map(
        (access) => [access, { subscripts: access.rows ?? [], range: all(), isExact: true }] as const,
      );
      return {
        array: { name, rows, sizes: undefined, elementSize: 1n },
        footprints: new Map(footprints),
        assumptions: [],
      };
    }
    const offsets = accesses.map((access) => this.#offsetOf(access));
    const unit = accesses.reduce((common, { bytes }) => gcd(common, bytes?.content ?? 0n), 0n) || 1n;
    const isCounter = (variable: string): boolean => !sets.parameters.isFixed(Polynomial.variable(variable));
    const isFlat = offsets.every((offset) => sets.isAffine(offset));
    const inShape = (sizes: readonly Polynomial[] | undefined) => {
      const shape = recoverShape(offsets, unit, isCounter, sizes === undefined ? {} : { sizes });
      const outside = accesses.map((access, index) =>
        this.#outside(access, shape.subscripts[index]!, shape.sizes, shape.elementSize),
      );
      return { ...shape, outside: this.#parametersOf(any(...outside)) };
    };
    let shape = inShape(isFlat ? declared(unit).map(Polynomial.of) : undefined);
    // A shape that no run stays within, such as that of a pointer that walks through the rows, says nothing true.
    const running = this.#parametersOf(any(...accesses.map(({ domain }) => domain.condition)));
    if (shape.sizes.length > 0 && running.isSubset(shape.outside, sets.budget)) shape = inShape([]);
    const { sizes, elementSize, subscripts, outside } = shape;
    return {
      array: { name, rows, sizes: sizes.map((size) => sets.named(size)), elementSize },
      footprints: new Map(
        accesses.map((access, index) => [access, this.#footprint(access, subscripts[index]!, elementSize)]),
      ),
      assumptions: [
        ...this.#unless(outside, "in-bounds", `the subscripts of ${name} stay within its dimensions`),
        ...this.#wrapAssumptions(),
      ],
    };
  }

  #parametersOf(instances: Formula): IntegerSet {
    return this.sets.set(undefined, instances);
  }

  #unless(broken: IntegerSet, kind: Assumption["kind"], text: string): Assumption[] {
    const { budget } = this.sets;
    return broken.isEmpty()
      ? []
      : [{ kind, text, holds: IntegerSet.of(undefined).subtract(broken, budget).coalesce(budget) }];
  }

  #wrapAssumptions(): Assumption[] {
    const { sets } = this;
    const broken = any(...this.#wraps);
    const text = `the subscripts of ${this.name} don't wrap around`;
    return sets.relaxed(broken) === broken
      ? this.#unless(this.#parametersOf(broken), "no-wrap", text)
      : [{ kind: "no-wrap", text }];
  }

  /** Without the wide wrap-arounds that move with the loops. */
  #offsetOf({ offset, domain }: StatementAccess): Polynomial {
    const { terms, parameters } = this.sets;
    return terms.rewriter(({ name, definition }, rewrite) => {
      if (
        definition.kind !== "wrap" ||
        definition.width < ASSUMED_WIDTH ||
        parameters.isFixed(Polynomial.variable(name))
      )
        return undefined;
      const exact = rewrite(definition.operands[0]);
      const { min, max } = typeRange(definition.width, definition.signedness);
      this.#wraps.push(all(domain.condition, not(between(min, exact, max))));
      return exact;
    })(this.prover.simplifier(domain)(offset));
  }

  #outside(
    { domain, bytes }: StatementAccess,
    subscripts: readonly Polynomial[],
    sizes: readonly Polynomial[],
    unit: bigint,
  ): Formula {
    const last = (index: number): Polynomial =>
      index === sizes.length - 1 && bytes !== undefined
        ? bytes.dividedBy(unit).quotient.minus(1n)
        : Polynomial.of(0n);
    const escapes = sizes.map((size, index) => {
      const subscript = subscripts[index + 1]!;
      return any(less(subscript, 0n), atLeast(subscript.plus(last(index)), size));
    });
    return all(domain.condition, any(...escapes));
  }

  #footprint({ rows = [], bytes }: StatementAccess, own: readonly Polynomial[], unit: bigint): Footprint {
    const { sets } = this;
    const count = bytes?.dividedBy(unit).quotient;
    const exact = [...rows, ...own];
    const isKnown =
      count !== undefined && sets.isAffine(count) && own.every((subscript) => sets.isAffine(subscript));
    const subscripts = exact.map((subscript, index) =>
      (index < rows.length ? sets.isAffine(subscript) : isKnown) ? subscript : sets.unconstrained(),
    );
    const isExact = subscripts.every((subscript, index) => subscript === exact[index]);
    if (!isKnown || count.equals(1n)) return { subscripts, range: all(), isExact };
    const [first, element] = [own.at(-1)!, sets.unconstrained()];
    return {
      subscripts: subscripts.with(-1, element),
      range: between(first, element, first.plus(count).minus(1n)),
      isExact,
    };
  }
}
