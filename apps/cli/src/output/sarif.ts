import { isAbsolute, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Diagnostic } from "@x/base";
import { type Patch, realPath } from "@x/driver/node";
import type { LineEdit, Position, RaceFinding, RegionReport } from "@x/loop-report";
import type { AdvisedFunction, AdvisedLoop, Hunk } from "@x/rewrite";
import type { ArtifactChange, ArtifactLocation, Fix, Location, Log, Result } from "sarif";
import { version } from "../../package.json";
import { findingKey } from "./races";
import { replacementsOf } from "./replacements";
import { RULES, type RuleId } from "./sarif-rules";
import type { SourceLines } from "./source-lines";
import { describeDependence, describeEnds, describeRequirement } from "./wording";

const RULE_OF: Record<RaceFinding["kind"], RuleId> = {
  conflict: "race",
  clause: "missing-clause",
  note: "possible-race",
  unknown: "unchecked-directive",
  remark: "checked-under-assumption",
  performance: "slow-directive",
};

/** A SARIF 2.1.0 log: one result for each loop, and one for each finding about a directive. */
export function toSarif(
  functions: readonly AdvisedFunction[],
  regions: readonly RegionReport[],
  errors: readonly Diagnostic[],
  sources: SourceLines,
  patch: Patch,
): Log {
  const rules = Object.entries(RULES).map(([id, { name, level, short, full, help }]) => ({
    id,
    name,
    shortDescription: plain(short),
    fullDescription: plain(full),
    help: plain(help),
    defaultConfiguration: { level },
  }));
  const notifications = errors.map(({ file, line = 0, column = 0, message }) => ({
    level: "error" as const,
    message: plain(message),
    locations: file === undefined ? [] : [locationOf(file, { line, column }, sources)],
  }));
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [
      {
        tool: { driver: { name: "Loopscope", version, rules } },
        invocations: [
          { executionSuccessful: errors.length === 0, toolExecutionNotifications: notifications },
        ],
        originalUriBaseIds: { SRCROOT: { uri: pathToFileURL(`.${sep}`).href } },
        columnKind: "utf16CodeUnits",
        results: [
          ...findingResults(functions, regions, sources),
          ...functions.flatMap(({ name, loops }) =>
            loops.map((loop) => resultOf(loop, name, sources, patch)),
          ),
        ],
      },
    ],
  };
}

function resultAt(ruleId: RuleId, location: Location, owner: string | undefined, text: string): Result {
  const logicalLocations =
    owner === undefined ? undefined : [{ fullyQualifiedName: owner, kind: "function" }];
  const { level } = RULES[ruleId];
  return {
    ruleId,
    ruleIndex: Object.keys(RULES).indexOf(ruleId),
    level,
    message: plain(text),
    locations: [{ ...location, logicalLocations }],
  };
}

/** Each finding once, though its loop, its region and the regions that call it all list it. */
function findingResults(
  functions: readonly AdvisedFunction[],
  regions: readonly RegionReport[],
  sources: SourceLines,
): Result[] {
  const checks = [
    ...functions.flatMap(({ name, loops }) =>
      loops.map(({ file, directive }) => ({ file, function: name, findings: directive?.findings ?? [] })),
    ),
    ...regions,
  ];
  const results = new Map<string, Result>();
  for (const { file, function: owner, findings } of checks) {
    for (const finding of findings.filter((each) => !results.has(findingKey(file, each)))) {
      const { kind, message, accesses, fix } = finding;
      const edited = fix?.edits[0] && (fix.edits[0].file ?? file);
      results.set(findingKey(file, finding), {
        ...resultAt(RULE_OF[kind], locationOf(file, finding, sources), owner, message),
        relatedLocations: accesses?.map((at, id) => ({
          id,
          ...locationOf(file, at, sources),
          message: plain([at.by, `${at.kind}s`, at.text].filter((word) => word !== undefined).join(" ")),
        })),
        fixes:
          edited === undefined
            ? undefined
            : [
                {
                  description: plain(fix!.description),
                  artifactChanges: [changeOf(edited, fix!.edits, sources)],
                },
              ],
      });
    }
  }
  return [...results.values()];
}

function changeOf(file: string, edits: readonly LineEdit[], sources: SourceLines): ArtifactChange {
  const columnOf = (line: number, column: number) =>
    (sources.at(file, { line, column })?.index ?? column - 1) + 1;
  const replacements = edits.map(({ line, column, endColumn, text }) => ({
    deletedRegion: {
      startLine: line,
      startColumn: columnOf(line, column),
      endColumn: columnOf(line, endColumn),
    },
    insertedContent: { text },
  }));
  return { artifactLocation: artifactOf(file), replacements };
}

function resultOf(loop: AdvisedLoop, owner: string, sources: SourceLines, patch: Patch): Result {
  const related = [
    ...loop.dependences.flatMap((dependence) =>
      describeEnds(dependence).map((text, end) => ({
        at: end === 0 ? dependence.source : dependence.sink,
        text,
      })),
    ),
    ...loop.reasons.map((reason) => ({ at: reason, text: reason.message })),
  ];
  const { id, verdict, tripCount, requires, pragma, rewrite, advice } = loop;
  return {
    ...resultAt(verdict, locationOf(loop.file, loop, sources), owner, sentencesAbout(loop).join(" ")),
    relatedLocations: related.map(({ at, text }, index) => ({
      id: index,
      ...locationOf(loop.file, at, sources),
      message: plain(text),
    })),
    fixes: fixesFor(loop, patch),
    properties: {
      id,
      tripCount,
      private: loop.private,
      requires,
      pragma,
      rewrite,
      advice,
      directive: loop.directive?.status,
    },
  };
}

function sentencesAbout(loop: AdvisedLoop): string[] {
  const shown = loop.dependences.find(({ remedy }) => remedy === undefined) ?? loop.dependences[0];
  const opening = {
    parallel: "This loop is parallel",
    conditional: `This loop is parallel given ${loop.requires.map(describeRequirement).join("; ")}`,
    carried: `This loop carries a dependence${shown === undefined ? "" : `: ${describeDependence(shown, loop)}`}`,
    unknown: `Nothing was proved about this loop: ${loop.reasons[0]?.message}`,
  }[loop.verdict];
  const help = [...loop.advice, ...loop.suggestions].map(({ message }) => `Advice: ${message}`);
  return [opening, ...(loop.pragma === null ? [] : [`Use ${loop.pragma}`]), ...help].map(
    (sentence) => `${sentence}.`,
  );
}

/** The hunk of the patch that starts with a loop. */
function fixesFor(loop: AdvisedLoop, { files, hunks }: Patch): Fix[] | undefined {
  const name = realPath(loop.file);
  const file = files.find(({ path }) => path === name);
  const at = file?.indexAt(loop.line, loop.column);
  const startsHere = ({ edit }: Hunk) =>
    at !== undefined && edit.start <= at && file!.text.slice(edit.start, at).trim() === "";
  const hunk = hunks.find((each) => each.file === name && each.line === loop.line && startsHere(each));
  if (hunk === undefined) return undefined;
  const replacements = replacementsOf(file!, [hunk]).map(({ range: { start, end }, newText }) => ({
    deletedRegion: {
      startLine: start.line + 1,
      startColumn: start.character + 1,
      endLine: end.line + 1,
      endColumn: end.character + 1,
    },
    insertedContent: { text: newText },
  }));
  const change = { artifactLocation: artifactOf(loop.file), replacements };
  return [{ description: { text: "Make the loop parallel" }, artifactChanges: [change] }];
}

function locationOf(ownFile: string, at: Position, sources: SourceLines): Location {
  const file = at.file ?? ownFile;
  const startColumn = at.column === 0 ? undefined : (sources.at(file, at)?.index ?? at.column - 1) + 1;
  return {
    physicalLocation: {
      artifactLocation: artifactOf(file),
      region: at.line > 0 ? { startLine: at.line, startColumn } : undefined,
    },
  };
}

function artifactOf(file: string): ArtifactLocation {
  if (isAbsolute(file)) return { uri: pathToFileURL(file).href };
  return { uri: file.split(sep).map(encodeURIComponent).join("/"), uriBaseId: "SRCROOT" };
}

/** In a message, `[text](target)` would be a link and `{0}` a placeholder, so every literal brace is doubled. */
function plain(text: string): { text: string } {
  return { text: text.replaceAll("](", "] (").replace(/[{}]/g, "$&$&") };
}
