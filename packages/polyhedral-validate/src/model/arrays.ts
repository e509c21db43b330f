import { abs, gcd, Polynomial } from "@x/base";
import { type PolynomialShape, recoverShape } from "@x/delinearize";
import { all, any, atLeast, between, type Formula, less, type Prover } from "@x/domain";
import { IntegerSet } from "@x/presburger";
import { loopsAround, type ProgramLoop, type StatementAccess, variableOf } from "../program";
import type { Assumption, ModelArray } from "./model";
import type { SetBuilder } from "./sets";
import { withoutWideWraps } from "./wraps";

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

interface JudgedShape extends PolynomialShape {
  /** The values of the parameters for which some subscript leaves its dimension. */
  readonly outside: IntegerSet;
}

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
        (access) => [access, { subscripts: this.#rowsOf(access), range: all(), isExact: true }] as const,
      );
      return {
        array: { name, rows, sizes: undefined, elementSize: 1n },
        footprints: new Map(footprints),
        assumptions: [],
      };
    }
    const offsets = accesses.map((access) => this.#offsetOf(access));
    const unit = accesses.reduce((common, { bytes }) => gcd(common, bytes?.content ?? 0n), 0n) || 1n;
    const hasOneWidth = accesses.every(({ bytes }) => bytes?.constant === unit);
    const isFlat = offsets.every((offset) => sets.isAffine(offset));
    const shape = this.#choose(
      offsets,
      unit,
      isFlat ? (hasOneWidth ? declared(unit) : []).map(Polynomial.of) : undefined,
    );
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

  /**
   * An offset can be split in several ways. The source's is usually found over the loops' variables, and otherwise
   * over their counters. A shape that no run stays within, as when a pointer walks through the rows, is given up.
   */
  #choose(
    offsets: readonly Polynomial[],
    unit: bigint,
    sizes: readonly Polynomial[] | undefined,
  ): JudgedShape {
    const { sets, accesses } = this;
    const { budget } = sets;
    const { loops } = sets.parameters.program;
    let best: JudgedShape | undefined;
    for (const named of [loops.filter(({ step }) => abs(step) === 1n), []]) {
      const shape = this.#recover(offsets, unit, sizes, named);
      if (!shape.subscripts.flat().every((subscript) => sets.isAffine(subscript))) continue;
      if (shape.outside.isEmpty()) return shape;
      if (best === undefined || !best.outside.isSubset(shape.outside, budget)) best = shape;
    }
    const running =
      best && this.#parametersOf(any(...new Set(accesses.map(({ domain }) => domain.condition))));
    return best !== undefined && !running!.isSubset(best.outside, budget)
      ? best
      : this.#recover(offsets, unit, [], []);
  }

  /** @param named The loops whose variables stand in for their counters. Their steps are 1 or −1. */
  #recover(
    offsets: readonly Polynomial[],
    unit: bigint,
    sizes: readonly Polynomial[] | undefined,
    named: readonly ProgramLoop[],
  ): JudgedShape {
    const { terms, parameters } = this.sets;
    const [counters, variables] = [new Map<string, Polynomial>(), new Map<string, Polynomial>()];
    const inVariables = (value: Polynomial): Polynomial => value.substitute((name) => counters.get(name));
    for (const loop of named) {
      const variable = terms.symbol(loop.variable, {}, loop.scope);
      counters.set(loop.scope.counter, variable.minus(inVariables(loop.start)).times(loop.step));
      variables.set(`${variable}`, variableOf(loop));
    }
    const isCounter = (name: string): boolean => !parameters.isFixed(Polynomial.variable(name));
    const shape = recoverShape(
      offsets.map(inVariables),
      unit,
      isCounter,
      sizes === undefined ? {} : { sizes },
    );
    const subscripts = shape.subscripts.map((own) =>
      own.map((value) => value.substitute((name) => variables.get(name))),
    );
    const outside = this.accesses.map((access, index) =>
      this.#outside(access, subscripts[index]!, shape.sizes, shape.elementSize),
    );
    return { ...shape, subscripts, outside: this.#parametersOf(any(...outside)) };
  }

  /** A temporary is indexed by the variables of the loops down to its home. */
  #rowsOf({ rows = [], temporary }: StatementAccess): readonly Polynomial[] {
    return temporary === undefined
      ? rows
      : loopsAround(this.sets.parameters.program, temporary.home).map(variableOf);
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

  #offsetOf({ offset, domain }: StatementAccess): Polynomial {
    const note = (wraps: Formula): void => void this.#wraps.push(all(domain.condition, wraps));
    return withoutWideWraps(this.sets.terms, note)(this.prover.simplifier(domain)(offset));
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

  #footprint(access: StatementAccess, own: readonly Polynomial[], unit: bigint): Footprint {
    const { sets } = this;
    const [rows, count] = [
      this.#rowsOf(access),
      access.bytes && this.prover.simplifier(access.domain)(access.bytes).dividedBy(unit).quotient,
    ];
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
