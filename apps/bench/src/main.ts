import { InputError } from "@x/base";
import { Command, InvalidArgumentError, Option } from "commander";
import { benchBesideBuild } from "./analysis/beside-build";
import { benchEditing } from "./analysis/editing";
import { benchScaling } from "./analysis/scaling";
import type { OperationOptions } from "./operations/run";
import type { GeneratedOptions } from "./optimize/generated";
import { benchOptimize } from "./optimize/run";
import { benchPatch } from "./patch/run";
import { kernels } from "./sparse/problem";
import type { SparseOptions } from "./sparse/run";
import { printMachine } from "./table";

function positive(text: string): number {
  if (!/^[1-9]\d*$/.test(text)) throw new InvalidArgumentError("It must be a positive whole number.");
  return Number(text);
}

function roundsOption(): Option {
  return new Option("--rounds <count>", "turns that each rival gets").default(7).argParser(positive);
}

function compilerOption(): Option {
  return new Option("--compiler <name>", "what builds them").choices(["clang", "gcc"]).default("clang");
}

function someOf(flags: string, description: string, choices: readonly string[]): Option {
  return new Option(flags, description).choices(choices).default(choices, "all");
}

const program = new Command("bench")
  .description("Time Loopscope beside its peers, and print Markdown tables")
  .hook("preAction", printMachine);

program
  .command("sparse")
  .description("sparse kernels beside Eigen, MKL, GraphBLAS, SciPy and mathjs")
  .option("--matrices <folder>", "a folder of .mtx files, to use besides the generated matrices")
  .option("--matrix <names...>", "only these matrices")
  .addOption(someOf("--kernel <names...>", "only these kernels", Object.keys(kernels)))
  .addOption(
    someOf("--peer <names...>", "only these peers", ["eigen", "mkl", "graphblas", "scipy", "mathjs"]),
  )
  .addOption(
    new Option("--threads <counts...>", "the numbers of threads in the native table").default(["1", "2"]),
  )
  .addOption(
    someOf("--table <names...>", "only these tables", [
      "native",
      "kernels",
      "threads",
      "compile",
      "scaling",
      "reader",
    ]),
  )
  .addOption(roundsOption())
  .action(async (options: SparseOptions) => (await import("./sparse/run")).benchSparse(options));

program
  .command("operations")
  .description("everyday sparse operations, end to end, beside SciPy")
  .option("--operation <names...>", "only these operations")
  .addOption(new Option("--rows <counts...>", "the sizes of the operands").default(["1000", "200000"]))
  .addOption(someOf("--through <names...>", "only these interfaces", ["library", "command", "examples"]))
  .addOption(roundsOption())
  .action(async (options: OperationOptions) => (await import("./operations/run")).benchOperations(options));

program
  .command("analysis")
  .description("the built command's analysis beside an optimised build")
  .argument("<files...>", "C or C++ files")
  .option("--clang <program>", "the clang for both", "clang")
  .addOption(roundsOption())
  .action(benchBesideBuild);

program
  .command("scaling")
  .description("the built command's analysis on generated inputs, and on ten times as much")
  .addOption(roundsOption())
  .action(({ rounds }: { rounds: number }) => benchScaling(rounds));

program
  .command("growth")
  .description("each command and each library's main call at three sizes, under a cap on memory")
  .argument("[names...]", "only the cases whose names hold one of these")
  .action(async (names: string[]) => (await import("./growth/run")).benchGrowth(names));

program
  .command("editing")
  .description("from an edit to fresh results, in the built command's cache and its language server")
  .argument("[files...]", "C files to edit, besides one made of the kernels")
  .addOption(roundsOption())
  .action((files: string[], { rounds }: { rounds: number }) => benchEditing(files, rounds));

program
  .command("optimize")
  .description("C and C++ kernels as written, with Polly, and rewritten by the built command")
  .argument("[names...]", "only the kernels whose names hold one of these")
  .option("--kernels <folder>", "another folder of kernels, laid out like apps/bench/kernels")
  .addOption(compilerOption())
  .option("--serial", "rewrite without threads, and compare with Polly on one thread")
  .option("--build-only", "rewrite, compile and compare results; a later run reuses the programs")
  .addOption(roundsOption().default(3))
  .action(benchOptimize);

program
  .command("generated")
  .description("random nests before and after the built command rewrites them, at random sizes")
  .option("--count <n>", "how many nests", positive, 100)
  .option("--seed <n>", "the seed of the first nest; the others follow it", positive, 1)
  .addOption(compilerOption())
  .option("--serial", "rewrite without threads")
  .action(async (options: GeneratedOptions) =>
    (await import("./optimize/generated")).benchGenerated(options),
  );

program
  .command("patch")
  .description("whole programs, serial and with the built command's patch, at a tiny and a large size")
  .argument("[names...]", "only the programs whose names hold one of these")
  .addOption(compilerOption().default("gcc"))
  .option("--build-only", "patch and compile; a later run reuses the programs")
  .addOption(roundsOption().default(5))
  .action(benchPatch);

try {
  await program.parseAsync();
} catch (error) {
  if (!(error instanceof InputError)) throw error;
  console.error(error.message);
  process.exitCode = 2;
}
