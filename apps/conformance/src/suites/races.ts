import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import type { RaceStatus, RegionReport } from "@x/loop-report";
import { analyze } from "../command";
import { requireAll, type Suite } from "../suite";

interface Program {
  readonly name: string;
  readonly isRacy: boolean;
  /** The region that decides its status. */
  readonly worst: RegionReport | undefined;
}

const WORST_FIRST: readonly RaceStatus[] = ["race", "unknown", "unproved", "safe"];

/** Analyses one program by itself. Undefined if its compiler rejects it. Those in C from PolyBench have a second file. */
function check(folder: string, name: string): Program | undefined {
  const file = join(folder, name);
  const utilities = join(folder, "utilities");
  const isFortran = /\.f95$/i.test(name);
  const others =
    !isFortran && readFileSync(file, "utf8").includes("polybench") ? [join(utilities, "polybench.c")] : [];
  const { stdout, stderr } = analyze([
    file,
    ...others,
    "--whole-program",
    "--output-format",
    "json",
    "--",
    `-I${utilities}`,
  ]);
  const { regions, errors } = JSON.parse(stdout || "{}") as { regions?: RegionReport[]; errors?: unknown[] };
  if (regions === undefined || errors?.length) {
    if (!isFortran || regions?.length) throw new Error(`analyze failed on ${name}:\n${stderr}`);
    console.log(`not compiled: ${name}: ${/error: .*/.exec(stderr)?.[0]}`);
    return undefined;
  }
  const [worst] = WORST_FIRST.flatMap((status) => regions.filter((region) => region.status === status));
  return { name, isRacy: /-yes\./.test(name), worst };
}

function list(title: string, programs: readonly Program[]): void {
  for (const { name, worst } of programs)
    console.log(`${title}: ${name}: ${worst?.findings[0]?.message ?? "no finding"}`);
}

/** Fortran programs whose names say the opposite of what they do. docs/conformance.md gives the reasons. */
const DISPUTED = /^DRB(061|073|095|143|167)-.*\.f95$/;

/** DataRaceBench's file names end in `yes` for a program with a race, and in `no` for one without. */
export const suite: Suite = {
  name: "Races in DataRaceBench's C, C++ and Fortran programs",
  async run({ dataracebench }) {
    if (dataracebench === undefined) return { kind: "skipped", reason: "needs --dataracebench" };
    const [c, fortran] = ["micro-benchmarks", "micro-benchmarks-fortran"].map((name) =>
      join(dataracebench, name),
    );
    return requireAll({ ...measure("C and C++", c!, 0.8), ...measure("Fortran", fortran!, 0.7) });
  },
};

/** @param share How many of the races must be found. */
function measure(language: string, folder: string, share: number): Record<string, boolean> {
  console.log(language);
  const all = readdirSync(folder)
    .filter((name) => /-(yes|no)\.(c|cpp|f95)$/i.test(name))
    .flatMap((name) => check(folder, name) ?? []);
  const programs = all.filter(({ name }) => !DISPUTED.test(name));
  for (const { name, worst } of all.filter((each) => !programs.includes(each)))
    console.log(`label disputed: ${name}: ${worst?.status}`);
  const having = (isRacy: boolean, ...statuses: RaceStatus[]) =>
    programs.filter((each) => each.isRacy === isRacy && statuses.includes(each.worst?.status ?? "unknown"));
  const [racy, clean] = [having(true, ...WORST_FIRST).length, having(false, ...WORST_FIRST).length];
  const [found, calledSafe] = [having(true, "race"), having(true, "safe")];
  const [proved, falseAlarms] = [having(false, "safe"), having(false, "race")];

  list("FALSE ALARM", falseAlarms);
  list("CALLED SAFE", calledSafe);
  list("missed", having(true, "unknown", "unproved"));
  list("not proved safe", having(false, "unknown", "unproved"));
  console.log(`racy: ${found.length} of ${racy} have a race, ${calledSafe.length} are called safe`);
  console.log(`race-free: ${falseAlarms.length} of ${clean} have a race, ${proved.length} are proved safe`);
  return {
    [`${language}: no race-free program has a race`]: falseAlarms.length === 0,
    [`${language}: no racy program is called safe`]: calledSafe.length === 0,
    [`${language}: ${100 * share}% of the races are found`]: racy > 0 && found.length >= share * racy,
    [`${language}: 70% of the race-free programs are proved safe`]: proved.length >= 0.7 * clean,
  };
}
