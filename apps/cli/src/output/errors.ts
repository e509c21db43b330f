import { debuglog } from "node:util";
import { type Diagnostic, formatDiagnostic, InputError } from "@x/base";
import { colorsFor, harmless, harmlessLines, showProgress } from "./terminal";

/** What to tell the user about an exception. `NODE_DEBUG=loopscope` shows the stack of one that is our fault. */
export function toDiagnostic(error: unknown, file?: string): Diagnostic {
  if (error instanceof InputError) return { file, ...error.diagnostic };
  debuglog("loopscope")("%o", error);
  const cause = error instanceof Error ? error.message : String(error);
  if (/call stack/.test(cause))
    return { file, message: "ran out of stack: the code may be nested too deeply" };
  return {
    file,
    message: `internal error: ${cause}`,
    help: "This is a bug in Loopscope. Please report it with the input.",
  };
}

export function printError(diagnostic: Diagnostic): void {
  print(colorsFor(process.stderr).red("error"), diagnostic);
}

export function printNote(diagnostic: Diagnostic): void {
  print(colorsFor(process.stderr).cyan("note"), diagnostic);
}

function print(label: string, { help, ...diagnostic }: Diagnostic): void {
  showProgress("");
  const more = help === undefined ? "" : `${harmlessLines(help)}\n`;
  process.stderr.write(`${label}: ${harmless(formatDiagnostic(diagnostic))}\n${more}`);
}
