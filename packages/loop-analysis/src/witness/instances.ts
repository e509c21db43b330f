import { second } from "@x/dependence/internal";
import type { IrRegion } from "@x/dependence/ir";
import { type Formula, isInside, type Rewrite, type Variable } from "@x/domain";
import { LastWrites } from "@x/effects/internal";
import { Leaf } from "./leaves";

/** Leaves a value at the first instance. */
const unchanged: Rewrite = (value) => value;

/** A variable at one of the two instances. One that is the same at both has one record. */
export interface Mention {
  readonly variable: Variable;
  readonly instance: Instance;
  /** Undefined if a formula defines it. */
  readonly leaf: Leaf | undefined;
  /** The last search that came here. */
  visitor: object | undefined;
}

/** The source or the sink of a loop's dependences, and what has been worked out about the loop's terms there. */
export class Instance {
  readonly rename: Rewrite;
  readonly #writes: LastWrites;
  readonly #mentions = new Map<string, Mention>();
  readonly #certain = new Map<Formula, boolean>();

  /** @param first Given for the sink. */
  constructor(
    readonly region: IrRegion,
    readonly first?: Instance,
  ) {
    this.rename = first === undefined ? unchanged : second(region);
    this.#writes =
      first === undefined ? new LastWrites(region.facts.writes, region.domains.values) : first.#writes;
  }

  moved(formula: Formula): Formula {
    return this.first === undefined
      ? formula
      : this.region.terms.inSecondIteration(this.region.loop, formula);
  }

  /** Whether the function's caller decides all that a formula mentions. */
  isCertain(formula: Formula): boolean {
    if (this.first !== undefined) return this.first.isCertain(formula);
    let isCertain = this.#certain.get(formula);
    if (isCertain === undefined) {
      isCertain = this.region.terms
        .support([formula])
        .every((variable) => this.mentionOf(variable.name).leaf?.isControlled !== false);
      this.#certain.set(formula, isCertain);
    }
    return isCertain;
  }

  mentionOf(name: string): Mention {
    let mention = this.#mentions.get(name);
    if (mention === undefined) {
      mention = this.#create(this.region.terms.get(name));
      this.#mentions.set(name, mention);
    }
    return mention;
  }

  #create(variable: Variable): Mention {
    const { region, first } = this;
    const origin = region.domains.symbols.originOf(variable);
    if (first === undefined) {
      const leaf =
        origin && new Leaf(region, variable, variable, origin, region.isControlled(variable), this.#writes);
      return { variable, instance: this, leaf, visitor: undefined };
    }
    const own = first.mentionOf(variable.name);
    if (!isInside(variable.scope, region.loop)) return own;
    const moved = origin && this.rename(variable.self).variables()[0];
    if (moved === variable.name) return own;
    const leaf =
      moved === undefined
        ? undefined
        : new Leaf(region, region.terms.get(moved), variable, origin!, own.leaf!.isControlled, this.#writes);
    return { variable, instance: this, leaf, visitor: undefined };
  }
}
