import { type Expr, type Facts, UNBOUNDED } from "@x/scev";

/** Something that must be true for one subscript to be in bounds. */
export interface BoundCondition {
  /** The index of the access. */
  readonly access: number;
  /**
   * From 1: the outermost subscript has no bounds. Undefined for the condition that narrow arithmetic in the
   * offset doesn't wrap, without which the subscripts don't even give the offset.
   */
  readonly dimension: number | undefined;
  readonly bound: "lower" | "upper";
  /**
   * An unbounded integer that must be at least 0. Where the loops' counts are known it is free of their
   * recurrences, and can be tested beforehand.
   */
  readonly nonNegative: Expr;
}

/**
 * Whether 0 ≤ subscript < size in every dimension but the outermost. `unproved` means that the condition that
 * would show it is false.
 */
export type InBounds =
  | { readonly kind: "proved" }
  | { readonly kind: "conditional"; readonly conditions: readonly BoundCondition[] }
  | { readonly kind: "unproved"; readonly conditions: readonly BoundCondition[] };

/** The subscripts of one access, as unbounded integers. */
export interface Indexed {
  readonly subscripts: readonly Expr[];
  /** The number of elements that the access covers. */
  readonly span: bigint;
  readonly facts: Facts;
  /** The narrow values that were taken not to wrap. */
  readonly unwrapped: readonly Margins[];
}

/** How far a value is from each end of its range. */
export type Margins = Readonly<Record<BoundCondition["bound"], Expr>>;

function isNonNegative(facts: Facts, integer: Expr): boolean | undefined {
  return facts.decide("sge", integer, integer.context.constant(0n, UNBOUNDED));
}

function margins(subscript: Expr, size: Expr, span: bigint): Margins {
  const { context } = subscript;
  return { lower: subscript, upper: context.offset(context.sub(size, subscript), -span) };
}

/** `[i][j − 1]` and `[i − 1][j − 1 + n]` are one address. Takes the neighbour if only that is in bounds. */
export function withBestRows(access: Indexed, sizes: readonly Expr[]): Indexed {
  const subscripts = [...access.subscripts];
  for (let dimension = sizes.length; dimension > 0; dimension--) {
    const size = sizes[dimension - 1]!;
    const { context } = size;
    const moved = (rows: bigint): Expr => context.sub(subscripts[dimension]!, context.scale(size, rows));
    const rows = [0n, 1n, -1n].find((each) =>
      Object.values(margins(moved(each), size, 1n)).every((margin) => isNonNegative(access.facts, margin)),
    );
    subscripts[dimension] = moved(rows ?? 0n);
    subscripts[dimension - 1] = context.offset(subscripts[dimension - 1]!, rows ?? 0n);
  }
  return { ...access, subscripts };
}

export function checkBounds(accesses: readonly Indexed[], sizes: readonly Expr[]): InBounds {
  const conditions: BoundCondition[] = [];
  let isFalse = false;
  for (const [access, { subscripts, span, facts, unwrapped }] of accesses.entries()) {
    const rows = sizes.map((size, index) =>
      margins(subscripts[index + 1]!, size, index === sizes.length - 1 ? span : 1n),
    );
    for (const [index, both] of [...rows, ...unwrapped].entries()) {
      const dimension = index < rows.length ? index + 1 : undefined;
      for (const bound of ["lower", "upper"] as const) {
        if (isNonNegative(facts, both[bound])) continue;
        const nonNegative = facts.leastOverLoops(both[bound]);
        const verdict = isNonNegative(facts, nonNegative);
        if (verdict) continue;
        isFalse ||= verdict === false;
        conditions.push({ access, dimension, bound, nonNegative });
      }
    }
  }
  return conditions.length === 0
    ? { kind: "proved" }
    : { kind: isFalse ? "unproved" : "conditional", conditions };
}
