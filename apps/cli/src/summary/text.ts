import { titleOf } from "../output/entries";
import { percent, plural } from "../output/numbers";
import type { SourceLines } from "../output/source-lines";
import { type Colors, harmless } from "../output/terminal";
import { paint } from "../output/text";
import type { RankedLoop, Summary } from "./summary";

const MAX_RACES = 5;
/** A next step stays on one line. The loop's own entry has all of it. */
const MAX_STEP_LENGTH = 160;

/** Races, then the loops with the most work, then what blocks the most work. */
export function summaryToText(summary: Summary, sources: SourceLines, colors: Colors): string {
  const { races, hot, blockers, stages } = summary;
  const placeOf = ({ loop }: RankedLoop) => harmless(`${loop.file}:${loop.line}`);
  const shareOf = (share: number) => percent(share).padStart(5);
  const section = (title: string, lines: readonly string[]) =>
    lines.length === 0 ? [] : [[colors.bold(title), ...lines].join("\n")];
  const basis = summary.isMeasured ? "by the profile" : "estimated; --profile measures it";
  const sections = [
    [
      colors.bold(harmless(summary.headline.text)),
      ...(stages.length > 0
        ? [`Work (${basis}): ${stages.map(({ share, label }) => `${percent(share)} ${label}`).join(", ")}`]
        : []),
    ].join("\n"),
    ...section("Races", [
      ...races
        .slice(0, MAX_RACES)
        .map(
          ({ file, line, message }) => `  ${harmless(`${file}:${line}`)}  ${colors.red(harmless(message))}`,
        ),
      ...(races.length > MAX_RACES ? [`  and ${races.length - MAX_RACES} more`] : []),
    ]),
    ...section(
      "Loops with the most work",
      hot.flatMap((ranked) => [
        `${shareOf(ranked.share)}  ${placeOf(ranked)}  ${harmless(titleOf(ranked.loop, sources))}   ${paint(ranked.loop.verdict, colors)(ranked.loop.verdict)}   ${colors.dim(harmless(`in ${shortened(ranked.owners[0]!)}`))}`,
        `       → ${harmless(shortened(ranked.step.text))}`,
      ]),
    ),
    ...section(
      "What blocks the most work",
      blockers.map(
        ({ share, text, loops }) =>
          `${shareOf(share)}  ${harmless(shortened(text))}   ${colors.dim(`${placeOf(loops[0]!)}${loops.length > 1 ? ` and ${plural(loops.length - 1, "more loop")}` : ""}`)}`,
      ),
    ),
  ];
  return `${sections.join("\n\n")}\n`;
}

function shortened(text: string): string {
  return text.length <= MAX_STEP_LENGTH ? text : `${text.slice(0, MAX_STEP_LENGTH - 1)}…`;
}
