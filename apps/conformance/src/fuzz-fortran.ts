import { analyzeModule } from "@x/loop-report";
import { tryFortranNests } from "@x/testing";
import { Command } from "commander";
import { natural } from "./options";

const { count, seed, show } = new Command("fuzz:fortran")
  .description("Print random loop nests as Fortran, and check every verdict against enumeration")
  .option("--count <n>", "how many nests", natural, 1000)
  .option("--seed <n>", "the seed of the first nest; the others follow it", natural, 0)
  .option("--show <n>", "how many wrong answers, and how many misses, to print", natural, 3)
  .parse()
  .opts<{ count: number; seed: number; show: number }>();

const { wrong, missed, ...counts } = await tryFortranNests(seed, count, analyzeModule);
for (const text of wrong.slice(0, show)) console.log(`wrong: ${text}\n`);
for (const text of missed.slice(0, show)) console.log(`miss: ${text}\n`);
console.table({ ...counts, wrong: wrong.length });
process.exitCode = wrong.length > 0 ? 1 : 0;
