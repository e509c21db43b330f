// From one nest of the source to the lines that replace it.

import { Budget, withinBudget } from "@x/base";
import type { StatementOrder } from "@x/loop-report";
import type { Node, Range } from "@x/source";
import type { Hunk } from "../patch/hunks";
import { decline } from "../refusal";
import { linesOf, type Style } from "../text/lines";
import { summaryOf } from "./emit/summary";
import { writeVersions } from "./emit/versions";
import { Writer } from "./emit/writer";
import type { Host } from "./lift/host";
import { liftNest } from "./lift/lift";
import { loopsOf } from "./nest";
import { splitLoopsOf } from "./plan/kernels";
import { type Part, planNest } from "./plan/plan";
import { Setting } from "./plan/setting";
import { decided, Polyhedra } from "./polyhedra";
import { sketchOf } from "./sketch";
import { legalityOf } from "./verify";

/** The solver's budget for one nest. */
export const STEPS: number = 400_000;

/** What it takes to lift a loop, or several in a row, and to replace their text. */
export interface OpenNest {
  /** The loops, with the bodies of `helpers` in place of their calls. */
  readonly trees: readonly Node[];
  readonly helpers: readonly string[];
  readonly host: Host;
  readonly style: Style;
  readonly range: Range;
  hunkOf(lines: readonly string[]): Hunk;
}

export interface NestRewrite {
  readonly lines: readonly string[];
  readonly summary: string;
  /** The speed-up that the cost model expects. */
  readonly gain: number;
  /** Whether it does more than share the source's loops among threads. */
  readonly reorders: boolean;
  /** Where in the file each loop starts that it shares among threads. */
  readonly threaded: readonly number[];
  /** Whether it may declare arrays. */
  readonly usesStack: boolean;
  readonly order: readonly StatementOrder[] | undefined;
}

/** Throws a `Refusal` if the nest is better left alone. */
export function rewriteNest(
  { trees, helpers, host, style, range }: OpenNest,
  { serial = false, minWork }: { readonly serial?: boolean; readonly minWork?: number },
): NestRewrite {
  const budget = new Budget(STEPS);
  const work = (): NestRewrite => {
    const plan = planNest(
      new Setting(liftNest(trees, host, budget), host.machine, !serial, new Polyhedra(budget)),
    );
    const { setting } = plan;
    const inlined = helpers.length > 0 ? `${helpers.join(" and ")} inlined` : "";
    const summary = [inlined, ...plan.preparation, summaryOf(setting, plan.parts)].filter(Boolean).join("; ");
    const lines = writeVersions(
      new Writer(setting, style, host.freshName),
      minWork === 0 ? { parts: plan.parts, thresholds: [] } : plan,
      summary,
      linesOf(range),
    );
    for (const { parts } of plan.narrow ? [plan, plan.narrow] : [plan]) {
      const legality = legalityOf(setting, parts);
      if (legality === "unknown") decline("the new order could not be proved legal within the budget");
      if (legality !== "legal")
        decline("the new order failed its legality check. That is a bug in Loopscope: please report it");
    }
    const source = loopsOf(setting.nest.root);
    const [only, other] = plan.parts as [Part, Part?];
    const isSame =
      plan.preparation.length === 0 &&
      only.kind === "loop" &&
      other === undefined &&
      splitLoopsOf(setting, only).length === 0 &&
      loopsOf(only).every((loop, index) => loop.jam === undefined && loop.counter === source[index]?.counter);
    const loops = loopsOf(...plan.parts.filter((part) => part.kind === "loop"));
    return {
      lines,
      summary,
      gain: plan.gain,
      reorders: !isSame,
      threaded: loops.filter(({ isThreaded }) => isThreaded).map(({ counter }) => counter.written.offset),
      usesStack: loops.some(({ jam }) => jam),
      order: helpers.length > 0 ? undefined : sketchOf(plan.parts),
    };
  };
  return decided(withinBudget(work));
}
