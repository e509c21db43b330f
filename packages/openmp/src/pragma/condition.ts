import type { LoopReport } from "@x/loop-report";
import type { CountedHeader } from "../source/header";
import { isName, outermost, wordsOf } from "../source/tokens";

/** All of a loop's checks as one expression, or `undefined` if it has none. */
export function conditionOf({ requires }: LoopReport): string | undefined {
  const checks = requires.flatMap((requirement) =>
    requirement.kind === "check" ? requirement.expression : [],
  );
  const isLoose = (check: string) =>
    checks.length > 1 && outermost(wordsOf(check)).some((word) => word === "||" || word === "?");
  return checks.map((check) => (isLoose(check) ? `(${check})` : check)).join(" && ") || undefined;
}

/**
 * Why the loop might go wrong under `if(condition)` when that is false. It then runs on one thread, but its copies
 * are still made, and its count is still taken in advance.
 */
export function flawOfIfClause(
  loop: LoopReport,
  header: CountedHeader | undefined,
  condition: string,
): string | undefined {
  for (const need of loop.requires) {
    if ("memory" in need && need.memory !== undefined)
      return `it would still redirect ${need.variable} to a copy`;
  }
  const tested = wordsOf(condition);
  const limits = [
    ...wordsOf(loop.tripCount ?? ""),
    ";",
    ...(header?.bound ?? []),
    ";",
    ...(header?.step ?? []),
  ];
  if (loop.dependences.some(({ kind }) => kind === "control") || testsAddressOf(limits, tested)) {
    return "the loop may then change its own bound";
  }
  if (header?.step.some((word) => isName(word) && tested.includes(word))) return "the step may then be 0";
  const mayWrap =
    tested.some(isNearPowerOfWord) && limits.some((word) => isName(word) && tested.includes(word));
  return mayWrap ? "the counter may then wrap around" : undefined;
}

/** Whether a condition compares the address of something that the limits read: `&n`, or `s` for `s->n`. */
function testsAddressOf(limits: readonly string[], tested: readonly string[]): boolean {
  if (tested.some((word, at) => tested[at - 1] === "&" && isName(word) && limits.includes(word))) return true;
  const pointers = limits.flatMap((word, at) => {
    const isUnaryStar = limits[at - 1] === "*" && !/[\w)\]]$/.test(limits[at - 2] ?? "");
    return isUnaryStar || /^(->|\[)$/.test(limits[at + 1] ?? "") ? word : [];
  });
  const isRead = (at: number) => /^(->|\[|\.)$/.test(tested[at + 1] ?? "");
  return tested.some((word, at) => pointers.includes(word) && !isRead(at));
}

/** A check against such a constant keeps a 32-bit or 64-bit value from wrapping. */
function isNearPowerOfWord(word: string): boolean {
  const digits = /^\d+/.exec(word)?.[0];
  return (
    digits !== undefined &&
    [32n, 64n].some((bits) => BigInt(digits) <= 1n << bits && BigInt(digits) > (1n << bits) - (1n << 20n))
  );
}
