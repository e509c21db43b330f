import { add, divides, neg } from "./int";
import { Row } from "./row";

/** A conjunction over the integers: each equality is 0, and each inequality is at least 0. */
export interface System {
  readonly equalities: readonly Row[];
  readonly inequalities: readonly Row[];
}

export function withInequalities(system: System, ...rows: Row[]): System {
  return { equalities: system.equalities, inequalities: [...system.inequalities, ...rows] };
}

export function withEqualities(system: System, ...rows: Row[]): System {
  return { equalities: [...system.equalities, ...rows], inequalities: system.inequalities };
}

export function mapRows({ equalities, inequalities }: System, change: (row: Row) => Row): System {
  return { equalities: equalities.map(change), inequalities: inequalities.map(change) };
}

/** Every constraint as an inequality, an equality giving two. */
export function halfSpaces({ equalities, inequalities }: System): Row[] {
  return [...equalities.flatMap((row) => [row, row.negated()]), ...inequalities];
}

/** The variables that occur, in increasing order. */
export function variablesOf(rows: readonly Row[]): number[] {
  const found = new Set<number>();
  for (const row of rows) for (const variable of row.variables) found.add(variable);
  return [...found].sort((a, b) => a - b);
}

/** x[variable] lies between −limit and limit. */
export function box(variable: number, limit: number | bigint): Row[] {
  return [Row.term(variable, 1, limit), Row.term(variable, -1, limit)];
}

/**
 * The same integer points with coprime coefficients, no constant rows and only the strongest of parallel
 * inequalities; opposite ones that meet become an equality. Undefined if that shows a contradiction.
 */
export function tidy(system: System): System | undefined {
  const equalities: Row[] = [];
  for (let k = 0; k < system.equalities.length; k++) {
    const row = system.equalities[k]!;
    if (row.content === 0 ? row.constant !== 0 : row.content !== 1 && !divides(row.content, row.constant)) {
      return undefined;
    }
    if (row.content !== 0) equalities.push(row.tightened());
  }
  const rows: Row[] = [];
  const places = new Map<number, number>();
  let pinned: Row[] | undefined;
  for (let k = 0; k < system.inequalities.length; k++) {
    const row = system.inequalities[k]!.tightened();
    if (row.content === 0) {
      if (row.constant < 0) return undefined;
      continue;
    }
    const twin = places.get(row.hash);
    if (twin !== undefined && rows[twin]!.alignment(row) === 1) {
      if (rows[twin]!.constant <= row.constant) continue;
      rows[twin] = row;
    } else places.set(row.hash, rows.push(row) - 1);
    const opposite = places.get(0 - row.hash);
    if (opposite === undefined) continue;
    const width = add(rows[opposite]!.constant, row.constant);
    if (width > 0 || rows[opposite]!.alignment(row) !== -1) continue;
    if (width < 0) return undefined;
    equalities.push(row);
    pinned ??= [];
    pinned.push(row, rows[opposite]!);
  }
  return {
    equalities,
    inequalities: pinned === undefined ? rows : rows.filter((row) => !pinned.includes(row)),
  };
}

/** Whether one constraint of the system, on its own, implies `row ≥ 0`. */
export function plainlyImplies(system: System, row: Row): boolean {
  if (row.content === 0) return row.constant >= 0;
  for (const other of system.inequalities) {
    if (other.hash === row.hash && other.constant <= row.constant && other.alignment(row) === 1) return true;
  }
  for (const other of system.equalities) {
    if (other.hash !== row.hash && other.hash !== -row.hash) continue;
    const sign = other.alignment(row);
    if (sign !== 0 && (sign > 0 ? other.constant : neg(other.constant)) <= row.constant) return true;
  }
  return false;
}
