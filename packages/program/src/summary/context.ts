import { once } from "@x/base";
import { type BodyKnowledge, FunctionEffects, type KnownCall, Summaries } from "@x/effects";
import { blocksThatNeverReturn, libraryEffect, unknownEffect } from "@x/effects/internal";
import { type Block, intrinsicName, type Prepared } from "@x/ir";
import type { ScalarEvolution } from "@x/scev/ir";
import { evolutionOf } from "./extents";
import type { FlowBuilder } from "./flow-builder";

/** The analyses of one prepared body that the parts of its summary share. */
export interface BodyContext {
  readonly prepared: Prepared;
  /** It looks into no callee. */
  readonly effects: FunctionEffects;
  /** The blocks that lead only to calls that don't return. */
  readonly doomed: ReadonlySet<Block>;
  readonly evolution: () => ScalarEvolution;
}

export interface FunctionContext extends BodyContext {
  readonly flow: FlowBuilder;
}

const UNKNOWN_CALL: KnownCall = {
  effect: unknownEffect("call", "the callee is not known yet"),
  keeps: () => true,
  returnsNew: false,
};

const NO_CALLEES: BodyKnowledge = {
  callOf: (call) => (intrinsicName(call) !== undefined || libraryEffect(call) ? undefined : UNKNOWN_CALL),
  areApart: () => false,
  areSame: () => false,
  isSpeculative: () => false,
  ownersOf: () => undefined,
  rangeOf: () => undefined,
  tableFact: () => undefined,
};

export function contextOf(prepared: Prepared): BodyContext {
  const effects = new FunctionEffects(prepared.body, new Summaries({ about: () => NO_CALLEES }));
  const doomed = blocksThatNeverReturn(prepared.body);
  return { prepared, effects, doomed, evolution: once(() => evolutionOf(prepared, effects, doomed)) };
}
