import type { Budget } from "@x/base";
import {
  type Cell,
  type Cells,
  type Clause,
  type Constraint,
  type Line,
  MODEST,
  type Reasons,
  type Value,
} from "./cells";
import { termLimit } from "./limits";
import { Placer } from "./place";
import { Point } from "./point";

/** A disjunction that has been assumed, and not yet split. */
export interface Open {
  readonly clause: Clause;
  readonly reasons: Reasons;
}

/** A state to return to. */
export interface Mark {
  readonly saved: number;
  readonly active: number;
  readonly constraints: number;
  readonly open: readonly Open[];
}

interface Saved {
  readonly cell: Cell;
  readonly value: Value;
  readonly low: number;
  readonly high: number;
  readonly lowReasons: Reasons;
  readonly highReasons: Reasons;
  readonly lemmas: number;
  readonly envelopes: number;
}

const START: Mark = { saved: 0, active: 0, constraints: 0, open: [] };

/** Bounds can chase each other for ever, as in x < y < x. So each new constraint pays for this many visits. */
const VISITS = 6;

/** A bound beyond this comes from the end of a type, and is not passed on unless the point is near it. */
const FAR = 2 ** 24;

/**
 * One case of a search: linear constraints with a point that satisfies them, the bounds that they imply, and
 * disjunctions that have not been split yet. It is changed in place, and taken back to a {@link Mark}.
 */
export class Branch {
  /** The cells that the constraints mention. */
  readonly active: Cell[] = [];
  readonly point: Point;
  open: Open[] = [];
  /** Whether to spend steps on keeping the point small. */
  prefersSmall = true;
  /** Set once the constraints are known to contradict each other. */
  conflict: Reasons | undefined = undefined;
  readonly #placer: Placer;
  readonly #constraints: Constraint[] = [];
  readonly #saved: Saved[] = [];
  /** Constraints that are new, or in which a bound has changed. Those that still wait have the stamp. */
  #queue: Constraint[] = [];
  #queueStamp = 0;
  #savedStamp = 0;
  #clock = 0;
  /** Whether a bound has been assumed since the branch was last settled. */
  #isChanged = false;

  constructor(readonly cells: Cells) {
    this.point = new Point(cells, this.active);
    this.#placer = new Placer(this);
    this.#savedStamp = this.tick();
    this.#queueStamp = this.tick();
  }

  /** Whether there is something new for {@link Branch.settle} to do. */
  get isUnsettled(): boolean {
    return this.#isChanged || this.#queue.length > 0 || this.conflict !== undefined;
  }

  /** A stamp that nothing has yet. */
  tick(): number {
    return ++this.#clock;
  }

  /** Precondition: the branch is settled. */
  mark(): Mark {
    this.#savedStamp = this.tick();
    return {
      saved: this.#saved.length,
      active: this.active.length,
      constraints: this.#constraints.length,
      open: this.open.slice(),
    };
  }

  undo(mark: Mark): void {
    while (this.#saved.length > mark.saved) {
      const { cell, value, low, high, lowReasons, highReasons, lemmas, envelopes } = this.#saved.pop()!;
      cell.value = value;
      cell.low = low;
      cell.high = high;
      cell.lowReasons = lowReasons;
      cell.highReasons = highReasons;
      cell.lemmas = lemmas;
      cell.envelopes = envelopes;
    }
    while (this.active.length > mark.active) this.active.pop()!.isActive = false;
    while (this.#constraints.length > mark.constraints) {
      const { cells } = this.#constraints.pop()!.line;
      for (let k = 0; k < cells.length; k++) cells[k]!.constraints.pop();
    }
    this.open = mark.open.slice();
    this.conflict = undefined;
    this.#queue = [];
    this.#queueStamp = this.tick();
    this.#savedStamp = this.tick();
  }

  /** Takes back everything that was assumed. */
  reset(): void {
    this.undo(START);
    this.point.refresh();
  }

  /** Like {@link Branch.reset}, but later searches start from the present point. Precondition: it is a solution. */
  resetToHere(): void {
    const start = this.active.map((cell) => ({ cell, value: this.point.valueOf(cell) }));
    this.reset();
    for (const { cell, value } of start) this.point.startAt(cell, value);
  }

  /** Must come before any change to a cell's value, bounds or count of lemmas. */
  save(cell: Cell): void {
    if (cell.savedStamp === this.#savedStamp) return;
    cell.savedStamp = this.#savedStamp;
    const { value, low, high, lowReasons, highReasons, lemmas, envelopes } = cell;
    this.#saved.push({ cell, value, low, high, lowReasons, highReasons, lemmas, envelopes });
  }

  assume(clause: Clause, reasons: Reasons): void {
    const { kind, line } = clause;
    if (kind === "all")
      for (let k = 0; k < clause.count; k++) this.assume(this.cells.partOf(clause, k), reasons);
    else if (kind === "any" || kind === "nonzero") this.open.push({ clause, reasons });
    else if (line!.cells.length === 1 && line!.isModest) {
      this.#bound(line!, 1, reasons);
      if (kind === "zero") this.#bound(line!, -1, reasons);
    } else {
      const { cells } = line!;
      const constraint = { kind, line: line!, reasons, stamp: this.#queueStamp };
      this.#constraints.push(constraint);
      this.#queue.push(constraint);
      for (let k = 0; k < cells.length; k++) cells[k]!.constraints.push(constraint);
      for (let k = 0; k < cells.length; k++) if (!cells[k]!.isActive) this.activate(cells[k]!);
    }
  }

  /** Moves the point until it satisfies all constraints, or sets `conflict` if there is no such point. */
  settle(budget: Budget): void {
    const queue = this.#queue;
    this.#isChanged = false;
    if (queue.length === 0) return;
    const visits = VISITS * queue.length + this.#constraints.length;
    for (let k = 0; k < queue.length && k < visits && this.conflict === undefined; k++) {
      const constraint = queue[k]!;
      // Rounding one bound of an equation may tighten the others again.
      if (constraint.kind === "zero" && !constraint.line.isUnit) constraint.stamp = 0;
      this.#propagate(constraint, 1);
      if (constraint.kind === "zero") this.#propagate(constraint, -1);
      if (constraint.kind !== "zero" || constraint.line.isUnit) constraint.stamp = 0;
    }
    if (this.conflict !== undefined) return;
    budget.spend(queue.length >> 1);
    this.#queue = [];
    this.#queueStamp = this.tick();
    this.#placer.satisfy(queue, budget);
  }

  /** Lets the search choose the cell's value. Precondition: it is not active. */
  activate(cell: Cell): void {
    cell.isActive = true;
    this.active.push(cell);
    if (cell.kind === "floor") this.assume(this.cells.axiomOf(cell), 0);
  }

  /** Assumes sign · line ≥ 0, for a line with one cell. */
  #bound({ cells, coefficients, constant }: Line, sign: number, reasons: Reasons): void {
    const cell = cells[0]!;
    const root = -constant / coefficients[0]! + 0;
    this.#isChanged = true;
    if (!cell.isActive) this.activate(cell);
    if (this.conflict !== undefined) return;
    if (sign * coefficients[0]! > 0) {
      if (root > cell.low) this.#tighten(cell, true, Math.ceil(root) + 0, reasons);
    } else if (root < cell.high) this.#tighten(cell, false, Math.floor(root), reasons);
  }

  /** From sign · line ≥ 0, each term is at least the negative of the most that the others can give. */
  #propagate({ line, reasons }: Constraint, sign: number): void {
    const { cells, coefficients } = line;
    if (!line.isModest) return;
    let most = sign * line.constant;
    let unbounded = -1;
    for (let k = 0; k < cells.length; k++) {
      const limit = termLimit(sign * coefficients[k]!, cells[k]!);
      if (limit !== Infinity) most += limit;
      else if (unbounded < 0) unbounded = k;
      else return;
    }
    for (let k = 0; k < cells.length && this.conflict === undefined; k++) {
      if (unbounded >= 0 && k !== unbounded) continue;
      const cell = cells[k]!;
      const coefficient = sign * coefficients[k]!;
      const others = unbounded >= 0 ? most : most - termLimit(coefficient, cell);
      // The quotient of integers this small is never rounded to an integer that it is not.
      const exact = coefficient > 0 ? Math.ceil(-others / coefficient) : Math.floor(others / -coefficient);
      // A larger bound could move the cell past an end of its range that `low` and `high` leave out.
      const bound = coefficient > 0 ? Math.min(exact, MODEST) : Math.max(exact, -MODEST);
      if (coefficient > 0 ? bound <= cell.low : bound >= cell.high) continue;
      const isFar = coefficient > 0 ? bound < -FAR && bound < cell.value : bound > FAR && bound > cell.value;
      if (isFar) continue;
      let why = reasons;
      for (let j = 0; j < cells.length; j++)
        if (j !== k) why |= sign * coefficients[j]! > 0 ? cells[j]!.highReasons : cells[j]!.lowReasons;
      this.#tighten(cell, coefficient > 0, bound + 0, why);
    }
  }

  #tighten(cell: Cell, isLower: boolean, bound: number, reasons: Reasons): void {
    this.save(cell);
    if (isLower) {
      cell.low = bound;
      cell.lowReasons = reasons;
    } else {
      cell.high = bound;
      cell.highReasons = reasons;
    }
    if (cell.low > cell.high) this.conflict = cell.lowReasons | cell.highReasons;
    if (isLower ? cell.value < bound : cell.value > bound) cell.value = bound;
    for (let k = 0; k < cell.constraints.length; k++) {
      const constraint = cell.constraints[k]!;
      if (constraint.stamp === this.#queueStamp) continue;
      constraint.stamp = this.#queueStamp;
      this.#queue.push(constraint);
    }
  }
}
