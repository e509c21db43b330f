import type { Diagnostic } from "@x/base";

/** One message of clang's. */
export interface CompilerMessage extends Diagnostic {
  readonly severity: "error" | "warning" | "note";
}

const MESSAGE = /^(?:(.+?):(\d+):(\d+): |[^\s:]+: )?(?:fatal )?(error|warning|note): (.*)$/;
const NOISE = /^(In file included from |\d+ (errors?|warnings?) .*generated\.$|\s*$)/;

/** Reads what clang printed on standard error. The excerpt under a message becomes its `help`. */
export function parseDiagnostics(output: string): CompilerMessage[] {
  const messages: CompilerMessage[] = [];
  for (const text of output.split(/\r?\n/)) {
    const [, file, line, column, severity, message] = MESSAGE.exec(text) ?? [];
    const last = messages.at(-1);
    if (message !== undefined) {
      const place = file === undefined ? {} : { file, line: Number(line), column: Number(column) };
      messages.push({ severity: severity as CompilerMessage["severity"], ...place, message });
    } else if (last !== undefined && !NOISE.test(text)) {
      messages[messages.length - 1] = {
        ...last,
        help: last.help === undefined ? text : `${last.help}\n${text}`,
      };
    }
  }
  return messages;
}

/** The folders that `clang -v` lists for headers, and those that it leaves out because they are missing. */
export function searchPathIn(output: string): string[] {
  const [, list = ""] = /search starts here:(.*?)^End of search list/ms.exec(output) ?? [];
  return [
    ...list.matchAll(/^ (.+?)(?: \(\w+ directory\)| \(headermap\))?\r?$/gm),
    ...output.matchAll(/^ignoring nonexistent directory "(.*)"/gm),
  ].map(([, folder]) => folder!);
}
