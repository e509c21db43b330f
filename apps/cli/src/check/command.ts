import { Command, Option } from "commander";
import { collect, type InputOptions, withInputOptions } from "../input/options";

export interface CheckOptions extends InputOptions {
  readonly transform: readonly string[];
  readonly function?: readonly string[];
  readonly outputFormat: "text" | "json";
}

const epilogue = `
A loop is named by its line, by LINE:COLUMN, or by its id, such as gemm#2. The transformations are:
  interchange(A,B)   permute(A,B,C)     reverse(L)      skew(OUTER,INNER[,FACTOR])   shift(L,N)
  tile(A,B,32)       tile(A,B,32x8)     fuse(A,B)       distribute(L[,LINE])         unroll-and-jam(L,4)
  parallel(L)        vectorize(L[,WIDTH])               schedule({ S12[i,j] -> [j,i] })

Exit status: 0 legal or conditional, 1 illegal or unknown, 2 bad usage or input.

Examples:
  loopscope check kernel.c --transform 'interchange(12,13)'
  loopscope check kernel.c --transform 'skew(4,5)' --transform 'tile(4,5,32)'`;

/** `loopscope check`. The analysis is loaded only when the command runs. */
export function checkCommand(): Command {
  const command = new Command("check")
    .description("tell whether loop transformations are legal")
    .usage("[options] <path> --transform <transformation> [-- compiler flags]")
    .argument("<path>", "C, C++, LLVM IR text, or - for standard input")
    .requiredOption("--transform <transformation>", "what to do; repeat it for a sequence", collect)
    .option("--function <name>", "look for the loops only in this function (repeatable)", collect)
    .addOption(
      new Option("--output-format <format>", "what to print").choices(["text", "json"]).default("text"),
    )
    .addHelpText("after", epilogue);
  return withInputOptions(command).action(async (path: string) =>
    (await import("./run")).runCheck(path, command.optsWithGlobals()),
  );
}
