import type { Polynomial } from "@x/base";
import { second } from "@x/dependence";
import type { IrRegion } from "@x/dependence/ir";
import type { Formula, Rewrite, Variable } from "@x/domain";
import { LastWrites } from "./last-writes";
import { Leaf } from "./leaves";

/** Leaves a value at the first instance. */
export const unchanged: Rewrite = (value) => value;

/** A variable at one of the two instances. One that is the same at both has one record. */
export interface Mention {
  readonly variable: Variable;
  readonly instance: Instance;
  /** Undefined if a formula defines it. */
  readonly leaf: Leaf | undefined;
  /** The last search that came here. */
  visitor: object | undefined;
}

/** What a polynomial mentions directly. */
export interface Mentions {
  readonly all: readonly Mention[];
  /** After the move to the instance. */
  readonly pointers: readonly Variable[];
}

/** The source or the sink of a loop's dependences, and what has been worked out about the loop's terms there. */
export class Instance {
  readonly rename: Rewrite;
  readonly #writes: LastWrites;
  readonly #mentions = new Map<Variable, Mention>();
  readonly #forms = new Map<Polynomial, Mentions>();
  readonly #certain = new Map<Formula, boolean>();
  /** By the moved variable. */
  readonly #leaves: Map<Variable, Leaf>;

  /** @param first Given for the sink. */
  constructor(
    readonly region: IrRegion,
    readonly first?: Instance,
  ) {
    this.rename = first === undefined ? unchanged : second(region);
    this.#writes = first === undefined ? new LastWrites(region) : first.#writes;
    this.#leaves = first === undefined ? new Map() : first.#leaves;
  }

  moved(formula: Formula): Formula {
    return this.first === undefined
      ? formula
      : this.region.terms.inSecondIteration(this.region.loop, formula);
  }

  mentionsIn(form: Polynomial): Mentions {
    let mentions = this.#forms.get(form);
    if (mentions === undefined) {
      const all = form.variables().map((name) => this.#mentionOf(this.region.terms.get(name)));
      const pointers: Variable[] = [];
      for (let k = 0; k < all.length; k++) if (all[k]!.leaf?.isPointer) pointers.push(all[k]!.leaf!.variable);
      mentions = { all, pointers };
      this.#forms.set(form, mentions);
    }
    return mentions;
  }

  /** Whether the function's caller decides all that a formula mentions. */
  isCertain(formula: Formula): boolean {
    if (this.first !== undefined) return this.first.isCertain(formula);
    let isCertain = this.#certain.get(formula);
    if (isCertain === undefined) {
      isCertain = this.region.terms
        .support([formula])
        .every((variable) => this.#mentionOf(variable).leaf?.isControlled !== false);
      this.#certain.set(formula, isCertain);
    }
    return isCertain;
  }

  #mentionOf(variable: Variable): Mention {
    let mention = this.#mentions.get(variable);
    if (mention === undefined) {
      const moved = this.rename(variable.self);
      mention =
        this.first !== undefined && moved.equals(variable.self)
          ? this.first.#mentionOf(variable)
          : { variable, instance: this, leaf: this.#leafOf(variable, moved), visitor: undefined };
      this.#mentions.set(variable, mention);
    }
    return mention;
  }

  #leafOf(source: Variable, moved: Polynomial): Leaf | undefined {
    const { region } = this;
    const origin = region.domains.symbols.originOf(source);
    if (origin === undefined || moved.degree !== 1) return undefined;
    const variable = moved === source.self ? source : region.terms.get(moved.variables()[0]!);
    let leaf = this.#leaves.get(variable);
    if (leaf === undefined) {
      const isControlled =
        this.first === undefined
          ? region.isControlled(source)
          : this.first.#mentionOf(source).leaf!.isControlled;
      leaf = new Leaf(variable, source, origin, isControlled, this.#writes);
      this.#leaves.set(variable, leaf);
    }
    return leaf;
  }
}
