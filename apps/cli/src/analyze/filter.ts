import { resolve, sep } from "node:path";
import type { Diagnostic } from "@x/base";
import { isNamed } from "@x/driver";
import type { RegionReport } from "@x/loop-report";
import type { AdvisedFunction, AdvisedLoop } from "@x/rewrite";
import type { AnalyzeOptions } from "./options";

/** The user's choice of loops. */
export interface Filter {
  wants(loop: AdvisedLoop, owner: AdvisedFunction): boolean;
  /** One for each name or place that matches nothing, since a slip would otherwise pass for a clean result. */
  readonly errors: readonly Diagnostic[];
}

export function filterFor(
  functions: readonly AdvisedFunction[],
  options: Pick<AnalyzeOptions, "at" | "function" | "verdict">,
  regions: readonly RegionReport[] = [],
): Filter {
  const loops = functions.flatMap((fn) => fn.loops);
  const places = options.at?.map((place) => ({ ...place, loops: loopsAt(loops, place.file, place.line) }));
  const isKnown = (name: string) =>
    functions.some((fn) => isNamed(name, fn)) || regions.some((region) => isIn(region, name));
  const unmatched = options.function?.filter((name) => !isKnown(name)) ?? [];
  return {
    wants: (loop, owner) =>
      (options.verdict?.includes(loop.verdict) ?? true) &&
      (options.function?.some((name) => isNamed(name, owner)) ?? true) &&
      (places?.some((place) => place.loops.includes(loop)) ?? true),
    errors: [
      ...unmatched.map((name) => ({ message: `no function named ${name} has a loop` })),
      ...(places ?? []).flatMap(({ file, line, loops }) =>
        loops.length > 0 ? [] : { message: `no loop at ${file ? `${file}:` : "line "}${line}` },
      ),
    ],
  };
}

/** The loops that start on a line or, if there are none, the innermost around it. A file may be given by its last parts. */
function loopsAt(loops: readonly AdvisedLoop[], file: string, line: number): AdvisedLoop[] {
  const inFile = (path: string) => file === "" || path === resolve(file) || path.endsWith(sep + file);
  const around = loops.filter(
    (loop) => loop.line <= line && line <= (loop.end?.line ?? loop.line) && inFile(resolve(loop.file)),
  );
  return around.filter((loop) => !around.some((other) => other.file === loop.file && other.line > loop.line));
}

function isIn({ function: owner }: RegionReport, name: string): boolean {
  return owner !== undefined && isNamed(name, { name: owner, linkageName: owner });
}

/** The regions of the chosen functions. A choice of loops keeps those that start on such a loop's directive. */
export function chosenRegions(
  regions: readonly RegionReport[],
  functions: readonly AdvisedFunction[],
  { wants }: Filter,
  options: Pick<AnalyzeOptions, "at" | "function" | "verdict">,
): RegionReport[] {
  const loops = functions.flatMap((fn) =>
    fn.loops.filter((loop) => loop.directive !== undefined && wants(loop, fn)),
  );
  const isOnLoop = (region: RegionReport) =>
    loops.some(({ file, directive }) => file === region.file && directive!.line === region.line);
  const isNamedOwner = (region: RegionReport) => options.function?.some((name) => isIn(region, name)) ?? true;
  return regions.filter(
    (region) => isOnLoop(region) || (isNamedOwner(region) && (options.at ?? options.verdict) === undefined),
  );
}
