import { split } from "shlex";
import { resolve } from "../paths";

/** Where a command ran, and how to read the files of further arguments that it names. */
export interface CommandContext {
  readonly directory: string;
  readonly isWindows: boolean;
  readonly readText: ((path: string) => string | undefined) | undefined;
}

const MAX_RESPONSE_FILES = 64;

const LAUNCHER =
  /(^|[\\/])(s?ccache|clcache|distcc|icecc|buildcache|gomacc|env|nice|time|xcrun)(\.exe)?$|^\w+=/;

/** The words of a command, by the rules of the system that ran it. */
export function splitCommand(command: string, isWindows: boolean): string[] {
  if (!isWindows) return split(command);
  // As in Microsoft's C run time: backslashes are special only before a quote, where each pair stands for one.
  return (command.match(/(?:\\\\|\\"|"(?:\\\\|\\"|[^"])*"?|[^\s"])+/g) ?? []).map((word) =>
    word.replace(
      /(\\*)"/g,
      (_, { length }: string) => "\\".repeat(length >> 1) + (length % 2 === 1 ? '"' : ""),
    ),
  );
}

/** The compiler and its arguments, without the programs that only start it. */
export function withoutLaunchers(words: readonly string[]): readonly string[] {
  const [first = "", second, third] = words;
  if (LAUNCHER.test(first)) return withoutLaunchers(words.slice(1));
  if (/(^|[\\/])cmake(\.exe)?$/.test(first) && second === "-E" && third === "env")
    return withoutLaunchers(words.slice(3));
  // `zig cc` and `zig c++` are clang.
  return /(^|[\\/])zig(\.exe)?$/.test(first) ? words.slice(1) : words;
}

/** The arguments with each response file (`@file`) and configuration file (`--config file`) replaced by its words. */
export function expandArguments(words: readonly string[], context: CommandContext): string[] {
  let opened = 0;
  const wordsIn = (name: string, isConfiguration: boolean): string[] => {
    if (++opened > MAX_RESPONSE_FILES) throw new Error(`more than ${MAX_RESPONSE_FILES} response files`);
    const text = context.readText?.(resolve(context.directory, name));
    // CMake writes these during the build. They only say where C++ modules are.
    if (text === undefined && name.endsWith(".modmap")) return [];
    if (text === undefined)
      throw new Error(`cannot read the ${isConfiguration ? "configuration" : "response"} file ${name}`);
    return expand(splitCommand(isConfiguration ? text.replace(/^\s*#.*/gm, "") : text, context.isWindows));
  };
  const expand = (list: readonly string[]): string[] =>
    list.flatMap((word, at) => {
      if (list[at - 1] === "--config") return wordsIn(word, true);
      if (word.startsWith("--config=")) return wordsIn(word.slice("--config=".length), true);
      if (word === "--config") return [];
      return word.startsWith("@") ? wordsIn(word.slice(1), false) : word;
    });
  return expand(words);
}

/** The arguments with `/` between folders. In a macro's value a backslash stays. */
export function withForwardSlashes(words: readonly string[]): string[] {
  return words.map((word, at) =>
    /^[-/]D/.test(word) || /^[-/]D$/.test(words[at - 1] ?? "") ? word : word.replaceAll("\\", "/"),
  );
}
