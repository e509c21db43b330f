// Compares the report on one run of a loop with what its iterations touched.
import { entryOf } from "@x/base";
import type { LoopClaim } from "../oracle/claims";
import type { Input, Run, Touch, Trace } from "./enumerate";
import { evaluateFortran } from "./expressions";
import { BOUND, EXTENT } from "./print";

/** A loop's report, as far as this reads it. */
export interface FortranClaim extends LoopClaim {
  readonly inductions: readonly { readonly variable: string; readonly step: string | null }[];
}

/** The touches of one location, by iteration. */
type History = Map<number, Touch[]>;

function historiesOf({ touches }: Trace, { marks }: Run): Map<string, History> {
  const histories = new Map<string, History>();
  for (let k = 0; k + 1 < marks.length; k++)
    for (const touch of touches.slice(marks[k], marks[k + 1]))
      entryOf(
        entryOf(histories, touch.location, () => new Map()),
        k,
        () => [],
      ).push(touch);
  return histories;
}

/** The array or the scalar in `g%a(1:n, j)`. */
function nameIn(variable: string): string {
  return /^(?:g%)?(\w*)/.exec(variable)![1]!;
}

/** What a run shows: whether anything but the scalars that the report accounts for ties its iterations, and any fault. */
export function auditRun(
  claim: FortranClaim,
  trace: Trace,
  run: Run,
  input: Input,
): { isTied: boolean; fault?: string } {
  const lookUp = (name: string): number => {
    const value = name.startsWith("size(")
      ? EXTENT
      : name.startsWith("lbound(")
        ? -BOUND
        : name === "bound"
          ? BOUND
          : run.scalars.get(name);
    if (value === undefined) throw new Error(`${name} has no value before line ${claim.line}`);
    return value;
  };
  const count = run.marks.length - 1;
  const after = trace.touches.slice(run.marks.at(-1));
  const isReadAfter = (location: string): boolean =>
    after.find((each) => each.location === location)?.writes === false;
  let isTied = run.leavesOnData;
  let fault = run.leavesOnData ? "it leaves on data" : undefined;
  for (const [location, history] of historiesOf(trace, run)) {
    const all = [...history.values()].flat();
    const { name } = all[0]!.variable;
    if (!all.some(({ writes }) => writes) || claim.inductions.some(({ variable }) => variable === name))
      continue;
    const isExposed = [...history.values()].some(([first]) => !first!.writes);
    if (claim.private.includes(name)) {
      if (isExposed || isReadAfter(location)) fault = `${name} is not private`;
      continue;
    }
    if (history.size < 2) continue;
    isTied = true;
    const frees = claim.requires.some((each) => {
      if (each.kind === "check" || each.kind === "fact" || nameIn(each.variable) !== name) return false;
      if (each.kind === "reduction") return all.every(({ update }) => update === each.operator);
      const keepsLast = all[0]!.variable.kind === "scalar" || history.has(count - 1);
      return !isExposed && (each.last ? keepsLast : !isReadAfter(location));
    });
    if (!frees) fault = `iterations ${[...history.keys()].slice(0, 2).join(" and ")} meet at ${location}`;
  }
  const isPromised =
    (claim.verdict === "parallel" || claim.verdict === "conditional") &&
    claim.requires.every((each) =>
      each.kind === "check"
        ? evaluateFortran(each.expression, lookUp)
        : each.kind !== "fact" || (input.overlap === undefined && each.fact.startsWith("distinct")),
    );
  if (isPromised && fault !== undefined) return { isTied, fault };
  const expected = claim.tripCount === null ? count : evaluateFortran(claim.tripCount, lookUp);
  return expected === count ? { isTied } : { isTied, fault: `it ran ${count} times, not ${claim.tripCount}` };
}
