import { Random } from "@x/testing";
import { expect, test } from "vitest";
import { checkNest } from "../src";
import { findReversal, instancesOf, precedes } from "./enumeration";
import { randomTrial, recordsOf } from "./trials";

const TRIALS = Number(process.env.TRIALS ?? 500);
const KINDS =
  "interchange permute reverse skew shift tile fuse distribute unroll-and-jam parallel vectorize schedule";

/** The witness's two instances must exist, touch its element, and lose their order. */
function confirms({ nest, keyOf, phases }, { source, sink, witness }) {
  const instances = instancesOf(nest, { n: Number(witness.parameters.n ?? 0) });
  const find = (access, at) =>
    instances.find(
      (one) =>
        one.access === access &&
        Object.entries(at).every(([name, value]) => one.values[name] === Number(value)),
    );
  const [a, b] = [find(source, witness.source), find(sink, witness.sink)];
  const cell = `${source.array}[${witness.element}]`;
  return (
    a?.cell === cell &&
    b?.cell === cell &&
    a.index < b.index &&
    phases.some((phase) => !precedes(keyOf(a, phase), keyOf(b, phase)))
  );
}

test("answers agree with enumeration of the two orders", { timeout: 600_000 }, () => {
  const seen = new Set();
  const counts = { legal: 0, conditional: 0, illegal: 0, unknown: 0 };
  for (let seed = 0; seed < TRIALS; seed++) {
    const trial = randomTrial(new Random(seed));
    const { nest, steps, keyOf, phases, isParametric } = trial;
    const { legality, dependence, check = "true" } = checkNest(recordsOf(nest), steps);
    const context = `seed ${seed}: ${steps.join(", ")} is ${legality}`;
    counts[legality]++;
    for (const step of steps) seen.add(`${step.split("(")[0]} ${legality}`);
    if (dependence !== undefined) expect(confirms(trial, dependence), context).toBe(true);
    expect(legality === "illegal" && dependence === undefined, context).toBe(false);
    if (legality === "illegal" || legality === "unknown") continue;
    const allows = new Function("n", `return ${check.replaceAll("(long)", "")}`);
    for (const n of isParametric ? [-1, 0, 1, 2, 3, 4, 7].filter(allows) : [0]) {
      const instances = instancesOf(nest, { n });
      for (const phase of phases)
        expect(
          findReversal(instances, (one) => keyOf(one, phase)),
          `${context}, n = ${n}`,
        ).toBeUndefined();
    }
  }
  if (process.env.TRIALS) console.log(counts);
  expect(counts.unknown).toBeLessThanOrEqual(TRIALS / 100);
  const wanted = KINDS.split(" ").flatMap((kind) => [`${kind} legal`, `${kind} illegal`]);
  expect(wanted.filter((outcome) => !seen.has(outcome))).toEqual([]);
});
