import type { Verdict } from "@x/loop-report";
import { Command, InvalidArgumentError, Option } from "commander";
import {
  assumeOption,
  collect,
  wholeNumberFrom,
  wholeProgramOption,
  withProjectOptions,
} from "../input/options";
import { type AnalyzeOptions, VERDICTS } from "./options";

function verdicts(text: string, earlier: readonly Verdict[] = []): Verdict[] {
  const named = text.split(",").map((name) => VERDICTS.find((verdict) => verdict === name.trim()));
  if (named.every((verdict) => verdict !== undefined)) return [...earlier, ...named];
  throw new InvalidArgumentError(`The verdicts are ${VERDICTS.join(", ")}.`);
}

function place(text: string, earlier: AnalyzeOptions["at"] = []): AnalyzeOptions["at"] {
  const [, file = "", line] = /^(?:(.+?):)?(\d+)(?::\d+)?$/.exec(text) ?? [];
  if (line !== undefined) return [...earlier, { file, line: Number(line) }];
  throw new InvalidArgumentError("Write the file, ':', then the line.");
}

/** Adds the options that choose loops and say what a patch may rely on. */
export function withPatchOptions(command: Command): Command {
  return command
    .option("--profile <file>", "line counts in the lcov format, to tell where the work is")
    .option("--function <name>", "only this function (may be repeated)", collect)
    .option("--at <file:line>", "only the loop at, or else around, this line (may be repeated)", place)
    .option("--reorder-floats", "let the patch reorder floating-point sums and products")
    .option(
      "--min-work <accesses>",
      "the least work for which the patch uses threads; 0 for no test (default: 50000)",
      wholeNumberFrom(0),
    )
    .addOption(wholeProgramOption())
    .addOption(assumeOption());
}

const epilogue = `
Exit status: 0 done, 1 a race was found, 2 bad usage or input.

Examples:
  loopscope analyze kernel.c -- -DN=1000 -Iinclude
  loopscope analyze build/compile_commands.json --verdict parallel,conditional
  loopscope analyze src --profile coverage.info --output-format html > loops.html
  loopscope analyze src --diff | git apply`;

/** `loopscope analyze`. The analysis is loaded only when the command runs. */
export function analyzeCommand(): Command {
  const command = new Command("analyze")
    .description("give each loop a verdict and an OpenMP pragma, and find races")
    .usage("[options] <path...> [-- compiler flags]")
    .argument("<path...>", "C, C++, LLVM IR text, a compile_commands.json, a folder, or - for standard input")
    .addOption(
      new Option("--output-format <format>", "what to print")
        .choices(["text", "json", "sarif", "html"])
        .default("text"),
    )
    .addOption(new Option("--summary", "print only what to do first").conflicts(["outputFormat", "diff"]))
    .option("--verdict <verdicts>", `only these, separated by commas: ${VERDICTS.join(", ")}`, verdicts)
    .addOption(
      new Option("--diff", "print a patch that makes loops parallel; no file is changed").conflicts(
        "outputFormat",
      ),
    )
    .option("--exhaustive", "examine memory in full in loops that something else already keeps sequential")
    .option("--steps <count>", "the solver's budget for each loop", wholeNumberFrom(1));
  return withProjectOptions(withPatchOptions(command))
    .addHelpText("after", epilogue)
    .action(async (paths: string[]) => {
      const { runAnalyze } = await import("./run");
      await runAnalyze(paths, command.optsWithGlobals<AnalyzeOptions>());
    });
}
