import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import type { Model, ModelAccess, ModelDependences } from "@x/polyhedral-validate";
import { Relation } from "@x/presburger";
import { runPeer } from "../../peers";

function questionOf({ statements }: Model, { memory, value }: ModelDependences): string {
  const union = (relations: readonly Relation[]) => Relation.empty().union(...relations);
  const accesses = (test: (access: ModelAccess) => boolean) =>
    union(statements.flatMap((statement) => statement.accesses.filter(test).map(({ relation }) => relation)));
  return [
    union(statements.map(({ schedule, domain }) => schedule.intersectDomain(domain))),
    accesses(({ kind }) => kind === "read"),
    accesses(({ kind, isCertain }) => kind === "write" && isCertain),
    accesses(({ kind, isCertain }) => kind === "write" && !isCertain),
    ...[memory, value].flatMap(({ flow, anti, output }) => [flow, anti, output]),
  ].join("\t");
}

/**
 * Has isl read each model and compute its six dependence relations. A reply has a `y` for each that equals ours.
 * Undefined without a C compiler and isl.
 */
export function askIsl(models: readonly (readonly [Model, ModelDependences])[]): string[] | undefined {
  const folder = mkdtempSync(join(tmpdir(), "loopscope-scops-"));
  try {
    const [driver, source] = [join(folder, "driver"), fileURLToPath(new URL("driver.c", import.meta.url))];
    if (!runPeer("cc", ["-O1", source, "-lisl", "-o", driver]).ok) return undefined;
    return runPeer(driver, [], models.map((pair) => `${questionOf(...pair)}\n`).join("")).stdout.split("\n");
  } finally {
    rmSync(folder, { recursive: true });
  }
}
