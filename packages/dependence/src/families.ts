import { abs, entryOf, groupBy, type Monomial, once, type Polynomial } from "@x/base";
import { all, conjuncts, type Domain, isInside, keyOf, where } from "@x/domain";
import type { Access, Nest } from "./nest";

/** Accesses that differ only in their guards, and in the part of their offsets that the loop doesn't change. */
export interface Family<A extends Access> {
  readonly model: A;
  /** By {@link Displacements.code}. Of accesses that are equal in all respects, one is kept. */
  readonly members: ReadonlyMap<bigint, readonly A[]>;
  /** The members that bound what it covers: of those that differ only by a constant, the first and the last. */
  outermost(): readonly A[];
  /** Holds all the members' domains. */
  readonly domain: Domain;
}

/** Coefficients below this leave room in a digit for their differences. */
const LARGE_COEFFICIENT = 1n << 100n;
const DIGIT_BITS = 160n;

/** Numbers polynomials so that equal differences have equal differences of codes: each monomial is one digit. */
class Displacements {
  readonly #weights = new Map<string, bigint>([["", 1n]]);

  code({ monomials, constant }: Polynomial): bigint {
    if (constant !== undefined) return constant;
    let code = 0n;
    for (const { coefficient, factors } of monomials) {
      const key = factors.join();
      // A map tells big integers apart by their low bits, so each weight has some of its own.
      const digit = BigInt(this.#weights.size);
      const weight = this.#weights.get(key) ?? (1n << (digit * DIGIT_BITS)) + digit * 1_000_003n;
      this.#weights.set(key, weight);
      code += coefficient * weight;
    }
    return code;
  }
}

/** The conditions that all of these have. */
export function commonDomain(accesses: readonly Access[]): Domain {
  const [first, ...others] = [...new Set(accesses.map(({ domain }) => domain))];
  if (others.length === 0) return first!;
  return where(
    all(
      ...conjuncts(first!.condition).filter((part) =>
        others.every(({ condition }) => conjuncts(condition).includes(part)),
      ),
    ),
  );
}

/** The accesses of one base and alias class. */
export interface Group<A extends Access> {
  readonly model: A;
  readonly writes: boolean;
  /** Made on demand: many groups are never paired with any. */
  families(): readonly Family<A>[];
}

/** Groups the accesses, in the order in which they come. */
export function groupAccesses<A extends Access>(nest: Nest<A>): Group<A>[] {
  const displacements = new Displacements();
  return groupBy(nest.accesses, ({ base, aliasClass }) => `${base.toString()} ${aliasClass}`).map(
    (accesses) => ({
      model: accesses[0]!,
      writes: accesses.some(({ kind }) => kind === "write"),
      families: once(() => familiesOf(nest, accesses, displacements)),
    }),
  );
}

function familiesOf<A extends Access>(
  { terms, loop }: Nest<A>,
  accesses: readonly A[],
  displacements: Displacements,
): Family<A>[] {
  const families = new Map<string, Map<bigint, A[]>>();
  const varies = (name: string): boolean => isInside(terms.get(name).scope, loop);
  const isFixed = ({ coefficient, factors }: Monomial): boolean =>
    abs(coefficient) < LARGE_COEFFICIENT && !factors.some(varies);
  for (const access of accesses) {
    const { kind, offset, bytes, rows, coordinates, scope, update } = access;
    const fixed = offset.filter(isFixed);
    const flags = `${access.isUncertain === true} ${access.isInExitTest === true} ${access.isAssumedStable === true}`;
    // Equal differences of offsets are equal differences of indices only within one column.
    const column = coordinates && [...coordinates.indices, ...coordinates.strides];
    const shape = `${offset.minus(fixed).toString()}|${bytes?.toString()}|${rows}|${scope?.counter}|${column}`;
    const members = entryOf(
      families,
      `${kind}|${shape}|${flags} ${update?.operator} ${update?.type}`,
      () => new Map(),
    );
    const alike = entryOf(members, displacements.code(fixed), (): A[] => []);
    if (!alike.some(({ domain }) => isSameDomain(domain, access.domain))) alike.push(access);
  }
  return Array.from(families.values(), familyOf);
}

function isSameDomain(a: Domain, b: Domain): boolean {
  return (
    a === b || (a.prefixes.length + b.prefixes.length === 0 && keyOf(a.condition) === keyOf(b.condition))
  );
}

function familyOf<A extends Access>(members: ReadonlyMap<bigint, readonly A[]>): Family<A> {
  const everyone: A[] = [];
  for (const alike of members.values()) everyone.push(...alike);
  const isAlone = everyone.length === 1;
  return {
    model: everyone[0]!,
    members,
    outermost: once(() => (isAlone ? everyone : outermostOf(everyone))),
    domain: isAlone ? everyone[0]!.domain : commonDomain(everyone),
  };
}

function outermostOf<A extends Access>(accesses: readonly A[]): A[] {
  const runs = new Map<Domain, Map<string, [first: A, last: A]>>();
  for (const access of accesses) {
    const { domain, offset } = access;
    const own = runs.get(domain) ?? new Map<string, [A, A]>();
    const key = `${offset.minus(offset.constantTerm)}`;
    const [first, last] = own.get(key) ?? [access, access];
    own.set(key, [
      offset.constantTerm < first.offset.constantTerm ? access : first,
      offset.constantTerm > last.offset.constantTerm ? access : last,
    ]);
    runs.set(domain, own);
  }
  return [...new Set([...runs.values()].flatMap((own) => [...own.values()].flat()))];
}
