import type { Loop, TracedAccess } from "@x/ir";
import { UndefinedEvaluation } from "../checks/evaluate";
import { InvalidExpression } from "../checks/parse";
import type { DependenceClaim, LoopClaim, SiteClaim, WitnessClaim } from "./claims";
import { nestOf } from "./conflicts";
import { FastForward } from "./fast-forward";
import type { Input } from "./inputs";
import type { Observation, TraceOracle } from "./observe";
import { declarationsOf } from "./scopes";

/**
 * What running a witness showed. With `skipping`, its iterations are too far to run up to, and met after a
 * {@link FastForward}. It is `undefined` if the call has undefined behaviour, and
 * `open` if it rests on an assumption, or still takes too long.
 */
export type Replay =
  | { readonly kind: "confirmed" | "skipping" }
  | { readonly kind: "refuted" | "undefined" | "open"; readonly reason: string };

const STEPS = 400_000;
const FAR = 1000n;

/** How many times to draw what the witness leaves free: the rest of memory, and other parameters. */
const ATTEMPTS = 12;

export function isLoopOf(claim: LoopClaim, { position, header }: Loop): boolean {
  return position
    ? position.line === claim.line && position.column === claim.column
    : header.irLine === claim.line;
}

/** Runs a witness, and looks for its two iterations touching the same byte. */
export function replayWitness(
  oracle: TraceOracle,
  loop: LoopClaim,
  dependence: DependenceClaim,
  witness: WitnessClaim,
): Replay {
  const stops = [witness.source, witness.sink].map((vector) => vector.map(BigInt));
  const isFar = stops.flat().some((iteration) => iteration > FAR);
  let undefinedAt: string | undefined;
  let defined = 0;
  for (let seed = 0; seed < ATTEMPTS; seed++) {
    const fastForward = isFar ? new FastForward(stops) : undefined;
    let observation: Observation;
    try {
      observation = oracle.observe(inputOf(witness, seed), {
        steps: isFar ? STEPS / 10 : STEPS,
        fastForward,
        traceOnly: true,
      });
    } catch (error) {
      if (!(error instanceof InvalidExpression || error instanceof UndefinedEvaluation)) throw error;
      return { kind: "refuted", reason: `it cannot be set up: ${error.message}` };
    }
    const { outcome } = observation;
    if (outcome.kind === "undefined") {
      undefinedAt ??= `its run is undefined at line ${outcome.instruction?.position?.line}: ${outcome.reason}`;
    } else if (shows(oracle, observation, loop, dependence, witness, fastForward))
      return { kind: isFar ? "skipping" : "confirmed" };
    else if (outcome.kind !== "returned") return { kind: "open", reason: outcome.reason };
    else defined++;
  }
  if (defined === 0) return { kind: "undefined", reason: undefinedAt! };
  return {
    kind: witness.assumes.length > 0 || isFar ? "open" : "refuted",
    reason: "those iterations do not meet",
  };
}

function inputOf({ values, pointers, memory }: WitnessClaim, seed: number): Input {
  return {
    values: Object.fromEntries(Object.entries(values).map(([name, value]) => [name, BigInt(value)])),
    pointers: pointers.map((placement) => ({ ...placement, bytes: BigInt(placement.bytes) })),
    contents: memory.flatMap(({ base, offset, bytes, value }) =>
      value === undefined ? [] : [{ base, bytes, offset: BigInt(offset), value: BigInt(value) }],
    ),
    seed,
  };
}

function shows(
  oracle: TraceOracle,
  observation: Observation,
  loop: LoopClaim,
  dependence: DependenceClaim,
  witness: WitnessClaim,
  fastForward: FastForward | undefined,
): boolean {
  const { kind, array } = dependence;
  const { accesses, number } = observation;
  const level = loop.depth - 1;
  if (!(BigInt(witness.source[level] ?? 0) < BigInt(witness.sink[level] ?? 0))) return false;
  const isAt = (access: TracedAccess, iterations: readonly string[]) => {
    const nest = nestOf(access.iteration);
    return (
      nest.length >= Math.max(iterations.length, loop.depth) &&
      isLoopOf(loop, nest[level]!.run.loop) &&
      iterations.every(
        (claimed, k) =>
          BigInt(claimed) === (fastForward?.numberOf(nest[k]!) ?? BigInt(nest[k]!.index)) ||
          (!fastForward && Number(claimed) === number(nest[k]!)),
      )
    );
  };
  const end = (wanted: TracedAccess["kind"], site: SiteClaim, iterations: readonly string[]) =>
    accesses.filter((access) => {
      if (oracle.isScalar(access) && access.object.name !== array) return false;
      const { block, position } = access.instruction;
      const inCallee = block !== oracle.fn.body()!.blocks[block.id];
      return (
        access.kind === wanted &&
        (inCallee || !position || position.line === site.line) &&
        isAt(access, iterations)
      );
    });
  let sources: TracedAccess[];
  let sinks: TracedAccess[];
  if (kind === "control") {
    // The source's exit test decides whether the sink runs, so it is enough to get as far as the source.
    return accesses.some((access) => isAt(access, witness.source.slice(0, loop.depth)));
  }
  if (kind === "scalar") {
    const slots = declarationsOf(oracle.fn).filter(
      ({ variable }) => variable.name === /\w+/.exec(array ?? "")?.[0],
    );
    const named = accesses.filter(({ object }) => slots.some(({ value }) => value === object.origin));
    sources = named.filter(
      (access) => access.kind === "write" && isAt(access, witness.source.slice(0, loop.depth)),
    );
    sinks = named.filter((access) => isAt(access, witness.sink.slice(0, loop.depth)));
  } else {
    sources = end(kind === "anti" ? "read" : "write", dependence.source, witness.source);
    sinks = end(kind === "flow" ? "read" : "write", dependence.sink, witness.sink);
  }
  return sources.some((a) =>
    sinks.some(
      (b) =>
        a.object === b.object &&
        a.generation === b.generation &&
        a.offset < b.offset + b.bytes &&
        b.offset < a.offset + a.bytes &&
        nestOf(a.iteration)[level]!.run === nestOf(b.iteration)[level]!.run,
    ),
  );
}
