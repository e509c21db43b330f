import { readModule } from "@x/llvm";
import { expect, test } from "vitest";
import { compileC, generateNest, isCarried, printC, printIr, sampleInputs, TraceOracle } from "../src";

test("a seed always gives the same nest", () => {
  expect(printC(generateNest(5)).text).toBe(printC(generateNest(5)).text);
  expect(printC(generateNest(5)).text).not.toBe(printC(generateNest(6)).text);
});

/** What a run does to the caller's memory, and what the oracle makes of each loop. */
function behaviour(fn, input) {
  const { outcome, accesses, runs } = new TraceOracle(fn).observe(input, { steps: 100_000 });
  if (outcome.kind !== "returned") return undefined;
  return {
    writes: accesses.flatMap(({ kind, object, offset, bytes, instruction }) =>
      kind === "write" && object.kind !== "stack"
        ? [[object.name, offset, bytes, instruction.position.line]]
        : [],
    ),
    runs: runs.map((run) => [run.run.loop.position.line, run.trips, isCarried(run)]),
  };
}

test("the printed IR behaves as clang's IR for the printed C does", async () => {
  const nests = Array.from({ length: 100 }, (_, seed) => generateNest(seed)).filter(
    (nest) => nest.globals.length === 0,
  );
  const module = await compileC(
    Object.fromEntries(nests.map((nest) => [`${nest.name}.c`, printC(nest).text])),
  );
  const verdicts = new Set();
  let compared = 0;
  for (const nest of nests) {
    const ours = readModule(printIr(nest)).functions[0];
    for (const input of sampleInputs(ours, 2, 1)) {
      const expected = behaviour(module.symbol(nest.name), input);
      expect(behaviour(ours, input), printC(nest).text).toEqual(expected);
      compared += expected ? 1 : 0;
      for (const [, , carried] of expected?.runs ?? []) verdicts.add(carried);
    }
  }
  expect(compared).toBeGreaterThan(140);
  expect(verdicts.size).toBe(2);
});
