import { analyzeModule } from "@x/loop-report";
import {
  compileC,
  explainFinding,
  FEATURES,
  type Feature,
  type Finding,
  generateIdiom,
  generateNest,
  IDIOM_PRELUDE,
  printC,
  Tally,
  type Trial,
  tryFunction,
  tryNest,
} from "@x/testing";
import { Command, Option } from "commander";
import { natural } from "./options";

const options = new Command("fuzz")
  .description("Analyse random loop nests, and test every report in the interpreter")
  .option("--count <n>", "how many nests", natural, 1000)
  .option("--seed <n>", "the seed of the first nest; the others follow it", natural, 0)
  .option("--show <n>", "how many findings of each kind to shrink and print", natural, 3)
  .option("--clang", "compile each nest with clang, instead of printing its IR directly")
  .option("--idioms", "try C idioms (pointers, structs, calls) in place of nests")
  .addOption(new Option("--features <names...>", "use exactly these in every nest").choices(FEATURES))
  .parse()
  .opts<{
    count: number;
    seed: number;
    show: number;
    clang?: boolean;
    idioms?: boolean;
    features?: Feature[];
  }>();

/** The trial of a seed, and how to show what it found. */
async function attempt(seed: number): Promise<[Trial, (finding: Finding) => string]> {
  if (options.idioms) {
    // Compiling is cached, so the seeds of one batch share a run of clang.
    const batch = Array.from({ length: 100 }, (_, k) => generateIdiom(seed - (seed % 100) + k));
    const trial = tryFunction(await compileC(IDIOM_PRELUDE + batch.join("")), `idiom${seed}`, analyzeModule);
    return [trial, ({ kind, message }) => `${kind}: ${message}\n${generateIdiom(seed)}`];
  }
  const nest = generateNest(seed, options.features);
  const trial = options.clang
    ? tryFunction(await compileC(printC(nest).text), nest.name, analyzeModule)
    : tryNest(nest, analyzeModule);
  return [trial, (finding) => explainFinding(nest, finding, analyzeModule)];
}

const tally = new Tally();
const seedsByKind = new Map<string, number[]>();
for (let seed = options.seed; seed < options.seed + options.count; seed++) {
  const [trial, explain] = await attempt(seed);
  tally.add(trial);
  for (const finding of trial.findings) {
    const seeds = seedsByKind.get(finding.kind) ?? [];
    if (seeds.at(-1) === seed) continue;
    seedsByKind.set(finding.kind, seeds);
    if (seeds.push(seed) <= options.show) console.log(explain(finding));
  }
  if (tally.counts.nests % 1000 === 0)
    console.error(`${tally.counts.nests} nests, ${tally.counts.wrong} wrong answers`);
}

for (const [kind, seeds] of seedsByKind)
  console.log(`${kind} in ${seeds.length} nests, first seeds: ${seeds.slice(0, 20).join(" ")}`);
console.table(tally.counts);
console.log(`The verdict equals enumeration for ${(100 * tally.agreement).toFixed(2)}% of loops.`);
if (tally.counts.wrong > 0) process.exitCode = 1;
