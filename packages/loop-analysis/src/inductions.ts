import { Polynomial } from "@x/base";
import type { InductionVariable } from "@x/dependence/ir";
import { inIteration } from "@x/domain";
import type { LoopContext } from "./context";
import { miscountOf } from "./miscount";
import type { Induction } from "./result";
import { isTestedByExit } from "./variables/counters";
import { localOfPhi } from "./variables/holder";

/** The user's own induction variables, the tested one first. */
export function inductionsOf(context: LoopContext, inductions: readonly InductionVariable[]): Induction[] {
  if (inductions.length === 0) return [];
  const { region, nest } = context.model;
  const { terms } = region;
  const next = inIteration(terms, nest.loop, Polynomial.variable(nest.loop.counter).plus(1n));
  const isTested = ({ value }: InductionVariable): number => Number(isTestedByExit(region.irLoop!, value));
  return inductions
    .toSorted((a, b) => isTested(b) - isTested(a))
    .flatMap((induction) => {
      const { use, form, value, accumulates } = induction;
      const local = use?.local ?? localOfPhi(region.facts.prepared, value);
      if (local === undefined || local.artificial || local.inlined) return [];
      const definition =
        form.degree === 1 && form.monomials.length === 1
          ? terms.get(form.variables()[0]!).definition
          : undefined;
      const exact = definition?.kind === "wrap" ? definition.operands[0] : form;
      const unit =
        local.type?.kind === "pointer"
          ? (local.type.pointee.bytes ?? (local.type.pointee.kind === "other" ? 1 : 0))
          : 1;
      const { quotient, remainder } = next(exact)
        .minus(exact)
        .dividedBy(BigInt(unit || 1));
      const step =
        unit !== 0 && remainder.isZero && !terms.variesIn(quotient, nest.loop) ? quotient : undefined;
      const miscount = miscountOf(region, induction, local.type);
      const liveAfter =
        use?.liveAfter ??
        region.facts.prepared.users(value).some(({ block }) => !region.irLoop!.contains(block));
      return [{ local, phi: value, form, step, liveAfter, miscount, accumulates }];
    });
}
