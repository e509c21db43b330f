import { Polynomial } from "@x/base";
import { atLeast, less, Terms, where } from "@x/domain";
import fc from "fast-check";
import { expect, test } from "vitest";
import { judgeMemory } from "../src";
import { findCandidates } from "../src/conflicts";
import { proverFor } from "../src/relate";

/** A loop over k below `trips`, with one-byte accesses to one array. */
function nestOf(describe) {
  const terms = new Terms();
  const loop = terms.loop("k");
  const k = Polynomial.variable(loop.counter);
  const base = terms.symbol("a");
  const { trips, accesses } = describe(k, terms);
  const body = where(less(k, trips));
  return {
    terms,
    loop,
    body,
    entry: where(),
    mayAlias: () => true,
    accesses: accesses.map((access, order) => ({
      base,
      order,
      bytes: Polynomial.of(1n),
      scope: loop,
      domain: body,
      ...access,
    })),
  };
}

test("pairs that share a gap, or have a plain distance, conflict exactly where enumeration says", () => {
  const access = fc.record({
    kind: fc.constantFrom("read", "write"),
    slope: fc.bigInt(-2n, 2n),
    start: fc.bigInt(-4n, 4n),
    from: fc.constantFrom(0n, 0n, 3n),
  });
  const distinct = {
    minLength: 2,
    maxLength: 7,
    selector: ({ kind, slope, start }) => `${kind} ${slope} ${start}`,
  };
  let distances = 0;
  fc.assert(
    fc.property(fc.uniqueArray(access, distinct), (described) => {
      const nest = nestOf((k) => {
        const domains = new Map([0n, 3n].map((from) => [from, where(less(k, 5n), atLeast(k, from))]));
        const accesses = described.map(({ kind, slope, start, from }) => ({
          kind,
          offset: k.times(slope).plus(start),
          domain: domains.get(from),
        }));
        return { trips: 5n, accesses };
      });
      const expected = new Map();
      for (const [i, a] of described.entries()) {
        for (const [j, b] of described.entries()) {
          for (let k = a.from; k < 5n && (a.kind === "write" || b.kind === "write"); k++) {
            for (let next = k + 1n; next < 5n; next++) {
              if (next >= b.from && a.slope * k + a.start === b.slope * next + b.start)
                expected.set(`${i} ${j}`, new Set(expected.get(`${i} ${j}`)).add(next - k));
            }
          }
        }
      }
      const conflicts = findCandidates(nest, proverFor(nest)).direct.flatMap((search) => [...search]);
      const nameOf = ({ source, sink }) => `${source.order} ${sink.order}`;
      expect(conflicts.map(nameOf).sort()).toEqual([...expected.keys()].sort());
      for (const conflict of conflicts.filter(({ distance }) => typeof distance === "bigint")) {
        expect([...expected.get(nameOf(conflict))]).toEqual([conflict.distance]);
        distances++;
      }
    }),
    { seed: 3, numRuns: 150 },
  );
  expect(distances).toBeGreaterThan(30);
});

test("conflicts with the same pairs of iterations each get a witness of their own, in which they are defined", () => {
  const nest = nestOf((_k, terms) => {
    const n = terms.symbol("n");
    const write = (offset, least) => ({
      kind: "write",
      offset: Polynomial.of(offset),
      facts: () => [atLeast(n, least)],
    });
    const read = (offset) => ({ kind: "read", offset: Polynomial.of(offset) });
    return {
      trips: n,
      accesses: [read(0n), read(1n), read(2n), write(0n, 0n), write(1n, 0n), write(2n, 9n)],
    };
  });
  const flows = judgeMemory(nest).dependences.filter(({ kind }) => kind === "flow");
  expect(flows.map(({ witness }) => witness.value("n"))).toEqual([2n, 2n, 9n]);
  expect(new Set(flows.map(({ witness }) => witness)).size).toBe(3);
});
