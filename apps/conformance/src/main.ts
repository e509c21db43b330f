import { Command, Option } from "commander";
import type { Folders, Suite } from "./suite";

/** Loaded on demand, so that `--only` pays for one suite. */
const suites: Record<string, () => Promise<{ suite: Suite }>> = {
  da: () => import("./suites/da"),
  isl: () => import("./suites/isl"),
  schedule: () => import("./suites/schedule"),
  scev: () => import("./suites/scev"),
  polybench: () => import("./suites/polybench"),
  polly: () => import("./suites/polly"),
  scops: () => import("./suites/scops"),
  scipy: () => import("./suites/scipy"),
  races: () => import("./suites/races"),
};

const command = new Command("conformance")
  .description("Compare Loopscope with public suites and peers")
  .argument("<corpus>", "folder with llvm-tests/, matrices/ and polybench-loops.tsv")
  .option("--polybench <folder>", "a checkout of PolyBench/C 4.2.1")
  .option("--dataracebench <folder>", "a checkout of DataRaceBench")
  .addOption(new Option("--only <suites...>", "run just these").choices(Object.keys(suites)))
  .parse();
const { only, ...checkouts } = command.opts<Omit<Folders, "corpus"> & { only?: string[] }>();

const summary: string[] = [];
for (const key of only ?? Object.keys(suites)) {
  const { suite } = await suites[key]!();
  console.log(`\n== ${suite.name}`);
  const outcome = await suite.run({ corpus: command.args[0]!, ...checkouts });
  summary.push(`${outcome.kind.padEnd(8)} ${key}${outcome.kind === "passed" ? "" : `: ${outcome.reason}`}`);
  if (outcome.kind === "failed") process.exitCode = 1;
}
console.log(`\n${summary.join("\n")}`);
