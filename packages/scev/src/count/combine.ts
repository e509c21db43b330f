import type { Prover } from "../reason/prover";
import type { Count, Counts, Outcome } from "./exit";
import { least, leastConstant } from "./limit";

/** Tests in the order in which they are made, of which the first to fail ends the loop. */
export function firstOf(entry: Prover, outcomes: readonly Outcome[]): Outcome {
  const tests = outcomes.filter((outcome) => outcome !== "never");
  if (tests.length <= 1) return tests[0] ?? "never";
  const symbolicMax = leastCount(
    entry,
    tests.flatMap((test) => test.symbolicMax ?? []),
  );
  const constantMax = leastConstant(tests.map((test) => test.constantMax));
  const isExact = constantMax === 0n || tests.every(({ exact }) => exact !== undefined);
  return { exact: isExact ? symbolicMax : undefined, symbolicMax, constantMax };
}

/** Tests that end the loop only if all fail in the same iteration. */
export function togetherOf(outcomes: readonly Outcome[]): Outcome {
  if (outcomes.includes("never")) return "never";
  const [first, ...others] = outcomes as Counts[];
  const count = first!.exact?.integer;
  return count !== undefined && others.every(({ exact }) => exact?.integer === count) ? first! : {};
}

function leastCount(entry: Prover, counts: readonly Count[]): Count | undefined {
  if (counts.length <= 1) return counts[0];
  const integer = least(
    entry,
    counts.map((count) => count.integer),
  );
  const { context } = integer;
  const width = Math.max(...counts.map(({ expression }) => expression.width));
  const needsProgress = counts.some((count) => count.needsProgress);
  if (!Number.isFinite(width)) return { integer, expression: integer, needsProgress };
  // A later count may be poison when an earlier one is 0, so none before the deciding one may be dropped.
  const decisive = counts.findIndex((count) => count.integer === integer);
  const kept = decisive < 0 ? counts : counts.slice(0, decisive + 1);
  const expression =
    integer.kind === "constant"
      ? context.constant(integer.value, width)
      : context.extremum("umin_seq", ...kept.map((count) => context.zeroExtend(count.expression, width)));
  return { integer, expression, needsProgress };
}
