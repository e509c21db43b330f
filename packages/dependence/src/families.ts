import { abs, once, type Polynomial } from "@x/base";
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

/** Coefficients below 2^COEFFICIENT_BITS leave room in a digit for their differences. */
const COEFFICIENT_BITS = 100n;
const DIGIT_BITS = 160n;

/** Numbers polynomials so that equal differences have equal differences of codes: each monomial is one digit. */
class Displacements {
  readonly #weights = new Map<string, bigint>([["", 1n]]);

  code({ monomials }: Polynomial): bigint {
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

function commonDomain(accesses: readonly Access[]): Domain {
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

/** The families of each base and alias class. */
export function groupAccesses<A extends Access>({ terms, loop, accesses }: Nest<A>): Family<A>[][] {
  const groups = new Map<string, Map<string, Map<bigint, A[]>>>();
  const displacements = new Displacements();
  const isSame = (a: Domain, b: Domain): boolean =>
    a === b || (a.prefixes.length + b.prefixes.length === 0 && keyOf(a.condition) === keyOf(b.condition));
  for (const access of accesses) {
    const { base, offset, update } = access;
    const fixed = offset.filter(
      ({ coefficient, factors }) =>
        abs(coefficient) >> COEFFICIENT_BITS === 0n &&
        !factors.some((name) => isInside(terms.get(name).scope, loop)),
    );
    const flags = [
      access.isUncertain,
      access.isInExitTest,
      access.isAssumedStable,
      update?.operator,
      update?.type,
    ];
    const key = [
      access.kind,
      offset.minus(fixed),
      access.bytes,
      access.rows,
      access.scope?.counter,
      flags,
    ].join("|");
    const families = groups.get(`${base} ${access.aliasClass}`) ?? new Map<string, Map<bigint, A[]>>();
    const members = families.get(key) ?? new Map<bigint, A[]>();
    const code = displacements.code(fixed);
    const alike = members.get(code) ?? [];
    if (!alike.some(({ domain }) => isSame(domain, access.domain))) alike.push(access);
    groups.set(`${base} ${access.aliasClass}`, families.set(key, members.set(code, alike)));
  }
  return [...groups.values()].map((families) =>
    [...families.values()].map((members) => {
      const everyone = [...members.values()].flat();
      return {
        model: everyone[0]!,
        members,
        outermost: once(() => outermostOf(everyone)),
        domain: commonDomain(everyone),
      };
    }),
  );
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
