import type { IrAccess } from "@x/dependence/ir";
import type { Value } from "@x/ir";
import type { LoopContext } from "./context";
import type { Hypotheses } from "./facts/hypotheses";

function originsOf(accesses: readonly IrAccess[]): Value[] {
  return [...new Set(accesses.flatMap(({ origin }) => origin ?? []))];
}

/** Whether the loop was judged with facts that hold in this program, and that another caller could make false. */
export function restsOnCallers({ model, loop }: LoopContext, hypotheses: Hypotheses | undefined): boolean {
  const { facts, ranges } = model.region;
  const { accesses } = model.nest;
  if (ranges.length > 0 || hypotheses?.usesProgram) return true;
  if (loop.blocks.some((block) => facts.effectsIn(block).some(([, effect]) => effect.restsOnCallers)))
    return true;
  const origins = originsOf(accesses);
  return originsOf(accesses.filter(({ kind }) => kind === "write")).some((written) =>
    origins.some((other) => {
      const alias = facts.effects.alias(written, other);
      return alias.kind === "disjoint" && alias.restsOnCallers;
    }),
  );
}
