import { findCompiler } from "@x/clang/node";
import { readModule } from "@x/llvm";
import { reportRaces } from "@x/loop-report";
import { markDirectives } from "@x/races";
import { expect, test } from "vitest";
import { hasRace, printRegions, randomRegion } from "./random-regions";

/** `REGIONS=5000 SEED=2` makes a longer run. */
const COUNT = Number(process.env.REGIONS ?? 200);
const SEED = Number(process.env.SEED ?? 1);
const BATCH = 300;

function seeded(seed) {
  let state = seed;
  return (bound) => {
    state = (Math.imul(state, 1664525) + 1013904223) >>> 0;
    return Math.floor((state / 2 ** 32) * bound);
  };
}

test("generated regions get no answer that the enumeration of their schedules contradicts", {
  timeout: COUNT * 1500,
}, async () => {
  const compiler = findCompiler();
  const dialect = { language: "c", flags: [], openmp: true };
  const random = seeded(SEED);
  const counts = { safe: 0, race: 0, open: 0 };
  const wrong = [];
  for (let done = 0; done < COUNT; done += BATCH) {
    const regions = Array.from({ length: Math.min(BATCH, COUNT - done) }, () => randomRegion(random));
    const unit = { file: "regions.c", text: printRegions(regions) };
    const marked = markDirectives(await compiler.inspect(unit, dialect, ["-E", "-fopenmp"]), "c");
    const module = readModule(await compiler.compilePreprocessed(unit, dialect, marked.text, false));
    for (const [at, { status, findings }] of reportRaces(marked, module).regions.entries()) {
      const isDecided = status === "safe" || status === "race";
      counts[isDecided ? status : "open"]++;
      if (isDecided && hasRace(regions[at]) !== (status === "race"))
        wrong.push(`${status} ${findings[0]?.message ?? ""}\n${printRegions([regions[at]])}`);
    }
  }
  if (process.env.REGIONS) console.log(counts);
  expect(
    wrong
      .sort((a, b) => a.length - b.length)
      .slice(0, 4)
      .join("\n"),
  ).toBe("");
  expect(counts.safe + counts.race + counts.open).toBe(COUNT);
  expect(Math.min(counts.safe, counts.race)).toBeGreaterThan(COUNT / 4);
  expect(counts.open).toBeLessThan(COUNT / 15);
});
