import { abs, type Budget, type Undecided } from "@x/base";
import { findPoint, type Constraint as LinearConstraint } from "@x/presburger";
import type { Branch } from "./branch";
import { type Cell, type Constraint, type Reasons, toValue } from "./cells";

/** Bounds up to this are stated at once. Those of wide types wait until a point breaks them, as few do. */
const SMALL_BOUND = 1n << 16n;

/** Single moves that are tried before the integer solver is asked, and the furthest from 0 that one goes. */
const MAX_MOVES = 12;
const MAX_MOVE = 2 ** 40;
const SHORT_MOVE = 16;

/** Chooses the values of a branch's active cells. */
export class Placer {
  constructor(readonly branch: Branch) {}

  /**
   * Moves the point until it satisfies these constraints, as it does all the others. If a value then breaks a bound,
   * that bound is assumed, and the branch is unsettled again.
   */
  satisfy(suspects: readonly Constraint[], budget: Budget): Undecided | undefined {
    const broken: Constraint[] = [];
    for (let k = 0; k < suspects.length; k++)
      if (!this.#holds(suspects[k]!) && !broken.includes(suspects[k]!)) broken.push(suspects[k]!);
    const moved = this.branch.tick();
    for (let k = 0, moves = 0; k < broken.length && this.branch.conflict === undefined; k++) {
      const constraint = broken[k]!;
      if (this.#holds(constraint) || (moves++ < MAX_MOVES && this.#nudge(constraint, moved, broken)))
        continue;
      const undecided = this.#solve(constraint, budget);
      if (undecided !== undefined) return undecided;
    }
    return undefined;
  }

  #holds({ kind, line }: Constraint): boolean {
    const value = this.branch.point.of(line);
    return kind === "zero" ? value === 0 : value >= 0;
  }

  /**
   * Satisfies a constraint by moving one cell that has not moved yet, within its bounds: the one that breaks the
   * fewest others, and of those the one that ends nearest to 0. What it breaks joins `broken`.
   */
  #nudge({ kind, line }: Constraint, moved: number, broken: Constraint[]): boolean {
    const gap = this.branch.point.of(line);
    if (!line.isModest || typeof gap !== "number") return false;
    let best: Cell | undefined;
    let bestValue = 0;
    let bestCost = Infinity;
    for (let k = 0; k < line.cells.length; k++) {
      const cell = line.cells[k]!;
      const old = cell.value;
      const steps = -gap / line.coefficients[k]!;
      if (cell.stamp === moved || typeof old !== "number" || (kind === "zero" && steps % 1 !== 0)) continue;
      const value = old + (steps > 0 ? Math.ceil(steps) : Math.floor(steps));
      if (value < cell.low || value > cell.high || Math.abs(value) > MAX_MOVE || Math.abs(gap) > MAX_MOVE)
        continue;
      // Only an address or a quotient goes far: a large count makes a poor example.
      const isCount = cell.kind === "counter" || (cell.kind === "symbol" && cell.high < Infinity);
      if (isCount && Math.abs(value - old) > SHORT_MOVE) continue;
      let cost = value < 0 ? 0.5 - value : value;
      cell.value = value;
      for (let c = 0; c < cell.constraints.length; c++)
        if (!this.#holds(cell.constraints[c]!)) cost += 4 * MAX_MOVE;
      cell.value = old;
      if (cost >= bestCost) continue;
      best = cell;
      bestValue = value;
      bestCost = cost;
    }
    if (best === undefined) return false;
    this.branch.save(best);
    best.value = bestValue;
    best.stamp = moved;
    for (let c = 0; c < best.constraints.length; c++)
      if (!this.#holds(best.constraints[c]!)) broken.push(best.constraints[c]!);
    return true;
  }

  /** Solves all that is connected to a constraint, through cells that its bounds have not fixed. */
  #solve(first: Constraint, budget: Budget): Undecided | undefined {
    const { branch } = this;
    const visited = branch.tick();
    const connected = [first];
    const bounds: LinearConstraint[] = [];
    const free: Cell[] = [];
    let reasons: Reasons = 0;
    first.stamp = visited;
    for (let c = 0; c < connected.length; c++) {
      const { cells } = connected[c]!.line;
      reasons |= connected[c]!.reasons;
      for (let k = 0; k < cells.length; k++) {
        const cell = cells[k]!;
        if (cell.stamp === visited) continue;
        cell.stamp = visited;
        if (cell.low === cell.high) {
          reasons |= cell.lowReasons | cell.highReasons;
          bounds.push({ kind: "zero", form: cell.variable.self.minus(BigInt(cell.low)) });
          continue;
        }
        free.push(cell);
        cell.smallBounds ??= smallBounds(cell);
        for (let b = 0; b < cell.smallBounds.length; b++) bounds.push(cell.smallBounds[b]!);
        for (let n = 0; n < cell.constraints.length; n++) {
          const next = cell.constraints[n]!;
          if (next.stamp !== visited) connected.push(next);
          next.stamp = visited;
        }
      }
    }
    budget.spend(connected.length + bounds.length);
    const result = findPoint((connected as LinearConstraint[]).concat(bounds), budget);
    if (result.kind === "unknown") return result;
    if (result.kind === "empty") branch.conflict = reasons;
    else
      for (let k = 0; k < free.length; k++) this.#move(free[k]!, result.point.get(free[k]!.variable.name)!);
    return undefined;
  }

  #move(cell: Cell, value: bigint): void {
    const { branch } = this;
    const { min, max } = cell.variable.range;
    branch.save(cell);
    cell.value = toValue(value);
    if (min !== undefined && value < min) branch.assume(branch.cells.bound(cell, 1n, min), 0);
    else if (max !== undefined && value > max) branch.assume(branch.cells.bound(cell, -1n, max), 0);
    else if (cell.value < cell.low)
      branch.assume(branch.cells.bound(cell, 1n, BigInt(cell.low)), cell.lowReasons);
    else if (cell.value > cell.high)
      branch.assume(branch.cells.bound(cell, -1n, BigInt(cell.high)), cell.highReasons);
  }
}

function smallBounds({ variable: { self, range } }: Cell): LinearConstraint[] {
  const bounds: LinearConstraint[] = [];
  if (range.min !== undefined && abs(range.min) <= SMALL_BOUND)
    bounds.push({ kind: "nonnegative", form: self.minus(range.min) });
  if (range.max !== undefined && abs(range.max) <= SMALL_BOUND)
    bounds.push({ kind: "nonnegative", form: self.negated().plus(range.max) });
  return bounds;
}
