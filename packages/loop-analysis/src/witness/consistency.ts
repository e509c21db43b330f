// The solver takes each comparison of floating-point numbers, and each load that the loop may change, for a free
// variable. A point can so take both `x > 0` and `x < 0`. This finds such contradictions, as a theory solver does.

import type { Polynomial } from "@x/base";
import { type IrRegion, isSameValue } from "@x/dependence/ir";
import { all, equal, type Formula, not, type Valuation, type Variable } from "@x/domain";
import type { Value } from "@x/ir";
import type { Leaf } from "./leaves";

/** Comparisons and loads beyond this many are not related to each other. */
const MAX_RELATED = 24;

/** `low < high`, or `low ≤ high`, between two numbered operands. */
interface Edge {
  readonly low: number;
  readonly high: number;
  readonly isStrict: boolean;
}

function irValueOf({ domains }: IrRegion, variable: Variable): Value | undefined {
  const origin = domains.symbols.originOf(variable);
  return origin?.kind === "branch" ? undefined : origin?.value;
}

/** Whether two variables are sure to be one number at the point: one element, or one expression in one iteration. */
function areOne(region: IrRegion, a: Variable, b: Variable, point: Valuation): boolean {
  if (a === b) return true;
  const [ours, theirs] = [a.definition, b.definition];
  if (ours.kind === "symbol" && theirs.kind === "symbol") {
    const [x, y] = [irValueOf(region, a), irValueOf(region, b)];
    const isOneInstance = (a.original === undefined) === (b.original === undefined) && a.scope === b.scope;
    return isOneInstance && x !== undefined && y !== undefined && isSameValue(region.facts, x, y);
  }
  if (ours.kind !== "apply" || theirs.kind !== "apply" || ours.operator !== theirs.operator) return false;
  const isLoad = region.domains.symbols.originOf(a)?.kind === "content";
  return ours.operands.every((operand, index) => {
    const other = theirs.operands[index]!;
    if (isLoad || operand.equals(other))
      return index === 1 ? point.of(operand) === point.of(other) : operand.equals(other);
    const [x, y] = [operand, other].map((each) => onlyVariable(region, each));
    return x !== undefined && y !== undefined && areOne(region, x, y, point);
  });
}

function onlyVariable({ terms }: IrRegion, value: Polynomial): Variable | undefined {
  const variable = value.degree === 1 ? terms.get(value.variables()[0]!) : undefined;
  return variable?.self.equals(value) ? variable : undefined;
}

/** Whether the order has a cycle with a strict edge, or makes two operands equal that must differ (Floyd and Warshall). */
function isContradictory(
  count: number,
  edges: readonly Edge[],
  unequal: readonly (readonly number[])[],
): boolean {
  // 0: no path. 1: at most. 2: less.
  const order = Array.from({ length: count }, (_, from) =>
    Array.from({ length: count }, (_, to) => Number(from === to)),
  );
  for (const { low, high, isStrict } of edges)
    order[low]![high] = Math.max(order[low]![high]!, isStrict ? 2 : 1);
  for (const [via, onward] of order.entries()) {
    for (const row of order.filter((each) => each[via]! > 0))
      for (const [to, link] of onward.entries()) if (link > 0) row[to] = Math.max(row[to]!, row[via]!, link);
  }
  return (
    order.some((row, at) => row[at] === 2) ||
    unequal.some(([a, b]) => order[a!]![b!]! > 0 && order[b!]![a!]! > 0)
  );
}

/** Whether no real numbers give the comparisons the truth that they have at the point. A witness may not rely on NaN. */
function comparisonsContradict(region: IrRegion, comparisons: readonly Leaf[], point: Valuation): boolean {
  const operands: Variable[] = [];
  const numberOf = (variable: Variable): number => {
    const known = operands.findIndex((other) => areOne(region, other, variable, point));
    return known >= 0 ? known : operands.push(variable) - 1;
  };
  const edges: Edge[] = [];
  const unequal: number[][] = [];
  for (const { variable, origin } of comparisons) {
    const compare =
      origin.kind === "operation" && origin.value.kind === "instruction" ? origin.value : undefined;
    const sides =
      "operands" in variable.definition
        ? variable.definition.operands.map((side) => onlyVariable(region, side))
        : [];
    if (compare?.op !== "fcmp" || !sides.every((side) => side !== undefined)) continue;
    const [a, b] = sides.map(numberOf) as [number, number];
    // `x != x` asks for NaN itself.
    if (a === b && /^(une|oeq|uno|ord)$/.test(compare.predicate)) continue;
    const isTrue = point.value(variable.name) !== 0n;
    const [mayBeLess, mayBeEqual, mayBeGreater] = [/(l.|ne|rd)$/, /(eq|[lg]e|rd)$/, /(g.|ne|rd)$/].map(
      (pattern) => pattern.test(compare.predicate) === isTrue,
    );
    if (!mayBeLess && !mayBeEqual && !mayBeGreater) continue;
    if (!mayBeGreater) edges.push({ low: a, high: b, isStrict: !mayBeEqual });
    if (!mayBeLess) edges.push({ low: b, high: a, isStrict: !mayBeEqual });
    if (!mayBeEqual) unequal.push([a, b]);
  }
  const constants = operands
    .map((operand) => irValueOf(region, operand))
    .map((value) => (value?.kind === "float" ? value.value : Number.NaN));
  for (const [low, first] of constants.entries())
    for (const [high, other] of constants.entries())
      if (first <= other) edges.push({ low, high, isStrict: first < other });
  return isContradictory(operands.length, edges, unequal);
}

/** What the point breaks by giving its inputs values that cannot occur together. */
export function inconsistencies(region: IrRegion, inputs: readonly Leaf[], point: Valuation): Formula[] {
  const instructionOf = ({ origin }: Leaf) =>
    origin.kind !== "branch" && origin.value.kind === "instruction" ? origin.value : undefined;
  const loads = inputs
    .filter(
      (leaf) =>
        leaf.origin.kind === "value" &&
        instructionOf(leaf)?.op === "load" &&
        instructionOf(leaf)!.type.kind === "int",
    )
    .slice(0, MAX_RELATED)
    .map(({ variable }) => variable);
  const broken = loads.flatMap((a, index) =>
    loads
      .slice(0, index)
      .filter(
        (b) =>
          a.range.min === b.range.min &&
          point.value(a.name) !== point.value(b.name) &&
          areOne(region, a, b, point),
      )
      .map((b) => equal(a.self, b.self)),
  );
  const comparisons = inputs.filter((leaf) => instructionOf(leaf)?.op === "fcmp").slice(0, MAX_RELATED);
  if (comparisons.length > 1 && comparisonsContradict(region, comparisons, point))
    broken.push(
      not(all(...comparisons.map(({ variable }) => equal(variable.self, point.value(variable.name))))),
    );
  return broken;
}
