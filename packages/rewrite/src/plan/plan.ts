// From a loop's survey and its AST to its pragma, its rewrite and its edit.

import type { Node, TranslationUnit } from "@x/source";
import { refuse } from "../refusal";
import { conjunction } from "../survey/code";
import type { LoopSurvey } from "../survey/survey";
import { typicalWork } from "../survey/work";
import type { Edit } from "../text/edits";
import { helpersFor } from "../text/helpers";
import {
  block,
  canIndent,
  commentLines,
  joined,
  linesOf,
  MAX_COLUMNS,
  replacement,
  roomAt,
  type Style,
} from "../text/lines";
import { Draft } from "./draft";
import { canRepeat, checkBody, checkDirectives } from "./gates";
import { dwarfsIfClause, type Load, type Vocabulary, type Weighing, weigh, weighContested } from "./guard";
import { type Header, planHeader } from "./header";
import { planMemory } from "./memory";
import { directiveLines, parallelLines, versionedLines } from "./render";
import { type WrittenCheck, writeCheck } from "./run-time-check";
import { planScalars } from "./scalars";
import { scheduleClauses } from "./schedule";
import { shadowing } from "./shadows";
import { Site } from "./site";

/** A loop that could share a region with its neighbours. */
export interface RegionMember {
  /** Where the statement before it in its block starts. */
  readonly follows: number | undefined;
  /** The comments and blank lines between the two. */
  readonly gap: readonly string[];
  readonly span: { readonly start: number; readonly end: number };
  readonly startsLine: boolean;
  /** That it has enough work. Nothing else depends on them. */
  readonly conditions: readonly string[];
  /** A sentence about what it relies on, or nothing. */
  readonly reliance: string;
  /** The locals that it only reads. */
  readonly inputs: readonly string[];
  readonly clauses: readonly string[];
  readonly lines: readonly string[];
  readonly style: Style;
}

/** What the patch would do to a loop. */
export type Change =
  | {
      readonly kind: "edit";
      readonly edit: Edit;
      /** Equal for two instances of a loop if the edit of either is right for both. */
      readonly signature: string;
      /** Of a typical iteration. */
      readonly work: number;
      readonly isTested: boolean;
      readonly member: RegionMember | undefined;
    }
  | { readonly kind: "not-worthwhile"; readonly reason: string; readonly runsOnce: boolean };

/** A way to run a loop in parallel. */
export interface Plan {
  /** A line that is right by itself above the loop. */
  readonly pragma: string | null;
  /** Otherwise, the text that replaces the loop statement. */
  readonly rewrite: string | null;
  readonly change: Change;
  /** The change if the loop's data keeps changing cores. Undefined if that makes no difference. */
  readonly contested: Change | undefined;
}

/** A loop of more lines is not written twice only to test its work, if an `if` clause is cheap enough. */
export const MAX_REPEATED_LINES = 30;

/** An atomic update takes about 25 units of work on one thread, and more when threads contend. */
const MIN_WORK_PER_ATOMIC = 150;

const COSTLY_ATOMICS: Weighing = {
  kind: "too-little",
  reason: "its atomic updates would cost more than threads gain",
};

/**
 * Plans the parallel version of a loop, or refuses.
 * @param inner The survey of the loop that is the whole of its body, if that too is free.
 */
export function planLoop(
  unit: TranslationUnit,
  loop: Node,
  survey: LoopSurvey,
  inner: LoopSurvey | undefined,
  minWork: number,
): Plan {
  checkDirectives(unit, loop, survey.threads);
  checkBody(loop);
  const site = new Site(unit, loop);
  const check = writeCheck(site, survey.checks, survey.scans);
  const draft = new Draft();
  draft.conditions.push(...survey.threads.conditions.map((each) => site.accept(each)));
  const header = planHeader(site, survey, draft);
  planScalars(site, survey, header, draft);
  planMemory(site, survey, header, draft);
  const edits = draft.edits.toSorted((a, b) => a.start - b.start || a.end - b.end);
  if (edits.some(({ start }, at) => at > 0 && start < edits[at - 1]!.end))
    refuse("rewrite", "one of its expressions would need two different copies: use a plain local for it");
  const { runs } = survey.counting;
  if (survey.scans.length > 0 && runs !== true)
    draft.conditions.push(
      site.accept(runs ?? refuse("rewrite", "give it a count that is known before it starts")),
    );
  const layout = new Layout(site, survey, header, draft, check, [
    ...draft.clauses.list(),
    ...scheduleClauses(site, survey, header, draft, inner),
  ]);
  const { copiedElements, copiedLengths } = draft;
  const { guard, ...changes } = weighedChanges(
    site,
    survey,
    { trips: header.trips, copiedElements, copiedLengths },
    minWork,
    (conditions) => layout.change(conditions),
  );
  const pragma = layout.pragma();
  const lines = layout.lines(guard);
  const helpers = helpersFor(lines.join("\n"), survey.pointerBits);
  const whole =
    helpers.length === 0 ? lines : lines.toSpliced(1, 0, ...helpers.map((line) => site.style.step + line));
  return {
    pragma: pragma ?? null,
    rewrite: pragma === undefined ? joined(asStatement(whole, site, true), site.style) : null,
    ...changes,
  };
}

/**
 * Weighs a loop by itself and among contending neighbours.
 * @param edit The change that uses threads where some tests of work hold.
 * @returns With the tests of the loop by itself.
 */
export function weighedChanges(
  site: Vocabulary,
  survey: LoopSurvey,
  extra: Omit<Load, "work" | "maxTrips">,
  minWork: number,
  edit: (guard: readonly string[]) => Change,
): Pick<Plan, "change" | "contested"> & { guard: readonly string[] } {
  const { maxTrips } = survey.counting;
  const load = { ...extra, work: survey.work, maxTrips };
  const { perAtomic, avoidsAtomics } = survey.work;
  const isSlowed = minWork > 0 && perAtomic < MIN_WORK_PER_ATOMIC;
  const bypass =
    isSlowed && avoidsAtomics !== undefined && !site.flawOf(avoidsAtomics)
      ? [site.accept(avoidsAtomics)]
      : [];
  const hindrance =
    isSlowed && bypass.length === 0 ? COSTLY_ATOMICS : minWork > 0 ? shortSegment(survey) : undefined;
  const alone = hindrance ?? weigh(site, load, minWork);
  const contested = weighContested(site, load, minWork, alone);
  const guardOf = (found: Weighing) => [...bypass, ...(found.kind === "tested" ? found.conditions : [])];
  const changeFor = (found: Weighing): Change =>
    found.kind === "too-little"
      ? { kind: "not-worthwhile", reason: found.reason, runsOnce: maxTrips < 2 }
      : edit(guardOf(found));
  return { guard: guardOf(alone), change: changeFor(alone), contested: contested && changeFor(contested) };
}

/** A sentence about the facts that a loop's parallel version relies on, or nothing. */
export function relianceOf({ granted, restsOnCallers }: LoopSurvey): string {
  const facts = [...granted, ...(restsOnCallers ? ["what this function's callers pass"] : [])];
  return facts.length === 0 ? "" : `Relies on ${facts.join(" and ")}.`;
}

function shortSegment({ work }: LoopSurvey): Weighing | undefined {
  return work.isSegment && work.depth === 0
    ? {
        kind: "too-little",
        reason: "it is an inner loop over one row or bucket, and those are usually short",
      }
    : undefined;
}

/** Puts braces around an `if`, or a directive and its comment, where one statement must stand. */
function asStatement(lines: readonly string[], { loop, style }: Site, isAlone = false): readonly string[] {
  const standsInBlock = loop.parent!.kind === "CompoundStmt" && !(isAlone && !lines[0]!.startsWith("/*"));
  return lines[0] === "{" || standsInBlock ? lines : block("", lines, style);
}

/** Chooses how a draft is written. */
class Layout {
  readonly #conditions: readonly string[];
  readonly #flag: { name: string; statements: readonly string[] } | undefined;
  readonly #reliance: string;
  readonly #inputs: readonly string[];
  readonly #shadowed: (parallel: readonly string[]) => readonly string[];

  constructor(
    private readonly site: Site,
    private readonly survey: LoopSurvey,
    private readonly header: Header,
    private readonly draft: Draft,
    private readonly check: WrittenCheck,
    private readonly clauses: readonly string[],
  ) {
    this.#conditions = [...draft.conditions, ...check.conditions];
    if (check.claims.length + draft.heapCopies.length > 0) {
      const name = site.fresh.take("use_threads");
      this.#flag = { name, statements: check.statements(name) };
    }
    this.#inputs = [
      ...site.copyable(survey.shares.inputs),
      ...(draft.head === undefined ? site.startingInputs() : []),
    ];
    this.#reliance = relianceOf(survey);
    this.#shadowed = shadowing(site, draft, clauses);
    const directives = [...parallelWords(draft), ...clauses].join(" ");
    const macro = site.macroIn(`omp ${directives}`);
    if (macro !== undefined) refuse("macro", `${macro} is a macro, which would change its directive`);
    if (draft.heapCopies.length > 0 && draft.beforeHasEffects)
      refuse("rewrite", "move what its first clause does before the loop");
  }

  /** The line that is right by itself above the loop, if there is one that a person can read. */
  pragma(): string | undefined {
    const { draft, survey } = this;
    if (!draft.isDirectiveOnly || this.#flag !== undefined) return undefined;
    const line = ["#pragma omp parallel for", ...this.clauses].join(" ");
    if (this.#conditions.length === 0) return line;
    // Under a false `if` clause the copies are still made, and the count is still taken in advance.
    const changed = new Set(survey.shares.scalars.map(({ variable }) => variable.identifier));
    const test = conjunction(this.#conditions);
    const isSafe =
      !draft.copiesMemory &&
      draft.conditions.length === 0 &&
      survey.counting.isCountFixed &&
      this.header.canonical?.counter.type?.isUnsigned === false &&
      !survey.checks.conditions.some(({ variables }) =>
        variables.some(({ identifier }) => changed.has(identifier)),
      );
    return isSafe && `${line} if(${test})`.length <= MAX_COLUMNS ? `${line} if(${test})` : undefined;
  }

  /** What takes the loop's place, if it is to run in parallel only where `guard` holds too. */
  lines(guard: readonly string[]): string[] {
    const { site, draft } = this;
    const { loop, style } = site;
    const conditions = [...guard, ...this.#conditions];
    const isVersioned = conditions.length > 0 || this.#flag !== undefined;
    if ((isVersioned || !draft.isDirectiveOnly) && !canIndent(loop.range!) && this.pragma() === undefined)
      refuse("rewrite", "a literal in it runs over several lines, so it can't be moved into a block");
    if (isVersioned && !canRepeat(loop) && guard.length > 0) return this.lines([]);
    if (isVersioned && !canRepeat(loop) && this.pragma() === undefined)
      refuse("rewrite", "it would have to be written twice, which its label or `static` variable forbids");
    const fast = parallelLines(
      site,
      draft,
      this.clauses,
      this.#flag?.name,
      isVersioned ? this.#inputs : [],
      isVersioned ? this.#shadowed : undefined,
    );
    if (!isVersioned) return block("", [...this.#relianceLines(), ...fast], style);
    const claims = [
      ...(guard.length > 0 ? ["there is enough work"] : []),
      ...this.check.claims,
      ...(this.#conditions.length > 0 && this.check.claims.length === 0 ? ["these sizes allow it"] : []),
      ...(draft.heapCopies.length > 0 ? ["each thread gets its memory"] : []),
    ];
    const comment = `Parallel when ${claims.join(", and ")}. ${this.#reliance}`.trimEnd();
    return versionedLines(
      {
        comment,
        conditions,
        flag: this.#flag,
        mayFail: draft.heapCopies.length > 0,
        fast,
        original: linesOf(loop.range!),
      },
      style,
    );
  }

  change(guard: readonly string[]): Change {
    const { site, survey } = this;
    const { file, start, end } = site.loop.range!;
    const pragma = this.pragma();
    const canVersion = canRepeat(site.loop) && canIndent(site.loop.range!);
    const isLong = linesOf(site.loop.range!).length > MAX_REPEATED_LINES;
    const isPlain = pragma !== undefined && this.#conditions.length === 0;
    const takesClause = pragma !== undefined && dwarfsIfClause(survey.work) && (isLong || !canVersion);
    const isInserted = (isPlain && guard.length === 0) || takesClause;
    if (!isInserted && !canVersion && guard.length + this.#conditions.length > 0)
      return {
        kind: "not-worthwhile",
        reason:
          "it would have to be written twice to test its work, which its label, literal or `static` variable forbids",
        runsOnce: false,
      };
    const test = conjunction([...guard, ...this.#conditions]);
    const directive = directiveLines(
      ["parallel for", ...this.clauses, ...(test === "" ? [] : [`if(${test})`])],
      site.style,
      0,
    );
    const edit = isInserted
      ? replacement(file, start, start, [...this.#relianceLines(), ...directive, ""], site.style)
      : replacement(file, start, end, asStatement(this.lines(guard), site), site.style);
    return {
      kind: "edit",
      edit,
      signature: pragma ?? this.lines([]).join("\n"),
      work: typicalWork(survey.work.perIteration),
      isTested: guard.length > 0,
      member: isPlain && canVersion && !(takesClause && guard.length > 0) ? this.#asMember(guard) : undefined,
    };
  }

  #relianceLines(): string[] {
    return this.#reliance === "" ? [] : commentLines(this.#reliance, roomAt(this.site.style, 1));
  }

  #asMember(conditions: readonly string[]): RegionMember | undefined {
    const { loop, style } = this.site;
    const { file, start, end } = loop.range!;
    if (loop.parent!.kind !== "CompoundStmt") return undefined;
    const previous = loop.parent!.children[loop.parent!.children.indexOf(loop) - 1]?.range;
    const between = previous?.file === file ? file.text.slice(previous.end, start) : "#";
    const gap = between.split(/\r\n?|\n/).map((line) => line.trim());
    return {
      follows: between.includes("#") ? undefined : previous!.start,
      gap: gap.filter((line, at) => line !== "" || (at > 0 && at < gap.length - 1)),
      span: { start, end },
      startsLine: file.lineStart(start) + style.indent.length === start,
      conditions,
      reliance: this.#reliance,
      inputs: this.#inputs,
      clauses: this.clauses,
      lines: linesOf(loop.range!),
      style,
    };
  }
}

/** The words of the directives that a draft needs, besides its clauses. */
function parallelWords(draft: Draft): string[] {
  return [
    "parallel for",
    ...draft.regionClauses,
    ...(draft.needsRegion ? ["critical atomic write barrier"] : []),
  ];
}
