import {
  conjuncts,
  type Domain,
  equal,
  type Formula,
  intersect,
  type Rewrite,
  rewriteDomain,
  type Solution,
  TRUE,
} from "@x/domain";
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

/** Instance pairs, and what the solver has said of them. */
export interface Searched {
  readonly pairs: Domain;
  readonly found: Solution;
}

/** Looks for a pair that the function can come to. */
export function search({ prover }: IrRegion, nest: Nest, pairs: Domain): Searched {
  return { pairs, found: prover.find(pairs, { condition: TRUE, prefixes: nest.entry.prefixes }) };
}

/** That a loop has a second iteration. One run that shows it is the witness for its exits and for most scalars. */
export class Repetition {
  #searched: Searched | undefined;

  constructor(
    readonly region: IrRegion,
    readonly nest: Nest,
  ) {}

  get searched(): Searched {
    const { region, nest } = this;
    this.#searched ??= search(
      region,
      nest,
      inFirstTwoIterations(
        region,
        intersect(region.domains.continues(region.irLoop!), secondDomain(nest, nest.body)),
      ),
    );
    return this.#searched;
  }

  /** Whether, in every such run, the first iteration is in the one domain and the second in the other. */
  implies(first: Domain, second: Domain): boolean {
    const { region, nest } = this;
    const loop = region.irLoop!;
    const header = region.domains.domainOf(loop.header, loop);
    const entered = conjuncts(nest.body.condition).concat(conjuncts(header.condition));
    const isWithin = ({ condition, prefixes }: Domain, known: readonly Formula[]): boolean =>
      conjuncts(condition).every((part) => known.includes(part)) &&
      prefixes.every((prefix) => header.prefixes.includes(prefix));
    return (
      isWithin(second, entered) && isWithin(first, entered.concat(conjuncts(region.domains.continues(loop))))
    );
  }
}
