import {
  type Constant,
  constantValue,
  type Expr,
  isInvariant,
  type Loop,
  type Recurrence,
  reading,
} from "../expression";
import { formsOf } from "./node";
import { compareLoops, sortOperands, type Table } from "./table";

/** A product of sums is multiplied out only up to this many terms. */
const MAX_EXPANDED_TERMS = 32;
/** Recurrences are multiplied together only up to this many operands. */
const MAX_RECURRENCE_OPERANDS = 16;
/** Larger operands are left as factors, so that repeated squaring stays cheap. */
const MAX_EXPANDED_SIZE = 2000;
/** Like terms of a longer sum are found through a map. */
const MAX_SEARCHED_TERMS = 16;

/** expr = coefficientOf(expr) · unscaled(expr). Precondition: it is not a constant. */
export function coefficientOf(expr: Expr): bigint {
  return (expr.kind === "mul" ? constantValue(expr.operands[0]) : undefined) ?? 1n;
}

/** What is left of a term without its coefficient. */
export function unscaled(table: Table, expr: Expr): Expr {
  const { operands } = expr;
  if (expr.kind !== "mul" || operands[0]!.kind !== "constant") return expr;
  if (operands.length === 2) return operands[1]!;
  const forms = formsOf(expr);
  forms.unscaled ??= table.compound("mul", operands.slice(1));
  return forms.unscaled;
}

/** The loop whose recurrence absorbs the other operands. */
function innermostLoop(operands: readonly Expr[]): Loop | undefined {
  let innermost: Loop | undefined;
  for (let index = 0; index < operands.length; index++) {
    const operand = operands[index]!;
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
  if (start.kind === "recurrence" && compareLoops(start.loop, loop) > 0) {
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
  for (let index = 0; index < operands.length; index++) {
    const operand = operands[index]!;
    if (operand.kind === "add") for (const term of operand.operands) terms.push(term);
    else if (operand.kind !== "constant" || operand.value !== 0n) terms.push(operand);
  }
  if (terms.length <= 1) return terms[0] ?? operands[0]!;
  const loop = innermostLoop(terms);
  return loop === undefined ? collect(table, terms, width) : addInLoop(table, terms, loop);
}

function addInLoop(table: Table, terms: readonly Expr[], loop: Loop): Expr {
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
    ? collect(table, [merged, ...varying], merged.width)
    : add(table, [merged, ...varying]);
}

/** A term that has no like one is kept as it is. */
function collect(table: Table, terms: readonly Expr[], width: number): Expr {
  let constant = 0n;
  const result: Expr[] = [];
  const rests: Expr[] = [];
  const places = terms.length > MAX_SEARCHED_TERMS ? new Map<Expr, number>() : undefined;
  /** For the places that several terms share, the sum of their coefficients. */
  let totals: Map<number, bigint> | undefined;
  for (let index = 0; index < terms.length; index++) {
    const term = terms[index]!;
    if (term.kind === "constant") {
      constant += term.value;
      continue;
    }
    const rest = unscaled(table, term);
    const place = places === undefined ? rests.indexOf(rest) : (places.get(rest) ?? -1);
    if (place < 0) {
      places?.set(rest, rests.length);
      rests.push(rest);
      result.push(term);
    } else {
      totals ??= new Map();
      totals.set(place, (totals.get(place) ?? coefficientOf(result[place]!)) + coefficientOf(term));
    }
  }
  const sum = totals === undefined ? result : withTotals(table, result, totals);
  const offset = table.constant(constant, width);
  if (offset.value !== 0n || sum.length === 0) sum.push(offset);
  return sum.length === 1 ? sum[0]! : table.compound("add", sortOperands(sum));
}

function withTotals(table: Table, terms: readonly Expr[], totals: ReadonlyMap<number, bigint>): Expr[] {
  const kept: Expr[] = [];
  terms.forEach((term, place) => {
    const total = totals.get(place);
    if (total === undefined) kept.push(term);
    else if (reading(total, term.width, "signed") !== 0n) {
      const rest = unscaled(table, term);
      kept.push(product(table, total, rest.kind === "mul" ? rest.operands : [rest]));
    }
  });
  return kept;
}

/** In one bit, 1 reads as −1. */
function isOne({ value, width }: Constant): boolean {
  return value === (width === 1 ? -1n : 1n);
}

/** The node for a non-zero coefficient times sorted factors. */
function product(table: Table, coefficient: bigint, factors: readonly Expr[]): Expr {
  const { width } = factors[0]!;
  const scale = table.constant(coefficient, width);
  if (!isOne(scale))
    return table.compound("mul", factors.length === 1 ? [scale, factors[0]!] : [scale, ...factors]);
  return factors.length === 1 ? factors[0]! : table.compound("mul", factors);
}

/** Products are multiplied out, and invariant factors move into the innermost recurrence. */
export function mul(table: Table, operands: readonly Expr[]): Expr {
  if (operands.length === 1) return operands[0]!;
  const { width } = operands[0]!;
  let coefficient = 1n;
  const factors: Expr[] = [];
  for (let index = 0; index < operands.length; index++) {
    const operand = operands[index]!;
    if (operand.kind === "constant") coefficient *= operand.value;
    else if (operand.kind !== "mul" || (operand.size > MAX_EXPANDED_SIZE && !operands.some(isConstant)))
      factors.push(operand);
    else {
      coefficient *= coefficientOf(operand);
      for (const factor of operand.operands) if (factor.kind !== "constant") factors.push(factor);
    }
  }
  const scale = table.constant(coefficient, width);
  if (scale.value === 0n || factors.length === 0) return scale;
  return factors.length === 1
    ? scaled(table, scale, factors[0]!)
    : expand(table, scale, sortOperands(factors));
}

/** Precondition: the scale is not 0, and the factor is neither a constant nor a product with one. */
function scaled(table: Table, scale: Constant, factor: Expr): Expr {
  if (isOne(scale)) return factor;
  if (factor.kind !== "add" && factor.kind !== "recurrence") return table.compound("mul", [scale, factor]);
  const operands = factor.operands.map((operand) => mul(table, [operand, scale]));
  return factor.kind === "recurrence" ? recurrence(table, operands, factor.loop) : add(table, operands);
}

/** The product of a scale and several sorted factors. */
function expand(table: Table, scale: Constant, factors: readonly Expr[]): Expr {
  if (factors.some(({ size }) => size > MAX_EXPANDED_SIZE)) return product(table, scale.value, factors);
  const sum = factors.findIndex(({ kind }) => kind === "add");
  const terms = factors.reduce(
    (count, { kind, operands }) => count * (kind === "add" ? operands.length : 1),
    1,
  );
  if (sum >= 0 && terms <= MAX_EXPANDED_TERMS) {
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
