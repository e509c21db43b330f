import { Argument, Command } from "commander";
import { collect, withInputOptions } from "../input/options";
import type { PrintOptions } from "./run";
import { PRINTERS, type Stage } from "./stages";

/** `loopscope print`. */
export function printCommand(): Command {
  const command = new Command("print")
    .description("print one stage's result in the layout of LLVM's printer for it")
    .usage("[options] <stage> <path> [-- compiler flags]")
    .addArgument(new Argument("<stage>", "the stage").choices(Object.keys(PRINTERS)))
    .argument("<path>", "C, C++, LLVM IR text, or - for standard input")
    .option("--function <name>", "only this function (may be repeated)", collect);
  return withInputOptions(command).action(async (stage: Stage, path: string) => {
    const { runPrint } = await import("./run");
    await runPrint(stage, path, command.optsWithGlobals<PrintOptions>());
  });
}
