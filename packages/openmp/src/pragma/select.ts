import type { AdvisedFunction, AdvisedLoop } from "../advice";

/** Which loops a patch may touch. */
export interface SelectOptions {
  /** Allow reductions that change the order of floating-point operations. */
  readonly reorder?: boolean;
  /** Skip loops that are known to make fewer memory accesses than this. By default 1000. */
  readonly minimumWork?: number;
  /** Whether the user asked for this loop. By default all are. */
  readonly wants?: (loop: AdvisedLoop, owner: AdvisedFunction) => boolean;
}

/** What a patch does about a loop that is `parallel` or `conditional`. */
export type Decision =
  /** `lines` go before the loop's `for`. */
  | { readonly kind: "insert"; readonly loop: AdvisedLoop; readonly lines: readonly string[] }
  | { readonly kind: "skip"; readonly loop: AdvisedLoop; readonly reason: string };

/**
 * Chooses the outermost loops that can take their pragma, and says why for each that can't. There is one decision
 * for each place in the source, so `functions` must hold every instance of a template's or a header's loops.
 */
export function selectPragmas(
  functions: readonly AdvisedFunction[],
  options: SelectOptions = {},
): Decision[] {
  const instances = new Map<string, AdvisedLoop[]>();
  for (const loop of functions.flatMap(({ loops }) => loops)) {
    instances.set(placeOf(loop), [...(instances.get(placeOf(loop)) ?? []), loop]);
  }
  const decisions = new Map<string, Decision>();
  for (const owner of functions) {
    const covered = new Set<string | null>();
    for (const loop of owner.loops) {
      const place = placeOf(loop);
      const isCandidate =
        (loop.verdict === "parallel" || loop.verdict === "conditional") &&
        (options.wants?.(loop, owner) ?? true);
      if (!covered.has(loop.parent) && isCandidate && !decisions.has(place)) {
        decisions.set(place, decide(loop, instances.get(place)!, options));
      }
      if (covered.has(loop.parent) || decisions.get(place)?.kind === "insert") covered.add(loop.id);
    }
  }
  return [...decisions.values()];
}

function decide(
  loop: AdvisedLoop,
  instances: readonly AdvisedLoop[],
  { reorder = false, minimumWork = 1000 }: SelectOptions,
): Decision {
  const skip = (reason: string): Decision => ({ kind: "skip", loop, reason });
  if (loop.directive !== undefined) return skip("it already has a directive");
  if (loop.pragma === null) return skip(loop.advice[0]?.message ?? "its source is not at hand");
  if (instances.some(({ pragma }) => pragma !== loop.pragma)) return skip("its instances disagree");
  const blocker = instances.flatMap(({ advice }) => advice).find(({ statement }) => statement === undefined);
  if (blocker !== undefined) return skip(blocker.message);
  if (instances.every(({ work }) => work !== null && Number(work) < minimumWork)) {
    return skip(`too little work (at most ${loop.work} accesses)`);
  }
  const reorders = instances.some(({ requires }) =>
    requires.some((need) => need.kind === "reduction" && need.reorders),
  );
  if (reorders && !reorder) return skip("it would reorder floating-point operations");
  const statements = new Set(instances.flatMap(({ advice }) => advice.map(({ statement }) => statement!)));
  return statements.size > 1
    ? skip("its instances disagree")
    : { kind: "insert", loop, lines: [...statements, loop.pragma] };
}

function placeOf({ file, line, column }: AdvisedLoop): string {
  return `${file}:${line}:${column}`;
}
