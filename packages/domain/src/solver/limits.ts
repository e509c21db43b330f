import { type Cell, type Clause, type Line, MODEST, type Reasons } from "./cells";

/** An upper bound on coefficient · cell, from the cell's bounds. It is infinite, or at most `MODEST` in size. */
export function termLimit(coefficient: number, cell: Cell): number {
  const limit = coefficient * (coefficient > 0 ? cell.high : cell.low);
  return limit > MODEST ? Infinity : Math.max(limit, -MODEST);
}

/** 1 if the linear parts are equal, −1 if they are opposite, and otherwise 0. Precondition: both are modest and as long. */
function alignment(a: Line, b: Line): number {
  const sign = a.coefficients[0] === b.coefficients[0] ? 1 : -1;
  for (let k = 0; k < a.cells.length; k++)
    if (a.cells[k] !== b.cells[k] || a.coefficients[k] !== sign * b.coefficients[k]!) return 0;
  return sign;
}

/** What the bounds of the cells show without a search. Each answer leaves what it rests on in `reasons`. */
export class Limits {
  reasons: Reasons = 0;

  /** An upper bound on sign · line: from its cells' bounds, or from a constraint that is parallel to it. */
  of(line: Line, sign: number): number {
    const { cells, coefficients } = line;
    this.reasons = 0;
    if (!line.isModest) return Infinity;
    let limit = sign * line.constant;
    for (let k = 0; k < cells.length; k++) {
      const cell = cells[k]!;
      const coefficient = sign * coefficients[k]!;
      limit += termLimit(coefficient, cell);
      this.reasons |= coefficient > 0 ? cell.highReasons : cell.lowReasons;
    }
    if (cells.length < 2) return limit;
    const { constraints } = cells[0]!;
    for (let c = 0; c < constraints.length; c++) {
      const { kind, line: other, reasons } = constraints[c]!;
      const side = other.isModest && other.cells.length === cells.length ? sign * alignment(line, other) : 0;
      if (side === 0 || (side > 0 && kind !== "zero")) continue;
      const bound = sign * line.constant - side * other.constant;
      if (bound >= limit) continue;
      limit = bound;
      this.reasons = reasons;
    }
    return limit;
  }

  /** Whether the clause is false wherever the bounds hold. Only the parts that have been converted are looked at. */
  refutes(clause: Clause): boolean {
    const { kind, line, parts } = clause;
    if (line !== undefined) {
      const highest = this.of(line, 1);
      if (kind !== "nonzero") return highest < 0 || (kind === "zero" && this.of(line, -1) < 0);
      const { reasons } = this;
      if (highest > 0 || this.of(line, -1) > 0) return false;
      this.reasons |= reasons;
      return true;
    }
    let reasons = 0;
    for (let k = 0; k < parts.length; k++) {
      if (this.refutes(parts[k]!) === (kind === "all")) return kind === "all";
      reasons |= this.reasons;
    }
    this.reasons = reasons;
    return kind === "any" && parts.length === clause.count;
  }
}
