import { atLeast, equal, type Formula } from "../formula";
import type { Branch } from "./branch";
import type { Cell, Line, Reasons } from "./cells";
import { Limits } from "./limits";

/** A formula that the point breaks, and that follows from some case splits. */
export interface Lemma {
  readonly formula: Formula;
  readonly reasons: Reasons;
}

/** A factor's lower (side −1) or upper (side 1) bound. */
interface End {
  readonly side: number;
  readonly at: number;
  readonly reasons: Reasons;
}

/** Lemmas for one product along one line of cases, and the largest bound that one uses: the rest are ends of types. */
const MAX_ENVELOPES = 3;
const MAX_CORNER = 2 ** 28;

function endOf(limits: Limits, factor: Line, side: number): End {
  return { side, at: side * limits.of(factor, side), reasons: limits.reasons };
}

/** A product inside a factor has no bounds until it has had its own lemmas. */
function innerLemma(branch: Branch, { cells }: Line): Lemma | undefined {
  for (let k = 0; k < cells.length; k++) {
    const lemma = cells[k]!.kind === "product" ? envelopeLemma(branch, cells[k]!, false) : undefined;
    if (lemma !== undefined) return lemma;
  }
  return undefined;
}

function fixedLemma({ variable }: Cell, low: End, high: End, other: Line): Lemma | undefined {
  if (low.at !== high.at) return undefined;
  return {
    formula: equal(variable.self, other.form.times(BigInt(low.at))),
    reasons: low.reasons | high.reasons,
  };
}

/** Where x − a and y − b each keep one sign, so does their product, which is linear in x·y. */
function cornerLemma(branch: Branch, product: Cell, a: End, b: End): Lemma | undefined {
  if (Math.abs(a.at) > MAX_CORNER || Math.abs(b.at) > MAX_CORNER) return undefined;
  const { cells, point } = branch;
  const factors = cells.operandsOf(product);
  const x = factors[0]!;
  const y = factors[1]!;
  const a0 = BigInt(a.at);
  const b0 = BigInt(b.at);
  const sign = BigInt(a.side * b.side);
  if (sign * (BigInt(product.value) - a0 * BigInt(point.of(y)) - b0 * (BigInt(point.of(x)) - a0)) >= 0n)
    return undefined;
  branch.save(product);
  product.envelopes++;
  const rest = product.variable.self
    .minus(y.form.times(a0))
    .minus(x.form.times(b0))
    .plus(a0 * b0);
  return { formula: atLeast(rest.times(sign), 0n), reasons: a.reasons | b.reasons };
}

/** What the bounds on a product's factors say of it: its value if one is fixed, its sign, or what a wrong value breaks. */
export function envelopeLemma(branch: Branch, product: Cell, isWrong = true): Lemma | undefined {
  const factors = branch.cells.operandsOf(product);
  const x = factors[0]!;
  const y = factors[1]!;
  const inner = innerLemma(branch, x) ?? innerLemma(branch, y);
  if (inner !== undefined) return inner;
  if (!isWrong && product.isActive && product.low >= 0) return undefined;
  const limits = new Limits();
  const xLow = endOf(limits, x, -1);
  const xHigh = endOf(limits, x, 1);
  const yLow = endOf(limits, y, -1);
  const yHigh = endOf(limits, y, 1);
  if (isWrong || !product.isActive) {
    const fixed = fixedLemma(product, xLow, xHigh, y) ?? fixedLemma(product, yLow, yHigh, x);
    if (fixed !== undefined) return fixed;
  }
  if (xLow.at >= 0 && yLow.at >= 0 && product.low < 0)
    return { formula: atLeast(product.variable.self, 0n), reasons: xLow.reasons | yLow.reasons };
  if (!isWrong || product.envelopes >= MAX_ENVELOPES) return undefined;
  return (
    cornerLemma(branch, product, xLow, yLow) ??
    cornerLemma(branch, product, xLow, yHigh) ??
    cornerLemma(branch, product, xHigh, yLow) ??
    cornerLemma(branch, product, xHigh, yHigh)
  );
}
