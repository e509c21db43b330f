import { type Diagnostic, formatDiagnostic } from "@x/base";
import { colorsFor, harmless, harmlessLines, showProgress } from "./terminal";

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
