import type { Budget } from "@x/base";
import { add, type Int, neg } from "../solver/int";
import { minimum } from "../solver/optimum";
import { Row } from "../solver/row";
import { mapRows, type System, tidy, withInequalities } from "../solver/system";

/** The values of one variable for which the system has a point, in increasing order. */
function valuesOf(system: System, variable: number, budget: Budget): Int[] {
  const x = Row.term(variable);
  const [low, top] = [minimum(system, x, budget), minimum(system, x.negated(), budget)];
  if (low === "empty" || top === "empty") return [];
  if (low === "unbounded" || top === "unbounded")
    throw new RangeError("an unbounded set cannot be enumerated");
  const gapless = system.equalities.length === 0 && system.inequalities.every((row) => row.last === variable);
  const values = [low];
  for (let value = low; value < neg(top); values.push(value)) {
    budget.spend();
    value = add(value, 1);
    if (!gapless) value = minimum(withInequalities(system, x.shifted(neg(value))), x, budget) as Int;
  }
  return values;
}

function extend(
  system: System | undefined,
  prefix: readonly Int[],
  width: number,
  budget: Budget,
): (readonly Int[])[] {
  if (system === undefined) return [];
  const variable = prefix.length;
  return valuesOf(system, variable, budget).flatMap((value) => {
    if (variable + 1 === width) return [[...prefix, value]];
    const fixed = tidy(mapRows(system, (row) => row.substitute(variable, Row.constant(value))));
    return extend(fixed, [...prefix, value], width, budget);
  });
}

/** The distinct visible points of the pieces, in lexicographic order. */
export function pointsOf(pieces: readonly System[], width: number, budget: Budget): bigint[][] {
  const all = pieces.flatMap((piece) => (width === 0 ? [[]] : extend(piece, [], width, budget)));
  const distinct = [...new Map(all.map((point) => [point.join(), point])).values()];
  distinct.sort((a, b) => {
    const k = a.findIndex((value, index) => value !== b[index]);
    return a[k]! < b[k]! ? -1 : 1;
  });
  return distinct.map((point) => point.map(BigInt));
}
