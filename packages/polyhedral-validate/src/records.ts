import { InputError, Polynomial, type Undecided } from "@x/base";
import type { Question } from "@x/dependence";
import { type AskedAccess, type AskedLoop, AskedNests, checkQuestion } from "@x/dependence/internal";
import { isInside, type Scope } from "@x/domain";
import { buildModel } from "./model/build";
import type { Model } from "./model/model";
import type { Program, ProgramLoop, Statement } from "./program";

/** No expression can mention this name. */
const WHOLE = "(program)";

/** A program that was given as plain records. */
export interface AskedProgram extends Program<AskedAccess> {
  readonly asked: AskedNests;
}

function loopOf(
  asked: AskedNests,
  accesses: readonly AskedAccess[],
  { record, scope, value, body }: AskedLoop,
): ProgramLoop {
  const { terms } = asked;
  const inside = accesses.filter((access) => isInside(access.scope, scope));
  if (inside.length > 0 && inside.at(-1)!.order - inside[0]!.order >= inside.length)
    throw new InputError({
      message: `the accesses inside loop ${record.name} must be listed one after the other`,
    });
  const { definition } =
    value.monomials.length === 1 && value.degree === 1 ? terms.get(value.variables()[0]!) : {};
  const line = (definition?.kind === "wrap" ? definition.operands[0] : value).linearIn(scope.counter);
  const step = line?.slope.constant || undefined;
  return {
    scope,
    name: record.name,
    variable: record.name,
    start: step === undefined ? Polynomial.of(0n) : line!.rest,
    step: step ?? 1n,
    order: inside[0]?.order ?? accesses.length,
    isRectangular: terms
      .support([body.condition, value])
      .every((part) => part.definition.kind !== "counter" || part.scope === scope),
    hasDataExit: false,
  };
}

/** A statement ends with a write, or where the loop or the guard changes. */
function statementsOf(accesses: readonly AskedAccess[]): Statement<AskedAccess>[] {
  const groups: AskedAccess[][] = [];
  for (const [index, access] of accesses.entries()) {
    const previous = accesses[index - 1];
    const continues =
      previous?.kind === "read" &&
      previous.scope === access.scope &&
      previous.record.guard === access.record.guard;
    if (continues) groups.at(-1)!.push(access);
    else groups.push([access]);
  }
  return groups.map((group, index) => {
    const { scope, domain, order } = group[0]!;
    return { name: `S${index}`, line: undefined, scope: scope as Scope, domain, order, accesses: group };
  });
}

/** Translates plain records. Throws `InputError` if they are malformed. */
export function programOf(question: Question): AskedProgram {
  checkQuestion(question);
  const asked = new AskedNests({
    ...question,
    loops: [
      { name: WHOLE, to: 1 },
      ...question.loops.map((loop) => (loop.parent === null ? { ...loop, parent: WHOLE } : loop)),
    ],
  });
  const [whole, ...loops] = asked.loops;
  const nest = asked.nestOf(whole!);
  return {
    ...nest,
    asked,
    loops: loops.map((loop) => loopOf(asked, nest.accesses, loop)),
    statements: statementsOf(nest.accesses),
  };
}

/**
 * The polyhedral model of a nest given as plain records. Its statements are `S0`, `S1`, …, and each ends with a write.
 * Throws `InputError` if the records are malformed.
 */
export function modelNest(question: Question): Model<AskedAccess> | Undecided {
  const program = programOf(question);
  const names = new Map([...program.asked.parameters].map(([name, symbol]) => [`${symbol}`, name]));
  return buildModel(program, {
    nameOf: ({ name }) => names.get(name),
    arrayName: ({ record }) => record.array,
  });
}
