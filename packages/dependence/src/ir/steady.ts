import { abs, Polynomial } from "@x/base";
import {
  all,
  atLeast,
  conjuncts,
  type Formula,
  isErratic,
  isInside,
  mapForms,
  not,
  type Prover,
  type Rewrite,
  type Scope,
  type Variable,
} from "@x/domain";
import { type Access, loopsBetween } from "../nest";

/**
 * Removes the wrap-around from indices as wide as a pointer, such as `size_t` ones, which carry no flag against it.
 *
 * No object spans half the address space. So if an access runs in two consecutive iterations, its index moves by
 * exactly the signed reading of its step; and by induction an access that has run in every iteration so far has not
 * wrapped. For the same reason, it does not run often enough to move that far.
 *
 * @param dataExits Conditions of the loop that are known to have held in all earlier iterations.
 * @param runsToItsEnd Whether the nest is sure to run as far as the domains say.
 * @returns The accesses, and what follows for the parameters.
 */
export function withoutAddressWrap<A extends Access>(
  prover: Prover,
  loop: Scope,
  accesses: readonly A[],
  pointerBits: number,
  dataExits: readonly Formula[],
  runsToItsEnd: () => boolean,
): { accesses: A[]; facts: Formula[] } {
  const { terms } = prover;
  const facts: Formula[] = [];
  const isAddressWrap = ({ definition }: Variable): boolean =>
    definition.kind === "wrap" && definition.width === pointerBits && definition.signedness === "signed";
  const set = (values: ReadonlyMap<string, Polynomial | bigint>): Rewrite =>
    terms.rewriterIn(loop, ({ name }) => values.get(name));

  const withoutExits = ({ domain, scope }: A): Formula =>
    all(...conjuncts(domain.condition).filter((part) => scope !== loop || !dataExits.includes(part)));

  const steadyValue = (access: A, { definition }: Variable, scale: bigint): Polynomial | undefined => {
    if (definition.kind !== "wrap") return undefined;
    const condition = withoutExits(access);
    const loops = loopsBetween(loop, access.scope);
    const atStart = new Map<string, Polynomial | bigint>();
    let [start] = definition.operands;
    let moved = Polynomial.of(0n);
    const limits: Formula[] = [];
    for (const { counter } of loops.toReversed()) {
      const line = start.linearIn(counter);
      if (line === undefined || terms.variesIn(line.slope, loop)) return undefined;
      if (line.slope.isZero) continue;
      const k = Polynomial.variable(counter);
      const [here, before] = [atStart, new Map([...atStart, [counter, k.minus(1n)]])].map((values) =>
        mapForms(condition, set(values)),
      );
      if (!prover.given(atLeast(k, 1n)).proves(before!, here)) return undefined;
      const stride = abs(line.slope.constant ?? 0n) * scale;
      const farthest = new Map(
        loops.map((other) => [
          other.counter,
          other.counter === counter && stride > 0n ? (1n << BigInt(pointerBits - 1)) / stride : 0n,
        ]),
      );
      if (
        !access.hasLooseDomain &&
        access.bytes!.degree === 0 &&
        stride > 0n &&
        stride < 1n << 32n &&
        runsToItsEnd() &&
        prover.proves(
          mapForms(condition, set(new Map([...farthest, [counter, 0n]]))),
          mapForms(condition, set(farthest)),
        )
      ) {
        limits.push(not(mapForms(condition, set(farthest))));
      }
      moved = moved.plus(k.times(terms.wrap(line.slope, pointerBits, "signed")));
      start = line.rest;
      atStart.set(counter, 0n);
    }
    if (terms.variesIn(start, loop)) return undefined;
    facts.push(...limits);
    return terms.wrap(start, pointerBits, "signed").plus(moved);
  };

  const wraps = (access: A): Variable[] => terms.support([access.offset], () => false).filter(isAddressWrap);
  const steadied = accesses.map((access) => {
    const varying = wraps(access).filter(({ scope }) => isInside(scope, loop));
    const { domain, isUncertain, bytes, base } = access;
    // A section whose length stays the same is touched in every iteration, or in none.
    const isSized = bytes !== undefined && (bytes.constant ?? 1n) > 0n && !terms.variesIn(bytes, loop);
    const isExact = varying.length > 0 && !isUncertain && domain.prefixes.length === 0 && isSized;
    if (!isExact || terms.variesIn(base, loop) || isErratic(terms, withoutExits(access), loop)) return access;
    const values = new Map<string, Polynomial | undefined>();
    for (const variable of varying) {
      const scale = access.offset.linearIn(variable.name)?.slope.constant;
      values.set(variable.name, scale === undefined ? undefined : steadyValue(access, variable, abs(scale)));
    }
    return { ...access, offset: access.offset.substitute((name) => values.get(name)) };
  });
  const informed = prover.given(...facts);
  const simplify = (access: A): A =>
    wraps(access).length === 0
      ? access
      : { ...access, offset: informed.simplifier(access.domain)(access.offset) };
  return { accesses: steadied.map(simplify), facts };
}
