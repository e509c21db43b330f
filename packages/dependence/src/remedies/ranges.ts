import { Polynomial } from "@x/base";
import {
  all,
  any,
  atLeast,
  type Bounds,
  boundsOver,
  FALSE,
  type Formula,
  type Prover,
  TRUE,
} from "@x/domain";
import type { Access, Nest } from "../nest";

/** Offsets that enclose some accesses in one run of a loop: each starts at or after a start, and ends by an end. */
export interface Span {
  readonly starts: readonly Polynomial[];
  readonly ends: readonly Polynomial[];
  /** The span is right only if this holds. */
  readonly provided: Formula;
}

/** The bytes from the least of `base + starts` up to the greatest of `base + ends`, which hold some accesses. */
export interface ByteRange<A extends Access = Access> extends Span {
  readonly base: Polynomial;
  readonly accesses: readonly A[];
}

/** That two ranges share no byte. */
export interface Separation<A extends Access = Access> {
  readonly ranges: readonly [ByteRange<A>, ByteRange<A>];
  /** The two bases may also be equal, as in `a[i] = f(b[i])`. */
  readonly mayCoincide: boolean;
}

/** That the ranges are right, and that one ends before the other starts. */
export function areApart(a: ByteRange, b: ByteRange): Formula {
  const before = (first: ByteRange, last: ByteRange): Formula =>
    all(
      ...first.ends.flatMap((end) =>
        last.starts.map((start) => atLeast(last.base.plus(start), first.base.plus(end))),
      ),
    );
  return all(a.provided, b.provided, any(before(a, b), before(b, a)));
}

/** A proof that would only shorten a check gets few steps. */
export const STEPS_TO_SHORTEN: number = 400;

/** Finds the bytes that accesses cover in one run of the loop. */
export class Spans {
  readonly #spans = new Map<Access, Span | undefined>();

  constructor(
    readonly nest: Nest,
    readonly prover: Prover,
  ) {}

  /** Precondition: the accesses have one base. */
  of(accesses: readonly Access[]): Span | undefined {
    const spans: Span[] = [];
    for (const access of accesses) {
      if (!this.#spans.has(access)) this.#spans.set(access, this.#find(access));
      const span = this.#spans.get(access);
      if (span === undefined) return undefined;
      spans.push(span);
    }
    const outermost = (side: "starts" | "ends"): Polynomial[] => {
      const covers = (a: Polynomial, b: Polynomial, access: Access): boolean => {
        const claim = side === "ends" ? atLeast(a, b) : atLeast(b, a);
        return claim !== FALSE && this.prover.limitedTo(STEPS_TO_SHORTEN).proves(claim, access.domain);
      };
      let kept: { edge: Polynomial; of: Access[] }[] = [];
      for (const [index, span] of spans.entries()) {
        const [edge, access] = [span[side][0]!, accesses[index]!];
        const parallel = kept.find((other) => other.edge.minus(edge).degree === 0);
        if (parallel !== undefined) {
          parallel.edge = this.nest.terms.extreme(side === "ends" ? "max" : "min", parallel.edge, edge);
          parallel.of.push(access);
          continue;
        }
        const cover = kept.find((other) => covers(other.edge, edge, access));
        cover?.of.push(access);
        if (cover !== undefined) continue;
        const covered = kept.filter((other) => other.of.every((one) => covers(edge, other.edge, one)));
        kept = [
          ...kept.filter((other) => !covered.includes(other)),
          { edge, of: [access, ...covered.flatMap(({ of }) => of)] },
        ];
      }
      return kept.map(({ edge }) => edge);
    };
    return {
      starts: outermost("starts"),
      ends: outermost("ends"),
      provided: all(...spans.map(({ provided }) => provided)),
    };
  }

  /** Precondition: the accesses have one base. */
  rangeOf<A extends Access>(accesses: readonly A[]): ByteRange<A> | undefined {
    const span = this.of(accesses);
    return span && { ...span, base: accesses[0]!.base, accesses };
  }

  /** That two sets of accesses, each with one base, cover separate stretches of memory. */
  apart(these: readonly Access[], those: readonly Access[]): Formula | undefined {
    const [a, b] = [this.rangeOf(these), this.rangeOf(those)];
    return a && b && areApart(a, b);
  }

  #find(access: Access): Span | undefined {
    const { base, extent, rows } = access;
    if (this.nest.terms.variesIn(base, this.nest.loop) || (rows?.length ?? 0) > 0) return undefined;
    // A simplified offset is shorter, but may no longer be the value that a variable of the source holds.
    const span = this.#bound(access, false) ?? this.#bound(access, true);
    return (
      span ??
      (extent === undefined
        ? undefined
        : { starts: [Polynomial.of(0n)], ends: [Polynomial.of(extent)], provided: TRUE })
    );
  }

  #bound({ base, offset, bytes, domain }: Access, keepsInvariants: boolean): Span | undefined {
    const bounds = (value: Polynomial): Bounds | undefined =>
      boundsOver(this.prover, value, domain, this.nest.loop, keepsInvariants);
    const first = bytes && bounds(offset);
    if (bytes === undefined || first === undefined) return undefined;
    // Where the base has no address to compare, as in Fortran, the span only serves a copy or a proof.
    const hasAddress = this.nest.canState?.(base) !== false;
    const last = bytes.degree === 0 ? { ...first, high: first.high.plus(bytes) } : bounds(offset.plus(bytes));
    if (
      last === undefined ||
      (hasAddress && [first.low, last.high].some((edge) => this.nest.canState?.(base.plus(edge)) === false))
    )
      return undefined;
    return { starts: [first.low], ends: [last.high], provided: all(first.provided, last.provided) };
  }
}
