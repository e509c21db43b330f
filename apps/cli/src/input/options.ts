import { type Command, Option } from "commander";

/** How to turn C into IR. Every command that reads code takes these. */
export interface InputOptions {
  readonly clang?: string;
  /** What follows `--`. */
  readonly compilerFlags: readonly string[];
  /** Also look at the functions of system headers. */
  readonly systemHeaders?: boolean;
}

/** Adds the {@link InputOptions}. An action gets them from `command.optsWithGlobals()`. */
export function withInputOptions(command: Command): Command {
  return command
    .addOption(
      new Option("--clang <program>", "the clang to use, or 'wasm' for the WebAssembly build").env(
        "LOOPSCOPE_CLANG",
      ),
    )
    .option("--system-headers", "include the functions of system headers");
}

/** For an option that may be repeated. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
