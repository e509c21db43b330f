import { resolve } from "node:path";
import { groupBy } from "@x/base";
import type { RegionReport } from "@x/loop-report";
import type { AdvisedFunction, AdvisedLoop } from "@x/rewrite";
import { withoutTemplateArguments } from "../names";

/** A function, standing for all its instances that got the same answers. */
export interface MergedFunction extends AdvisedFunction {
  /** The names of a template's instances, where there are several. */
  readonly instances?: readonly string[];
}

/** Equal for two instances of a loop exactly if the answer for one holds for the other. */
export function answerOf({
  file,
  line,
  column,
  verdict,
  requires,
  pragma,
  rewrite,
  directive,
}: AdvisedLoop): string {
  return JSON.stringify([resolve(file), line, column, verdict, requires, pragma, rewrite, directive?.status]);
}

/** Merges the copies of a header's functions, and the instances of a template, whose answers agree. */
export function mergeInstances(functions: readonly AdvisedFunction[]): MergedFunction[] {
  const groups = new Map<string, AdvisedFunction[]>();
  for (const fn of functions) {
    const key = [withoutTemplateArguments(fn.name), fn.target, ...fn.loops.map(answerOf)].join("\n");
    if (groups.has(key)) groups.get(key)!.push(fn);
    else groups.set(key, [fn]);
  }
  return [...groups.values()].map(merge);
}

function merge(group: readonly AdvisedFunction[]): MergedFunction {
  const first = group[0]!;
  if (group.length === 1) return first;
  const loops = first.loops.map((loop, at) => {
    const common = (field: "tripCount" | "work") =>
      group.every((fn) => fn.loops[at]![field] === loop[field]) ? loop[field] : null;
    return { ...loop, tripCount: common("tripCount"), work: common("work") };
  });
  const instances = [...new Set(group.map(({ name }) => name))];
  return { ...first, ...(instances.length > 1 && { instances }), loops };
}

/** Keeps one of each region that several units have: the worst of those for which they emit code. */
export function mergeRegions(regions: readonly RegionReport[]): RegionReport[] {
  const rank = (region: RegionReport) =>
    region.function === undefined ? 4 : ["race", "unknown", "unproved", "safe"].indexOf(region.status);
  const groups = groupBy(regions, ({ file, line, column, text }) =>
    JSON.stringify([resolve(file), line, column, text]),
  );
  return groups.map((copies) =>
    copies.reduce((worst, region) => (rank(region) < rank(worst) ? region : worst)),
  );
}
