import { Polynomial } from "@x/base";
import type { IrAccess, LoopJudgement } from "@x/dependence/ir";
import { inIteration } from "@x/domain";
import type { Value } from "@x/ir";
import type { LoopContext } from "./context";
import type { Suggestion } from "./result";
import { isTestedByExit } from "./variables/counters";

function suggestRange({ model, loop }: LoopContext, { memory, scalars }: LoopJudgement): Suggestion[] {
  const { rewrite } = memory;
  if (rewrite === undefined || memory.dependences.some(({ remedy }) => remedy?.kind === "hypothesis"))
    return [];
  if (rewrite.kind !== "split") return [rewrite];
  const counter = scalars.inductions.find(
    ({ value, local }) => isTestedByExit(loop, value) && value.type.kind === "int" && local !== undefined,
  );
  const last = inIteration(
    model.nest.terms,
    model.nest.loop,
    rewrite.after,
  )(counter?.form ?? Polynomial.variable(model.nest.loop.counter));
  return [
    { kind: "split", counter: counter?.local, last: model.region.prover.truncator(model.nest.body)(last) },
  ];
}

/** `restrict` on a parameter separates it from every pointer that is not based on it. */
function suggestRestrict(context: LoopContext, { memory }: LoopJudgement): Suggestion[] {
  const { effects } = context.model.region.facts;
  const overlaps = [...memory.dependences, ...memory.doubts].filter(
    ({ source, sink }) => !source.base.equals(sink.base),
  );
  const others = [
    ...memory.doubts,
    ...memory.dependences.filter(({ remedy }) => remedy === undefined),
  ].filter((found) => !overlaps.includes(found));
  const throughRows = overlaps.some(({ source, sink }) => source.isIndirect || sink.isIndirect);
  if (overlaps.length === 0 || others.length > 0 || throughRows || memory.omitsPointers) return [];
  const separates = ({ origin }: IrAccess, other: IrAccess): boolean => {
    if (origin?.kind !== "argument") return false;
    const [object] = effects.objectsOf(origin);
    const theirs = other.origin === undefined ? undefined : effects.objectsOf(other.origin);
    return (
      theirs !== undefined &&
      !theirs.includes(object!) &&
      (theirs.every(({ kind }) => kind !== "unknown") || !effects.escapes(object!))
    );
  };
  const parameters = new Map<Value, IrAccess>();
  for (const { source, sink } of overlaps) {
    const options = [
      [source, sink],
      [sink, source],
    ]
      .filter(([access, other]) => separates(access!, other!))
      .map(([access]) => access!);
    const chosen =
      options.find(({ origin }) => parameters.has(origin!)) ??
      options.find(({ kind }) => kind === "write") ??
      options[0];
    if (chosen === undefined) return [];
    parameters.set(chosen.origin!, chosen);
  }
  const { inBody, model } = context;
  const holders = [...parameters.values()].map(({ base }) =>
    inBody.holderOf(model.nest.terms.get(`${base}`)),
  );
  return holders.every((holder) => holder !== undefined) ? [{ kind: "restrict", parameters: holders }] : [];
}

/** Rewrites that are known to remove what keeps a loop from being parallel. */
export function suggest(context: LoopContext, judgement: LoopJudgement): Suggestion[] {
  return judgement.isBlocked
    ? []
    : [...suggestRange(context, judgement), ...suggestRestrict(context, judgement)];
}
