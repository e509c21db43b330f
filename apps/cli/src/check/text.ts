import type { LegalityReport } from "@x/loop-report";
import { Excerpts } from "../output/excerpt";
import type { SourceLines } from "../output/source-lines";
import { type Colors, harmless } from "../output/terminal";
import { describeEnds, describeRequirement, describeReversal } from "../output/wording";

function notesOn(report: LegalityReport): string[] {
  const { legality, requires, maxWidth } = report;
  const isSafe = legality === "legal" || legality === "conditional";
  const width = maxWidth === "unlimited" ? "any width is safe" : `the largest safe width is ${maxWidth}`;
  return [
    ...requires.map((requirement) => `needs ${describeRequirement(requirement)}`),
    ...(maxWidth !== undefined && legality !== "unknown" ? [width] : []),
    ...(isSafe && report.private.length > 0
      ? [`each iteration has its own ${report.private.join(", ")}`]
      : []),
    ...(isSafe && report.recomputed.length > 0
      ? [`compute ${report.recomputed.join(", ")} anew in each loop that uses it`]
      : []),
  ];
}

/** The answer, then what it requires, then the dependence or the obstacles under their source lines. */
export function legalityToText(report: LegalityReport, sources: SourceLines, colors: Colors): string {
  const { file, line, legality, transformations, reasons } = report;
  const paint = {
    legal: colors.green,
    conditional: colors.cyan,
    illegal: colors.red,
    unknown: colors.yellow,
  }[legality];
  const [example] = report.dependences;
  const places = [...reasons, ...(example === undefined ? [] : [example.source, example.sink])];
  const out = new Excerpts(
    file,
    `${Math.max(0, ...places.map((place) => place.line))}`.length,
    sources,
    colors,
  );
  for (const note of notesOn(report)) out.note(note);
  if (example !== undefined) {
    const [source, sink] = describeEnds(example);
    out.show(
      [
        { at: example.source, text: source },
        { at: example.sink, text: sink },
      ],
      paint,
    );
    out.note(`${legality === "illegal" ? "this" : "otherwise it"} reverses the ${describeReversal(example)}`);
    for (const { line, text } of example.witness?.assumes ?? [])
      out.note(`assuming, on line ${line}, that ${text}`);
  }
  out.show(
    reasons.map((reason) => ({ at: reason, text: reason.message })),
    paint,
  );
  const title = harmless(`${file}:${line}  ${transformations.join(", then ")}`);
  return `${[`${colors.bold(title)}   ${paint(legality)}`, ...out.lines].join("\n")}\n`;
}
