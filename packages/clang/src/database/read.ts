import { InputError } from "@x/base";
import JSON5 from "json5";
import type { Compilation } from "../compiler";
import { filterFlags, languageOf } from "../flags";
import { parentOf, resolve } from "../paths";
import { expandArguments, splitCommand, withForwardSlashes, withoutLaunchers } from "./command-line";
import { fromMicrosoft } from "./microsoft";
import { toolchainOf } from "./toolchain";

/** Where a compile database is, and how to read the response files (`@file`) that it names. */
export interface DatabaseOptions {
  /** The database's path. A relative `directory` in it is relative to its folder. */
  readonly file: string;
  /** A file's text, or `undefined` if there is none. */
  readonly readText?: (path: string) => string | undefined;
  /** Added to each entry's flags. A `--target` among them is also that of compilers whose own is unknown. */
  readonly flags?: readonly string[];
  /** Chooses files of another language. Their entries are listed too, with their flags as they stand and no `language`. */
  readonly alsoLists?: (file: string) => boolean;
  /** Told what had to be assumed about a compiler, once for each of its entries. */
  readonly onNote?: (message: string) => void;
}

/** An entry of a compile database: a compilation, or what is wrong with it. */
export type DatabaseEntry = Compilation | InputError;

/** Apple's names of architectures, which `-arch` takes. nvcc has an `-arch` too. */
const APPLE_ARCHITECTURE = /^(x86_64h?|i386|arm64(e|_32)?|armv7[sk]?)$/;

/**
 * The C and C++ entries of a `compile_commands.json`, in order and without repeats. The compiler that an entry
 * names is never run: its name only tells the language and the target. An entry is an error if nothing tells its target.
 * Of the entries that fail for one cause, only the first is listed.
 */
export function parseCompileDatabase(text: string, options: DatabaseOptions): DatabaseEntry[] {
  const seen = new Set<string>();
  const causes = new Set<string>();
  return parseList(text, options.file).flatMap((entry, index): DatabaseEntry[] => {
    try {
      return readEntry(entry, options).filter(({ directory = "", file, flags = [], language }) => {
        const { kept, openmp, charset } = filterFlags(flags);
        const key = JSON.stringify([directory, resolve(directory, file), kept, openmp, charset, language]);
        if (seen.has(key)) return false;
        seen.add(key);
        return true;
      });
    } catch (error) {
      // One cause, such as an unknown compiler, may spoil every entry.
      if (causes.has((error as Error).message)) return [];
      causes.add((error as Error).message);
      return [
        new InputError({ file: options.file, message: `entry ${index + 1}: ${(error as Error).message}` }),
      ];
    }
  });
}

function parseList(text: string, file: string): unknown[] {
  let list: unknown;
  try {
    // Databases that are joined from `clang -MJ` fragments end in a comma.
    list = JSON5.parse(text);
  } catch (error) {
    const {
      message,
      lineNumber: line,
      columnNumber: column,
    } = error as SyntaxError & Record<"lineNumber" | "columnNumber", number>;
    throw new InputError({
      file,
      line,
      column,
      message: `not valid JSON: ${message.replace(/^JSON5: | at \d+:\d+$/g, "")}`,
    });
  }
  if (Array.isArray(list)) return list;
  throw new InputError({ file, line: 1, message: "not a compile database: expected a list of commands" });
}

/** One compilation for each architecture of an entry, and none if its file is not C or C++. */
function readEntry(entry: unknown, options: DatabaseOptions): Compilation[] {
  const {
    file: path,
    directory: stated = ".",
    command,
    arguments: list,
  } = (entry ?? {}) as Record<string, unknown>;
  if (typeof path !== "string") throw new Error('"file" must be a string');
  if (typeof stated !== "string") throw new Error('"directory" must be a string');
  const directory = resolve(parentOf(options.file) || ".", stated);
  const isWindows = ranOnWindows(directory, Array.isArray(list) ? `"${list[0]}"` : String(command));
  const words = list ?? (typeof command === "string" ? splitCommand(command, isWindows) : undefined);
  if (!Array.isArray(words) || !words.every((word) => typeof word === "string")) {
    throw new Error('needs "arguments", a list of strings, or "command", a string');
  }
  const [program = "", ...rest] = withoutLaunchers(words);
  const args = expandArguments(rest, { directory, isWindows, readText: options.readText });
  const toolchain = toolchainOf(program, args, isWindows);
  const given = isWindows || toolchain.isMicrosoft ? withForwardSlashes(args) : args;
  const file = isWindows ? path.replaceAll("\\", "/") : path;
  if (options.alsoLists?.(file)) {
    const own = isWindows ? given.map((word) => word.replace(/^\/([^:]*):?/, "-$1")) : given;
    return [{ file, directory, flags: [...own, ...(options.flags ?? [])] }];
  }
  const flags = [
    ...toolchain.flags,
    ...(toolchain.isMicrosoft ? fromMicrosoft(given) : given),
    ...(options.flags ?? []),
  ];

  const { kept, language: forced } = filterFlags(flags);
  const byExtension = languageOf(file);
  const language = forced ?? (byExtension && toolchain.isCxx ? "c++" : byExtension);
  if (language === undefined) return [];
  if (kept.some((flag) => flag.startsWith("--target="))) return [{ file, directory, flags, language }];
  if (toolchain.target === undefined) {
    throw new Error(
      `cannot tell which target ${program || "an empty command"} compiles for: name it, as in -- --target=x86_64-linux-gnu`,
    );
  }
  if (toolchain.note !== undefined) options.onNote?.(toolchain.note);
  const architectures = given.filter(
    (word, at) => given[at - 1] === "-arch" && APPLE_ARCHITECTURE.test(word),
  );
  const targets =
    architectures.length > 0 ? architectures.map((name) => `${name}-apple-darwin`) : [toolchain.target];
  return targets.map((target) => ({
    file,
    directory,
    flags: target === "host" ? flags : [`--target=${target}`, ...flags],
    language,
  }));
}

/** Whether the directory, or the first word of the command, has a drive, a network share or `.exe`. */
function ranOnWindows(directory: string, command: string): boolean {
  return /^[A-Za-z]:/.test(directory) || /^\s*("?([A-Za-z]:|\\\\)|("[^"]*|\S*)\.exe\b)/i.test(command);
}
