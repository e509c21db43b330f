// What a witness may choose. Counters and schedules it can, and inputs if nothing here decides them. The solver gives a
// value to every other variable too, but the program need never have that value.

import type { Polynomial } from "@x/base";
import type { Formula, Variable } from "@x/domain";
import { calledFunction, type InstructionOf, isCall, type Load } from "@x/ir";
import { isMain } from "../lower/frame";
import type { Team } from "../model/team";

/** Sorts the variables of one team's formulas by where their values come from. */
export class Variables {
  /** @param isOpen Whether the function may be called with any arguments and any memory. */
  constructor(
    readonly model: Team,
    readonly isOpen: boolean,
  ) {}

  originOf(variable: Variable) {
    return this.model.region.domains.symbols.originOf(variable);
  }

  leavesOf(subjects: readonly (Formula | Polynomial)[]): Variable[] {
    return this.model.region.terms.support(subjects).filter((variable) => {
      const { kind } = variable.definition;
      return kind === "counter" || kind === "symbol" || this.originOf(variable)?.kind === "content";
    });
  }

  /** A counter, or something that the schedule decides. */
  isChosen(variable: Variable): boolean {
    if (variable.definition.kind === "counter") return true;
    const origin = this.originOf(variable);
    return origin?.kind === "value" && this.model.tree.markOf(origin.value)?.kind === "choice";
  }

  /** It is the same throughout the team. */
  isFixed({ self }: Variable): boolean {
    return !this.model.region.terms.variesIn(self, this.model.region.loop!);
  }

  /** An element of an array that the team leaves alone, or the result of a library function. */
  isData(variable: Variable): boolean {
    const origin = this.originOf(variable);
    const mark = origin?.kind === "value" ? this.model.tree.markOf(origin.value) : undefined;
    return origin?.kind === "content" || (mark?.kind === "result" && !mark.callee.startsWith("omp_"));
  }

  isInput(variable: Variable): boolean {
    const { region } = this.model;
    const origin = this.originOf(variable);
    if (origin === undefined || origin.kind === "branch") return false;
    const { value } = origin;

    if (origin.kind === "content")
      return (
        this.isOpen &&
        !isMain(region.facts.prepared.body.function) &&
        region.assumptions.isInput(value as InstructionOf<Load>)
      );
    if (value.kind === "argument") return this.isOpen && value.type.kind !== "pointer";
    return (
      isCall(value) &&
      this.isFixed(variable) &&
      /^(ato[ilf]|atoll|strtou?ll?|rand|random)$/.test(calledFunction(value)?.name ?? "")
    );
  }

  /** The outermost operations in a formula that can't be computed, and whose result the counters decide without any data. */
  guessesIn(formula: Formula): Variable[] {
    const isOpaque = (variable: Variable) =>
      variable.definition.kind === "apply" &&
      variable.definition.operator.compute === undefined &&
      this.originOf(variable)?.kind === "operation";
    return this.model.region.terms
      .support([formula], (variable) => !isOpaque(variable))
      .filter((variable) => {
        const leaves = isOpaque(variable) ? this.leavesOf([variable.self]) : [];
        return (
          leaves.some((leaf) => this.isChosen(leaf)) &&
          leaves.every((leaf) => this.isChosen(leaf) || this.isFixed(leaf))
        );
      });
  }
}
