// Turns `schedule({ S5[i, j] -> [j, i] })` into a schedule tree.

import { abs, Polynomial } from "@x/base";
import { type Piece, Relation } from "@x/presburger";
import { addMultiple, affine, band, floorOf, LEAF, type QuasiAffine, sequence } from "@x/schedule";
import { decline } from "../../refusal";
import { type Loop, type Nest, type Statement, statementsOf } from "../nest";
import type { Order } from "../plan/order";
import { coefficientOf } from "../polyhedra";

/** The statement on line 5 is `S5`, and a second one there is `S5_2`. */
function tupleNames({ lines: [first, last] }: Statement, earlier: readonly Statement[]): string[] {
  const rank = earlier.filter(({ lines }) => lines[0] === first).length + 1;
  const later = Array.from({ length: last - first }, (_, k) => `S${first + k + 1}`);
  return [rank === 1 ? `S${first}` : `S${first}_${rank}`, ...later];
}

/** The times as functions: each unknown follows from the known ones by an equality, or is pinned as a floor. */
function timeOf(
  { tuples: [instance, time], constraints }: Piece,
  statement: Statement,
  nest: Nest,
): QuasiAffine[] {
  const known = new Map([
    ...nest.parameters.map(({ name, text }) => [text ?? name, affine(Polynomial.variable(name))] as const),
    ...instance!.dimensions.map(
      (name, depth) => [name, affine(statement.counters[depth]!.written.value)] as const,
    ),
  ]);
  const resolved = (form: Polynomial): QuasiAffine =>
    form
      .variables()
      .reduce(
        (sum, name) => addMultiple(sum, coefficientOf(form, name), known.get(name)!),
        affine(form.constantTerm),
      );
  const forms = constraints.flatMap(({ kind, form }) => (kind === "zero" ? [form, form.negated()] : [form]));
  const solveOne = (): boolean =>
    forms.some((form) => {
      const [name, other] = form.variables().filter((each) => !known.has(each));
      const divisor = name === undefined || other !== undefined ? 0n : -coefficientOf(form, name);
      const isPinned =
        divisor > 0n && forms.some((opposite) => abs(opposite.plus(form).constant ?? divisor) < divisor);
      if (isPinned) known.set(name!, floorOf(resolved(form.linearIn(name!)!.rest), divisor));
      return isPinned;
    });
  while (solveOne());
  return time!.dimensions.map(
    (name) =>
      known.get(name) ??
      decline(`the time of ${instance!.name} is not a sum of terms and floors over the nest's variables`),
  );
}

/** Instances with equal times run statement by statement, each in its own order. */
export function explicitOrder(text: string, roots: readonly Loop[], nest: Nest): Order {
  const pieces = Relation.parse(text, "schedule").coalesce().pieces();
  const statements = statementsOf(...roots);
  const times = statements.map((statement, index) => {
    const names = tupleNames(statement, statements.slice(0, index));
    const own = names
      .map((name) => pieces.filter(({ tuples }) => tuples[0]!.name === name))
      .find(({ length }) => length > 0);
    if (own === undefined)
      return decline(`the schedule has no time for the statement on line ${statement.lines[0]}`);
    if (own.length > 1) decline("a schedule with cases can be checked, but not written out");
    return timeOf(own[0]!, statement, nest);
  });
  const members = Array.from({ length: Math.max(...times.map(({ length }) => length)) }, (_, level) => {
    const values = statements.map(({ name }, index) => [name, times[index]![level] ?? affine(0n)] as const);
    const { affine: rest, floors } = values[0]![1];
    return {
      values: Object.fromEntries(values),
      scale: rest.isZero && floors.length === 1 ? floors[0]!.divisor : 1n,
    };
  });
  const ties = statements.map(({ name, counters }) => ({
    statements: [name],
    child: band(
      counters.map((counter) => ({ values: { [name]: affine(Polynomial.variable(counter.name)) } })),
      LEAF,
    ),
  }));
  const units = new Map(statements.map((statement) => [statement.name, [statement]]));
  return { tree: band(members, sequence(ties)), units, threaded: new Set() };
}
