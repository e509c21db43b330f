import { constantValue, type Expr, isInvariant, type Loop, type Recurrence, reading } from "../expression";
import { compare, compareLoops, type Table } from "./table";

/** A product of sums is multiplied out only up to this many terms. */
const MAX_EXPANDED_TERMS = 32;
/** Recurrences are multiplied together only up to this many operands. */
const MAX_RECURRENCE_OPERANDS = 16;
/** Larger operands are left as factors, so that repeated squaring stays cheap. */
const MAX_EXPANDED_SIZE = 2000;

/** expr = coefficient · rest. Precondition: it is not a constant. */
export function splitCoefficient(table: Table, expr: Expr): [coefficient: bigint, rest: Expr] {
  const coefficient = expr.kind === "mul" ? constantValue(expr.operands[0]) : undefined;
  if (coefficient === undefined) return [1n, expr];
  const factors = expr.operands.slice(1);
  return [coefficient, factors.length === 1 ? factors[0]! : table.compound("mul", factors)];
}

/** The loop whose recurrence absorbs the other operands. */
function innermostLoop(operands: readonly Expr[]): Loop | undefined {
  let innermost: Loop | undefined;
  for (const operand of operands) {
    if (operand.kind !== "recurrence") continue;
    if (innermost === undefined || compareLoops(operand.loop, innermost) > 0) innermost = operand.loop;
  }
  return innermost;
}

function isRecurrenceOf(expr: Expr, loop: Loop): expr is Recurrence {
  return expr.kind === "recurrence" && expr.loop === loop;
}

/** Precondition: no operand varies in the loop. */
export function recurrence(table: Table, operands: readonly Expr[], loop: Loop): Expr {
  let length = operands.length;
  while (length > 1 && constantValue(operands[length - 1]) === 0n) length--;
  if (length === 1) return operands[0]!;
  const start = operands[0]!;
  if (innermostLoop([start]) !== undefined && compareLoops((start as Recurrence).loop, loop) > 0) {
    // The start belongs to a loop that comes later in the canonical order, so the two swap places.
    const steps = [table.constant(0n, start.width), ...operands.slice(1, length)];
    return add(table, [start, recurrence(table, steps, loop)]);
  }
  return table.compound("recurrence", operands.slice(0, length), start.width, loop);
}

/** Like terms are collected, and whatever is invariant joins the start of the innermost recurrence. */
export function add(table: Table, operands: readonly Expr[]): Expr {
  if (operands.length === 1) return operands[0]!;
  const { width } = operands[0]!;
  const terms: Expr[] = [];
  for (const operand of operands) {
    if (operand.kind === "add") for (const term of operand.operands) terms.push(term);
    else if (operand.kind !== "constant" || operand.value !== 0n) terms.push(operand);
  }
  if (terms.length <= 1) return terms[0] ?? operands[0]!;
  const loop = innermostLoop(terms);
  if (loop === undefined) return collect(table, terms, width);

  const columns: Expr[][] = [[]];
  const varying: Expr[] = [];
  for (const term of terms) {
    if (isRecurrenceOf(term, loop)) {
      term.operands.forEach((operand, index) => {
        columns[index] ??= [];
        columns[index].push(operand);
      });
    } else (isInvariant(term, loop) ? columns[0]! : varying).push(term);
  }
  const merged = recurrence(
    table,
    columns.map((column) => add(table, column)),
    loop,
  );
  if (varying.length === 0) return merged;
  return isRecurrenceOf(merged, loop)
    ? collect(table, [merged, ...varying], width)
    : add(table, [merged, ...varying]);
}

function collect(table: Table, terms: readonly Expr[], width: number): Expr {
  let constant = 0n;
  const coefficients = new Map<Expr, bigint>();
  for (const term of terms) {
    if (term.kind === "constant") constant += term.value;
    else {
      const [coefficient, rest] = splitCoefficient(table, term);
      coefficients.set(rest, (coefficients.get(rest) ?? 0n) + coefficient);
    }
  }
  const result: Expr[] = [];
  for (const [rest, total] of coefficients) {
    const coefficient = reading(total, width, "signed");
    if (coefficient !== 0n) result.push(product(table, total, rest.kind === "mul" ? rest.operands : [rest]));
  }
  const offset = table.constant(constant, width);
  if (offset.value !== 0n || result.length === 0) result.push(offset);
  return result.length === 1 ? result[0]! : table.compound("add", result.sort(compare));
}

/** The node for a non-zero coefficient times sorted factors. */
function product(table: Table, coefficient: bigint, factors: readonly Expr[]): Expr {
  const { width } = factors[0]!;
  const isOne = coefficient === 1n || reading(coefficient, width, "unsigned") === 1n;
  if (!isOne) return table.compound("mul", [table.constant(coefficient, width), ...factors]);
  return factors.length === 1 ? factors[0]! : table.compound("mul", factors);
}

/** Products are multiplied out, and invariant factors move into the innermost recurrence. */
export function mul(table: Table, operands: readonly Expr[]): Expr {
  if (operands.length === 1) return operands[0]!;
  const { width } = operands[0]!;
  let coefficient = 1n;
  const factors: Expr[] = [];
  for (const operand of operands) {
    const flatten =
      operand.kind === "mul" && (operand.size <= MAX_EXPANDED_SIZE || operands.some(isConstant));
    for (const factor of flatten ? operand.operands : [operand]) {
      if (factor.kind === "constant") coefficient *= factor.value;
      else factors.push(factor);
    }
  }
  const scale = table.constant(coefficient, width);
  if (scale.value === 0n || factors.length === 0) return scale;
  const isOne = reading(scale.value, width, "unsigned") === 1n;
  if (isOne && factors.length === 1) return factors[0]!;
  factors.sort(compare);
  if (factors.length > 1 && factors.some(({ size }) => size > MAX_EXPANDED_SIZE)) {
    return product(table, scale.value, factors);
  }

  const sum = factors.findIndex(({ kind }) => kind === "add");
  const terms = factors.reduce(
    (count, { kind, operands }) => count * (kind === "add" ? operands.length : 1),
    1,
  );
  if (sum >= 0 && (terms <= MAX_EXPANDED_TERMS || factors.length === 1)) {
    const others = [scale, ...factors.toSpliced(sum, 1)];
    return add(
      table,
      factors[sum]!.operands.map((term) => mul(table, [term, ...others])),
    );
  }

  const loop = innermostLoop(factors);
  const folded = loop === undefined ? undefined : foldIntoRecurrence(table, scale, factors, loop);
  return folded ?? product(table, scale.value, factors);
}

function isConstant(expr: Expr): boolean {
  return expr.kind === "constant";
}

/** With a factor that varies in another way, the product has no recurrence and is left alone. */
function foldIntoRecurrence(
  table: Table,
  scale: Expr,
  factors: readonly Expr[],
  loop: Loop,
): Expr | undefined {
  const invariant = [scale, ...factors.filter((factor) => isInvariant(factor, loop))];
  const recurrences = factors.filter((factor) => isRecurrenceOf(factor, loop));
  if (invariant.length + recurrences.length <= factors.length) return undefined;
  const length = recurrences.reduce((total, { operands }) => total + operands.length - 1, 1);
  if (recurrences.length > 1 && length > MAX_RECURRENCE_OPERANDS) return undefined;
  const chain = recurrences.map(({ operands }) => operands).reduce((a, b) => multiplyChains(table, a, b));
  return recurrence(
    table,
    chain.map((operand) => mul(table, [operand, ...invariant])),
    loop,
  );
}

/** C(n, k), for n ≥ 0. */
export function binomial(n: bigint, k: number): bigint {
  let result = 1n;
  for (let index = 1n; index <= k; index++) result = (result * (n - index + 1n)) / index;
  return result;
}

/** C(k,i)·C(k,j) = Σₘ C(m,i)·C(i,m−j)·C(k,m), over max(i,j) ≤ m ≤ i + j. */
function multiplyChains(table: Table, left: readonly Expr[], right: readonly Expr[]): Expr[] {
  const columns: Expr[][] = Array.from({ length: left.length + right.length - 1 }, () => []);
  for (const [i, a] of left.entries()) {
    for (const [j, b] of right.entries()) {
      const both = mul(table, [a, b]);
      for (let m = Math.max(i, j); m <= i + j; m++) {
        const count = binomial(BigInt(m), i) * binomial(BigInt(i), m - j);
        columns[m]!.push(mul(table, [table.constant(count, a.width), both]));
      }
    }
  }
  return columns.map((column) => add(table, column));
}
