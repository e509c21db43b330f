import { findCompiler } from "@x/clang/node";
import { annexOf } from "@x/flang";
import { findFlang } from "@x/flang/node";
import { readModule } from "@x/llvm";
import { reportRaces } from "@x/loop-report";
import { markDirectives, markFortran, ThreadPrivateSet } from "@x/races";
import { hasFlang } from "@x/testing";
import { expect, test } from "vitest";
import { hasRace, printRegions, randomRegion } from "./random-regions";
import { printFortranRegions } from "./random-regions-fortran";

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

async function checkC(text) {
  const [compiler, unit] = [findCompiler(), { file: "regions.c", text }];
  const dialect = { language: "c", flags: [], openmp: true };
  const marked = markDirectives(await compiler.inspect(unit, dialect, ["-E", "-fopenmp"]), "c");
  return reportRaces(
    marked,
    readModule(await compiler.compilePreprocessed(unit, dialect, marked.text, false)),
  );
}

async function checkFortran(text) {
  const [flang, unit] = [findFlang(), { file: "regions.f90", text }];
  const { ir, lines, form } = await flang.compile(unit);
  const marked = markFortran({
    lines,
    form,
    openmp: true,
    scopes: annexOf(ir).scopes,
    threadPrivate: new ThreadPrivateSet([]),
  });
  return reportRaces(marked, readModule((await flang.compile({ ...unit, lines: marked.lines })).ir));
}

const NAME = "generated regions in %s get no answer that the enumeration of their schedules contradicts";
const timeout = COUNT * 3000;

test(NAME.replace("%s", "C"), { timeout }, () => compare(printRegions, checkC));
test.skipIf(!hasFlang())(NAME.replace("%s", "Fortran"), { timeout }, () =>
  compare(printFortranRegions, checkFortran),
);

async function compare(print, check) {
  const random = seeded(SEED);
  const counts = { safe: 0, race: 0, open: 0 };
  const wrong = [];
  for (let done = 0; done < COUNT; done += BATCH) {
    const regions = Array.from({ length: Math.min(BATCH, COUNT - done) }, () => randomRegion(random));
    for (const [at, { status, findings }] of (await check(print(regions))).regions.entries()) {
      const isDecided = status === "safe" || status === "race";
      counts[isDecided ? status : "open"]++;
      if (isDecided && hasRace(regions[at]) !== (status === "race"))
        wrong.push(`${status} ${findings[0]?.message ?? ""}\n${print([regions[at]])}`);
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
}
