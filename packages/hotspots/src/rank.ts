// Shares a program's work out among its loops. As in gprof (Graham, Kessler and McKusick, 1982), a function's work is
// charged to its callers in proportion to their calls.
import { entryOf } from "@x/base";
import { callGraph, type Node } from "./call-graph";
import type { FunctionWork, KnownLoop } from "./workload";

/** A loop's part in the work of a program. Shares are fractions of the whole. */
export interface LoopWork {
  /** All that is done while the loop runs, in the loops inside it and in its callees too. */
  readonly inclusive: number;
  /**
   * The work for which this is the loop to look at, so that the shares add up to at most 1. Work belongs to the
   * outermost loop around it that can run in parallel. If there is none, it belongs to the nearest nest: to its outermost
   * `unknown` loop around the work, else to its outermost loop. Loops that are seen to be short own nothing.
   */
  readonly share: number;
  /** How often it starts, and its iterations in all. */
  readonly entries: number;
  readonly iterations: number;
  /** Whether the profile covers it. */
  readonly isMeasured: boolean;
}

/** A run of a loop with less work than this is not worth a parallel region. */
const LEAST_WORK = 1000;

type Tally = { -readonly [Field in keyof LoopWork]: LoopWork[Field] };

/**
 * The work of each loop, by its key. `isMeasured` says that the workloads were made with line counts.
 * @example
 * ```ts
 * import { findCompiler } from "@x/clang/node";
 * import { rankLoops, workloadOf } from "@x/hotspots";
 * import { readModule } from "@x/llvm";
 *
 * const text = `void f(int n, int *a) {
 *   for (int i = 0; i < n; i++) a[i] = 0;
 *   for (int i = 0; i < n; i++) a[i] = 0;
 * }`;
 * const { functions } = readModule((await findCompiler().compile({ file: "f.c", text })).ir);
 * const trips = new Map([[2, 10_000], [3, 30_000]]);
 * const workload = workloadOf(functions, {
 *   loopOf: (_fn, { position }) => {
 *     const { line } = position!;
 *     return { key: `line ${line}`, status: "parallel", trips: trips.get(line)! };
 *   },
 * });
 * console.log(rankLoops([workload], false).get("line 3")?.share.toFixed(2)); // → 0.75
 * ```
 */
export function rankLoops(
  units: readonly (readonly FunctionWork[])[],
  isMeasured: boolean,
): Map<string, LoopWork> {
  const nodes = callGraph(units, isMeasured);
  const inclusive = workByRegion(nodes, () => true);
  const owners = new Map(nodes.map((node) => [node, ownersIn(node, inclusive.get(node)!)]));
  const unowned = workByRegion(nodes, (node, region) => owners.get(node)![region] === undefined);
  const covered = coveredFractions(nodes, owners);
  const whole = nodes.reduce(
    (sum, node) => sum + node.calls * node.work.regions.reduce((own, { work }) => own + work, 0),
    0,
  );

  const tallies = new Map<string, Tally>();
  const tallyOf = ({ key }: KnownLoop) =>
    entryOf(tallies, key, () => ({ inclusive: 0, share: 0, entries: 0, iterations: 0, isMeasured: false }));
  for (const node of nodes) {
    for (const [at, { loop, entries, iterations }] of node.work.regions.entries()) {
      if (loop !== undefined) {
        const tally = tallyOf(loop);
        tally.inclusive += inclusive.get(node)![at]! / (whole || 1);
        tally.isMeasured ||= node.work.measuredCalls !== undefined;
        tally.entries += node.calls * entries;
        tally.iterations += node.calls * iterations;
      }
      const owner = owners.get(node)![at];
      if (owner === undefined) continue;
      const work = ownWork(node, at, owner.status === "parallel" ? inclusive : unowned);
      tallyOf(owner).share += ((1 - covered.get(node)!) * work) / (whole || 1);
    }
  }
  return tallies;
}

/**
 * For each loop, the share of the work that stays on one thread in the outermost loop around it, which may be in a
 * caller. Where there are several such loops, the largest share counts. A loop with none around it has no entry.
 * @param isSpread Whether the threads share the work of the loop with this key.
 */
export function serialSharesAround(
  units: readonly (readonly FunctionWork[])[],
  isMeasured: boolean,
  isSpread: (key: string) => boolean,
): Map<string, number> {
  const nodes = callGraph(units, isMeasured);
  const isCovered = ({ work: { regions } }: Node, region: number): boolean => {
    for (let at = region; at > 0; at = regions[at]!.parent) {
      const { loop } = regions[at]!;
      if (loop !== undefined && isSpread(loop.key)) return true;
    }
    return false;
  };
  const all = workByRegion(nodes, () => true);
  const serial = workByRegion(nodes, (node, region) => !isCovered(node, region));
  const ofCallers = new Map<Node, number>();
  const shares = new Map<string, number>();
  const raise = <Key>(map: Map<Key, number>, key: Key, share: number | undefined) =>
    share === undefined || map.set(key, Math.max(share, map.get(key) ?? 0));
  for (const node of nodes) {
    const within: (number | undefined)[] = [];
    for (const [at, { parent, loop }] of node.work.regions.entries()) {
      if (loop !== undefined) raise(shares, loop.key, within[parent]);
      within.push(
        at === 0
          ? ofCallers.get(node)
          : (within[parent] ?? serial.get(node)![at]! / (all.get(node)![at]! || 1)),
      );
      for (const { callee } of node.edges[at]!) raise(ofCallers, callee, within[at]);
    }
  }
  return shares;
}

/** The part of a callee's calls that come through one edge. */
function portionOf(caller: Node, callee: Node, frequency: number): number {
  const edgeCalls = caller.calls * frequency;
  // A measured function may also be called through pointers, and by itself.
  return edgeCalls === 0 ? 0 : edgeCalls / Math.max(callee.incoming, callee.calls);
}

/** The work of a region's own blocks, and its portion of the work that `ofCallees` gives for the functions it calls. */
function ownWork(node: Node, region: number, ofCallees: ReadonlyMap<Node, readonly number[]>): number {
  return node.edges[region]!.reduce(
    (sum, { callee, frequency }) => sum + portionOf(node, callee, frequency) * ofCallees.get(callee)![0]!,
    node.calls * node.work.regions[region]!.work,
  );
}

/** For each region, the work in it, below it and in its callees, of the regions that count. */
function workByRegion(
  nodes: readonly Node[],
  counts: (node: Node, region: number) => boolean,
): Map<Node, number[]> {
  const works = new Map<Node, number[]>();
  for (const node of nodes.toReversed()) {
    const { regions } = node.work;
    const sums = regions.map((_, at) => (counts(node, at) ? ownWork(node, at, works) : 0));
    for (let at = regions.length - 1; at > 0; at--) sums[regions[at]!.parent]! += sums[at]!;
    works.set(node, sums);
  }
  return works;
}

/** The loop of this function that owns each region's work, if any does. */
function ownersIn({ work, calls }: Node, inclusive: readonly number[]): (KnownLoop | undefined)[] {
  const precedence = (loop: KnownLoop | undefined) =>
    loop ? ["sequential", "unknown", "parallel"].indexOf(loop.status) : -1;
  const owners: (KnownLoop | undefined)[] = [];
  for (const [at, { parent, loop, entries, iterations }] of work.regions.entries()) {
    const isCountSeen = work.measuredCalls !== undefined || typeof loop?.trips === "number";
    const isShort =
      isCountSeen && (inclusive[at]! < LEAST_WORK * calls * entries || iterations < 2 * entries);
    owners.push(!isShort && precedence(loop) > precedence(owners[parent]) ? loop : owners[parent]);
  }
  return owners;
}

/** For each function, the fraction of its calls that happen inside a loop that can run in parallel. */
function coveredFractions(
  nodes: readonly Node[],
  owners: ReadonlyMap<Node, readonly (KnownLoop | undefined)[]>,
): Map<Node, number> {
  const covered = new Map(nodes.map((node) => [node, 0]));
  for (const node of nodes) {
    for (const [at, edges] of node.edges.entries()) {
      const fraction = owners.get(node)![at]?.status === "parallel" ? 1 : covered.get(node)!;
      for (const { callee, frequency } of edges)
        covered.set(
          callee,
          Math.min(covered.get(callee)! + fraction * portionOf(node, callee, frequency), 1),
        );
    }
  }
  return covered;
}
