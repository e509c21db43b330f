import { groupBy } from "@x/base";
import type { DirectiveCheck, RaceFinding, RaceStatus, RegionReport } from "@x/loop-report";
import { Excerpts } from "./excerpt";
import { plural } from "./numbers";
import type { SourceLines } from "./source-lines";
import { type Colors, harmless } from "./terminal";

/** For one directive. The JSON has them all. */
const MAX_FINDINGS = 3;

const STATUS_TEXT: Record<RaceStatus, string> = {
  race: "has a race",
  safe: "is free of races",
  unproved: "is not proved free of races",
  unknown: "could not be checked",
};

const LABELS: Record<RaceFinding["kind"], string> = {
  conflict: "race",
  clause: "race",
  note: "note",
  unknown: "unknown",
  remark: "note",
  performance: "slow",
};

/** Equal for one finding wherever it is listed: under a loop, its region, and the regions that call it. */
export function findingKey(ownFile: string, { file = ownFile, line, column, message }: RaceFinding): string {
  return JSON.stringify([file, line, column, message]);
}

/** The lines that findings point to. */
export function linesOf(findings: readonly RaceFinding[]): number[] {
  return findings.flatMap((finding) => [finding, ...(finding.accesses ?? [])]).map(({ line }) => line);
}

/** A directive's status, and its first findings with both accesses underlined. */
export function explainDirective(
  out: Excerpts,
  { text, status, findings }: Pick<DirectiveCheck, "text" | "status" | "findings">,
  colors: Colors,
): void {
  out.note(`\`${text}\` ${STATUS_TEXT[status]}`, status === "race" ? colors.red : String);
  for (const finding of findings.slice(0, MAX_FINDINGS)) {
    const label = LABELS[finding.kind];
    const paint = label === "race" ? colors.red : colors.yellow;
    const ends = (finding.accesses ?? []).flatMap((at) =>
      at.by === undefined ? [] : { at, text: `${at.kind === "read" ? "read" : "written"} by ${at.by}` },
    );
    out.show(ends.length > 0 ? ends : [{ at: finding, text: `${label}: ${finding.message}` }], paint);
    if (ends.length > 0) out.note(`${label}: ${finding.message}`, paint);
  }
  if (findings.length > MAX_FINDINGS)
    out.note(`and ${plural(findings.length - MAX_FINDINGS, "more finding")}`, colors.dim);
}

/** A block for each region with findings that are not in `shown`, races first. */
export function regionBlocks(
  regions: readonly RegionReport[],
  shown: ReadonlySet<string>,
  sources: SourceLines,
  colors: Colors,
): string[] {
  const seen = new Set(shown);
  return regions
    .toSorted((a, b) => Number(b.status === "race") - Number(a.status === "race"))
    .flatMap((region) => {
      const { file, line, status } = region;
      const findings = region.findings.filter((finding) => !seen.has(findingKey(file, finding)));
      for (const finding of findings) seen.add(findingKey(file, finding));
      if (findings.length === 0) return [];
      const out = new Excerpts(file, String(Math.max(...linesOf(findings))).length, sources, colors);
      explainDirective(out, { ...region, findings }, colors);
      const owner =
        region.function === undefined ? "" : `   ${colors.dim(harmless(`in ${region.function}`))}`;
      const heading = `${colors.bold(harmless(`${file}:${line}`))}  region   ${colors.bold(status === "race" ? colors.red(status) : status)}${owner}`;
      return [heading, ...out.lines].join("\n");
    });
}

export function regionTally(regions: readonly RegionReport[]): string {
  const count = (status: RaceStatus) => regions.filter((region) => region.status === status).length;
  return `${plural(regions.length, "OpenMP region")}: ${count("race")} with a race, ${count("safe")} safe, ${count("unproved")} unproved, ${count("unknown")} unknown`;
}

/** A race, and the directive under which it was found first. */
export interface FoundRace {
  readonly finding: RaceFinding & { readonly file: string };
  readonly directive: { readonly file: string; readonly line: number };
}

/** Each race once, though it may be listed under a loop, its region, and the regions that call it. */
export function racesUnder(directives: readonly (DirectiveCheck & { readonly file: string })[]): FoundRace[] {
  const races = directives.flatMap(({ file, line, findings }) =>
    findings
      .filter(({ kind }) => LABELS[kind] === "race")
      .map((finding) => ({ finding: { ...finding, file: finding.file ?? file }, directive: { file, line } })),
  );
  return groupBy(races, ({ finding }) => findingKey(finding.file, finding)).map(([first]) => first!);
}
