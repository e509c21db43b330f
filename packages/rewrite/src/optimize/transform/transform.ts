// `optimize --transform`: writes out the order that the user asks for, in place of one of the optimiser's own.

import { Budget, withinBudget } from "@x/base";
import type { Module } from "@x/ir";
import { type ModuleOptions, transformLoops } from "@x/loop-analysis";
import type { LocatedLoop } from "@x/loop-analysis/internal";
import type { LegalityReport } from "@x/loop-report";
import type { Restructuring, Transformation } from "@x/polyhedral-validate";
import { annotate, bandsOf, findViolation } from "@x/schedule";
import { type Node, type TranslationUnit, templateRoleOf, textOf, withoutComments } from "@x/source";
import { editableLoop } from "../../plan/gates";
import { decline } from "../../refusal";
import { linesOf } from "../../text/lines";
import { writeVersions } from "../emit/versions";
import { Writer } from "../emit/writer";
import { liftNest } from "../lift/lift";
import type { Counter, Loop } from "../nest";
import { STEPS } from "../nest-rewrite";
import { attempt, type NestResult, openNest } from "../optimize";
import type { Order, Scheduled } from "../plan/order";
import { Setting } from "../plan/setting";
import { modelOf } from "../plan/units";
import { decided, Polyhedra } from "../polyhedra";
import { explicitOrder } from "./explicit";
import { restructured } from "./restructured";

/** Where to look for the loops, and what is known of the program. */
export interface TransformOptions extends ModuleOptions {
  /** Whether the run has every file that includes the user's headers. */
  readonly wholeProgram?: boolean;
}

/** The innermost loop that is or holds all the named ones, or else the loops in a row that do. */
function rootsOf(named: readonly LocatedLoop[], all: readonly LocatedLoop[]): LocatedLoop[] {
  const pathOf = (loop: LocatedLoop | undefined): LocatedLoop[] =>
    loop === undefined
      ? []
      : [...pathOf(all.find(({ heading }) => heading.id === loop.heading.parent)), loop];
  const paths = named.map(pathOf);
  const shared = paths[0]!.filter((loop) => paths.every((path) => path.includes(loop)));
  return shared.length > 0
    ? shared.slice(-1)
    : all.filter((loop) => paths.some(([outermost]) => outermost === loop));
}

function checkNeighbours(nodes: readonly Node[]): void {
  for (const [index, { range, parent }] of nodes.slice(1).entries()) {
    const previous = nodes[index]!;
    const between = textOf({ ...range!, start: previous.range!.end, end: range!.start });
    if (
      parent !== previous.parent ||
      parent!.kind !== "CompoundStmt" ||
      withoutComments(between).trim() !== ""
    )
      decline("something stands between the loops: move it out of the way first");
  }
}

/**
 * The order, if it keeps every dependence that is left under the conditions which the new code tests. `check` may have
 * asked for others, or for reductions and copies that are not written here.
 */
function ifLegal(setting: Setting, order: Order, summary: string): Scheduled | undefined {
  const { budget } = setting.polyhedra;
  const model = modelOf(setting, order.units);
  if (decided(findViolation(model, order.tree, budget)) !== undefined) return undefined;
  const flagged = bandsOf(decided(annotate(model, order.tree, budget))).flatMap(({ members }) => members);
  const isParallel = [...order.threaded, ...(order.vectorized?.keys() ?? [])].every(({ values }) =>
    flagged.some((member) => member.values === values && member.parallel),
  );
  return isParallel ? { kind: "scheduled", ...order, model, summary, thresholds: [] } : undefined;
}

/** A loop that is parallel only within one vector is cut into strips of that length. */
function withStrips(steps: readonly Restructuring[], maxWidth: string | undefined): Restructuring[] {
  return steps.flatMap((step): Restructuring[] => {
    const width =
      step.kind === "vectorize" ? (step.width ?? (/^\d+$/.test(maxWidth ?? "") && BigInt(maxWidth!))) : false;
    return width ? [{ kind: "tile", loops: step.loops, sizes: [width] }, step] : [step];
  });
}

function scheduleOf(
  setting: Setting,
  roots: readonly Loop[],
  steps: readonly Transformation[],
  { transformations, maxWidth, requires }: LegalityReport,
  idOf: (counter: Counter) => string | undefined,
): Scheduled {
  const summary = transformations.join(", then ").replace(/\s+/g, " ").replaceAll("*/", "* /");
  const loopSteps = steps.filter((step) => step.kind !== "schedule");
  const orders =
    steps[0]!.kind === "schedule"
      ? [explicitOrder(steps[0]!.text, roots, setting.nest)]
      : [loopSteps, withStrips(loopSteps, maxWidth)].map((each) => restructured(roots, each, idOf));
  for (const order of orders) {
    const scheduled = ifLegal(setting, order, summary);
    if (scheduled !== undefined) return scheduled;
  }
  const unmet = requires.find((need) => need.kind === "reduction" || need.kind === "private");
  if (unmet !== undefined)
    decline(
      `it needs ${unmet.kind === "private" ? "a private copy of" : "a reduction on"} ${unmet.variable}, which only \`analyze --diff\` writes`,
    );
  return decline("the new order breaks a dependence that no test of sizes or overlap rules out");
}

/**
 * Writes out transformations. Throws `InputError` if one doesn't fit its loops.
 * @param report What `checkTransformations` says of them, with its file named as in `unit`.
 * @param unit With the bodies of the functions that the loops call.
 */
export function transformNest(
  module: Module,
  report: LegalityReport,
  unit: TranslationUnit,
  options: TransformOptions = {},
): NestResult {
  const { steps, named, first, index } = transformLoops(module, report.transformations, options);
  const owner = first.facts.prepared.body.function;
  const loops = index.loopsOf(owner);
  const roots = rootsOf(named, loops);
  const { id, line, column } = roots[0]!.heading;
  const place = { id, function: report.function, file: report.file, line, column };
  const outcome = attempt(() => {
    if (report.legality !== "legal" && report.legality !== "conditional")
      decline(`the order is ${report.legality}`);
    const nodes = roots.map(({ heading }) =>
      editableLoop(unit, owner.name, { ...heading, file: report.file }),
    );
    if (nodes.some((node) => templateRoleOf(node) === "instance"))
      decline("it is in a template, whose instances may need different code");
    checkNeighbours(nodes);
    const serial = !steps.some(({ kind }) => kind === "parallel");
    const { host, style, range, hunkOf } = openNest(nodes, roots, loops, unit, {
      ...options,
      serial,
      program: index.program,
    });
    const idOf = ({ written }: Counter): string | undefined =>
      loops.find(({ heading }) => range.file.indexAt(heading.line, heading.column) === written.offset)
        ?.heading.id;
    const budget = new Budget(STEPS);
    const write = (): Pick<NestResult, "message" | "change"> => {
      const setting = new Setting(
        liftNest(nodes, host, budget),
        host.machine,
        !serial,
        new Polyhedra(budget),
      );
      const { root } = setting.nest;
      const scheduled = scheduleOf(
        setting,
        nodes.length === 1 ? [root] : (root.body as Loop[]),
        steps,
        report,
        idOf,
      );
      const plan = { parts: [scheduled], thresholds: [] };
      const lines = writeVersions(
        new Writer(setting, style, host.freshName),
        plan,
        scheduled.summary,
        linesOf(range),
      );
      return { message: scheduled.summary, change: { hunk: hunkOf(lines), gain: 1, reorders: true } };
    };
    return decided(withinBudget(write));
  });
  return { ...place, ...(typeof outcome === "string" ? { message: outcome } : outcome) };
}
