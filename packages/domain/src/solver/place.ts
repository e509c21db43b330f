import type { Budget } from "@x/base";
import { LabelledSystem } from "@x/presburger";
import type { Branch } from "./branch";
import { type Cell, type Constraint, MODEST, SMALL_BOUND, toValue, type Value } from "./cells";
import { Limits } from "./limits";

/** Single moves that are tried before the integer solver is asked, and the furthest from 0 that one goes. */
const MAX_MOVES = 12;
const MAX_MOVE = 2 ** 40;
const SHORT_MOVE = 16;
/** What a move costs for each constraint that it breaks: more than any distance. */
const BREAKING = 4 * MAX_MOVE;

/** For making a solution small. They are few, since most points are only a step on the way. */
const POLISHING_STEPS = 1000;

/** Chooses the values of a branch's active cells. */
export class Placer {
  constructor(readonly branch: Branch) {}

  /** Moves the point until it satisfies these constraints, as it does all the others and the bounds. */
  satisfy(suspects: readonly Constraint[], budget: Budget): void {
    const broken: Constraint[] = [];
    for (let k = 0; k < suspects.length; k++)
      if (!this.#holds(suspects[k]!) && !broken.includes(suspects[k]!)) broken.push(suspects[k]!);
    const moved = this.branch.tick();
    for (let k = 0, moves = 0; k < broken.length && this.branch.conflict === undefined; k++) {
      const constraint = broken[k]!;
      if (this.#holds(constraint) || (moves++ < MAX_MOVES && this.#nudge(constraint, moved, broken)))
        continue;
      if (!this.#isRefuted(constraint)) this.#solve(constraint, budget);
    }
  }

  /** Sets the branch's conflict if a parallel constraint leaves no room for this one. */
  #isRefuted({ kind, line, reasons }: Constraint): boolean {
    const limits = new Limits();
    if (limits.of(line, 1) >= 0 && (kind !== "zero" || limits.of(line, -1) >= 0)) return false;
    this.branch.conflict = reasons | limits.reasons;
    return true;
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
      for (let c = 0; c < cell.constraints.length && cost < bestCost; c++)
        if (!this.#holds(cell.constraints[c]!)) cost += BREAKING;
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
    for (let c = 0; c < best.constraints.length && bestCost >= BREAKING; c++)
      if (!this.#holds(best.constraints[c]!)) broken.push(best.constraints[c]!);
    return true;
  }

  /** Solves all that is connected to a constraint, through cells that its bounds have not fixed. */
  #solve(first: Constraint, budget: Budget): void {
    const { branch } = this;
    const visited = branch.tick();
    const connected = [first];
    const free: Cell[] = [];
    const system = new LabelledSystem();
    first.stamp = visited;
    for (let c = 0; c < connected.length; c++) {
      const { kind, line } = connected[c]!;
      let { reasons } = connected[c]!;
      const variables: number[] = [];
      const coefficients: Value[] = [];
      for (let k = 0; k < line.cells.length; k++) {
        const cell = line.cells[k]!;
        if (cell.low === cell.high) {
          reasons |= cell.lowReasons | cell.highReasons;
          continue;
        }
        if (cell.stamp !== visited) {
          cell.stamp = visited;
          branch.save(cell);
          cell.value = 0;
          cell.column = free.push(cell) - 1;
          gather(cell, visited, connected, system);
        }
        variables.push(cell.column);
        coefficients.push(
          line.isModest ? line.coefficients[k]! : toValue(line.form.monomials[k]!.coefficient),
        );
      }
      // With the free cells at 0, the line's value is what the others add up to.
      system.add(kind, variables, coefficients, branch.point.of(line), reasons);
    }
    budget.spend(connected.length + free.length);
    this.#move(free, system, budget);
  }

  /** Moves the cells to a solution. Bounds that it would break are added to the system first. */
  #move(free: readonly Cell[], system: LabelledSystem, budget: Budget): void {
    for (let isInside = false; !isInside; ) {
      const values = system.solve(budget, this.branch.prefersSmall ? POLISHING_STEPS : 0);
      if (typeof values === "number") {
        this.branch.conflict = values;
        return;
      }
      isInside = true;
      for (let k = 0; k < free.length; k++) {
        const cell = free[k]!;
        const value = values[k] ?? 0;
        cell.value = value;
        const isLow = value < (boundOf(cell, 1) ?? value);
        if (!isLow && value <= (boundOf(cell, -1) ?? value)) continue;
        if (isLow) cell.needsLow = true;
        else cell.needsHigh = true;
        addBound(system, cell, isLow ? 1 : -1);
        isInside = false;
      }
    }
  }
}

/** Adds a cell's near bounds to the system, and its constraints to `connected`. */
function gather(cell: Cell, visited: number, connected: Constraint[], system: LabelledSystem): void {
  for (let n = 0; n < cell.constraints.length; n++) {
    const next = cell.constraints[n]!;
    if (next.stamp !== visited) connected.push(next);
    next.stamp = visited;
  }
  if (cell.needsLow || cell.low > -SMALL_BOUND) addBound(system, cell, 1);
  if (cell.needsHigh || cell.high < SMALL_BOUND) addBound(system, cell, -1);
}

/** The cell's lower (side 1) or upper (side −1) bound. The end of a wide type is too large for `low` and `high`. */
function boundOf({ low, high, variable: { range } }: Cell, side: number): Value | undefined {
  const bound = side > 0 ? low : high;
  if (Math.abs(bound) < MODEST) return bound;
  const end = side > 0 ? range.min : range.max;
  if (end !== undefined && (side > 0 ? end > bound : end < bound)) return toValue(end);
  return Number.isFinite(bound) ? bound : undefined;
}

function addBound(system: LabelledSystem, cell: Cell, side: number): void {
  const bound = boundOf(cell, side);
  if (bound !== undefined)
    system.addBound(cell.column, side, bound, side > 0 ? cell.lowReasons : cell.highReasons);
}
