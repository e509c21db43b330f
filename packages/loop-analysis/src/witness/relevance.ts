import type { Polynomial } from "@x/base";
import {
  any,
  type Domain,
  equal,
  type Formula,
  isAtom,
  less,
  not,
  type Operator,
  type Valuation,
  type Variable,
} from "@x/domain";
import type { Trace } from "./forced";
import type { Instance, Mention } from "./instances";
import type { Leaf } from "./leaves";
import { startAmong } from "./pointers";
import type { Copy } from "./stored-values";

/** Earlier iterations whose conditions are followed. */
export const MAX_EARLIER: bigint = 32n;

/**
 * Collects the inputs on which it depends that some conditions hold, and that some values are what they are.
 * Each is finished before the next one of its loop is begun.
 */
export class Relevance {
  readonly inputs: Leaf[] = [];
  /** Variables that the function itself decides, in the case at hand. They are no inputs. */
  readonly forced: [Variable, Trace][] = [];
  /** Whether the point gives one of those another value. */
  isContradicted = false;
  /** Whether it rests on data in more earlier iterations than were followed. */
  isCutShort = false;
  /** Entries of constant tables. Which entry would do is not looked for, so their subscripts don't count. */
  readonly lookups: Leaf[] = [];
  /** Sets of pointers whose distances matter. */
  readonly ties: (readonly Variable[])[] = [];
  /** Pointers whose own address matters. */
  readonly pinned: Variable[] = [];
  /** What a run that is known to be defined needs of the values that matter, and the point breaks. */
  readonly violations: Formula[] = [];
  /** Pointers that must not be null. */
  readonly #valid: Variable[] = [];

  constructor(readonly values: Valuation) {}

  /** An input for which it needs a value in memory where the function seems to have stored another. */
  doubt(): Leaf | undefined {
    const copies: Copy[] = [];
    for (const leaf of this.inputs) {
      if (leaf.isControlled || this.lookups.includes(leaf)) continue;
      const { variable, isPointer } = leaf;
      const isNull = isPointer && this.pinned.includes(variable) && this.values.value(variable.name) === 0n;
      if (
        (!isPointer || isNull || this.#valid.includes(variable)) &&
        leaf.isDoubtfulAt(this.values, isNull, copies)
      )
        return leaf;
    }
    return undefined;
  }

  /** Nothing is placed at a distance from a null pointer: there, the other pointer's own address matters. */
  untieNulls(): void {
    const { pinned, ties, values } = this;
    if (pinned.length === 0 || ties.length === 0) return;
    const isNull = (pointer: Variable): boolean =>
      pinned.includes(pointer) && values.value(pointer.name) === 0n;
    const next = (): number => ties.findIndex((tie) => tie.some(isNull));
    for (let at = next(); at >= 0; at = next()) pinned.push(...ties.splice(at, 1)[0]!);
  }

  domain({ condition, prefixes }: Domain, instance: Instance): void {
    this.condition(condition, instance);
    for (const { length, at } of prefixes) {
      const count = this.values.of(instance.rename(length));
      for (let iteration = 0n; iteration < count && iteration < MAX_EARLIER; iteration++)
        this.condition(at(iteration), instance);
      if (count <= MAX_EARLIER) continue;
      const { terms, domains } = instance.region;
      this.isCutShort ||= terms
        .support([at(MAX_EARLIER)])
        .some((variable) => domains.symbols.originOf(variable)?.kind === "content");
    }
  }

  /** Precondition: it holds. Of a disjunction's true parts, one that assumes nothing is preferred. */
  condition(formula: Formula, instance: Instance): void {
    if (isAtom(formula)) {
      this.value(formula.form, instance, formula.kind === "nonzero");
      return;
    }
    const { parts } = formula;
    if (formula.kind === "all") {
      for (let k = 0; k < parts.length; k++) this.condition(parts[k]!, instance);
      return;
    }
    let reason: Formula | undefined;
    for (let k = 0; k < parts.length; k++) {
      const part = parts[k]!;
      if (!this.values.satisfies(instance.moved(part))) continue;
      if (reason !== undefined && instance.isCertain(reason)) break;
      if (reason === undefined || instance.isCertain(part)) reason = part;
    }
    if (reason !== undefined) this.condition(reason, instance);
  }

  /** @param isInequation Separate buffers satisfy `p != q` and `p != NULL` as they are. */
  value(form: Polynomial, instance: Instance, isInequation = false): void {
    if (form.degree === 0) return;
    const names = form.variables();
    let pointers: Variable[] | undefined;
    for (const name of names) {
      const mention = instance.mentionOf(name);
      if (mention.leaf?.isPointer) pointers = [...(pointers ?? []), mention.leaf.variable];
      if (mention.visitor !== this) this.#visit(mention);
    }
    if (pointers === undefined) return;
    const isPlain = isInequation && form.constantTerm === 0n && names.length === pointers.length;
    if (pointers.length === 1) (isPlain ? this.#valid : this.pinned).push(pointers[0]!);
    else if (!isPlain) this.ties.push(pointers);
    else for (const name of names) this.#checkStart(instance.mentionOf(name), pointers);
  }

  /** A pointer that differs from the others can't be at its start, if that is one of them. */
  #checkStart({ leaf, instance }: Mention, others: readonly Variable[]): void {
    const trace = startAmong(leaf!, others, instance, this.values);
    if (trace === undefined) return;
    this.forced.push([leaf!.variable, trace]);
    this.isContradicted = true;
  }

  /** A pointer that is needed only for the buffer that it points to. */
  base(pointer: Polynomial, instance: Instance): void {
    for (const name of pointer.variables()) {
      const mention = instance.mentionOf(name);
      if (mention.visitor !== this) this.#visit(mention);
    }
  }

  #visit(mention: Mention): void {
    mention.visitor = this;
    const { variable, instance, leaf } = mention;
    const { definition } = variable;
    if (leaf !== undefined) {
      const trace = leaf.traceAt(this.values);
      const forced = trace?.value;
      if (typeof forced === "object") {
        this.forced.push([leaf.variable, trace!]);
        this.isContradicted ||= this.values.value(leaf.variable.name) !== this.values.of(forced);
        this.value(forced, instance.first ?? instance);
      } else this.inputs.push(leaf);
      if (forced === "lookup") this.lookups.push(leaf);
      else if (leaf.origin.kind === "content" && definition.kind === "apply") {
        this.base(definition.operands[0]!, instance);
        this.value(definition.operands[1]!, instance);
      }
    } else if (definition.kind === "choice") {
      const isTrue = this.values.satisfies(instance.moved(definition.condition));
      this.condition(isTrue ? definition.condition : not(definition.condition), instance);
      this.value(definition.operands[isTrue ? 0 : 1], instance);
    } else if ("operands" in definition) {
      for (const operand of definition.operands) this.value(operand, instance);
      if (definition.kind === "apply")
        this.#checkComputed(definition.operator, definition.operands.map(instance.rename));
      if (definition.kind !== "quotient" && definition.kind !== "remainder") return;
      const divisor = instance.rename(definition.operands[1]);
      if (this.values.of(divisor) === 0n) this.violations.push(not(equal(divisor, 0n)));
    }
  }

  /** Where an operator gives up, as on the exit of a long loop, the solver has guessed its result. */
  #checkComputed({ compute }: Operator, operands: readonly Polynomial[]): void {
    const given = operands.map((operand) => this.values.of(operand));
    if (compute === undefined || compute(given) !== undefined) return;
    // Smaller inputs make a shorter loop.
    const halved = given.map((value, k) =>
      value < 0n ? less(value / 2n, operands[k]!) : less(operands[k]!, value / 2n),
    );
    this.violations.push(any(...halved));
  }
}
