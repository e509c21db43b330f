import type { Polynomial } from "@x/base";
import { all, atLeast, boundsOver, type Formula, isInside, type Prover, typeRange } from "@x/domain";
import type { Access, Nest } from "../nest";

/** An offset in exact arithmetic. */
export interface ExactOffset {
  readonly offset: Polynomial;
  /** The condition under which the access has that offset throughout the loop. */
  readonly provided: Formula;
  /** The variables that their operands have replaced. */
  readonly wraps: readonly Polynomial[];
}

/** Narrower integers wrap on purpose, or too soon for a check to rule it out. */
const MIN_WIDTH = 32;

/** Trades the wrap-around in offsets, such as the unsigned `row * width`, for conditions on the parameters. */
export class Unwrapper {
  readonly #offsets = new Map<Access, ExactOffset | undefined>();

  constructor(
    readonly nest: Nest,
    readonly prover: Prover,
  ) {}

  /** Undefined if a value that may wrap has no bounds. Where none may, the offset is the access's own. */
  of(access: Access): ExactOffset | undefined {
    if (!this.#offsets.has(access)) this.#offsets.set(access, this.#find(access));
    return this.#offsets.get(access);
  }

  #find({ offset, domain }: Access): ExactOffset | undefined {
    const { terms, loop } = this.nest;
    const provisos: Formula[] = [];
    const exact = new Map<string, Polynomial>();
    for (const { name, definition, scope } of terms.support([offset], () => false)) {
      if (definition.kind !== "wrap" || definition.width < MIN_WIDTH || !isInside(scope, loop)) continue;
      const bounds = boundsOver(this.prover, definition.operands[0], domain, loop);
      if (bounds === undefined) return undefined;
      const { min, max } = typeRange(definition.width, definition.signedness);
      const fits = [atLeast(bounds.low, min), atLeast(max, bounds.high)];
      provisos.push(bounds.provided, ...fits.filter((fit) => !this.prover.proves(fit, domain)));
      exact.set(name, definition.operands[0]);
    }
    return {
      offset: offset.substitute((name) => exact.get(name)),
      provided: all(...provisos),
      wraps: [...exact.keys()].map((name) => terms.get(name).self),
    };
  }
}
