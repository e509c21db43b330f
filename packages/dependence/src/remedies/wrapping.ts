import type { Polynomial } from "@x/base";
import {
  all,
  atLeast,
  boundsOver,
  type Domain,
  equal,
  type Formula,
  isInside,
  type Prover,
  type Variable,
} from "@x/domain";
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
    for (const variable of terms.support([offset], () => false)) {
      const { name, definition, scope } = variable;
      if (definition.kind !== "wrap" || definition.width < MIN_WIDTH || !isInside(scope, loop)) continue;
      const [value] = definition.operands;
      const provided =
        this.#lastStepFits(variable, value, domain) ?? this.#staysInRange(variable, value, domain);
      if (provided === undefined) return undefined;
      provisos.push(provided);
      exact.set(name, value);
    }
    return {
      offset: offset.substitute((name) => exact.get(name)),
      provided: all(...provisos),
      wraps: [...exact.keys()].map((name) => terms.get(name).self),
    };
  }

  #staysInRange({ range }: Variable, value: Polynomial, domain: Domain): Formula | undefined {
    const bounds = boundsOver(this.prover, value, domain, this.nest.loop);
    const fits = bounds && [atLeast(bounds.low, range.min!), atLeast(range.max!, bounds.high)];
    return fits && all(bounds.provided, ...fits.filter((fit) => !this.prover.proves(fit, domain)));
  }

  /** A counter with a parametric step has no bound on its iterations, but a step from its bound may fit its type. */
  #lastStepFits({ self, range, scope }: Variable, value: Polynomial, domain: Domain): Formula | undefined {
    const { terms, loop } = this.nest;
    const line = value.linearIn(scope!.counter);
    if (line === undefined || line.slope.degree === 0 || terms.variesIn(line.slope, loop)) return undefined;
    const isTested = ({ definition }: Variable): boolean =>
      definition.kind === "wrap" && definition.operands[0].equals(value);
    const bounds = terms.support([domain.condition], () => false).some(isTested)
      ? boundsOver(this.prover, self, domain, loop)
      : undefined;
    const fits = bounds && atLeast(range.max!, bounds.high.plus(line.slope));
    return fits && this.prover.proves(equal(self, value), all(domain.condition, fits)) ? fits : undefined;
  }
}
