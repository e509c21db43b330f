import { isAbsolute, sep } from "node:path";
import { pathToFileURL } from "node:url";
import type { Diagnostic } from "@x/base";
import { type Patch, realPath } from "@x/driver/node";
import type { Finding, Position } from "@x/loop-report";
import type { AdvisedFunction, AdvisedLoop, Hunk } from "@x/rewrite";
import type { ArtifactLocation, Fix, Location, Log, Result } from "sarif";
import { version } from "../../package.json";
import { replacementsOf } from "./replacements";
import { RULES, type RuleId } from "./sarif-rules";
import type { SourceLines } from "./source-lines";
import { describeDependence, describeEnds, describeRequirement } from "./wording";

const RULE_OF: Record<Finding["kind"], RuleId> = {
  conflict: "race",
  clause: "missing-clause",
  note: "possible-race",
  unknown: "unchecked-directive",
};

/** A SARIF 2.1.0 log: one result for each loop, and one for each finding about a directive. */
export function toSarif(
  functions: readonly AdvisedFunction[],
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
        results: functions.flatMap(({ name, loops }) =>
          loops.flatMap((loop) => resultsOf(loop, name, sources, patch)),
        ),
      },
    ],
  };
}

function resultsOf(loop: AdvisedLoop, owner: string, sources: SourceLines, patch: Patch): Result[] {
  const result = (ruleId: RuleId, at: Position, text: string): Result => ({
    ruleId,
    ruleIndex: Object.keys(RULES).indexOf(ruleId),
    level: RULES[ruleId].level,
    message: plain(text),
    locations: [
      {
        ...locationOf(loop.file, at, sources),
        logicalLocations: [{ fullyQualifiedName: owner, kind: "function" }],
      },
    ],
  });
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
  return [
    ...(loop.directive?.findings ?? []).map((finding) =>
      result(RULE_OF[finding.kind], finding, finding.message),
    ),
    {
      ...result(verdict, loop, sentencesAbout(loop).join(" ")),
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
    },
  ];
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
