import { entryOf, floorDiv, Polynomial } from "@x/base";
import { recoverShape } from "@x/delinearize";
import {
  atLeast,
  between,
  conjuncts,
  type Domain,
  equal,
  isInside,
  keyOf,
  not,
  type Prover,
  type Scope,
} from "@x/domain";
import { testSubscripts } from "./classical/driver";
import type { ClassicalResult, CountedLoop, SignOracle, SubscriptPair } from "./classical/types";
import { haveOneBase } from "./exact/conflict";
import { type Access, commonCoordinates, commonLoops, loopsBetween, type Region } from "./nest";

/** An access's place in the shape that was recovered for its array. */
export interface Subscripts {
  /** The lengths of all dimensions but the outermost. */
  readonly sizes: readonly Polynomial[];
  readonly subscripts: readonly Polynomial[];
  readonly elementSize: bigint;
}

/** Shapes are recovered from this many accesses of an array at most. */
const MAX_SHAPE_ACCESSES = 64;

/** The first tier: recovers array shapes, and runs the classical tests on the subscripts. */
export class ClassicalTier {
  readonly #shapes = new Map<Access, Subscripts | undefined>();
  readonly #counted = new Map<Domain, CountedLoop[]>();
  readonly #results = new Map<Access, Map<Access, ClassicalResult>>();
  readonly #inBounds = new Map<Access, boolean>();

  constructor(
    readonly region: Region,
    readonly prover: Prover,
  ) {}

  /** What the classical tests say of a pair, over its loops in the region. Undefined where they don't apply. */
  test(a: Access, b: Access): ClassicalResult | undefined {
    const pairs = this.#pairs(a, b)?.filter(
      ({ source, sink }) => this.#isPlain(source) && this.#isPlain(sink),
    );
    if (pairs === undefined || pairs.length === 0) return undefined;
    const loops = {
      source: this.#loops(a),
      sink: this.#loops(b),
      common: commonLoops(this.region, a, b).length,
    };
    const result = testSubscripts(pairs, loops, this.#oracle);
    entryOf(this.#results, a, () => new Map()).set(b, result);
    return result;
  }

  /** What {@link ClassicalTier.test} said of the pair, if it has been asked. */
  known(a: Access, b: Access): ClassicalResult | undefined {
    return this.#results.get(a)?.get(b);
  }

  readonly #oracle: SignOracle = (value, claim) =>
    this.prover.proves(claim === "nonzero" ? not(equal(value, 0n)) : atLeast(value, 0n));

  /** The shape is a guess until {@link ClassicalTier.isInBounds} says otherwise. */
  shapeOf(access: Access): Subscripts | undefined {
    if (!this.#shapes.has(access)) {
      const width = access.bytes?.constant ?? 0n;
      const peers = this.region.accesses.filter(
        ({ base, bytes, offset }) =>
          base.equals(access.base) && bytes?.constant === width && this.#isPlain(offset),
      );
      const isWorthwhile = width > 0n && peers.length > 0 && peers.length <= MAX_SHAPE_ACCESSES;
      const isCounter = (name: string): boolean => this.region.terms.get(name).definition.kind === "counter";
      const shape = isWorthwhile
        ? recoverShape(
            peers.map(({ offset }) => offset),
            width,
            isCounter,
          )
        : undefined;
      this.#shapes.set(access, undefined);
      for (const [index, peer] of peers.entries()) {
        const isUsable = shape !== undefined && shape.elementSize === width;
        this.#shapes.set(peer, isUsable ? { ...shape, subscripts: shape.subscripts[index]! } : undefined);
      }
    }
    return this.#shapes.get(access);
  }

  /** Whether every inner subscript is proved to lie in its dimension, so that equal addresses have equal subscripts. */
  isInBounds(access: Access): boolean {
    const shape = this.shapeOf(access);
    const isInside = (size: Polynomial, index: number): boolean =>
      this.prover.proves(between(0n, shape!.subscripts[index + 1]!, size.minus(1n)), access.domain);
    const result = this.#inBounds.get(access) ?? shape?.sizes.every(isInside) ?? false;
    this.#inBounds.set(access, result);
    return result;
  }

  #pairs(a: Access, b: Access): SubscriptPair[] | undefined {
    const width = a.bytes?.constant ?? 0n;
    if (width <= 0n || b.bytes?.constant !== width || !haveOneBase(this.region, a, b)) return undefined;
    const [here, there] = commonCoordinates(a, b) ?? [];
    if (here !== undefined && !a.rows && here.strides.every((each) => this.#isFixed(each))) {
      const [from, to] = [here.inner.dividedBy(width), there!.inner.dividedBy(width)];
      const inner =
        from.remainder.equals(to.remainder) && from.remainder.degree === 0
          ? [{ source: from.quotient, sink: to.quotient }]
          : [];
      return [...here.indices.map((source, k) => ({ source, sink: there!.indices[k]! })), ...inner];
    }
    // Only when both start at the same place within an element does overlap mean equality.
    const [first, other] = [a.offset.dividedBy(width), b.offset.dividedBy(width)];
    const isAligned = first.remainder.equals(other.remainder) && first.remainder.degree === 0;
    if (!isAligned) return undefined;
    const rows = (a.rows ?? []).map((source, index) => ({ source, sink: b.rows?.[index] ?? source }));
    const [ours, theirs] =
      a.offset.variables().length > 1 || a.offset.degree > 1 ? [this.shapeOf(a), this.shapeOf(b)] : [];
    if (
      ours === undefined ||
      theirs === undefined ||
      ours.sizes.length === 0 ||
      !this.isInBounds(a) ||
      !this.isInBounds(b)
    ) {
      return [...rows, { source: first.quotient, sink: other.quotient }];
    }
    return [
      ...rows,
      ...ours.subscripts.map((source, index) => ({ source, sink: theirs.subscripts[index]! })),
    ];
  }

  #isFixed(value: Polynomial): boolean {
    return !value.mentions((name) => {
      const { scope } = this.region.terms.get(name);
      return scope !== undefined && isInside(scope, this.region.loop);
    });
  }

  /** Whether only counters change in it. */
  #isPlain(value: Polynomial): boolean {
    return !value.mentions((name) => {
      const { scope, definition } = this.region.terms.get(name);
      return definition.kind !== "counter" && scope !== undefined && isInside(scope, this.region.loop);
    });
  }

  #loops(access: Access): CountedLoop[] {
    const known = this.#counted.get(access.domain);
    if (known !== undefined && known.at(-1)?.counter === access.scope?.counter) return known;
    const loops = loopsBetween(this.region.loop, access.scope).map((loop) => ({
      counter: loop.counter,
      trips: this.#trips(access, loop),
    }));
    this.#counted.set(access.domain, loops);
    return loops;
  }

  /** From a condition a − s·k ≥ 0 of the domain, at most ⌊a / s⌋ + 1 iterations run. */
  #trips({ domain }: Access, loop: Scope): Polynomial | undefined {
    const isFirst = atLeast(0n, Polynomial.variable(loop.counter));
    for (const whole of conjuncts(domain.condition)) {
      // A rotated loop runs once whatever its bound says, so the bound counts only if it allows that.
      const isRotated =
        whole.kind === "any" && whole.parts.length === 2 && keyOf(whole.parts[0]!) === keyOf(isFirst);
      const part = isRotated && this.prover.proves(whole.parts[1]!, isFirst) ? whole.parts[1]! : whole;
      const line = part.kind === "nonnegative" ? part.form.linearIn(loop.counter) : undefined;
      const step = -(line?.slope.constant ?? 0n);
      if (
        line === undefined ||
        step <= 0n ||
        !this.#isPlain(line.rest) ||
        this.region.terms.variesIn(line.rest, loop)
      )
        continue;
      if (step === 1n) return line.rest.plus(1n);
      if (line.rest.degree === 0) return Polynomial.of(floorDiv(line.rest.constantTerm, step) + 1n);
    }
    return undefined;
  }
}
