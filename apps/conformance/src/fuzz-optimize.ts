import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { groupBy } from "@x/base";
import { type Build, generateKernel, tryRewriting } from "@x/testing";
import { Command } from "commander";
import { natural } from "./options";
import { type Rewriter, withCommand, withLibrary } from "./rewriters";

const options = new Command("fuzz:optimize")
  .description(
    "Rewrite random loop nests, build them with GCC and clang, and compare them with the originals",
  )
  .option("--count <n>", "how many nests", natural, 400)
  .option("--seed <n>", "the seed of the first nest; the others follow it", natural, 0)
  .option("--batch <n>", "how many nests go into one pair of C and C++ files", natural, 200)
  .option("--thorough", "build each file four ways, not once with each compiler")
  .parse()
  .opts<{ count: number; seed: number; batch: number; thorough?: boolean }>();

/** Without the tests for enough work, and with tiles for a tiny cache, small runs cross many blocks and tiles. */
const SMALL = 15_000;
const NATIVE = ["-march=native"];

/** Batches take turns at these. `large` is the number of iterations of a large run. */
const VARIANTS: readonly { readonly rewrite: Rewriter; readonly large: number }[] = [
  { rewrite: withLibrary(NATIVE, { minWork: 0, cacheBytes: 2048 }), large: SMALL },
  { rewrite: withLibrary([], { minWork: 0, cacheBytes: 256 }), large: SMALL },
  { rewrite: withLibrary(NATIVE, { minWork: 0, cacheBytes: 1024, serial: true }), large: SMALL },
  { rewrite: withLibrary(["-march=znver4"], { minWork: 0, cacheBytes: 8192 }), large: SMALL },
  { rewrite: withLibrary(NATIVE, { minWork: 0 }), large: 4 * SMALL },
  { rewrite: withLibrary(NATIVE, { minWork: 0, cacheBytes: 512 }), large: SMALL },
  { rewrite: withLibrary([], { minWork: 0, cacheBytes: 4096 }), large: SMALL },
  { rewrite: withLibrary(NATIVE, { minWork: 0, cacheBytes: 64 }), large: SMALL },
  { rewrite: withLibrary(NATIVE, { minWork: 0, cacheBytes: 16_384 }), large: SMALL },
  { rewrite: withLibrary([], { minWork: 0, cacheBytes: 1024 }), large: SMALL },
  { rewrite: withCommand(["--", ...NATIVE]), large: 300_000 },
];

/** Unless the run is thorough, the compilers take turns at being the sanitised one, and the other at its level. */
function buildsFor(turn: number): Build[] {
  return (["gcc", "clang"] as const).flatMap((compiler, k) =>
    (options.thorough ? [true, false] : [turn % 2 === k]).map((isSanitised) => ({
      compiler,
      isSanitised,
      level: options.thorough || isSanitised ? undefined : turn % 3 === 0 ? 3 : 1,
    })),
  );
}

const totals = { nests: 0, rewritten: 0, "reached their new loops": 0, wavefronts: 0, runs: 0, faults: 0 };
const end = options.seed + options.count;
const batch = Math.max(options.batch, 1);
for (let first = options.seed; first < end; first += batch) {
  const turn = Math.floor(first / batch);
  const { rewrite, large } = VARIANTS[turn % VARIANTS.length]!;
  const kernels = Array.from({ length: Math.min(batch, end - first) }, (_, k) =>
    generateKernel(first + k, large),
  );
  for (const alike of groupBy(kernels, ({ language }) => language)) {
    const folder = mkdtempSync(join(tmpdir(), "loopscope-fuzz-"));
    const notes: string[] = [];
    const { rewritten, reached, runs, faults } = await tryRewriting(
      alike,
      async (file) => void notes.push(...(await rewrite(file))),
      buildsFor(turn),
      folder,
    );
    totals.nests += alike.length;
    totals.rewritten += rewritten.length;
    totals["reached their new loops"] += reached.length;
    totals.wavefronts += notes.filter((note) => note.includes("wavefront")).length;
    totals.runs += runs;
    // A schedule or a patch that fails its check is dropped, with a request for a bug report.
    const messages = [
      ...notes.filter((note) => /\bbug\b/.test(note)),
      ...faults.map(({ message }) => message),
    ];
    totals.faults += messages.length;
    for (const message of messages) console.log(`batch from ${first}: ${message}\n`);
    if (messages.length === 0) rmSync(folder, { recursive: true });
  }
  console.error(
    Object.entries(totals)
      .map(([name, count]) => `${count} ${name}`)
      .join(", "),
  );
}
if (totals.faults > 0) process.exitCode = 1;
