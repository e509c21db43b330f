import { Command, Option } from "commander";
import { withPatchOptions } from "../analyze/command";
import type { AnalyzeOptions } from "../analyze/options";
import { collect, withProjectOptions } from "../input/options";

/** The options of `loopscope optimize`. */
export interface OptimizeOptions extends Omit<AnalyzeOptions, "outputFormat"> {
  readonly outputFormat: "diff" | "json";
  readonly transform?: readonly string[];
  readonly serial?: boolean;
  readonly write?: boolean;
}

const epilogue = `
The vector width comes from the compiler flags. Build the result with -fopenmp, unless you chose --serial.

Examples:
  loopscope optimize kernel.c -- -march=native | git apply
  loopscope optimize build/compile_commands.json --function solve --write
  loopscope optimize kernel.c --transform 'tile(4,5,32)' --transform 'parallel(4.tile)'`;

/** `loopscope optimize`. The optimiser is loaded only when the command runs. */
export function optimizeCommand(): Command {
  const command = new Command("optimize")
    .description("print a patch that reorders loop nests for speed, and gives loops threads")
    .usage("[options] <path...> [-- compiler flags]")
    .argument("<path...>", "C, C++, a compile_commands.json or a folder")
    .option(
      "--transform <transformation>",
      "make this change, as `check` reads it, and no other (repeatable)",
      collect,
    )
    .option("--serial", "use no threads")
    .option("--write", "change the files")
    .addOption(
      new Option("--output-format <format>", "what to print").choices(["diff", "json"]).default("diff"),
    );
  return withProjectOptions(withPatchOptions(command))
    .addHelpText("after", epilogue)
    .action(async (paths: string[]) => {
      const { runOptimize } = await import("./run");
      await runOptimize(paths, command.optsWithGlobals<OptimizeOptions>());
    });
}
