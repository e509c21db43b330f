import { findCompiler } from "@x/clang/node";
import { generateProgram, joinPrograms } from "@x/testing";
import { Command } from "commander";
import { natural } from "./options";
import { auditWholePrograms, NO_PROGRAMS } from "./whole-programs";

const options = new Command("fuzz:programs")
  .description(
    "Analyse random programs of three files, and test verdicts, checks and facts in the interpreter",
  )
  .option("--count <n>", "how many programs", natural, 1000)
  .option("--seed <n>", "the seed of the first program; the others follow it", natural, 0)
  .option("--clang <commands...>", "compilers that take turns, in place of the default one")
  .option("--print", "print the programs instead")
  .parse()
  .opts<{ count: number; seed: number; clang?: string[]; print?: boolean }>();

const BATCH = 100;

async function run(): Promise<void> {
  const compilers = options.clang?.map((clang) => findCompiler({ clang })) ?? [undefined];
  const totals = { programs: 0, faults: 0, ...NO_PROGRAMS };
  while (totals.programs < options.count) {
    const first = options.seed + totals.programs;
    const count = Math.min(BATCH - (first % BATCH), options.count - totals.programs);
    // The settings follow from the seed, so that a program that fails can be run again by itself.
    const turn = Math.floor(first / BATCH);
    const { faults, counts } = await auditWholePrograms(first, count, {
      wholeProgram: turn % 9 !== 8,
      compiler: compilers[turn % compilers.length],
    });
    for (const fault of faults) console.log(fault);
    totals.programs += count;
    totals.faults += faults.length;
    for (const kind of Object.keys(counts) as (keyof typeof counts)[]) totals[kind] += counts[kind];
    console.error(
      Object.entries(totals)
        .map(([name, total]) => `${total} ${name}`)
        .join(", "),
    );
  }
  if (totals.faults > 0) process.exitCode = 1;
}

if (options.print) {
  const programs = Array.from({ length: options.count }, (_, k) => generateProgram(options.seed + k));
  for (const [name, text] of Object.entries(joinPrograms(programs))) console.log(`// ${name}\n${text}`);
} else await run();
