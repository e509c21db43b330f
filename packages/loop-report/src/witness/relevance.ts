import type { Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import {
  type Domain,
  type Formula,
  isAtom,
  mapForms,
  not,
  type Rewrite,
  type Valuation,
  type Variable,
} from "@x/domain";
import { type Forced, obeys, Tracer } from "./forced";

/** Leaves a value at the first instance. */
export const unchanged: Rewrite = (value) => value;

/** Earlier iterations whose conditions are followed. */
const MAX_EARLIER = 32n;

/** Collects the inputs on which it depends that some conditions hold, and that some values are what they are. */
export class Relevance {
  /** Symbols and applications, each with the unrenamed variable that says where it comes from. */
  readonly inputs = new Map<Variable, Variable>();
  /** Variables that the function itself decides, in the case at hand. They are no inputs. */
  readonly forced = new Map<Variable, Forced>();
  /** Whether the point gives one of those another value. */
  isContradicted = false;
  /** Whether it needs a value in memory where the function seems to have stored another. */
  isDoubtful = false;
  /** Whether it rests on data in more earlier iterations than were followed. */
  isCutShort = false;
  /** Entries of constant tables. Which entry would do is not looked for, so their subscripts don't count. */
  readonly lookups = new Set<Variable>();
  /** Sets of pointers whose distances matter. */
  readonly ties: Variable[][] = [];
  /** Pointers whose own address matters. */
  readonly pinned = new Set<Variable>();
  readonly #seen = new Set<Variable | string>();
  readonly #tracer: Tracer;

  constructor(
    readonly region: IrRegion,
    readonly values: Valuation,
  ) {
    this.#tracer = new Tracer(region, values);
  }

  /** @param rename Moves the domain to the instance in question. */
  domain({ condition, prefixes }: Domain, rename: Rewrite): void {
    this.condition(condition, rename);
    for (const { length, at } of prefixes) {
      const count = this.values.of(rename(length));
      for (let iteration = 0n; iteration < count && iteration < MAX_EARLIER; iteration++)
        this.condition(at(iteration), rename);
      const isData = (variable: Variable): boolean =>
        this.region.domains.symbols.originOf(variable)?.kind === "content";
      this.isCutShort ||= count > MAX_EARLIER && this.region.terms.support([at(MAX_EARLIER)]).some(isData);
    }
  }

  /** Precondition: it holds. Of a disjunction's true parts, one that assumes nothing is preferred. */
  condition(formula: Formula, rename: Rewrite): void {
    if (isAtom(formula)) this.value(formula.form, rename, formula.kind === "nonzero");
    else if (formula.kind === "all") for (const part of formula.parts) this.condition(part, rename);
    else {
      const reasons = formula.parts.filter((part) => this.#holds(part, rename));
      const isCertain = (part: Formula): boolean =>
        this.region.terms.support([part]).every((variable) => this.region.isControlled(variable));
      const reason = (reasons.length > 1 ? reasons.find(isCertain) : undefined) ?? reasons[0];
      if (reason !== undefined) this.condition(reason, rename);
    }
  }

  /** @param isInequation Separate buffers satisfy `p != q` and `p != NULL` as they are. */
  value(form: Polynomial, rename: Rewrite, isInequation = false): void {
    if (form.degree === 0) return;
    const { terms } = this.region;
    const pointers = rename(form)
      .variables()
      .map((name) => terms.get(name))
      .filter((variable) => this.region.domains.symbols.isPointer(variable));
    const isPlain = isInequation && form.constantTerm === 0n && form.variables().length === pointers.length;
    if (!isPlain && pointers.length > 1) this.ties.push(pointers);
    if (!isPlain && pointers.length === 1) this.pinned.add(pointers[0]!);
    for (const name of form.variables()) this.variable(terms.get(name), rename);
  }

  #holds(formula: Formula, rename: Rewrite): boolean {
    return this.values.satisfies(rename === unchanged ? formula : mapForms(formula, rename));
  }

  variable(variable: Variable, rename: Rewrite): void {
    const { terms, domains } = this.region;
    const { definition } = variable;
    const instance = rename(variable.self);
    const key = instance.equals(variable.self) ? variable : `${variable.name} ${instance}`;
    if (this.#seen.has(key)) return;
    this.#seen.add(key);
    const origin = domains.symbols.originOf(variable);
    if (origin !== undefined && instance.degree === 1) {
      const moved = terms.get(instance.variables()[0]!);
      const isControlled = this.region.isControlled(variable);
      const forced = isControlled ? undefined : this.#tracer.forced(moved);
      this.isDoubtful ||= !isControlled && forced === undefined && this.#tracer.isDoubtful(moved);
      if (typeof forced === "object") {
        this.forced.set(moved, forced);
        this.isContradicted ||= !this.values.satisfies(obeys(moved, forced));
        this.value(forced.value, unchanged);
      } else this.inputs.set(moved, variable);
      if (forced === "lookup") {
        this.lookups.add(moved);
        return;
      }
    }
    if (!("operands" in definition) || origin?.kind === "operation") return;
    if (origin?.kind === "content") {
      for (const name of definition.operands[0]!.variables()) this.variable(terms.get(name), rename);
      this.value(definition.operands[1]!, rename);
    } else if (definition.kind === "choice") {
      const isTrue = this.#holds(definition.condition, rename);
      this.condition(isTrue ? definition.condition : not(definition.condition), rename);
      this.value(definition.operands[isTrue ? 0 : 1], rename);
    } else for (const operand of definition.operands) this.value(operand, rename);
  }
}
