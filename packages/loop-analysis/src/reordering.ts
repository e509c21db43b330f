// Signs that another order of a nest would be parallel, or kinder to the cache. They are read off what the analysis has
// already found, at no further cost. A loop's dependences are examples and may be incomplete, so a sign is no proof.

import { abs, entryOf } from "@x/base";
import type { VectorEntry } from "@x/dependence";
import type { IrAccess } from "@x/dependence/ir";
import type { Scope, Terms } from "@x/domain";
import type { Dependence, LoopAnalysis, Suggestion } from "./result";

type ThroughMemory = Extract<Dependence, { through: "memory" }>;

/** A step of this many bytes reaches a new cache line every time. */
const CACHE_LINE = 64n;
/** A loop with a constant count below this keeps its lines in the cache, and gives threads nothing to do. */
const FEW_TRIPS = 16n;

function isLong({ tripCount, exits, reasons }: LoopAnalysis): boolean {
  const isCounted = tripCount !== undefined && exits === 1 && reasons.length === 0;
  return isCounted && (tripCount.constant ?? FEW_TRIPS) >= FEW_TRIPS;
}

/**
 * What no check, copy or reduction removes. Undefined if that includes a scalar or an exit. What comes of running past
 * a row's declared length into the next row is left out, since one check on the sizes excludes it.
 */
function lastingDependences({ dependences }: LoopAnalysis): ThroughMemory[] | undefined {
  const lasting = dependences.filter(({ remedy }) => remedy === undefined);
  if (!lasting.every((each) => each.through === "memory")) return undefined;
  const inRows = lasting.filter(({ witness }) => !witness?.assumes.some(({ kind }) => kind === "overrun"));
  if (inRows.length === lasting.length) return lasting;
  return inRows.map((each) => ({ ...each, vectors: each.vectors.filter((vector) => !vector.includes(">")) }));
}

function scopesAround({ scope }: IrAccess): Scope[] {
  const scopes: Scope[] = [];
  for (let each = scope; each !== undefined; each = each.parent) scopes.push(each);
  return scopes;
}

function counterOf({ context }: LoopAnalysis): string {
  return context!.model.nest.loop.counter;
}

function isInside(access: IrAccess, loop: LoopAnalysis): boolean {
  return scopesAround(access).some(({ counter }) => counter === counterOf(loop));
}

/** Whether each dependence stays within an inner loop's text, and its distances along that loop pass a test. */
function goAlong(
  dependences: readonly ThroughMemory[],
  inner: LoopAnalysis,
  test: (entry: VectorEntry | undefined) => boolean,
): boolean {
  return dependences.every(
    ({ source, sink, vectors }) =>
      isInside(source, inner) &&
      isInside(sink, inner) &&
      vectors.length > 0 &&
      vectors.every((vector) => test(vector[inner.heading.depth - 1])),
  );
}

/** A split of the body after some write would leave the source in the first loop and the sink in the second. */
function goesForward({ source, sink }: ThroughMemory, { context }: LoopAnalysis): boolean {
  const { accesses, loop } = context!.model.nest;
  const sharesInnerLoop = (access: IrAccess): boolean =>
    scopesAround(access).some((scope) => scope.depth > loop.depth && scopesAround(sink).includes(scope));
  return accesses.some(
    (last) =>
      last.kind === "write" &&
      source.order <= last.order &&
      last.order < sink.order &&
      !sharesInnerLoop(last),
  );
}

/** How a carried loop, or its nest, could come to run in parallel. */
function freeing(loop: LoopAnalysis, children: readonly LoopAnalysis[]): Suggestion[] {
  const lasting =
    loop.verdict === "carried" && loop.suggestions.length === 0 ? lastingDependences(loop) : undefined;
  if (lasting === undefined || lasting.length === 0) return [];
  if (lasting.every((dependence) => goesForward(dependence, loop))) return [{ kind: "distribute" }];
  for (const inner of children.filter(isLong)) {
    const isFree = inner.verdict !== "carried" && inner.requires.every(({ kind }) => kind === "check");
    if (isFree && goAlong(lasting, inner, (entry) => entry === 0n))
      return [{ kind: "interchange", other: inner.heading }];
    // A distance that is bounded below becomes at least 0 under some skew, and the two loops are then permutable.
    const isUniform = goAlong(lasting, inner, (entry) => typeof entry === "bigint" || entry === "<");
    if (inner.verdict === "carried" && lastingDependences(inner) !== undefined && isUniform)
      return [{ kind: "skew", other: inner.heading }];
  }
  return [];
}

/** How an access moves in one iteration of a loop: to the next element, to another cache line, or otherwise. */
function moveOf(
  { base, offset, rows = [], bytes }: IrAccess,
  counter: string,
  terms: Terms,
): "next" | "far" | "other" {
  const changes = (name: string): boolean => terms.get(name).scope?.counter === counter;
  if ([base, ...rows].some((pointer) => pointer.mentions(changes))) return "far";
  const step = offset.linearIn(counter)?.slope;
  if (step === undefined) return "other";
  const distance = abs(step.constant ?? CACHE_LINE);
  return distance >= CACHE_LINE ? "far" : bytes?.equals(distance) ? "next" : "other";
}

/** An innermost loop goes down columns if more accesses would gain than lose by its swap with a loop around it. */
function columnWalk(inner: LoopAnalysis, around: readonly LoopAnalysis[]): Suggestion[] {
  for (const outer of around) {
    const { accesses: all, terms } = outer.context!.model.nest;
    const accesses = all.filter(({ scope }) => scope?.counter === counterOf(inner));
    const goingDown = (a: LoopAnalysis, b: LoopAnalysis): IrAccess[] =>
      accesses.filter(
        (access) =>
          moveOf(access, counterOf(a), terms) === "far" && moveOf(access, counterOf(b), terms) === "next",
      );
    const gaining = goingDown(inner, outer);
    const access = inner.context!.model.nest.accesses.find(
      ({ instruction }) => instruction === gaining[0]?.instruction,
    );
    if (access !== undefined && gaining.length > goingDown(outer, inner).length)
      return [{ kind: "memory-order", other: outer.heading, access }];
  }
  return [];
}

/** A function's loops, with suggestions of another order added. */
export function withReorderings(loops: readonly LoopAnalysis[]): LoopAnalysis[] {
  const byId = new Map(loops.map((loop) => [loop.heading.id, loop]));
  const children = new Map<string | null, LoopAnalysis[]>();
  for (const loop of loops) entryOf(children, loop.heading.parent, () => []).push(loop);
  const longAround = ({ heading }: LoopAnalysis): LoopAnalysis[] => {
    const parent = byId.get(heading.parent ?? "");
    return parent !== undefined && isLong(parent) ? [parent, ...longAround(parent)] : [];
  };
  return loops.map((loop) => {
    if (!isLong(loop)) return loop;
    const inner = children.get(loop.heading.id) ?? [];
    const added = [
      ...freeing(loop, inner),
      ...(inner.length === 0 ? columnWalk(loop, longAround(loop)) : []),
    ];
    return { ...loop, suggestions: [...loop.suggestions, ...added] };
  });
}
