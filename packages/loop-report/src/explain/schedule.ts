import { Polynomial } from "@x/base";
import {
  loopsAround,
  type ProgramLoop,
  Restructurer,
  type Transformation,
  timetableOf,
  variableOf,
} from "@x/polyhedral-validate";
import { type IrProgram, nameOfVariable } from "@x/polyhedral-validate/ir";
import { loopsOutside } from "./clock";
import type { NamedNest } from "./nest";
import type { NestSchedule } from "./types";

/**
 * Writes a time over the loops' variables. A time is linear in those and in floors of such times, and a variable is
 * start + step·counter, so each counter is eliminated in turn, the innermost first.
 */
function printTime(program: IrProgram, loops: readonly ProgramLoop[], time: Polynomial): string {
  let [rest, named] = [time, Polynomial.of(0n)];
  for (const loop of loops.toReversed()) {
    const { quotient } = rest.linearIn(loop.scope.counter)!.slope.dividedBy(loop.step);
    rest = rest.minus(variableOf(loop).times(quotient));
    named = named.plus(Polynomial.variable(loop.variable).times(quotient));
  }
  const spell = (name: string): Polynomial => {
    const variable = program.terms.get(name);
    const { definition } = variable;
    if (definition.kind === "floor") {
      const [dividend, divisor] = definition.operands.map((operand) => printTime(program, loops, operand));
      return Polynomial.variable(`floor(${/^\w+$/.test(dividend!) ? dividend : `(${dividend})`}/${divisor})`);
    }
    // Tiles that may begin anywhere have a phase, which the picture takes as 0.
    const isPhase =
      definition.kind === "symbol" && program.region.domains.symbols.originOf(variable) === undefined;
    return isPhase ? Polynomial.of(0n) : Polynomial.variable(nameOfVariable(program, variable) ?? name);
  };
  return `${named.plus(rest.substitute(spell))}`;
}

/** The times of a program's statements after some transformations. Undefined if those have no known meaning. */
export function timesOf(program: IrProgram, steps: readonly Transformation[] = []): string[] | undefined {
  const restructurer = new Restructurer(program);
  for (const step of steps)
    if (step.kind === "schedule" || step.kind === "vectorize" || restructurer.apply(step) !== undefined)
      return undefined;
  const timetable = timetableOf(program, restructurer.trees);
  const rows = program.statements.map((statement) => {
    const loops = loopsAround(program, statement.scope);
    return {
      instance: `${statement.name}[${loops.map(({ variable }) => variable).join(", ")}]`,
      time: timetable.slotOf(statement).time.map(({ value }) => printTime(program, loops, value)),
    };
  });
  // Places among siblings and loops alternate, and a place is 0 where there is no sibling.
  const says = (level: number): boolean =>
    level % 2 === 1 || rows.some(({ time }) => (time[level] ?? "0") !== "0");
  return rows.map(
    ({ instance, time }) => `${instance} -> [${time.filter((_, level) => says(level)).join(", ")}]`,
  );
}

/** The schedule that transformations give to their part of a nest. */
export function newSchedule(
  nest: NamedNest,
  program: IrProgram,
  steps: readonly Transformation[],
): NestSchedule | null {
  const times = timesOf(program, steps);
  const within = loopsOutside(nest, program).map(({ variable, line }) => variable ?? `line ${line}`);
  return times === undefined ? null : { within, times };
}
