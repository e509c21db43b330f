import { readdirSync, readFileSync } from "node:fs";
import { basename, join } from "node:path";
import type { DirectiveCheck } from "@x/loop-report";
import { parseDirective } from "@x/openmp";
import { reportOn } from "../command";
import { requireAll, type Suite } from "../suite";

interface Program {
  readonly name: string;
  readonly isRacy: boolean;
  /** Whether its only directives are `parallel for` and `simd`. */
  readonly isInScope: boolean;
  readonly checks: readonly DirectiveCheck[];
}

const hasFinding = ({ checks }: Program) => checks.some(({ status }) => status === "race");
const isCalledSafe = ({ checks }: Program) =>
  checks.length > 0 && checks.every(({ status }) => status === "safe");

function usesOnlyLoopDirectives(file: string): boolean {
  const directives = readFileSync(file, "utf8")
    .split("\n")
    .flatMap((line) => parseDirective(line) ?? []);
  return (
    directives.length > 0 &&
    directives.every(({ name }) => /^(parallel for|parallel for simd|simd)$/.test(name))
  );
}

function list(title: string, programs: readonly Program[]): void {
  for (const { name, checks } of programs) {
    const worst =
      checks.find(({ status }) => status === "race") ?? checks.find(({ status }) => status !== "safe");
    console.log(`${title}: ${name}: ${worst === undefined ? "no finding" : worst.findings[0]!.message}`);
  }
}

/** DataRaceBench's file names end in `yes` for a program with a race, and in `no` for one without. */
export const suite: Suite = {
  name: "Races in DataRaceBench's C programs",
  async run({ dataracebench }) {
    if (dataracebench === undefined) return { kind: "skipped", reason: "needs --dataracebench" };
    const folder = join(dataracebench, "micro-benchmarks");
    const files = readdirSync(folder)
      .filter((name) => /-(yes|no)\.c$/.test(name))
      .map((name) => join(folder, name))
      .filter((file) => /pragma\s+omp\s+(parallel\s+for|simd)/.test(readFileSync(file, "utf8")));
    const loops = reportOn(files, ["-fopenmp"]).flatMap((fn) => fn.loops);
    const programs = files.map((file) => ({
      name: basename(file),
      isRacy: file.endsWith("-yes.c"),
      isInScope: usesOnlyLoopDirectives(file),
      checks: loops.flatMap((loop) => (basename(loop.file) === basename(file) ? (loop.directive ?? []) : [])),
    }));
    const racy = programs.filter(({ isRacy, isInScope }) => isRacy && isInScope);
    const clean = programs.filter(({ isRacy, isInScope }) => !isRacy && isInScope);
    const falseAlarms = programs.filter((program) => !program.isRacy && hasFinding(program));
    const found = racy.filter(hasFinding);

    list("FALSE ALARM", falseAlarms);
    list("CALLED SAFE", racy.filter(isCalledSafe));
    list(
      "missed",
      racy.filter((program) => !hasFinding(program)),
    );
    list(
      "not proved safe",
      clean.filter((program) => !isCalledSafe(program)),
    );
    console.log(
      `racy: ${found.length} of ${racy.length} have a finding, ${racy.filter(isCalledSafe).length} are called safe`,
    );
    console.log(
      `race-free: ${clean.filter(hasFinding).length} of ${clean.length} have a finding, ${clean.filter(isCalledSafe).length} are proved safe`,
    );
    console.log(
      `with other directives too: ${programs.length - racy.length - clean.length} programs, checked for false alarms`,
    );
    return requireAll({
      "no race-free program has a finding": falseAlarms.length === 0,
      "no racy program is called safe": !racy.some(isCalledSafe),
      "70% of the racy programs have a finding": racy.length > 0 && found.length >= 0.7 * racy.length,
    });
  },
};
