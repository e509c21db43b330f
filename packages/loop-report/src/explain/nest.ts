import { Polynomial } from "@x/base";
import { type FunctionFacts, type IrAccess, type IrRegion, modelLoop } from "@x/dependence/ir";
import type { Formula, Variable } from "@x/domain";
import type { Block, Loop } from "@x/ir";
import type { OutlinedLoop } from "@x/loop-analysis";
import { counterOf, elementAt, LoopContext } from "@x/loop-analysis/internal";
import { Describer } from "../describer";
import { printPath, spellLocal } from "../names/path";
import type { NestAccess, NestLoop, NestParameter } from "./types";
import { vocabulary } from "./vocabulary";

/** A loop that the user wrote, with the variable that it steps. */
export interface SteppedLoop extends Omit<NestLoop, "isCounted"> {
  /** The variable's value. */
  readonly form: Polynomial | undefined;
}

/** The model of a loop and those inside it, with the source's names for its parts. */
export class NamedNest {
  readonly describer: Describer;
  readonly region: IrRegion;
  readonly root: Loop;
  /** The written loops in and around the root. */
  readonly loops = new Map<Loop, SteppedLoop>();
  readonly parameters = new Map<Variable, NestParameter>();
  /** For each block, the number of its stretch: a part of a written loop's body that lies between its inner loops. */
  readonly stretches = new Map<Block, number>();

  constructor(facts: FunctionFacts, outline: readonly OutlinedLoop[], root: OutlinedLoop, steps?: number) {
    this.root = root.loop!;
    this.describer = new Describer(new LoopContext(modelLoop(facts, this.root, { steps }), root.places));
    this.region = this.describer.model.region;
    for (const { loop, heading } of outline) {
      if (loop === undefined || !(this.root.containsLoop(loop) || loop.containsLoop(this.root))) continue;
      const counter = counterOf(this.region, loop);
      const { id, parent, depth, line } = heading;
      this.loops.set(loop, {
        id,
        parent,
        depth,
        line,
        variable: counter === undefined ? null : spellLocal(counter.local),
        form: counter?.form,
      });
    }
    this.#findParameters();
    this.#numberStretches(this.root, 0);
  }

  describe(access: IrAccess): NestAccess {
    const array = this.describer.accesses.array(access);
    const { inBody, places } = this.describer;
    const path = inBody.path(access.base, inBody.values.asWritten(access.offset), elementAt(access));
    const text =
      path &&
      printPath(path, (index) => inBody.print(index) ?? vocabulary(this, [access]).rename(`${index}`));
    return { ...places.at(access.instruction), text: text ?? array, kind: access.kind, array };
  }

  /** Whether the subject needs something that no counter or parameter gives, such as an element of an array. */
  dependsOnData(subject: Polynomial | Formula): boolean {
    return this.#leaves([subject]).some((variable) => !this.parameters.has(variable));
  }

  hasParameter(subject: Formula): boolean {
    return this.#leaves([subject]).some((variable) => this.parameters.has(variable));
  }

  #leaves(subjects: readonly (Polynomial | Formula)[]): Variable[] {
    const isLeaf = ({ definition }: Variable): boolean =>
      definition.kind === "symbol" || (definition.kind === "apply" && !definition.operator.compute);
    return this.region.terms.support(subjects, (variable) => !isLeaf(variable)).filter(isLeaf);
  }

  /** Numbers those of a written loop, from `first` on, and gives the next free number. */
  #numberStretches(loop: Loop, first: number): number {
    let stretch = first;
    for (const block of loop.blocks) {
      const inner = loop.children.find((child) => this.loops.has(child) && child.contains(block));
      if (inner === undefined) this.stretches.set(block, stretch);
      else if (inner.header === block) stretch = this.#numberStretches(inner, stretch + 1);
    }
    return stretch + 1;
  }

  #findParameters(): void {
    const { domains, accesses, terms } = this.region;
    const bounds = this.#leaves(
      [...this.loops].flatMap(([loop, { form }]) => [domains.continues(loop), form ?? Polynomial.of(0n)]),
    );
    const others = this.#leaves([
      domains.entryOf(this.root).condition,
      ...accesses.flatMap(({ domain, offset, bytes }) => [domain.condition, offset, bytes ?? offset]),
    ]);
    for (const variable of new Set([...bounds, ...others])) {
      const origin = domains.symbols.originOf(variable);
      const isInteger = origin !== undefined && origin.kind !== "branch" && origin.value.type.kind === "int";
      const isFixed = !terms.variesIn(Polynomial.variable(variable.name), this.region.loop!);
      // What is computed from other values cannot be chosen freely.
      const isFree = origin?.kind !== "operation";
      const name = isInteger && isFixed && isFree ? this.describer.inBody.nameOf(variable) : undefined;
      if (name === undefined || [...this.parameters.values()].some((other) => other.name === name)) continue;
      const isSigned = (variable.range.min ?? -1n) < 0n;
      this.parameters.set(variable, { name, isBound: bounds.includes(variable), isSigned });
    }
  }
}
