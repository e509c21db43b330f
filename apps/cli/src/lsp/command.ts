import type { FactKind } from "@x/loop-report";
import { Command, Option } from "commander";
import { assumeOption, type ProjectOptions, withProjectOptions } from "../input/options";

export interface LspOptions extends ProjectOptions {
  readonly compileCommands?: string;
  readonly assume?: readonly FactKind[];
}

/** `loopscope lsp`. */
export function lspCommand(): Command {
  const command = new Command("lsp")
    .description("run a language server on standard input and output")
    .usage("[options] [-- compiler flags]")
    .option("--compile-commands <file>", "the compile database (default: the nearest above each file)")
    .addOption(assumeOption())
    // Clients pass these of their own accord. vscode-languageserver reads the second.
    .addOption(new Option("--stdio").hideHelp())
    .addOption(new Option("--clientProcessId <id>").hideHelp());
  return withProjectOptions(command).action(async () =>
    (await import("./server")).serve(command.optsWithGlobals<LspOptions>()),
  );
}
