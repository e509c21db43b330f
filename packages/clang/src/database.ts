import { InputError } from "@x/base";
import JSON5 from "json5";
import { split } from "shlex";
import type { Compilation } from "./compiler";
import { filterFlags, languageOf } from "./flags";
import { parentOf, resolve } from "./paths";

/** Where a compile database is, and how to read the response files (`@file`) that it names. */
export interface DatabaseOptions {
  /** The database's path. A relative `directory` in it is relative to its folder. */
  readonly file: string;
  /** A file's text, or `undefined` if there is none. */
  readonly readText?: (path: string) => string | undefined;
}

/** An entry of a compile database: a compilation, or what is wrong with it. */
export type DatabaseEntry = Compilation | InputError;

const LAUNCHER = /(^|[\\/])(s?ccache|distcc|icecc|buildcache|env)(\.exe)?$|^\w+=/;
const MAX_RESPONSE_FILES = 64;

/**
 * The C and C++ entries of a `compile_commands.json`, in order and without repeats. The compiler that an entry
 * names is never run: its name only tells the language and the target.
 */
export function parseCompileDatabase(text: string, options: DatabaseOptions): DatabaseEntry[] {
  const seen = new Set<string>();
  return parseList(text, options.file).flatMap((entry, index): DatabaseEntry[] => {
    try {
      const compilation = readEntry(entry, options);
      if (compilation === undefined) return [];
      const { directory = "", file, flags = [], language } = compilation;
      const { kept, openmp } = filterFlags(flags);
      const key = JSON.stringify([directory, resolve(directory, file), kept, openmp, language]);
      if (seen.has(key)) return [];
      seen.add(key);
      return [compilation];
    } catch (error) {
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

function readEntry(entry: unknown, options: DatabaseOptions): Compilation | undefined {
  const {
    file,
    directory: stated = ".",
    command,
    arguments: list,
  } = (entry ?? {}) as Record<string, unknown>;
  if (typeof file !== "string") throw new Error('"file" must be a string');
  if (typeof stated !== "string") throw new Error('"directory" must be a string');
  const directory = resolve(parentOf(options.file) || ".", stated);
  const words = list ?? (typeof command === "string" ? splitCommand(command, directory) : undefined);
  if (!Array.isArray(words) || !words.every((word) => typeof word === "string")) {
    throw new Error('needs "arguments", a list of strings, or "command", a string');
  }
  const [program = "", ...rest] = words.slice(words.findIndex((word) => !LAUNCHER.test(word)));
  const name = program.replace(/^.*[\\/]|\.exe$/gi, "");
  const given = expandResponseFiles(rest, directory, options);
  const target = /^(\w+-[\w.-]+)-(?:gcc|g\+\+|cc|c\+\+|clang(?:\+\+)?)(?:-[\d.]+)?$/.exec(name)?.[1];
  const flags = [
    ...(target === undefined ? [] : [`--target=${target}`]),
    ...(/^(clang-)?cl$/i.test(name) ? fromMicrosoft(given) : given),
  ];
  const byExtension = languageOf(file);
  const language = filterFlags(flags).language ?? (byExtension && name.includes("++") ? "c++" : byExtension);
  return language === undefined ? undefined : { file, directory, flags, language };
}

/** On Windows a backslash separates folders, and escapes only a quote. */
function splitCommand(command: string, directory: string): string[] {
  return split(/^[A-Za-z]:/.test(directory) ? command.replace(/\\(?!")/g, "/") : command);
}

function expandResponseFiles(
  words: readonly string[],
  directory: string,
  { readText }: DatabaseOptions,
): string[] {
  let opened = 0;
  const expand = (word: string): string[] => {
    if (!word.startsWith("@")) return [word];
    if (++opened > MAX_RESPONSE_FILES) throw new Error(`more than ${MAX_RESPONSE_FILES} response files`);
    const text = readText?.(resolve(directory, word.slice(1)));
    if (text === undefined) throw new Error(`cannot read the response file ${word.slice(1)}`);
    return splitCommand(text, directory).flatMap(expand);
  };
  return words.flatMap(expand);
}

/** MSVC's spellings. It never assumes strict aliasing. */
function fromMicrosoft(words: readonly string[]): string[] {
  const flags = words.flatMap((word, at) => {
    if (/^[/-][DUI]/.test(word)) return `-${word.slice(1)}${word.length === 2 ? (words[at + 1] ?? "") : ""}`;
    if (/^[/-]std:c(\+\+)?\d+$/.test(word)) return `-std=${word.slice("/std:".length)}`;
    if (/^[/-]FI./.test(word)) return `-include${word.slice("/FI".length)}`;
    if (/^[/-]openmp$/.test(word)) return "-fopenmp";
    return /^[/-]J$/.test(word) ? "-funsigned-char" : [];
  });
  return ["-fms-extensions", "-fno-strict-aliasing", ...flags];
}
