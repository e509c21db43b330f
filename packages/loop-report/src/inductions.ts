import { Polynomial } from "@x/base";
import type { InductionVariable } from "@x/dependence/ir";
import { inIteration } from "@x/domain";
import { type Loop, terminator, type Value } from "@x/ir";
import type { Describer } from "./describer";
import { localOfPhi } from "./names/path";
import { miscountOf, userTypeOf } from "./names/types";
import type { Induction } from "./report";

/** How far back from a branch a loop's variable is looked for. */
const MAX_TEST_SIZE = 16;

/** Whether the first exit's condition is computed from the value. */
export function isTestedByExit(loop: Loop, value: Value): boolean {
  const inputs = new Set(loop.exiting.slice(0, 1).flatMap((block): Value[] => terminator(block).operands));
  for (const input of inputs) {
    const isInside =
      input.kind === "instruction" &&
      loop.contains(input.block) &&
      !(input.op === "phi" && input.block === loop.header);
    if (isInside && inputs.size < MAX_TEST_SIZE) for (const operand of input.operands) inputs.add(operand);
  }
  return inputs.has(value);
}

/** The user's own induction variables, the tested one first. */
export function describeInductions(
  describer: Describer,
  inductions: readonly InductionVariable[],
): Induction[] {
  if (inductions.length === 0) return [];
  const { region, nest } = describer.model;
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
        unit !== 0 && remainder.isZero && !terms.variesIn(quotient, nest.loop)
          ? describer.integer(quotient)
          : undefined;
      const miscount = miscountOf(region, induction, local.type);
      const liveAfter =
        use?.liveAfter ??
        region.facts.prepared.users(value).some(({ block }) => !region.irLoop!.contains(block));
      return [
        {
          variable: local.name,
          step: step ?? null,
          liveAfter,
          ...userTypeOf(local.type),
          ...(miscount && { miscount }),
          ...(accumulates ? { accumulates: "+" as const } : {}),
        },
      ];
    });
}
