import { gcd } from "@x/base";
import type { Allocation, Iteration, LoopRun, TracedAccess } from "@x/ir";

/** Two accesses to the same byte, at least one of them a write. The source ran first. */
export interface AccessPair {
  readonly kind: "flow" | "anti" | "output";
  readonly source: TracedAccess;
  readonly sink: TracedAccess;
}

/** The number of an iteration, in which a final failing exit test counts with the iteration before it. */
export type Numbering = (iteration: Iteration) => number;

/** The iterations around an access, outermost first. */
export function nestOf(innermost: Iteration | undefined): Iteration[] {
  const nest: Iteration[] = [];
  for (let iteration = innermost; iteration; iteration = iteration.run.outer) nest.push(iteration);
  return nest.reverse();
}

/** The sink's iteration minus the source's, for each loop that is around both, outermost first. */
export function distancesOf(
  { source, sink }: AccessPair,
  number: Numbering = ({ index }) => index,
): number[] {
  const [from, to] = [nestOf(source.iteration), nestOf(sink.iteration)];
  const common = from.filter((iteration, level) => iteration.run.loop === to[level]?.run.loop);
  return common.map((iteration, level) => number(to[level]!) - number(iteration));
}

/** The run of a loop in which these are two different iterations, if there is one. */
export function carrierOf(
  a: Iteration | undefined,
  b: Iteration | undefined,
  number: Numbering,
): LoopRun | undefined {
  for (let x = a; x && a !== b; x = x.run.outer) {
    for (let y = b; y; y = y.run.outer) {
      if (x.run === y.run) return number(x) === number(y) ? undefined : x.run;
    }
  }
  return undefined;
}

/** For each piece of memory that is always accessed as a whole and is written, its accesses in order. */
export function histories(accesses: readonly TracedAccess[]): TracedAccess[][] {
  const byObject = new Map<Allocation, TracedAccess[]>();
  for (const access of accesses) {
    const list = byObject.get(access.object);
    if (list) list.push(access);
    else byObject.set(access.object, [access]);
  }
  return [...byObject.values()].flatMap((list) => {
    if (!list.some(({ kind }) => kind === "write")) return [];
    let piece = list[0]!.bytes || 1n;
    for (const { offset, bytes } of list) {
      if (bytes !== piece || offset % piece !== 0n) piece = gcd(piece, gcd(bytes, offset));
    }
    const result: TracedAccess[][] = [];
    const pieces = new Map<number | bigint, TracedAccess[]>();
    for (const access of list) {
      for (let at = access.offset, end = at + access.bytes; at < end; at += piece) {
        const key = Number.isSafeInteger(Number(at)) ? Number(at) : at;
        const history = pieces.get(key);
        if (history?.[0]?.generation === access.generation) history.push(access);
        else pieces.set(key, result[result.push([access]) - 1]!);
      }
    }
    return result;
  });
}

/**
 * The conflicts that have no write between them. A loop carries a conflict only if it carries one of these:
 * the writes between the two ends form a chain, and some link of it must change iteration.
 */
export function* adjacentPairs(history: readonly TracedAccess[]): Generator<AccessPair> {
  let write = -1;
  for (const [k, sink] of history.entries()) {
    if (write >= 0) yield { kind: sink.kind === "read" ? "flow" : "output", source: history[write]!, sink };
    if (sink.kind === "read") continue;
    for (let read = write + 1; read < k; read++) yield { kind: "anti", source: history[read]!, sink };
    write = k;
  }
}

/** Every conflicting pair in a trace, with its distances. The cost is quadratic in the accesses to one byte. */
export function dependenceVectors(
  accesses: readonly TracedAccess[],
): (AccessPair & { distances: number[] })[] {
  return histories(accesses).flatMap((history) =>
    history.flatMap((sink, k) =>
      history.slice(0, k).flatMap((source) => {
        if (source.kind === "read" && sink.kind === "read") return [];
        const kind = source.kind === "read" ? "anti" : sink.kind === "read" ? "flow" : "output";
        const pair = { kind, source, sink } as const;
        return [{ ...pair, distances: distancesOf(pair) }];
      }),
    ),
  );
}
