import type { Polynomial } from "@x/base";
import { all, any, atLeast, boundsOver, type Formula, type Prover } from "@x/domain";
import type { Access, Nest } from "../nest";

/** Offsets that enclose some accesses in one run of a loop: each starts at or after a start, and ends by an end. */
export interface Span {
  readonly starts: readonly Polynomial[];
  readonly ends: readonly Polynomial[];
  /** The span is right only if this holds. */
  readonly provided: Formula;
}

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
      const covers = (a: Polynomial, b: Polynomial, access: Access): boolean =>
        this.prover.proves(side === "ends" ? atLeast(a, b) : atLeast(b, a), access.domain);
      let kept: { edge: Polynomial; of: Access[] }[] = [];
      for (const [index, span] of spans.entries()) {
        const [edge, access] = [span[side][0]!, accesses[index]!];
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

  /** That two sets of accesses, each with one base, cover separate stretches of memory. */
  apart(these: readonly Access[], those: readonly Access[]): Formula | undefined {
    const [a, b] = [this.of(these), this.of(those)];
    if (a === undefined || b === undefined) return undefined;
    const before = (first: Span, firstBase: Polynomial, last: Span, lastBase: Polynomial): Formula =>
      all(
        ...first.ends.flatMap((end) =>
          last.starts.map((start) => atLeast(lastBase.plus(start), firstBase.plus(end))),
        ),
      );
    const [ours, theirs] = [these[0]!.base, those[0]!.base];
    return all(a.provided, b.provided, any(before(a, ours, b, theirs), before(b, theirs, a, ours)));
  }

  #find({ base, offset, bytes, domain, extent, rows }: Access): Span | undefined {
    const { terms, loop } = this.nest;
    if (terms.variesIn(base, loop) || (rows?.length ?? 0) > 0) return undefined;
    const first = bytes && boundsOver(this.prover, offset, domain, loop);
    const last =
      bytes?.degree === 0
        ? first && { ...first, high: first.high.plus(bytes) }
        : bytes && boundsOver(this.prover, offset.plus(bytes), domain, loop);
    const isUsable =
      first !== undefined &&
      last !== undefined &&
      [first.low, last.high].every((edge) => this.nest.canState?.(base.plus(edge)) !== false);
    if (isUsable)
      return { starts: [first.low], ends: [last.high], provided: all(first.provided, last.provided) };
    return extent === undefined
      ? undefined
      : { starts: [offset.times(0n)], ends: [offset.times(0n).plus(extent)], provided: all() };
  }
}
