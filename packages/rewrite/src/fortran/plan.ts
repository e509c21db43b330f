// From a Fortran loop's survey and its statements to its directive, its rewrite and its edit.

import { FORTRAN } from "@x/ir";
import { dwarfsIfClause } from "../plan/guard";
import { type Change, MAX_REPEATED_LINES, type Plan, relianceOf, weighedChanges } from "../plan/plan";
import { balanceClauses, FEW_TRIPS, hasPlainShares } from "../plan/schedule";
import { refuse } from "../refusal";
import { conjunction } from "../survey/code";
import type { LoopSurvey } from "../survey/survey";
import { typicalWork } from "../survey/work";
import { planSharing, type Sharing } from "./clauses";
import { checkDirectives, checkText } from "./gates";
import { checkLimits, limitsOf, tripsOf } from "./header";
import { Layout } from "./layout";
import type { FortranSite } from "./site";
import { wordsIn } from "./source";

/**
 * Plans the parallel version of a loop, or refuses.
 * @param inner The survey of the first loop inside it, if that too is free.
 */
export function planFortranLoop(
  site: FortranSite,
  survey: LoopSurvey,
  inner: LoopSurvey | undefined,
  minWork: number,
): Plan {
  checkText(site);
  checkDirectives(site, survey.threads.callees);
  const sharing = planSharing(site, survey);
  checkLimits(site, survey, sharing.copied);
  const checks = [...survey.threads.conditions, ...survey.checks.conditions].map((code) => site.accept(code));
  const schedule = canCollapse(site, survey, sharing, inner) ? ["collapse(2)"] : balanceClauses(survey);
  const writer = new Writer(site, survey, sharing, checks, [...sharing.clauses, ...schedule]);
  const { copiedElements, copiedLengths } = sharing;
  const { guard, ...changes } = weighedChanges(
    site,
    survey,
    { trips: tripsOf(site.loop), copiedElements, copiedLengths },
    minWork,
    (conditions) => writer.change(conditions),
  );
  const pragma = writer.pragma();
  return { pragma: pragma ?? null, rewrite: pragma === undefined ? writer.rewrite(guard) : null, ...changes };
}

function canCollapse(
  site: FortranSite,
  outer: LoopSurvey,
  sharing: Sharing,
  inner: LoopSurvey | undefined,
): boolean {
  const { source, loop, statements } = site;
  const nested = source.loops.find(({ start }) => start === statements[1]);
  if (
    inner === undefined ||
    nested?.kind !== "counted" ||
    outer.counting.maxTrips >= FEW_TRIPS ||
    outer.work.depth < 2
  )
    return false;
  const isLast =
    nested.end === loop.end ||
    (nested.end === statements.at(-2) && /^(enddo|continue)/.test(loop.end!.compact));
  const limits = limitsOf(nested).join();
  // The inner limits are evaluated first, and even if the outer loop has no iteration.
  const isFixed =
    !/[(/%]/.test(limits) &&
    !wordsIn(limits).some((name) => name === loop.variable || sharing.copied.includes(name));
  const needs =
    inner.checks.conditions.length + inner.checks.pairs.length + inner.scans.length + inner.granted.length;
  return (
    isLast &&
    isFixed &&
    needs === 0 &&
    nested.start.label === undefined &&
    [outer, inner].every(hasPlainShares)
  );
}

/** Chooses how a loop's parallel version is written. */
class Writer {
  readonly #layout: Layout;
  readonly #copy: readonly string[] | undefined;

  constructor(
    private readonly site: FortranSite,
    private readonly survey: LoopSurvey,
    private readonly sharing: Sharing,
    private readonly checks: readonly string[],
    private readonly clauses: readonly string[],
  ) {
    this.#layout = new Layout(site);
    this.#copy = this.#layout.copy();
    if (this.#copy === undefined && !this.#takesIfClause())
      refuse(
        "rewrite",
        "it would have to be written twice, which its labels or the end of its last line forbid",
      );
  }

  /** The directive that is right by itself above the loop, in the file's source form. */
  pragma(): string | undefined {
    if (!this.#takesIfClause() || this.sharing.atomics.length > 0) return undefined;
    return this.#directive(this.checks, "").join("\n");
  }

  rewrite(guard: readonly string[]): string {
    return this.#lines(guard).join("\n").trimStart();
  }

  change(guard: readonly string[]): Change {
    const { source, loop } = this.site;
    if (guard.length > 0 && this.#copy === undefined && !dwarfsIfClause(this.survey.work)) {
      const reason = "it would have to be written twice to test its work, which its labels forbid";
      return { kind: "not-worthwhile", reason, runsOnce: false };
    }
    const start = source.startOf(loop.start.line);
    const last = loop.end!.endLine;
    const end = source.startOf(last) + source.lines[last - 1]!.length;
    return {
      kind: "edit",
      edit: { start, end, text: this.#lines(guard).join(source.file.newlineAt(start)) },
      signature: this.#lines([]).join("\n"),
      work: typicalWork(this.survey.work.perIteration),
      isTested: guard.length > 0,
      member: undefined,
    };
  }

  /** Under a false `if` clause the copies are still made, and then the checks that they rest on must hold. */
  #takesIfClause(): boolean {
    const { checks, sharing, survey } = this;
    const reads = (text: string) => wordsIn(text).some((name) => sharing.copied.includes(name));
    return (
      sharing.conditions.length === 0 &&
      (checks.length === 0 || (survey.shares.memory.length === 0 && !checks.some(reads)))
    );
  }

  #directive(conditions: readonly string[], indent?: string): string[] {
    const test = conditions.length === 0 ? [] : [`if(${conjunction(conditions, FORTRAN.checks.syntax)})`];
    return this.#layout.directive(["parallel do", ...this.clauses, ...test].join(" "), indent);
  }

  #lines(guard: readonly string[]): string[] {
    const layout = this.#layout;
    const original = layout.original();
    const conditions = [...guard, ...this.checks, ...this.sharing.conditions];
    const reliance = relianceOf(this.survey);
    const isLong = dwarfsIfClause(this.survey.work) && original.length > MAX_REPEATED_LINES;
    if (conditions.length === 0 || this.#copy === undefined || (isLong && this.#takesIfClause()))
      return [...layout.comment(reliance), ...this.#directive(conditions), ...this.#withAtomics(original)];
    const claims = [
      ...(guard.length > 0 ? ["there is enough work"] : []),
      ...(conditions.length > guard.length ? ["these values allow it"] : []),
    ];
    return [
      ...layout.comment(`Parallel when ${claims.join(", and ")}. ${reliance}`.trimEnd()),
      ...layout.statement(`if (${conjunction(conditions, FORTRAN.checks.syntax)}) then`),
      ...layout.indented([...this.#directive([]), ...this.#withAtomics(this.#copy)]),
      ...layout.statement("else"),
      ...layout.indented(original),
      ...layout.statement("end if"),
    ];
  }

  #withAtomics(lines: readonly string[]): string[] {
    const first = this.site.loop.start.line;
    return lines.flatMap((line, at) =>
      this.sharing.atomics.some((update) => update.line === first + at)
        ? [...this.#layout.directive("atomic", /^\s*/.exec(line)![0]), line]
        : line,
    );
  }
}
