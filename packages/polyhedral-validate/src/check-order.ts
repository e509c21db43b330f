import { badField, Polynomial } from "@x/base";
import type { AccessRecord, Expression, Question } from "@x/dependence";
import { proverFor } from "@x/dependence/internal";
import { parseInteger, TRUE } from "@x/domain";
import { Judge } from "./legality/judge";
import { type Legality, legalityOf } from "./legality/plan";
import { loopsAround, type Statement, variableOf } from "./program";
import { programOf } from "./records";
import type { Slot } from "./transform/timetable";

/** One coordinate of a time: the sum of ⌊value / divisor⌋ over its terms. */
export interface Coordinate {
  readonly terms: readonly { readonly value: Expression; readonly divisor?: bigint }[];
  /** Instances whose times first differ here may run in any order, or at once. */
  readonly isParallel?: boolean;
}

/**
 * Whether a nest keeps every dependence if its instances run in the lexicographic order of their times. Accesses with
 * equal times keep their order in the list. Throws `InputError` if a record is malformed.
 * @param timeOf The time of the statement that starts with an access, over the loops around it and the parameters.
 * @param steps The solver's budget.
 */
export function checkOrder(
  question: Question,
  timeOf: (access: AccessRecord) => readonly Coordinate[],
  steps?: number,
): Legality {
  const program = programOf(question);
  const { asked, terms } = program;
  const slots = new Map<Statement, Slot>();
  for (const statement of program.statements) {
    const loops = loopsAround(program, statement.scope);
    const lookup = (name: string): Polynomial => {
      const loop = loops.find((each) => each.name === name);
      const value = loop ? variableOf(loop) : asked.parameters.get(name);
      if (value === undefined) throw badField("a name in a time", "a loop or a parameter", name);
      return value;
    };
    const time = timeOf(statement.accesses[0]!.record).map(({ terms: parts, isParallel = false }) => ({
      isParallel,
      value: parts.reduce(
        (sum, { value, divisor = 1n }) =>
          sum.plus(terms.floor(parseInteger(terms, `${value}`, lookup), divisor)),
        Polynomial.of(0n),
      ),
    }));
    // Two instances that share a time have no order.
    const ties = loops.map((loop) => ({ value: variableOf(loop), isParallel: true }));
    slots.set(statement, { time: [...time, ...ties], lanes: [], definition: TRUE });
  }
  const timetable = {
    slotOf: (statement: Statement) => slots.get(statement)!,
    keepsTogether: () => true,
    fusions: [],
  };
  return legalityOf(new Judge(program, proverFor(program, steps)).judge(timetable));
}
