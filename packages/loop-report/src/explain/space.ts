import { Polynomial } from "@x/base";
import { proverFor } from "@x/dependence/internal";
import { equal } from "@x/domain";
import type { Dependence } from "../report";
import type { NamedNest } from "./nest";
import { type Extent, Sample } from "./sample";
import type { Arrow, IterationSpace, NestAccess, NestInput } from "./types";
import { carrierOf, Walk, type WalkedPoint } from "./walk";
import { isEnd } from "./working";

/** Large enough to show a pattern, and small enough to read. */
const SAMPLE_SIZE = 6n;

/** Bytes that data decides may meet any others. */
function mayMeet(a: Extent | undefined, b: Extent | undefined): boolean {
  return a === undefined || b === undefined || (a.object === b.object && a.start < b.end && b.start < a.end);
}

/** The two points that a witness names, provided that they conflict on this input as well. */
function arrowOfWitness(
  points: readonly WalkedPoint[],
  accesses: readonly NestAccess[],
  dependence: Dependence,
): Arrow | null {
  const { kind, array, source, sink, witness } = dependence;
  if (witness === null) return null;
  const within = (numbers: readonly string[]): number[] =>
    [...points.keys()].filter((at) =>
      numbers.every((number, depth) => `${points[at]!.iterations[depth]}` === number),
    );
  const [sources, sinks] = [within(witness.source), within(witness.sink)];
  const arrow = (from: number, to: number): Arrow => ({
    from,
    to,
    kind,
    variable: array,
    carrier: carrierOf(points[from]!, points[to]!),
    lines: [source.line, sink.line],
    isUncertain: witness.assumes.length > 0,
  });
  if (kind === "scalar" || kind === "control")
    return sources.length > 0 && sinks.length > 0 ? arrow(sources.at(-1)!, sinks[0]!) : null;

  const extentsAt = (at: number, end: "source" | "sink"): (Extent | undefined)[] =>
    points[at]!.extents.filter((_, touch) =>
      isEnd(accesses[points[at]!.touches[touch]!.access]!, dependence, end),
    );
  for (const from of sources) {
    const earlier = extentsAt(from, "source");
    const to = sinks.find((at) =>
      extentsAt(at, "sink").some((later) => earlier.some((extent) => mayMeet(extent, later))),
    );
    if (to !== undefined) return arrow(from, to);
  }
  return null;
}

/** Runs the nest's model on an input. */
export function runNest(nest: NamedNest, input: NestInput, dependence?: Dependence): IterationSpace {
  const { source = [], sink = [] } = dependence?.witness ?? {};
  const walk = new Walk(new Sample(nest, input), [source.map(BigInt), sink.map(BigInt)]);
  const accesses = nest.region.accesses.map((access) => nest.describe(access));
  return {
    points: walk.points.map(({ extents: _extents, loops: _loops, ...point }) => point),
    arrows: [...walk.arrows.values()],
    witness: dependence === undefined ? null : arrowOfWitness(walk.points, accesses, dependence),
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
  const parameters = [...nest.parameters.values()];
  const own = new Map(Object.entries(dependence?.witness?.values ?? {}));
  const inputWith = (grows: (isBound: boolean) => boolean): NestInput => ({
    values: Object.fromEntries(
      parameters.map(({ name, isBound }) => {
        const value = BigInt(own.get(name) ?? SAMPLE_SIZE);
        return [name, grows(isBound) && value < SAMPLE_SIZE ? SAMPLE_SIZE : value];
      }),
    ),
    pointers: dependence?.witness?.pointers ?? [],
  });
  const exact = inputWith(() => false);
  if (!dependence?.witness)
    return runNest(nest, exact).points.length > 0 ? exact : (runningInput(nest) ?? exact);
  const larger = [inputWith((isBound) => isBound), inputWith(() => true)];
  return larger.find((input) => runNest(nest, input, dependence).witness !== null) ?? exact;
}
