import type { FactKind } from "@x/loop-report";
import { type Command, InvalidArgumentError, Option } from "commander";

/** How to turn source into IR. Every command that reads code takes these. */
export interface InputOptions {
  readonly clang?: string;
  readonly flang?: string;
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
    .addOption(new Option("--flang <program>", "the flang to use, for Fortran").env("LOOPSCOPE_FLANG"))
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

const FACT_KINDS: readonly FactKind[] = ["distinct", "rows", "unique", "increasing", "range"];

/** `--assume`, for the commands that may require facts. */
export function assumeOption(): Option {
  return new Option(
    "--assume <kinds>",
    `grant all facts of these kinds, separated by commas: ${FACT_KINDS.join(", ")}`,
  ).argParser((text: string, earlier: readonly FactKind[] = []): FactKind[] => {
    const named = text.split(",").map((name) => FACT_KINDS.find((kind) => kind === name.trim()));
    if (named.every((kind) => kind !== undefined)) return [...earlier, ...named];
    throw new InvalidArgumentError(`The kinds of fact are ${FACT_KINDS.join(", ")}.`);
  });
}

/** `--whole-program`, for the commands that may use what callers pass. */
export function wholeProgramOption(): Option {
  return new Option("--whole-program", "nothing outside these files calls into them");
}
