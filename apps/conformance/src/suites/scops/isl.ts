import type { Model, ModelAccess, ModelDependences } from "@x/polyhedral-validate";
import { Relation } from "@x/presburger";
import { runWithIsl } from "../../peers";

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
  const questions = models.map((pair) => `${questionOf(...pair)}\n`).join("");
  const run = runWithIsl(new URL("driver.c", import.meta.url), questions);
  if (run?.ok === false) throw new Error(`the isl driver stopped: ${run.stderr}`);
  return run?.stdout.split("\n");
}
