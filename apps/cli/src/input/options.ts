import { type Command, InvalidArgumentError, Option } from "commander";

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

/** How to work through many files. */
export interface ProjectOptions extends InputOptions {
  readonly jobs?: number;
  readonly cache?: boolean;
}

/** Adds the {@link ProjectOptions}. */
export function withProjectOptions(command: Command): Command {
  return withInputOptions(command)
    .option(
      "-j, --jobs <count>",
      "threads to use (default: one for each core, at most 8)",
      wholeNumberFrom(1),
    )
    .option("--no-cache", "neither use nor keep the results of other runs");
}

export function wholeNumberFrom(least: number): (text: string) => number {
  return (text) => {
    if (/^\d{1,15}$/.test(text) && Number(text) >= least) return Number(text);
    throw new InvalidArgumentError(`It must be a whole number, ${least} or more.`);
  };
}

/** For an option that may be repeated. */
export function collect(value: string, earlier: readonly string[] = []): string[] {
  return [...earlier, value];
}
