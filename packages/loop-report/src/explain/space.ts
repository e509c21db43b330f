import { Polynomial } from "@x/base";
import { proverFor } from "@x/dependence/internal";
import { equal } from "@x/domain";
import type { Dependence, Witness } from "../report";
import type { NamedNest } from "./nest";
import { Sample } from "./sample";
import type { IterationSpace, NestInput, NestParameter } from "./types";
import { Walk } from "./walk";
import { arrowOfWitness } from "./witness";

/** Large enough to show a pattern, and small enough to read. */
const SAMPLE_SIZE = 6n;

function walkTo(nest: NamedNest, input: NestInput, witness: Witness | null | undefined): Walk {
  return new Walk(new Sample(nest, input), [
    witness?.source.map(BigInt) ?? [],
    witness?.sink.map(BigInt) ?? [],
  ]);
}

/** The witness's own input, with the parameters that `grows` chooses enlarged. */
function inputOf(
  nest: NamedNest,
  witness: Witness | null | undefined,
  grows: (parameter: NestParameter) => boolean = () => false,
): NestInput {
  const own = new Map(Object.entries(witness?.values ?? {}));
  const values = [...nest.parameters.values()].map((parameter) => {
    const value = BigInt(own.get(parameter.name) ?? SAMPLE_SIZE);
    return [parameter.name, grows(parameter) && value < SAMPLE_SIZE ? SAMPLE_SIZE : value];
  });
  return { values: Object.fromEntries(values), pointers: witness?.pointers ?? [] };
}

/** Runs the nest's model on an input. */
export function runNest(nest: NamedNest, input: NestInput, dependence?: Dependence): IterationSpace {
  const witness = dependence?.witness;
  const walk = walkTo(nest, input, witness);
  return {
    points: walk.points.map(
      ({ extents: _extents, occurrences: _occurrences, loops: _loops, ...point }) => point,
    ),
    arrows: [...walk.arrows.values()],
    witness: witness ? arrowOfWitness(dependence, walkTo(nest, inputOf(nest, witness), witness), walk) : null,
    caveats: [...walk.caveats],
  };
}

/** An input on which the outermost loop runs for a while, if the solver finds one. */
function runningInput({ region, describer, parameters }: NamedNest): NestInput | undefined {
  const { body, loop } = describer.model.nest;
  for (const iteration of [SAMPLE_SIZE - 1n, 0n]) {
    const found = proverFor(region).find(body, equal(Polynomial.variable(loop.counter), iteration));
    if (found.kind === "solution")
      return {
        values: Object.fromEntries(
          [...parameters].map(([variable, { name }]) => [name, found.values.value(variable.name)]),
        ),
      };
  }
  return undefined;
}

/** A witness's own values are as small as can be. This enlarges as many of them as the witness survives. */
export function sampleInput(nest: NamedNest, dependence?: Dependence): NestInput {
  const witness = dependence?.witness;
  const exact = inputOf(nest, witness);
  if (!witness) return runNest(nest, exact).points.length > 0 ? exact : (runningInput(nest) ?? exact);
  const larger = [inputOf(nest, witness, ({ isBound }) => isBound), inputOf(nest, witness, () => true)];
  return larger.find((input) => runNest(nest, input, dependence).witness !== null) ?? exact;
}
