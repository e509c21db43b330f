import type { Block, Loop as IrLoop } from "@x/ir";
import { firstOf, togetherOf } from "../count/combine";
import { type Counts, type Outcome, solveComparison } from "../count/exit";
import { type Guarantees, NO_GUARANTEES } from "../count/limit";
import { type Expr, isInvariant, UNBOUNDED } from "../expression";
import { type Predicate, withOtherSign } from "../reason/predicate";
import { Prover } from "../reason/prover";
import { contains } from "../traverse";
import type { Analysis } from "./analysis";
import { branchCondition, type Condition, type Test } from "./conditions";
import { countByRunning } from "./exhaustive";
import { guaranteesOf } from "./progress";
import { boundByShifts } from "./shifts";

/** The counts of one exit: when it would be taken if the loop had no other. */
export interface ExitCounts extends Counts {
  /** The block in the loop that branches out of it. */
  readonly block: Block;
}

/** The counts of a loop, and of each block that leaves it. */
export interface LoopCounts extends Counts {
  /** Those that run in every iteration come first, in the order in which they run. */
  readonly exits: readonly ExitCounts[];
}

/** Exits past this many get no count. The loop then has a maximum at best. */
const MAX_EXITS = 32;

export function backedgeCounts(analysis: Analysis, loop: IrLoop): LoopCounts {
  const { code } = analysis;
  const exits = loop.exiting
    .map((block) => ({
      block,
      stay: branchCondition(code, block, (successor) => loop.contains(successor)),
      isRegular: loop.latches.every((latch) => code.dominators.dominates(block, latch)),
    }))
    .sort((a, b) => Number(b.isRegular) - Number(a.isRegular));
  const isDead = ({ stay }: (typeof exits)[number]): boolean =>
    stay?.kind === "all" && stay.parts.length === 0;
  const guarantees =
    exits.filter((exit) => !isDead(exit)).length === 1 ? guaranteesOf(analysis, loop) : NO_GUARANTEES;

  const outcomes = exits.map((exit, index): Outcome => {
    if (isDead(exit)) return "never";
    if (!exit.isRegular || exit.stay === undefined || index >= MAX_EXITS) return {};
    return solveCondition(analysis, loop, exit.block, exit.stay, guarantees, true);
  });
  const whole =
    outcomes.length === 1 ? outcomes[0]! : firstOf(entryProver(analysis, loop, outcomes), outcomes);
  const known = (outcome: Outcome): Counts => (outcome === "never" ? {} : outcome);
  return { ...known(whole), exits: exits.map(({ block }, index) => ({ ...known(outcomes[index]!), block })) };
}

function entryProver(analysis: Analysis, loop: IrLoop, outcomes: readonly Outcome[]): Prover {
  const hasCounts = outcomes.some((outcome) => outcome !== "never" && outcome.symbolicMax !== undefined);
  return new Prover((hasCounts ? analysis.guards.onEntry(loop.header) : analysis.everywhere).premises);
}

/** The loop goes on at `block` while `stay` holds. */
function solveCondition(
  analysis: Analysis,
  loop: IrLoop,
  block: Block,
  stay: Condition,
  guarantees: Guarantees,
  isAlwaysTested: boolean,
): Outcome {
  const fixedCount = (count: bigint, width: number, isExact: boolean): Counts => {
    const { context } = analysis;
    const expression = context.constant(count, Math.max(width, count.toString(2).length));
    const symbolicMax = { integer: context.constant(count, UNBOUNDED), expression, needsProgress: false };
    return { exact: isExact ? symbolicMax : undefined, symbolicMax, constantMax: count };
  };
  let outcome: Outcome;
  if (stay.kind === "test") {
    outcome = solveTest(analysis, loop, block, stay, guarantees, isAlwaysTested);
  } else if (stay.parts.length === 0) {
    return stay.kind === "all" ? "never" : fixedCount(0n, 1, true);
  } else {
    const isAll = stay.kind === "all";
    const parts = stay.parts.map((part) =>
      solveCondition(analysis, loop, block, part, NO_GUARANTEES, isAlwaysTested && isAll),
    );
    outcome = isAll ? firstOf(entryProver(analysis, loop, parts), parts) : togetherOf(parts);
  }
  if (outcome === "never" || outcome.exact !== undefined) return outcome;
  const counted = countByRunning(analysis, loop, stay);
  if (counted !== undefined) return fixedCount(counted, 32, true);
  const bound = stay.kind === "test" ? boundByShifts(analysis, loop, stay) : undefined;
  return bound === undefined ? outcome : fixedCount(bound, 32, false);
}

function solveTest(
  analysis: Analysis,
  irLoop: IrLoop,
  block: Block,
  test: Test,
  guarantees: Guarantees,
  isAlwaysTested: boolean,
): Outcome {
  const [left, right] = [analysis.operand(test.left, block), analysis.operand(test.right, block)];
  const loop = analysis.symbols.loopOf(irLoop);
  // Most tests in systems code look only at data. They are not worth gathering the guards for.
  const isCounted = (expr: Expr): boolean =>
    contains(expr, (node) => node.kind === "recurrence" && node.loop === loop);
  const isFixed = isInvariant(left.expr, loop) && isInvariant(right.expr, loop);
  if (!isFixed && left.expr !== right.expr && !isCounted(left.expr) && !isCounted(right.expr)) return {};

  const { premises } = analysis.guards.onEntry(irLoop.header);
  const solve = (predicate: Predicate): Outcome =>
    solveComparison(loop, { predicate, left, right }, premises, guarantees, isAlwaysTested);
  const outcome = solve(test.predicate);
  const isOpen = outcome !== "never" && outcome.exact === undefined;
  const other: Outcome = test.sameSign && isOpen ? solve(withOtherSign(test.predicate)) : {};
  return other === "never" || other.exact !== undefined ? other : outcome;
}
