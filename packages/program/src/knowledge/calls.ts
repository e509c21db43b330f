import type { Access, CallEffect } from "@x/effects";
import { plainAccess, UNBOUNDED, unknownEffect } from "@x/effects/internal";
import type { Call, InstructionOf } from "@x/ir";
import type { CallEffects, Fault } from "../facts";
import { loadedPointersOf, strayKey } from "../keys";
import { keyOf } from "../sums";
import type { KnownBody } from "./body";
import type { Probes } from "./probes";

type CallSite = InstructionOf<Call>;

/** The effect of a call whose callee has no summary. */
export function faultyEffect(name: string, { culprit, fault }: Fault): CallEffect {
  return unknownEffect(
    "call",
    name === culprit ? `${name} ${fault}` : `${name} leads to ${culprit}, which ${fault}`,
  );
}

/** Whether the strays of a call write memory that is not seen to be new. */
export function writesAstray(key: string, { strays }: CallEffects, body: KnownBody): boolean {
  const stray = strayKey(key, "write");
  return strays.write && !body.facts.harmless.includes(stray) && !body.hasOwners(stray);
}

/** Adds the probes for a call's effects, and gives its effect in terms of them. */
export function probedEffect(
  call: CallSite,
  key: string,
  effects: CallEffects,
  probes: Probes,
  body: KnownBody,
): CallEffect {
  const { touches, strays, readsAnything, setsErrno, allocates, ends, mayExit } = effects;
  if (effects.result) probes.replaceResult(call, effects.result);
  // A call that returns has made the loads that its result comes from.
  const certain = mayExit ? [] : [...probes.loads.values()];
  const accesses: Access[] = touches.map((touch) => probes.accessOf(touch, call));
  for (const load of probes.loads.values()) if (!certain.includes(load)) body.speculative.add(load);
  for (const [pointer, atom] of loadedPointersOf(key, effects)) {
    const load = probes.loads.get(keyOf(atom));
    if (load) body.name(load, pointer);
  }
  let { restsOnCallers } = effects;
  for (const kind of ["read", "write"] as const) {
    if (!strays[kind]) continue;
    restsOnCallers ||= kind === "write";
    if (body.facts.harmless.includes(strayKey(key, kind))) continue;
    const pointer = probes.unnamedPointer();
    body.name(pointer, strayKey(key, kind));
    accesses.push(plainAccess(call, kind, pointer, UNBOUNDED, false));
  }
  const { flags } = call.attributes;
  const isPromised = flags.has("willreturn") && flags.has("nounwind") && !flags.has("noreturn");
  return {
    accesses,
    readsAnything,
    setsErrno,
    allocates,
    restsOnCallers,
    returns: isPromised || (ends && !mayExit && !flags.has("noreturn")),
    returnsOrExits: ends,
    obstacle: undefined,
  };
}
