import { createHash } from "node:crypto";
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import { type Diagnostic, entryOf, formatDiagnostic } from "@x/base";
import { type Patch, realPath } from "@x/driver/node";
import type { AdvisedLoop } from "@x/rewrite";
import { structuredPatch } from "diff";
import picocolors from "picocolors";
import { titleOf } from "../output/entries";
import type { SourceLines } from "../output/source-lines";
import { explanationOf } from "../output/text";
import type { RankedLoop, Summary } from "../summary/summary";
import type { PageData, PageLoop } from "./data";

/** What a report is made from, beside its summary. */
export interface ReportParts {
  readonly sources: SourceLines;
  readonly read: (file: string) => string | undefined;
  readonly errors: readonly Diagnostic[];
  readonly patch: Patch;
}

/**
 * One page that needs no other file. The user's text is only in a block of JSON, from which the page's script makes text
 * nodes, and the page's policy lets nothing else run or load.
 */
export function toHtml(summary: Summary, parts: ReportParts): string {
  const asset = (name: string) => readFileSync(new URL(name, import.meta.url), "utf8");
  const [script, style] = [asset("./report-page.js"), asset("./report-page.css")];
  const hashOf = (text: string) => `'sha256-${createHash("sha256").update(text).digest("base64")}'`;
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; script-src ${hashOf(script)}; style-src ${hashOf(style)}">
<title>Loopscope report</title>
<style>${style}</style>
</head>
<body>
<noscript>This report needs JavaScript.</noscript>
<div id="report"></div>
<script type="application/json" id="data">${JSON.stringify(pageData(summary, parts)).replaceAll("<", "\\u003c")}</script>
<script>${script}</script>
</body>
</html>
`;
}

function pageData(summary: Summary, { sources, read, errors, patch }: ReportParts): PageData {
  const files = new Map<string, number>();
  const indices = new Map(summary.loops.map((ranked, index) => [ranked, index]));
  const indexOf = (ranked: RankedLoop) => indices.get(ranked)!;
  const plain = picocolors.createColors(false);
  const loops = summary.loops.map(({ loop, owners, share, inclusive, step }): PageLoop => {
    const endLine = Math.max(loop.end?.file === undefined ? (loop.end?.line ?? 0) : 0, loop.line);
    return {
      file: entryOf(files, loop.file, () => files.size),
      line: loop.line,
      endLine,
      title: titleOf(loop, sources),
      owner: [...new Set(owners)].join(", "),
      verdict: loop.verdict,
      hasRace: loop.directive?.status === "race",
      tripCount: loop.tripCount,
      share,
      inclusive,
      stage: step.stage,
      step: step.text,
      explanation: explanationOf(loop, sources, plain).parts,
      hunk: step.stage === "ready" ? diffOf(loop, patch) : [],
    };
  });
  const { headline } = summary;
  const names = [...files.keys()];
  return {
    title: names.length === 1 ? basename(names[0]!) : basename(process.cwd()),
    headline: {
      text: headline.text,
      isPatch: headline.isPatch === true,
      loop: headline.loop && indexOf(headline.loop),
    },
    isMeasured: summary.isMeasured,
    stages: summary.stages,
    races: summary.races.map(({ file, line, message, loop }) => ({
      place: `${file}:${line}`,
      message,
      code: sources.at(file, { line, column: 0 })?.text.trim() ?? "",
      loop: loop && indexOf(loop),
    })),
    hot: summary.hot.map(indexOf),
    blockers: summary.blockers.map(({ text, share, loops }) => ({ text, share, loops: loops.map(indexOf) })),
    loops,
    files: names.map((name) => ({ name, text: read(name) })),
    errors: errors.map(formatDiagnostic),
    patch: Buffer.from(patch.diff).toString("base64"),
  };
}

/** The changes that a patch makes to a loop, without those of indentation. Each line starts with `+`, `-` or a space. */
function diffOf({ file: path, line, column }: AdvisedLoop, { files, hunks }: Patch): string[] {
  const name = realPath(path);
  const file = files.find((each) => each.path === name);
  const at = file?.indexAt(line, column);
  if (file === undefined || at === undefined) return [];
  const edit = hunks.find((hunk) => hunk.file === name && hunk.edit.start <= at && at <= hunk.edit.end)?.edit;
  if (edit === undefined) return [];
  const [from, to] = [file.lineStart(edit.start), file.text.indexOf("\n", edit.end) + 1 || file.text.length];
  const after = file.text.slice(from, edit.start) + edit.text + file.text.slice(edit.end, to);
  return structuredPatch("", "", file.text.slice(from, to), after, "", "", {
    ignoreWhitespace: true,
  }).hunks.flatMap(({ lines }, index) => (index === 0 ? lines : ["…", ...lines]));
}
