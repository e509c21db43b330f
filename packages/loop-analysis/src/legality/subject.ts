import type { Polynomial } from "@x/base";
import type { Variable } from "@x/domain";
import type { Loop } from "@x/ir";
import { type IrProgram, nameOfVariable, programOfLoop, spanOf } from "@x/polyhedral-validate/ir";
import { LoopContext } from "../context";
import { deepestIn, MAX_LOOP_DEPTH } from "../outline";
import type { Reason } from "../result";
import { identityOf } from "../variables/holder";
import type { LocatedLoop, LoopIndex } from "./locate";

/** The smallest stretch of a function that holds some loops, as a program. */
export interface Subject {
  readonly program: IrProgram;
  readonly context: LoopContext;
  /** The integers that don't change in it. */
  readonly parameters: readonly Variable[];
  /** The program's counterpart of a loop. */
  loopOf(located: LocatedLoop): Loop;
}

function parametersOf({ terms, statements, loop }: IrProgram): Variable[] {
  const used = terms.support(
    statements.flatMap(({ domain, accesses }) => [domain.condition, ...accesses.map(({ offset }) => offset)]),
  );
  return used.filter(({ self }) => !terms.variesIn(self, loop));
}

/** The parameter that a schedule means by an identifier of the source or of the model. */
export function findParameter(
  { program, context, parameters }: Subject,
  name: string,
): Polynomial | undefined {
  return parameters.findLast((variable) => {
    const holder = context.inBody.holderOf(variable);
    return (
      nameOfVariable(program, variable) === name || (holder !== undefined && identityOf(holder) === name)
    );
  })?.self;
}

/** Precondition: the loops are in one function, and the first comes first in the source. */
export function subjectOf(index: LoopIndex, loops: readonly LocatedLoop[]): Subject | Reason {
  const { facts, places } = loops[0]!;
  const irreducible: Reason = { cause: "irreducible", where: "nearby", position: places.start };
  if (loops.some(({ loop }) => loop === undefined)) return irreducible;
  const span = spanOf(
    facts,
    loops.map(({ loop }) => loop!),
    index.program.summaries,
  );
  if (span.root.hasIrreducible) return irreducible;
  if (deepestIn(span.root) > MAX_LOOP_DEPTH) return { cause: "depth", position: places.start };
  const written = index.loopsOf(facts.prepared.body.function);
  const ids = new Map(written.map(({ loop, heading }) => [loop && span.copyOf(loop), heading.id]));
  const program = programOfLoop(span.facts, span.root, {
    steps: index.options.steps,
    nameOf: (loop) => ids.get(loop),
  });
  const context = new LoopContext({ region: program.region, nest: program, obstacles: [] }, places);
  return {
    program,
    context,
    parameters: parametersOf(program),
    loopOf: ({ loop }) => span.copyOf(loop!),
  };
}
