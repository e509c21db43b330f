import type { Budget, Undecided } from "@x/base";
import type { Formula } from "../formula";
import type { Branch } from "./branch";
import type { Cell, Clause, Question } from "./cells";
import { envelopeLemma } from "./envelope";
import { congruenceLemma, LONG_PREFIX, prefixLemma, relateProducts, valueLemma } from "./lemmas";
import { supportOfCell } from "./relevance";

/** The point is a member of the set. */
export const SOLVED = { kind: "solution" } as const;

/** A disjunction that is true everywhere, and that the point breaks. That of a `wrap` starts with the exact case. */
export interface Split {
  readonly kind: "lemma" | "wrap";
  readonly clause: Clause;
}

/** What is left to do. It is nothing new if a lemma has been assumed. */
type Refinement = typeof SOLVED | Undecided | Split | undefined;

/** Lemmas that split cases, for one non-linear variable along one line of cases. */
const MAX_REFINEMENTS = 3;
/** Lemmas about one value of a product's factors rarely add up to a proof. A search for one tries this many. */
const MAX_GUESSES = 4;
/** Each earlier iteration that is stated can push the point on by one. A line of cases follows it this far. */
const MAX_PREFIX_LEMMAS = 12;

/** How many inputs of an application are tried with other values. */
const MAX_PROBED = 6;
const STEPS_FOR_A_PROBE = 4;

const NON_LINEAR: Undecided = { kind: "unknown", reason: "the conditions are not linear" };

/** Finds what is wrong with a point that breaks none of the conditions: a definition, congruence or a prefix. */
export class Refiner {
  /** The pairs of products whose difference has been stated on the way here, and the products that took. */
  readonly related: string[] = [];
  /** How many there have been on the way here. */
  prefixLemmas = 0;
  #guesses = 0;

  /** @param wantsPoint Otherwise only a proof is of much use. */
  constructor(
    readonly branch: Branch,
    readonly question: Question,
    readonly background: readonly Clause[],
    readonly budget: Budget,
    readonly wantsPoint: boolean,
  ) {}

  /** Linear definitions go first: until they hold, the operands of products and applications mean little. */
  refine(disagreements: readonly (readonly [Cell, Cell])[]): Refinement {
    const { branch } = this;
    const { active, cells, point } = branch;
    const wrong: Cell[] = [];
    for (let k = 0; k < active.length; k++) {
      const cell = active[k]!;
      const { kind } = cell;
      if (cell.isLeaf || kind === "floor") continue;
      if (kind === "product" || kind === "apply") {
        if (point.isWrong(cell)) wrong.push(cell);
      } else if (cell.lemmas === 0 && point.isWrong(cell)) {
        branch.save(cell);
        cell.lemmas = 1;
        return this.#state(cells.axiomOf(cell), kind === "wrap" ? kind : "lemma");
      }
    }
    if (wrong.length > 0 && (this.#holdsAsDefined() || this.#probe(wrong))) return SOLVED;
    if (disagreements.length > 0) {
      for (const [cell, twin] of disagreements) branch.assume(cells.clause(congruenceLemma(cell, twin)), 0);
      return undefined;
    }
    if (wrong.length > 0) return this.#nonLinear(wrong);
    const lemma = this.#brokenPrefix();
    if (lemma === undefined) return SOLVED;
    if (lemma.kind === "unknown" || ++this.prefixLemmas > MAX_PREFIX_LEMMAS) return LONG_PREFIX;
    return this.#state(cells.clause(lemma));
  }

  #state(clause: Clause, kind: Split["kind"] = "lemma"): Split | undefined {
    if (clause.kind === "any") return { kind, clause };
    this.branch.assume(clause, 0);
    return undefined;
  }

  /** Rules out the value that one of these products or applications has. */
  #nonLinear(wrong: readonly Cell[]): Refinement {
    const { branch } = this;
    const { cells } = branch;
    let cell = wrong[0]!;
    for (let k = 0; k < wrong.length; k++) {
      if (wrong[k]!.lemmas < cell.lemmas) cell = wrong[k]!;
      const lemma = wrong[k]!.kind === "product" ? envelopeLemma(branch, wrong[k]!) : undefined;
      if (lemma === undefined) continue;
      branch.assume(cells.clause(lemma.formula), lemma.reasons);
      return undefined;
    }
    const difference = relateProducts(branch, this.related);
    if (difference !== undefined) return this.#state(cells.clause(difference));
    if (cell.lemmas >= MAX_REFINEMENTS) return NON_LINEAR;
    const isGuess = cell.kind === "product" && cell.lemmas > 0;
    if (isGuess && !this.wantsPoint && ++this.#guesses > MAX_GUESSES) return NON_LINEAR;
    branch.save(cell);
    cell.lemmas++;
    return this.#state(cells.clause(valueLemma(branch, cell)));
  }

  /** Lemmas say little of a bitwise operation, but a low bit in all its inputs, or few or all bits in one, often suit it. */
  #probe(wrong: readonly Cell[]): boolean {
    const { branch } = this;
    const application = wrong.find(({ kind }) => kind === "apply");
    if (application === undefined) return false;
    const leavesOf = (cell: Cell): readonly Cell[] =>
      supportOfCell(branch.cells, cell).leaves.slice(0, MAX_PROBED);
    const leaves = leavesOf(application);
    const computed = branch.active.filter(
      (cell) => cell.kind === "apply" && branch.point.computed(cell) !== undefined,
    );
    const inputs = [...new Set(computed.flatMap(leavesOf))];
    for (const leaf of inputs) if (!leaf.isActive) branch.activate(leaf);
    const isSolved =
      this.#holdsWith(leaves, 1) ||
      (inputs.length > leaves.length && this.#holdsWith(inputs, 1)) ||
      leaves.some((leaf) =>
        [0, 1, 2, leaf.low < 0 ? -1 : Math.min(leaf.high, 255)].some((value) =>
          this.#holdsWith([leaf], value),
        ),
      );
    if (!isSolved) branch.point.refresh();
    return isSolved;
  }

  /** Moves those of the cells that can have the value to it, and back again unless that gives a solution. */
  #holdsWith(cells: readonly Cell[], value: number): boolean {
    const moved = cells.filter((cell) => cell.value !== value && cell.low <= value && value <= cell.high);
    if (moved.length === 0) return false;
    this.budget.spend(STEPS_FOR_A_PROBE);
    const old = moved.map((cell) => cell.value);
    for (const cell of moved) {
      this.branch.save(cell);
      cell.value = value;
    }
    if (this.#holdsAsDefined()) return true;
    for (const [k, cell] of moved.entries()) cell.value = old[k]!;
    return false;
  }

  /** Recomputes every defined variable, and keeps that point if it happens to satisfy the whole problem. */
  #holdsAsDefined(): boolean {
    const { point } = this.branch;
    const isSolution =
      point.refresh(true).length === 0 &&
      point.satisfiesAll(this.question.conditions) &&
      point.satisfiesAll(this.background) &&
      this.#brokenPrefix() === undefined;
    if (!isSolution) point.refresh();
    return isSolution;
  }

  #brokenPrefix(): Formula | Undecided | undefined {
    const { prefixes } = this.question;
    if (prefixes.length === 0) return undefined;
    const { point } = this.branch;
    return prefixLemma(prefixes, point.toValuation(point.toExample()), this.budget);
  }
}
