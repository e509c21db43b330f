import type { Dependence, RegionReport, Verdict } from "@x/loop-report";
import type { AdvisedLoop } from "@x/rewrite";
import { VERDICTS } from "../analyze/options";
import { type Entry, titleOf } from "./entries";
import { Excerpts } from "./excerpt";
import { plural } from "./numbers";
import { explainDirective, findingKey, linesOf, regionBlocks, regionTally } from "./races";
import type { SourceLines } from "./source-lines";
import { type Colors, harmless } from "./terminal";
import { describeDependence, describeEnds, describeRequirements } from "./wording";

/** Of each kind, for one loop. The JSON has them all. */
const MAX_DETAILS = 3;

const COLOR_OF = { parallel: "green", conditional: "cyan", carried: "yellow", unknown: "magenta" } as const;

/** Races first, then the loops that can run in parallel, and last those that nothing is known of. */
export function toText(
  entries: readonly Entry[],
  regions: readonly RegionReport[],
  sources: SourceLines,
  colors: Colors,
): string {
  const rank = ({ loop }: Entry) => (loop.directive?.status === "race" ? -1 : VERDICTS.indexOf(loop.verdict));
  const ordered = entries.toSorted((a, b) => rank(a) - rank(b) || Number(a.isCovered) - Number(b.isCovered));
  const blocks = ordered.map((entry) =>
    [heading(entry, sources, colors), ...explanationOf(entry.loop, sources, colors).lines].join("\n"),
  );
  const shown = new Set(
    entries.flatMap(
      ({ loop }) => loop.directive?.findings.map((finding) => findingKey(loop.file, finding)) ?? [],
    ),
  );
  const loops = tally(
    ordered.map(({ loop }) => loop),
    colors,
  );
  const tallies = regions.length === 0 ? loops : `${regionTally(regions)}\n${loops}`;
  return `${[...regionBlocks(regions, shown, sources, colors), ...blocks, tallies].join("\n\n")}\n`;
}

function heading({ loop, owners }: Entry, sources: SourceLines, colors: Colors): string {
  const title = titleOf(loop, sources);
  const verdict =
    paint(loop.verdict, colors)(loop.verdict) +
    (loop.directive?.status === "race" ? colors.red(", race") : "");
  const names = [...new Set(owners)];
  const owner =
    names.slice(0, MAX_DETAILS).join(", ") +
    (names.length > MAX_DETAILS ? ` and ${names.length - MAX_DETAILS} more` : "");
  return `${colors.bold(harmless(`${loop.file}:${loop.line}`))}  ${harmless(title)}   ${colors.bold(verdict)}   ${colors.dim(harmless(`in ${owner}`))}`;
}

/** Why a loop has its verdict, and what it needs. */
export function explanationOf(loop: AdvisedLoop, sources: SourceLines, colors: Colors): Excerpts {
  const { dependences, reasons, directive } = loop;
  const places = [
    loop,
    ...dependences.flatMap(({ source, sink }) => [source, sink]),
    ...reasons,
    ...linesOf(directive?.findings ?? []).map((line) => ({ line })),
  ];
  const out = new Excerpts(
    loop.file,
    String(places.reduce((most, { line }) => Math.max(most, line), 0)).length,
    sources,
    colors,
  );
  const color = paint(loop.verdict, colors);
  const some = <T>(items: readonly T[], noun: string, write: (item: T) => void) => {
    items.slice(0, MAX_DETAILS).forEach(write);
    if (items.length > MAX_DETAILS)
      out.note(`and ${plural(items.length - MAX_DETAILS, `more ${noun}`)}`, colors.dim);
  };

  if (directive !== undefined) {
    explainDirective(out, directive, colors);
    return out;
  }
  some(examples(loop), "dependence", (dependence) => {
    const [first, second] = describeEnds(dependence);
    const ends = [
      { at: dependence.source, text: first },
      { at: dependence.sink, text: second },
    ];
    out.show(dependence.kind === "control" ? ends.slice(0, 1) : ends, color);
    out.note(describeDependence(dependence, loop));
    for (const { text, line } of dependence.witness?.assumes ?? [])
      out.note(`assuming ${text} (line ${line})`);
  });
  if (loop.verdict === "unknown")
    some(
      reasons.filter(({ kind }) => kind !== "skipped"),
      "reason",
      (reason) => out.show([{ at: reason, text: reason.message }], color),
    );
  if (reasons.some(({ kind }) => kind === "skipped"))
    out.note("--exhaustive also examines its memory", colors.dim);
  for (const text of describeRequirements(loop.requires)) out.note(`needs ${text}`, color);
  for (const need of loop.requires)
    if (
      need.kind === "fact" &&
      !need.granted &&
      !loop.advice.some(({ message }) => message.includes(need.comment))
    )
      out.note(`help: if it is true, put this above the loop: ${need.comment}`);
  if (loop.restsOnCallers) out.note("this rests on what the program's callers pass and store", colors.dim);
  if (loop.mayFail && (loop.verdict === "parallel" || loop.verdict === "conditional"))
    out.note("if several iterations end the process with an error, any of them may be the first", colors.dim);
  if (loop.pragma !== null) out.note(loop.pragma, colors.green);
  else if (loop.rewrite !== null) out.note(`--diff rewrites it${summaryOf(loop.rewrite)}`, colors.green);
  else if (loop.private.length > 0 && loop.verdict !== "carried" && loop.verdict !== "unknown")
    out.note(`private: ${loop.private.join(", ")}`);
  for (const { kind, message } of loop.advice)
    out.note(`${kind === "macro" || kind === "region" ? "no pragma" : "help"}: ${message}`);
  for (const { message } of loop.suggestions) out.note(`help: ${message}`);
  return out;
}

/** The directive that shares out a rewrite's iterations, where one line shows it. */
function summaryOf(rewrite: string): string {
  const directive = /^\s*(#pragma omp (parallel )?for\b.*[^\\\r\n])$/m.exec(rewrite)?.[1];
  return directive === undefined ? "" : `, with ${directive}`;
}

/** One dependence for each thing in the way. In a carried loop, those that nothing removes are the point. */
function examples({ dependences, verdict }: AdvisedLoop): Dependence[] {
  const lasting = dependences.filter(({ remedy, witness }) => remedy === undefined && witness !== null);
  const doubts = ({ witness }: Dependence) =>
    witness === null ? 2 : Math.sign(witness.assumes.length + witness.pointers.length);
  const candidates = (verdict === "carried" && lasting.length > 0 ? lasting : dependences).toSorted(
    (a, b) => doubts(a) - doubts(b),
  );
  const subject = ({ remedy, array, overlaps }: Dependence) =>
    remedy?.kind === "check" ? "" : [array, overlaps].sort().join();
  const subjects = new Set<string>();
  return candidates.filter(
    (dependence) => !subjects.has(subject(dependence)) && subjects.add(subject(dependence)),
  );
}

function tally(loops: readonly AdvisedLoop[], colors: Colors): string {
  if (loops.length === 0) return "0 loops";
  const counts = VERDICTS.map((verdict) =>
    paint(verdict, colors)(`${loops.filter((loop) => loop.verdict === verdict).length} ${verdict}`),
  );
  return `${plural(loops.length, "loop")}: ${counts.join(", ")}`;
}

export function paint(verdict: Verdict, colors: Colors): (text: string) => string {
  return colors[COLOR_OF[verdict]];
}
