import { type FunctionWork, type KnownLoop, type Profile, workloadOf } from "@x/hotspots";
import { releaseBody } from "@x/llvm";
import type { LoopReport } from "@x/loop-report";
import type { AdvisedFunction, AdvisedLoop } from "@x/rewrite";
import type { LoadedUnit } from "../unit";

const STATUS_OF = {
  parallel: "parallel",
  conditional: "parallel",
  unknown: "unknown",
  carried: "sequential",
} as const;

/** The key under which a loop is ranked. The instances of a loop that have one verdict share it. */
export function rankingKey({ file, line, column, verdict }: LoopReport): string {
  return `${file}:${line}:${column} ${verdict}`;
}

/** Where the user's functions spend their work. The reports and the profile name files as `pathOf` does. */
export function unitWorkload(
  loaded: LoadedUnit,
  reports: readonly AdvisedFunction[],
  profile: Profile | undefined,
): FunctionWork[] {
  const known = new Map(
    reports.flatMap(({ name, linkageName = name, loops }) =>
      loops.map((loop) => [`${linkageName} ${loop.line}:${loop.column}`, knownLoop(loop)] as const),
    ),
  );
  const functions = loaded.module.functions.filter((fn) => loaded.isWanted(fn.subprogram()?.file.name));
  return workloadOf(functions, {
    loopOf: (fn, { position, header }) =>
      known.get(`${fn.name} ${position?.line ?? header.irLine}:${position?.column ?? 0}`),
    countsOf: profile && ((file) => profile.get(loaded.pathOf(file))),
    onDone: (fn) => {
      releaseBody(fn);
      loaded.throwIfCancelled();
    },
  });
}

function knownLoop(loop: AdvisedLoop): KnownLoop {
  const constant = Number(loop.tripCount ?? Number.NaN);
  const isLeft = loop.directive === undefined && loop.plan?.change.kind === "not-worthwhile";
  const symbolic = loop.tripCount === null ? "open" : "counted";
  return {
    key: rankingKey(loop),
    status: isLeft ? "sequential" : STATUS_OF[loop.verdict],
    trips: Number.isNaN(constant) ? symbolic : constant,
  };
}
