/** Powers of ten that f64 holds exactly. */
export const exactPowers: readonly number[] = Array.from({ length: 23 }, (_, exponent) =>
  Number(`1e${exponent}`),
);

/** Beyond this, products or their rounding errors could leave the normal range. */
const maxExponent = 250;

/** The exact error a·b − fl(a·b), by Dekker's split into halves of 26 bits. */
function productError(a: number, b: number, product: number): number {
  const splitA = 134217729 * a;
  const splitB = 134217729 * b;
  const highA = splitA - (splitA - a);
  const highB = splitB - (splitB - b);
  const lowA = a - highA;
  const lowB = b - highB;
  return highA * highB - product + highA * lowB + lowA * highB + lowA * lowB;
}

/** Rounds decimals of up to 30 digits to f64 without building a string. */
export class DecimalRounder {
  /** Each power of ten as the sum of two f64, filled on first use. */
  private readonly powers = new Float64Array(2 * (2 * maxExponent + 1));

  /**
   * The f64 nearest to (head·10^tailDigits + tail)·10^exponent, or NaN if this method can't tell.
   * The product is taken in double-double arithmetic, with a relative error below 2⁻¹⁰⁰. If both ends of an
   * interval wider than that round to the same f64, so does the true value.
   *
   * Precondition: head and tail are below 10¹⁵, and tailDigits ≤ 15.
   */
  round(head: number, tail: number, tailDigits: number, exponent: number): number {
    if (exponent < -maxExponent || exponent > maxExponent) return Number.NaN;
    const slot = 2 * (exponent + maxExponent);
    if (this.powers[slot] === 0) this.fill(slot, exponent);
    const power = this.powers[slot]!;
    const shift = exactPowers[tailDigits]!;
    const shifted = head * shift;
    const digits = shifted + tail;
    const digitsError = productError(head, shift, shifted) + (tail - (digits - shifted));
    const high = digits * power;
    const low = productError(digits, power, high) + digits * this.powers[slot + 1]! + digitsError * power;
    const doubt = high * 1e-28;
    const rounded = high + (low + doubt);
    return rounded === high + (low - doubt) ? rounded : Number.NaN;
  }

  private fill(slot: number, exponent: number): void {
    const bits = exponent >= 0 ? 0 : 120 - Math.floor(exponent * Math.log2(10));
    const scaled = exponent >= 0 ? 10n ** BigInt(exponent) : (1n << BigInt(bits)) / 10n ** BigInt(-exponent);
    const scale = Number(1n << BigInt(bits));
    const high = Number(scaled);
    this.powers[slot] = high / scale;
    this.powers[slot + 1] = Number(scaled - BigInt(high)) / scale;
  }
}

const decimalSyntax = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:[ed]([+-]?\d+))?$/i;

/** The value of a decimal, with a Fortran exponent too, or of `inf` or `nan`. */
export function parseReal(text: string): number | undefined {
  if (decimalSyntax.test(text)) return Number(text.replace(/d/i, "e"));
  if (/^[+-]?inf(inity)?$/i.test(text)) return text.startsWith("-") ? -Infinity : Infinity;
  return /^[+-]?nan(\(\w*\))?$/i.test(text) ? Number.NaN : undefined;
}

/** A decimal as an exact fraction. Precondition: its nearest f64 is finite and not zero. */
function toFraction(text: string): { numerator: bigint; denominator: bigint } {
  const [, sign, whole, fraction = "", power = "0"] = decimalSyntax.exec(text)!;
  const digits = BigInt(`${sign}0${whole}${fraction}`);
  const exponent = BigInt(power) - BigInt(fraction.length);
  return exponent >= 0n
    ? { numerator: digits * 10n ** exponent, denominator: 1n }
    : { numerator: digits, denominator: 10n ** -exponent };
}

/** The integer that a decimal such as `12`, `12.0` or `1.2e1` spells, given its nearest f64. */
export function exactInteger(text: string, nearest: number): bigint | undefined {
  if (!Number.isInteger(nearest)) return undefined;
  if (nearest === 0) return /^[^ed]*[1-9]/i.test(text) ? undefined : 0n;
  const { numerator, denominator } = toFraction(text);
  return numerator % denominator === 0n ? numerator / denominator : undefined;
}

/** The f32 nearest to a decimal, given its nearest f64. Rounding twice errs only if that lies midway between two f32. */
export function nearestF32(nearest: number, text: () => string): number {
  const rounded = Math.fround(nearest);
  const other = nearest + (nearest - rounded);
  if (rounded === nearest || !Number.isFinite(other) || Math.fround(other) !== other) return rounded;
  const { numerator, denominator } = toFraction(text());
  // Every midpoint of two f32 is a multiple of 2⁻¹⁵⁰.
  const excess = (numerator << 150n) - BigInt(nearest * Number(1n << 150n)) * denominator;
  if (excess === 0n) return rounded;
  return excess > 0n ? Math.max(rounded, other) : Math.min(rounded, other);
}
