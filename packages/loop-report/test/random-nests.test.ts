import {
  compileC,
  explainFinding,
  generateIdiom,
  generateNest,
  IDIOM_PRELUDE,
  printC,
  Tally,
  tryFunction,
  tryNest,
} from "@x/testing";
import { expect, test } from "vitest";
import { analyzeModule } from "../src";

// `npm run fuzz` runs the same trials on as many seeds as you like.

function run(nests, trialOf) {
  const tally = new Tally();
  for (const nest of nests) {
    const trial = trialOf(nest);
    const wrong = trial.findings.find(({ kind }) => kind !== "miss");
    if (wrong) expect.fail(explainFinding(nest, wrong, analyzeModule));
    tally.add(trial);
  }
  return tally;
}

const nestsFrom = (first, length) => Array.from({ length }, (_, k) => generateNest(first + k));

test("reports on random nests agree with the interpreter", () => {
  const { counts, agreement } = run(nestsFrom(0, 200), (nest) => tryNest(nest, analyzeModule));
  expect(counts.loops).toBeGreaterThan(300);
  expect(counts.definedCalls / counts.calls).toBeGreaterThan(0.9);
  expect(Math.min(counts.parallel, counts.conditional, counts.carried)).toBeGreaterThan(30);
  expect(Math.min(counts.witnessesConfirmed, counts.checksHeld, counts.checksFailed)).toBeGreaterThan(100);
  expect(counts.witnessesUndefined / counts.witnessesConfirmed).toBeLessThan(0.03);
  expect(agreement).toBeGreaterThanOrEqual(0.99);
});

test("so do reports on nests that clang compiles, with its shared clean-up blocks", async () => {
  const nests = nestsFrom(1000, 60).filter(({ globals }) => globals.length === 0);
  const module = await compileC(
    Object.fromEntries(nests.map((nest) => [`${nest.name}.c`, printC(nest).text])),
  );
  const { counts, agreement } = run(nests, (nest) => tryFunction(module, nest.name, analyzeModule));
  expect(counts.loops).toBeGreaterThan(80);
  expect(agreement).toBeGreaterThanOrEqual(0.97);
});

test("no report on an idiom is wrong", async () => {
  const sources = Array.from({ length: 180 }, (_, seed) => generateIdiom(seed));
  const module = await compileC(IDIOM_PRELUDE + sources.join(""));
  const tally = new Tally();
  for (const [seed, source] of sources.entries()) {
    const trial = tryFunction(module, `idiom${seed}`, analyzeModule);
    expect(
      trial.findings.filter(({ kind }) => kind !== "miss"),
      source,
    ).toEqual([]);
    tally.add(trial);
  }
  const { parallel, conditional, carried } = tally.counts;
  expect(Math.min(parallel, conditional, carried)).toBeGreaterThan(20);
});
