// The cost model's view of latency: the chains of operations that run from one iteration into a later one.

import type { Dependence } from "../dependences";
import {
  type Access,
  type Counter,
  isSameElement,
  isWrite,
  type Loop,
  mentions,
  type Statement,
  variesWith,
} from "../nest";
import { coefficientOf } from "../polyhedra";
import type { Setting } from "./setting";
import { sum } from "./sum";

/** The cycles by which one iteration of a loop holds up the next. 0 if a compiler can vectorise it. */
export function recurrenceOf(
  setting: Setting,
  run: readonly Statement[],
  counter: Counter,
  outer: readonly Loop[],
): number {
  // A fixed element that a moving write meets holds up one iteration, but fails the compiler's test for vectors.
  const recurs = ({ source, sink }: Dependence): boolean =>
    isWrite(source.access) && variesWith(source.access, counter) === variesWith(sink.access, counter);
  const carried = setting.dependences.carriedBy(counter, run, outer);
  const meetsFixed = ({ source, sink }: Dependence): boolean =>
    variesWith(source.access, counter) !== variesWith(sink.access, counter);
  return Math.max(
    Number(carried.some(meetsFixed)),
    ...carried.filter(recurs).map(({ source: { statement, access }, sink }) => {
      const accumulates = !variesWith(access, counter) && isSameElement(access, sink.access);
      // A conditional update, as in a search for a maximum, is one instruction or a branch that is seldom taken.
      if (accumulates) return access.array.type.isFloating ? (selectsInto(statement, access) ? 1 : 4) : 0;
      const distances = access.subscripts.map((form, index) => form.minus(sink.access.subscripts[index]!));
      // A compiler tests a distance that parameters give, and it is seldom short.
      if (distances.some((each) => each.degree > 0 && !statement.counters.some((own) => mentions(each, own))))
        return 0;
      // A chain needs a fixed distance, and a way back to the statement that it came from.
      if (distances.some(({ degree }) => degree > 0) || run.indexOf(statement) < run.indexOf(sink.statement))
        return 1;
      const between = run.slice(run.indexOf(sink.statement) + 1, run.indexOf(statement) + 1);
      const steps = access.subscripts.map((form, index) =>
        mentions(form, counter)
          ? Number(distances[index]!.constantTerm / coefficientOf(form, counter.name))
          : 0,
      );
      const chain = sink.access.delay + sum(between.map(({ work }) => work.latency)) + 1;
      // A write that is skipped at times breaks the chain.
      return chain / Math.max(1, ...steps.map(Math.abs)) / (access.isCertain ? 1 : 2);
    }),
  );
}

/** Whether a statement only overwrites an element, and only under a test, as `if (x > most) most = x;` does. */
function selectsInto({ accesses }: Statement, element: Access): boolean {
  const uses = accesses.filter((access) => isSameElement(access, element));
  return uses.filter(isWrite).every(({ mode, isCertain }) => mode === "write" && !isCertain);
}
