import { pathToFileURL } from "node:url";
import { formatDiagnostic, groupBy } from "@x/base";
import { type Diagnostic, DiagnosticSeverity } from "vscode-languageserver";
import type { FileReport } from "./file-report";

/** The file's races, and why it could not be analysed. */
export function diagnosticsOf(report: FileReport): Diagnostic[] {
  const all = [...racesOf(report), ...failuresOf(report)].map((each) => ({
    ...each,
    source: "loopscope",
  }));
  return groupBy(all, ({ range, message }) => JSON.stringify([range, message])).map(([first]) => first!);
}

/** A race in another file, such as in a header's function, is shown at the directive. */
function racesOf(report: FileReport): Diagnostic[] {
  return report.races.map(({ finding, directive }) => ({
    range: report.isOwn(finding.file)
      ? report.rangeOf(finding.file, finding)
      : report.rangeOf(directive.file, { line: directive.line, column: 0 }),
    severity: DiagnosticSeverity.Error,
    code: finding.kind === "conflict" ? "race" : "missing-clause",
    message: finding.message,
    relatedInformation: finding.accesses?.map((access) => {
      const file = access.file ?? directive.file;
      return {
        location: { uri: pathToFileURL(file).href, range: report.rangeOf(file, access) },
        message: `${access.kind === "read" ? "read" : "written"}${access.by === undefined ? "" : ` by ${access.by}`}`,
      };
    }),
  }));
}

/** The editor's own compiler reports errors, so these only say why the verdicts are gone. */
function failuresOf(report: FileReport): Diagnostic[] {
  return report.errors.map(({ help: _, ...error }) => {
    const isHere = report.isOwn(error.file);
    const at = isHere ? { line: error.line ?? 1, column: error.column ?? 0 } : { line: 1, column: 0 };
    return {
      range: report.rangeOf(report.units[0]?.name ?? "", at),
      severity: DiagnosticSeverity.Information,
      message: `not analysed: ${isHere ? error.message : formatDiagnostic(error)}`,
    };
  });
}
