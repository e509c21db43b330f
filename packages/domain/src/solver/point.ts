import { type Arithmetic, type Definition, operate } from "../variable";
import { type Cell, type Cells, type Clause, type Line, toValue, type Value } from "./cells";
import { Valuation } from "./valuation";

type Kind<K extends Definition["kind"]> = Extract<Definition, { kind: K }>;

/** A point, as the values of the cells that a search has moved. */
export interface Example {
  readonly cells: readonly Cell[];
  readonly values: readonly Value[];
}

/**
 * A value for every cell: the search's for the active ones, and otherwise what their definitions give. It is the
 * quick twin of {@link Valuation}, which it turns into once the search has ended.
 */
export class Point {
  #stamp = 0;
  #recomputes = false;
  readonly #applications: Cell[] = [];
  /** Symbols and counters that don't start nearest to 0. */
  readonly #displaced: Cell[] = [];

  constructor(
    readonly cells: Cells,
    readonly active: readonly Cell[],
  ) {}

  /**
   * Forgets what was derived, as it must whenever an active cell has moved.
   * @param recomputes Derives the active cells too, where they have a definition.
   * @returns Active applications that break congruence: each has the operands of its twin, and another value.
   */
  refresh(recomputes = false): [Cell, twin: Cell][] {
    this.#stamp++;
    this.#recomputes = recomputes;
    this.#applications.length = 0;
    const disagreements: [Cell, Cell][] = [];
    for (let k = 0; k < this.active.length; k++) {
      const cell = this.active[k]!;
      const twin = cell.siblings === undefined ? cell : this.#twinOf(cell);
      if (twin !== cell && this.valueOf(twin) !== this.valueOf(cell)) disagreements.push([cell, twin]);
    }
    return disagreements;
  }

  /** Gives a cell the value that it has until a search moves it. Precondition: no search is under way. */
  startAt(cell: Cell, value: Value): void {
    if (value !== cell.value && cell.isLeaf) this.#displaced.push(cell);
    cell.value = value;
  }

  valueOf(cell: Cell): Value {
    if (cell.isLeaf || (cell.isActive && !this.#recomputes)) return cell.value;
    if (cell.derivedStamp !== this.#stamp) {
      cell.derived = this.computed(cell) ?? this.#free(cell);
      cell.derivedStamp = this.#stamp;
    }
    return cell.derived;
  }

  of(line: Line): Value {
    const { cells, coefficients } = line;
    let total = line.constant;
    let size = Math.abs(total);
    for (let k = 0; k < cells.length; k++) {
      const cell = cells[k]!;
      const value = cell.isLeaf || (cell.isActive && !this.#recomputes) ? cell.value : this.valueOf(cell);
      const term = typeof value === "number" ? coefficients[k]! * value : Infinity;
      total += term;
      size += Math.abs(term);
    }
    if (size <= Number.MAX_SAFE_INTEGER) return total;
    let exact = line.form.constantTerm;
    for (let k = 0; k < cells.length; k++)
      exact += line.form.monomials[k]!.coefficient * BigInt(this.valueOf(cells[k]!));
    return toValue(exact);
  }

  satisfies(clause: Clause): boolean {
    const { kind, line } = clause;
    if (line !== undefined) {
      const value = this.of(line);
      return kind === "nonnegative" ? value >= 0 : (value === 0) === (kind === "zero");
    }
    const decisive = kind === "any";
    for (let k = 0; k < clause.count; k++)
      if (this.satisfies(clause.parts[k] ?? this.cells.partOf(clause, k)) === decisive) return decisive;
    return !decisive;
  }

  /** From the last, which is the likeliest to be new. */
  satisfiesAll(clauses: readonly Clause[]): boolean {
    for (let k = clauses.length - 1; k >= 0; k--) if (!this.satisfies(clauses[k]!)) return false;
    return true;
  }

  /** Whether another point satisfies the clauses. Precondition: no search is under way. */
  holdsAt({ cells, values }: Example, clauses: readonly Clause[]): boolean {
    const own: Value[] = [];
    for (let k = 0; k < cells.length; k++) {
      own.push(cells[k]!.value);
      cells[k]!.value = values[k]!;
    }
    this.refresh();
    const holds = this.satisfiesAll(clauses);
    for (let k = cells.length - 1; k >= 0; k--) cells[k]!.value = own[k]!;
    this.refresh();
    return holds;
  }

  /** The value that the cell's definition dictates, if it dictates one. */
  computed(cell: Cell): Value | undefined {
    const { kind, variable } = cell;
    if (cell.isLeaf) return undefined;
    if (kind === "apply") {
      const { compute } = (variable.definition as Kind<"apply">).operator;
      if (compute === undefined) return undefined;
      const result = compute(this.cells.operandsOf(cell).map((operand) => BigInt(this.of(operand))));
      return result === undefined ? undefined : toValue(result);
    }
    const operands = cell.operands ?? this.cells.operandsOf(cell);
    if (kind === "choice") {
      const condition = this.cells.clause((variable.definition as Kind<"choice">).condition);
      return this.of(operands[this.satisfies(condition) ? 0 : 1]!);
    }
    const a = this.of(operands[0]!);
    if (kind === "wrap" && a >= variable.range.min! && a <= variable.range.max!) return a;
    if (kind !== "wrap" && kind !== "min" && kind !== "max" && a === 0) return 0;
    const b = kind === "wrap" ? 0 : this.of(operands[1]!);
    if (kind === "min" || kind === "max") return a < b === (kind === "min") ? a : b;
    if (kind === "floor" && a > 0 && a < b) return 0;
    return toValue(operate(variable.definition as Arithmetic, BigInt(a), BigInt(b)));
  }

  isWrong(cell: Cell): boolean {
    const value = this.computed(cell);
    return value !== undefined && value !== cell.value;
  }

  toExample(): Example {
    const cells = this.active.slice();
    for (let k = 0; k < this.#applications.length; k++)
      if (!this.#applications[k]!.isActive) cells.push(this.#applications[k]!);
    for (let k = 0; k < this.#displaced.length; k++)
      if (!this.#displaced[k]!.isActive) cells.push(this.#displaced[k]!);
    const values: Value[] = [];
    for (let k = 0; k < cells.length; k++) values.push(this.valueOf(cells[k]!));
    return { cells, values };
  }

  toValuation({ cells, values }: Example): Valuation {
    const given = new Map<string, bigint>();
    for (let k = 0; k < cells.length; k++) given.set(cells[k]!.variable.name, BigInt(values[k]!));
    return new Valuation(this.cells.terms, given);
  }

  #free(cell: Cell): Value {
    const twin = cell.isActive || cell.siblings === undefined ? cell : this.#twinOf(cell);
    return twin === cell ? cell.value : this.valueOf(twin);
  }

  /** The first cell that was seen to apply the same operator to the same values. It may be the cell itself. */
  #twinOf(cell: Cell): Cell {
    const operands = this.cells.operandsOf(cell);
    const ours = cell.operandValues;
    for (let k = 0; k < operands.length; k++) ours[k] = this.of(operands[k]!);
    const siblings = cell.siblings!;
    if (siblings.stamp !== this.#stamp) {
      siblings.stamp = this.#stamp;
      siblings.cells.length = 0;
    }
    for (let s = 0; s < siblings.cells.length; s++) {
      const theirs = siblings.cells[s]!.operandValues;
      let k = 0;
      while (k < operands.length && ours[k] === theirs[k]) k++;
      if (k === operands.length) return siblings.cells[s]!;
    }
    siblings.cells.push(cell);
    this.#applications.push(cell);
    return cell;
  }
}
