// Values in terms of a function's parameters, as plain data that means the same in every file.
import { Polynomial } from "@x/base";

/** A type tag by its names, which outlive the module that it came from. */
export interface TagName {
  readonly access: string;
  /** For a member of a struct, the struct and the member's offset in it. */
  readonly member?: readonly [struct: string, offset: number];
}

/** A pointer or an integer as it is when a function is entered. An integer is read as signed, unless it says otherwise. */
export type Atom =
  | { readonly kind: "argument"; readonly index: number; readonly isUnsigned?: true }
  | { readonly kind: "global"; readonly name: string }
  | Loaded
  | Wrapped;

/** What is stored `offset` bytes from a pointer. */
export interface Loaded {
  readonly kind: "load";
  readonly from: Atom;
  readonly offset: Sum;
  readonly bytes: number;
  readonly isPointer: boolean;
  /** It is the address in the descriptor of a Fortran allocatable. */
  readonly isOwned?: true;
  readonly tag?: TagName;
  readonly isUnsigned?: true;
}

/** A sum in arithmetic that wraps around, as `i * n + j` does in `size_t`. */
export interface Wrapped {
  readonly kind: "wrapped";
  readonly sum: Sum;
  readonly bits: number;
  readonly isUnsigned?: true;
}

/** A polynomial in atoms, over the unbounded integers: each term is a coefficient and its factors. */
export type Sum = readonly (readonly [coefficient: number, ...factors: Atom[]])[];

/** The integers from `low` to `high`, both included. */
export interface Bounds {
  readonly low: Sum;
  readonly high: Sum;
}

/** What a function returns: an integer, read as signed, or a pointer so many bytes from a base. */
export interface Result {
  readonly base?: Atom;
  readonly value: Sum;
}

const MAX_TERMS = 8;
const MAX_COEFFICIENT = 2n ** 40n;

/** Equal for equal atoms and sums, since each is built with its fields in one order. */
export function keyOf(value: Atom | Sum | TagName | undefined): string {
  return JSON.stringify(value) ?? "";
}

export function variableOf(atom: Atom): Polynomial {
  return Polynomial.variable(keyOf(atom));
}

export function toPolynomial(sum: Sum): Polynomial {
  return Polynomial.sum(
    sum.map(([coefficient, ...factors]) => ({
      coefficient: BigInt(coefficient),
      factors: factors.map(keyOf).sort(),
    })),
  );
}

/** Undefined for a polynomial that is too large to be of use. */
export function toSum(polynomial: Polynomial | undefined): Sum | undefined {
  const terms = polynomial?.monomials;
  if (terms === undefined || terms.length > MAX_TERMS) return undefined;
  if (terms.some(({ coefficient }) => coefficient > MAX_COEFFICIENT || coefficient < -MAX_COEFFICIENT))
    return undefined;
  return terms.map(({ coefficient, factors }) => [
    Number(coefficient),
    ...factors.map((name) => JSON.parse(name) as Atom),
  ]);
}

export function constantSum(value: number): Sum {
  return value === 0 ? [] : [[value]];
}

export function exactly(sum: Sum): Bounds {
  return { low: sum, high: sum };
}

export function constantOf(sum: Sum): number | undefined {
  return sum.length === 0 ? 0 : sum.length === 1 && sum[0]!.length === 1 ? sum[0]![0] : undefined;
}

/** `a − b`, if that is a constant. */
export function difference(a: Sum, b: Sum): number | undefined {
  const [left, right] = [constantOf(a), constantOf(b)];
  if (left !== undefined && right !== undefined) return left - right;
  const { constant } = toPolynomial(a).minus(toPolynomial(b));
  return constant === undefined ? undefined : Number(constant);
}

export function add(a: Sum, b: Sum): Sum | undefined {
  if (a.length === 0 || b.length === 0) return a.length === 0 ? b : a;
  return toSum(toPolynomial(a).plus(toPolynomial(b)));
}

/** The atom and those that it is loaded through, innermost first. */
export function partsOf(atom: Atom): Atom[] {
  if (atom.kind === "wrapped") return [...atomsOf(atom.sum), atom];
  return atom.kind === "load" ? [...partsOf(atom.from), ...atomsOf(atom.offset), atom] : [atom];
}

/** All atoms of a sum, and their parts. */
export function atomsOf(sum: Sum): Atom[] {
  return sum.flatMap(([, ...factors]) => factors.flatMap(partsOf));
}

/**
 * A bound of a sum whose atoms lie within bounds. A product needs its factors exactly, since their signs are not known.
 */
export function substitute(
  sum: Sum,
  side: keyof Bounds,
  boundsOf: (atom: Atom) => Bounds | undefined,
): Sum | undefined {
  if (constantOf(sum) !== undefined) return sum;
  let total = Polynomial.of(0n);
  for (const [coefficient, ...factors] of sum) {
    let term = Polynomial.of(BigInt(coefficient));
    for (const factor of factors) {
      const bounds = boundsOf(factor);
      if (bounds === undefined || (factors.length > 1 && !isExact(bounds))) return undefined;
      term = term.times(toPolynomial((side === "low") === coefficient > 0 ? bounds.low : bounds.high));
    }
    total = total.plus(term);
  }
  return toSum(total);
}

export function isExact({ low, high }: Bounds): boolean {
  return low === high || keyOf(low) === keyOf(high);
}

/** A copy of any data with each global atom renamed. */
export function renameGlobals<Data>(data: Data, rename: (name: string) => string): Data {
  const text = JSON.stringify(data);
  if (!text.includes('"kind":"global"')) return data;
  return JSON.parse(text, (_, value) =>
    value?.kind === "global" ? { kind: "global", name: rename(value.name) } : value,
  );
}
