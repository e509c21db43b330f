// Neighbouring loops share one parallel region, since a barrier costs less than leaving and entering one.

import type { AdvisedLoop } from "../advise";
import type { Change, RegionMember } from "../plan/plan";
import { byValueClause, directiveLines, versionedLines } from "../plan/render";
import { block, commentLines, joined, roomAt } from "../text/lines";
import type { Hunk } from "./hunks";

/** A loop that the patch edits. */
export interface ChosenLoop {
  readonly loop: AdvisedLoop;
  readonly change: Extract<Change, { kind: "edit" }>;
}

/** One hunk for each run of neighbours that are parallel under the same test. */
export function joinRegions(chosen: readonly ChosenLoop[]): Hunk[] {
  const ordered = chosen.toSorted(
    (a, b) => a.loop.file.localeCompare(b.loop.file) || a.change.edit.start - b.change.edit.start,
  );
  const runs: ChosenLoop[][] = [];
  for (const each of ordered) {
    const last = runs.at(-1)?.at(-1);
    if (
      last?.loop.file === each.loop.file &&
      canJoin(last.change.member, each.change.member) &&
      !changesInputs(each, runs.at(-1)!)
    )
      runs.at(-1)!.push(each);
    else runs.push([each]);
  }
  return runs.map((run) => {
    const { loop, change } = run[0]!;
    const edit = run.length === 1 ? change.edit : regionEdit(run.map((each) => each.change.member!));
    return { file: loop.file, line: loop.line, loops: run.length, edit, pointerBits: loop.plan!.pointerBits };
  });
}

/** A variable that one loop reads and a later one copies could not be passed to their region by value. */
function changesInputs({ change }: ChosenLoop, earlier: readonly ChosenLoop[]): boolean {
  const copied = new Set(change.member!.clauses.join().match(/[\w$]+/g));
  return earlier.some((each) => each.change.member!.inputs.some((name) => copied.has(name)));
}

/** A test without its threshold. */
function subjectOf({ conditions }: RegionMember): string {
  return conditions.join().replace(/\d+$/, "");
}

function thresholdOf({ conditions }: RegionMember): number {
  return Number(/\d*$/.exec(conditions.at(-1) ?? "")![0]);
}

/** The first loop's test serves for both, so the second must not need much more. */
function canJoin(first: RegionMember | undefined, next: RegionMember | undefined): boolean {
  if (first === undefined || next?.follows !== first.span.start || !first.startsLine) return false;
  const [a, b] = [thresholdOf(first), thresholdOf(next)];
  return subjectOf(first) === subjectOf(next) && Math.max(a, b) <= 4 * Math.min(a, b);
}

function regionEdit(members: readonly RegionMember[]): Hunk["edit"] {
  const { style, span } = members[0]!;
  const { conditions } = members.toSorted((a, b) => thresholdOf(a) - thresholdOf(b))[members.length >> 1]!;
  const gapOf = ({ gap }: RegionMember, at: number) => (at === 0 ? [] : gap);
  const shared = members.flatMap((member, at) => [
    ...gapOf(member, at),
    ...directiveLines(["for", ...member.clauses], style),
    ...member.lines,
  ]);
  const byValue = byValueClause(
    members.flatMap(({ inputs }) => inputs),
    members.flatMap(({ clauses }) => clauses),
  );
  const fast = [
    ...directiveLines(["parallel", ...(conditions.length === 0 ? [] : byValue)], style),
    ...block("", shared, style),
  ];
  const original = members.flatMap((member, at) => [...gapOf(member, at), ...member.lines]);
  const reliance = [...new Set(members.map((member) => member.reliance))].join(" ").trim();
  const comment = `Parallel when there is enough work. ${reliance}`.trim();
  const preface = reliance === "" ? [] : commentLines(reliance, roomAt(style, 0));
  const lines =
    conditions.length === 0
      ? [...preface, ...fast]
      : versionedLines({ comment, conditions, fast, original }, style);
  return { start: span.start, end: members.at(-1)!.span.end, text: joined(lines, style) };
}
