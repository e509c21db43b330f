import { Polynomial } from "@x/base";
import type { IrAccess, LoopJudgement } from "@x/dependence/ir";
import { inIteration } from "@x/domain";
import type { Describer } from "./describer";
import { isTestedByExit } from "./inductions";
import type { Suggestion } from "./report";

function suggestRange({ model, atEntry, loop }: Describer, { memory, scalars }: LoopJudgement): Suggestion[] {
  const { rewrite } = memory;
  if (rewrite === undefined) return [];
  if (rewrite.kind !== "split") {
    return [
      {
        kind: rewrite.kind,
        message: `peel the ${rewrite.kind === "peel-first" ? "first" : "last"} iteration: no dependence is left among the others`,
      },
    ];
  }
  const counter = scalars.inductions.find(
    ({ value, local }) => isTestedByExit(loop, value) && value.type.kind === "int" && local !== undefined,
  );
  const last = inIteration(
    model.nest.terms,
    model.nest.loop,
    rewrite.after,
  )(counter?.form ?? Polynomial.variable(model.nest.loop.counter));
  const text = atEntry.print(model.region.prover.truncator(model.nest.body)(last));
  const where = counter === undefined ? `iteration #${text}` : `${counter.local!.name} = ${text}`;
  return text === undefined
    ? []
    : [{ kind: "split", message: `split the range after ${where}: neither part carries a dependence` }];
}

/** `restrict` on a parameter separates it from every pointer that is not based on it. */
function suggestRestrict(describer: Describer, { memory }: LoopJudgement): Suggestion[] {
  const { effects } = describer.model.region.facts;
  const overlaps = [...memory.dependences, ...memory.doubts].filter(
    ({ source, sink }) => !source.base.equals(sink.base),
  );
  const others = [
    ...memory.doubts,
    ...memory.dependences.filter(({ remedy }) => remedy === undefined),
  ].filter((found) => !overlaps.includes(found));
  if (overlaps.length === 0 || others.length > 0) return [];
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
  const parameters = new Set<string>();
  for (const { source, sink } of overlaps) {
    const options = [
      [source, sink],
      [sink, source],
    ]
      .filter(([access, other]) => separates(access!, other!))
      .map(([access]) => access!);
    const nameOf = ({ base }: IrAccess): string | undefined =>
      describer.inBody.rootOf(describer.model.nest.terms.get(`${base}`))?.text;
    const chosen =
      options.find((access) => parameters.has(nameOf(access)!)) ??
      options.find(({ kind }) => kind === "write") ??
      options[0];
    const name = chosen && nameOf(chosen);
    if (name === undefined) return [];
    parameters.add(name);
  }
  return [
    {
      kind: "restrict",
      message: `if callers never pass overlapping memory, declare ${[...parameters].join(" and ")} restrict: no overlap is left to check`,
    },
  ];
}

/** Rewrites that are known to remove what keeps a loop from being parallel. */
export function suggest(describer: Describer, judgement: LoopJudgement): Suggestion[] {
  return judgement.isBlocked
    ? []
    : [...suggestRange(describer, judgement), ...suggestRestrict(describer, judgement)];
}
