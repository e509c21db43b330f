import { type Domain, equal, intersect, type Rewrite, rewriteDomain } from "@x/domain";
import { type Block, incomingValue } from "@x/ir";
import { countersOf, secondDomain } from "../exact/conflict";
import type { Nest } from "../nest";
import type { IrRegion } from "./region";

/**
 * Restricts instance pairs to a loop's iterations 0 and 1. There, a scalar that has no closed form still has a known
 * value: what it starts with, and what the first iteration makes of that.
 */
export function inFirstTwoIterations(region: IrRegion, pairs: Domain): Domain {
  const { terms, domains } = region;
  const loop = region.irLoop!;
  const [k, next] = countersOf(region, region.loop!);
  const known: Rewrite = terms.rewriterIn(region.loop, (variable, rewrite) => {
    const origin = variable.definition.kind === "symbol" ? domains.symbols.originOf(variable) : undefined;
    const phi = origin?.kind === "value" ? origin.value : undefined;
    if (
      phi?.kind !== "instruction" ||
      phi.op !== "phi" ||
      phi.block !== loop.header ||
      phi.type.kind === "float"
    )
      return undefined;
    const from: Block | undefined = variable.original === undefined ? loop.preheader : loop.latches[0];
    if (from === undefined) return undefined;
    const value = incomingValue(phi, from);
    const isUnsigned = phi.type.kind === "int" && variable.range.min === 0n;
    return rewrite(
      isUnsigned ? domains.values.integer(value, "unsigned", from) : domains.values.anyValue(value, from),
    );
  });
  return intersect(equal(k, 0n), equal(next, 1n), rewriteDomain(pairs, known));
}

/** That the loop has a second iteration. */
export function repeats(region: IrRegion, nest: Nest): Domain {
  return inFirstTwoIterations(
    region,
    intersect(region.domains.continues(region.irLoop!), secondDomain(nest, nest.body)),
  );
}
