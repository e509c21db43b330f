import { Polynomial } from "@x/base";
import { countersOf, loopsBetween, second } from "@x/dependence/internal";
import { all, any, equal, FALSE, type Formula, isInside, less, mapForms, not, TRUE } from "@x/domain";
import { loopsAround, type Program, type Statement } from "../program";
import { sequential, type Timetable } from "../transform/timetable";
import type { Dimension } from "../transform/tree";

/** A point within a statement. */
export interface Step {
  readonly statement: Statement;
  readonly order: number;
}

/** That `a` ran before `b` and is no longer sure to. The variables of `b` have their second names. */
export function reversal(program: Program, timetable: Timetable, a: Step, b: Step): Formula {
  const rename = second(program);
  const timeOf = ({ statement, order }: Step): Dimension[] => {
    const { time, lanes } = timetable.slotOf(statement);
    return [...time, sequential(order), ...lanes];
  };
  const [ours, theirs] = [timeOf(a), timeOf(b)];
  const notBefore = ours.slice(0, theirs.length).reduceRight((later, { value, isParallel }, level) => {
    const other = rename(theirs[level]!.value);
    return any(isParallel ? not(equal(value, other)) : less(other, value), all(equal(value, other), later));
  }, FALSE);
  const before = loopsAround(program, a.statement.scope)
    .filter(({ scope }) => isInside(b.statement.scope, scope))
    .map(({ scope }) => countersOf(program, scope))
    .reduceRight(
      (later, [k, next]) => any(less(k, next), all(equal(k, next), later)),
      a.order < b.order ? TRUE : FALSE,
    );
  const [first, last] = [a, b].map(({ statement }) => timetable.slotOf(statement).definition);
  return all(before, notBefore, first!, mapForms(last!, rename));
}

/** That data which both instances see in the same iteration of its loop is the same for both. */
export function sameData(program: Program, subjects: readonly (Formula | Polynomial)[]): Formula {
  const { terms, loop } = program;
  const variables = terms.support(subjects);
  const names = new Set(variables.map(({ name }) => name));
  const shared = variables.filter(
    ({ definition, original }) => definition.kind === "symbol" && names.has(original ?? ""),
  );
  return all(
    ...shared.map(({ name, original, scope }) => {
      const elsewhere = loopsBetween(loop, scope).map((outer) => not(equal(...countersOf(program, outer))));
      return any(equal(Polynomial.variable(name), Polynomial.variable(original!)), ...elsewhere);
    }),
  );
}
