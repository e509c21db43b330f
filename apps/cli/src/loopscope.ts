#!/usr/bin/env node
import { toDiagnostic } from "@x/driver";
import { Command, CommanderError } from "commander";
import { version } from "../package.json";
import { analyzeCommand } from "./analyze/command";
import { checkCommand } from "./check/command";
import { lspCommand } from "./lsp/command";
import { optimizeCommand } from "./optimize/command";
import { printError } from "./output/errors";
import { printCommand } from "./print/command";
import { sparseCommand } from "./sparse/command";

await runCommand([
  analyzeCommand(),
  optimizeCommand(),
  printCommand(),
  checkCommand(),
  sparseCommand(),
  lspCommand(),
]);

/** Runs one of the commands with the process's arguments, and sets its exit status. */
async function runCommand(commands: readonly Command[]): Promise<void> {
  // A reader that has seen enough, such as `head`, is no error.
  for (const stream of [process.stdout, process.stderr]) {
    stream.on("error", (error: NodeJS.ErrnoException) => {
      if (error.code === "EPIPE") process.exit();
      if (stream === process.stdout) printError({ message: `cannot write the results: ${error.message}` });
      process.exit(2);
    });
  }

  const program = new Command("loopscope")
    .description("Tells which loops can run in parallel, and compiles sparse tensor expressions")
    .version(version)
    .showHelpAfterError("(add --help for usage)")
    .exitOverride();
  for (const command of commands) {
    program.addCommand(command.copyInheritedSettings(program));
  }

  // commander would mix what follows `--` with the paths.
  const args = process.argv.slice(2);
  const separator = args[0] === "sparse" ? -1 : args.indexOf("--");
  program.setOptionValue("compilerFlags", separator < 0 ? [] : args.splice(separator).slice(1));

  try {
    await program.parseAsync(args, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) printError(toDiagnostic(error));
    process.exitCode = error instanceof CommanderError && error.exitCode === 0 ? 0 : 2;
  }
}
