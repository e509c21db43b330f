import { mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { groupBy } from "@x/base";
import { type Build, generateKernel, tryRewriting, withoutWorkTests } from "@x/testing";
import { Command } from "commander";
import { optimize } from "./command";
import { natural } from "./options";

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

/** Batches take turns at these options of the command. */
const VARIANTS = [
  ["--", "-march=native"],
  [],
  ["--", "-march=native"],
  ["--serial", "--", "-march=native"],
  ["--", "-march=znver4"],
];

/** Unless the run is thorough, the compilers take turns at being the sanitised one. */
function buildsFor(turn: number): Build[] {
  return (["gcc", "clang"] as const).flatMap((compiler, k) =>
    (options.thorough ? [true, false] : [turn % 2 === k]).map((isSanitised) => ({ compiler, isSanitised })),
  );
}

const totals = { nests: 0, rewritten: 0, runs: 0, faults: 0 };
const end = options.seed + options.count;
const batch = Math.max(options.batch, 1);
for (let first = options.seed; first < end; first += batch) {
  const turn = Math.floor(first / batch);
  const kernels = Array.from({ length: Math.min(batch, end - first) }, (_, k) => generateKernel(first + k));
  for (const alike of groupBy(kernels, ({ language }) => language)) {
    const folder = mkdtempSync(join(tmpdir(), "loopscope-fuzz-"));
    const flags = ["--write", ...VARIANTS[turn % VARIANTS.length]!];
    const dropped: string[] = [];
    const rewrite = (file: string): void => {
      const { ok, stderr } = optimize([file, ...flags]);
      writeFileSync(join(folder, "messages.txt"), stderr);
      if (!ok) throw new Error(stderr.slice(-2000));
      // A patch that fails when it is read back is dropped, with a request for a bug report.
      dropped.push(...stderr.split("\n").filter((line) => /\bbug\b/.test(line)));
      if (turn % 3 !== 2) writeFileSync(file, withoutWorkTests(readFileSync(file, "utf8")));
    };
    const { rewritten, runs, faults } = await tryRewriting(alike, rewrite, buildsFor(turn), folder);
    totals.nests += alike.length;
    totals.rewritten += rewritten.length;
    totals.runs += runs;
    const messages = [...dropped, ...faults.map(({ message }) => message)];
    totals.faults += messages.length;
    for (const message of messages) console.log(`optimize ${flags.join(" ")}: ${message}\n`);
    if (messages.length === 0) rmSync(folder, { recursive: true });
  }
  console.error(
    Object.entries(totals)
      .map(([name, count]) => `${count} ${name}`)
      .join(", "),
  );
}
if (totals.faults > 0) process.exitCode = 1;
