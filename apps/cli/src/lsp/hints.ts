import { groupBy } from "@x/base";
import picocolors from "picocolors";
import type { Hover, InlayHint, MarkupContent, Position, Range } from "vscode-languageserver";
import { type Entry, titleOf } from "../output/entries";
import { explanationOf } from "../output/text";
import { MEANINGS } from "../output/verdicts";
import type { FileReport } from "./file-report";

/** At the end of each line that starts a loop, its verdict. Instances of a loop that disagree show each of theirs. */
export function hintsIn(report: FileReport, { start, end }: Range): InlayHint[] {
  const visible = report.entries.filter(({ loop }) => start.line < loop.line && loop.line - 1 <= end.line);
  return groupBy(visible, ({ loop }) => `${loop.line}:${loop.column}`).map((instances) => ({
    position: report.lineEndOf(instances[0]!.loop),
    label: [
      ...new Set(instances.map(({ loop }) => (loop.directive?.status === "race" ? "race" : loop.verdict))),
    ].join(" / "),
    tooltip: explanation(report, instances),
    paddingLeft: true,
  }));
}

/** On a line that starts loops, the explanation of the last one that starts at or before the position. */
export function hoverAt(report: FileReport, { line, character }: Position): Hover | null {
  const onLine = report.entries.filter(({ loop }) => loop.line - 1 === line);
  const chosen =
    onLine.findLast(({ loop }) => report.positionOf(loop.file, loop).character <= character) ?? onLine[0];
  if (chosen === undefined) return null;
  const { loop } = chosen;
  return {
    contents: explanation(
      report,
      onLine.filter((each) => each.loop.column === loop.column),
    ),
    range: { start: report.positionOf(loop.file, loop), end: report.lineEndOf(loop) },
  };
}

/** The user's text stands only in a code block, whose fence is longer than any in it. */
function explanation({ sources }: FileReport, instances: readonly Entry[]): MarkupContent {
  const parts = instances.map(({ loop, owners }) => {
    const heading = `${titleOf(loop, sources)} in ${[...new Set(owners)].join(", ")}${loop.tripCount === null ? "" : `, ${loop.tripCount} trips`}`;
    const code = [heading, ...explanationOf(loop, sources, picocolors.createColors(false)).lines].join("\n");
    const fence = "`".repeat(Math.max(2, ...Array.from(code.matchAll(/`+/g), ([run]) => run.length)) + 1);
    const verdict =
      loop.directive?.status === "race"
        ? "**race**: its threads conflict"
        : `**${loop.verdict}**: ${MEANINGS[loop.verdict]}`;
    return `${verdict}\n${fence}text\n${code}\n${fence}`;
  });
  return { kind: "markdown", value: parts.join("\n\n") };
}
