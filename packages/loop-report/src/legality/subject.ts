import { Polynomial } from "@x/base";
import type { Loop } from "@x/ir";
import { type IrProgram, nameOfVariable, programOfLoop, spanOf } from "@x/polyhedral-validate/ir";
import { deepestIn, MAX_LOOP_DEPTH } from "../analyze";
import { Describer } from "../describer";
import { nameOf } from "../outline";
import type { Reason } from "../report";
import type { LocatedLoop, LoopIndex } from "./locate";

/** The smallest stretch of a function that holds some loops, as a program. */
export interface Subject {
  readonly program: IrProgram;
  readonly describer: Describer;
  /** The integers that don't change in it, by their names in the source and in the model. */
  readonly parameters: ReadonlyMap<string, Polynomial>;
  /** The program's counterpart of a loop. */
  loopOf(located: LocatedLoop): Loop;
}

function parametersOf(program: IrProgram, { inBody }: Describer): Map<string, Polynomial> {
  const { terms, statements, loop } = program;
  const used = terms.support(
    statements.flatMap(({ domain, accesses }) => [domain.condition, ...accesses.map(({ offset }) => offset)]),
  );
  return new Map(
    used.flatMap((variable) => {
      const value = Polynomial.variable(variable.name);
      const names = terms.variesIn(value, loop)
        ? []
        : [nameOfVariable(program, variable), inBody.rootOf(variable)?.text];
      return names.flatMap((name) => (name === undefined ? [] : [[name, value] as const]));
    }),
  );
}

/** Precondition: the loops are in one function, and the first comes first in the source. */
export function subjectOf(index: LoopIndex, loops: readonly LocatedLoop[]): Subject | Reason {
  const { facts, places } = loops[0]!;
  const irreducible: Reason = {
    kind: "irreducible",
    message: "a cycle here can be entered at more than one place",
    ...places.start,
  };
  if (loops.some(({ loop }) => loop === undefined)) return irreducible;
  const span = spanOf(
    facts,
    loops.map(({ loop }) => loop!),
    index.summaries,
  );
  if (span.root.hasIrreducible) return irreducible;
  if (deepestIn(span.root) > MAX_LOOP_DEPTH)
    return {
      kind: "budget",
      message: `its nest is deeper than the limit of ${MAX_LOOP_DEPTH} loops`,
      ...places.start,
    };
  const written = index.loopsOf(facts.prepared.body.function);
  const ids = new Map(written.map(({ loop, heading }) => [loop && span.copyOf(loop), heading.id]));
  const program = programOfLoop(span.facts, span.root, {
    steps: index.options.steps,
    nameOf: (loop) => ids.get(loop),
  });
  const describer = new Describer({ region: program.region, nest: program, obstacles: [] }, places);
  return {
    program,
    describer,
    parameters: parametersOf(program, describer),
    loopOf: ({ loop }) => span.copyOf(loop!),
  };
}

/** The name of the function that a loop is in. */
export function functionOf({ facts }: LocatedLoop): string {
  return nameOf(facts.prepared.body.function);
}
