import { Polynomial, typeRange } from "@x/base";
import { reading } from "@x/scev";
import type { Terms } from "./terms";

/** Masks with more runs of ones are left to evaluation. */
const MAX_RUNS = 3;

const operations = {
  and: (a: bigint, b: bigint): bigint => a & b,
  or: (a: bigint, b: bigint): bigint => a | b,
  xor: (a: bigint, b: bigint): bigint => a ^ b,
};

/** value & mask, as the sum over the mask's runs of ones of 2^low · (⌊value / 2^low⌋ mod 2^length). */
function masked(terms: Terms, value: Polynomial, mask: bigint, width: number): Polynomial | undefined {
  const bits = [...mask.toString(2)].reverse().join("");
  const runs = [...bits.matchAll(/1+/g)];
  if (runs.length > MAX_RUNS) return undefined;
  return runs.reduce((total, { index, 0: ones }) => {
    const unit = 1n << BigInt(index);
    const shifted = terms.floor(value, unit);
    const field = index + ones.length === width ? shifted : terms.wrap(shifted, ones.length, "unsigned");
    return total.plus(field.times(unit));
  }, Polynomial.of(0n));
}

/** A bitwise operation on the unsigned readings of two `width`-bit integers. */
export function bitwise(
  terms: Terms,
  op: keyof typeof operations,
  left: Polynomial,
  right: Polynomial,
  width: number,
): Polynomial {
  const [value, other] = left.degree === 0 ? [right, left] : [left, right];
  const common = other.degree === 0 ? masked(terms, value, other.constantTerm, width) : undefined;
  // a | b = a + b − (a & b), and a ^ b = a + b − 2·(a & b).
  if (common !== undefined)
    return op === "and" ? common : value.plus(other).minus(common.times(op === "or" ? 1n : 2n));
  const compute = ([a, b]: readonly bigint[]): bigint => reading(operations[op](a!, b!), width, "unsigned");
  return terms.apply({ name: `${op}${width}`, range: typeRange(width, "unsigned"), compute }, [value, other]);
}

/** 2^amount, for a shift of a `width`-bit integer. Amounts out of range give poison, so any value will do. */
export function powerOfTwo(terms: Terms, amount: Polynomial, width: number): Polynomial {
  const compute = ([bits]: readonly bigint[]): bigint => (bits! >= 0n && bits! < width ? 1n << bits! : 1n);
  const format = ([bits]: readonly string[]): string =>
    `((unsigned long long)${bits} < ${width} ? 1LL << ${bits} : 1)`;
  return terms.apply(
    {
      name: `pow${width}`,
      range: { min: 1n, max: 1n << BigInt(width - 1) },
      compute,
      format: width < 64 ? format : undefined,
    },
    [amount],
  );
}
