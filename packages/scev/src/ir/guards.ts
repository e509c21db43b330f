import type { Block, Instruction } from "@x/ir";
import { Facts } from "../facts";
import { withComparison } from "../reason/assume";
import { withOtherSign } from "../reason/predicate";
import type { Analysis } from "./analysis";
import { branchCondition, type Condition, conditionOf } from "./conditions";
import type { Memo } from "./memo";
import { intrinsicOf } from "./operations";
import { mayNotContinue } from "./progress";

/** The facts at each block: the branch conditions and `llvm.assume` calls that dominate it. */
export class Guards {
  readonly #onEntry: Memo<Block, Facts>;
  readonly #within: Memo<Block, Facts>;
  readonly #onExit: Memo<Block, Facts>;
  readonly #assumptions = new Map<Block, { readonly call: Instruction; readonly isCertain: boolean }[]>();

  constructor(private readonly analysis: Analysis) {
    const { questions } = analysis;
    this.#onEntry = questions.memo(
      (block) => this.#enter(block),
      () => analysis.everywhere,
    );
    const assuming = (onlyCertain: boolean): Memo<Block, Facts> =>
      questions.memo(
        (block) =>
          this.#assumptionsIn(block)
            .filter(({ isCertain }) => isCertain || !onlyCertain)
            .reduce(
              (facts, { call }) =>
                this.#with(facts, conditionOf(analysis.code, call.operands[1]!, true), block),
              this.onEntry(block),
            ),
        (block) => this.onEntry(block),
      );
    this.#within = assuming(true);
    this.#onExit = assuming(false);
  }

  /** What holds when the block is entered. */
  onEntry(block: Block): Facts {
    if (this.#onEntry.has(block)) return this.#onEntry.get(block);
    // From the top down, so that a long chain of dominators doesn't nest.
    const missing: Block[] = [];
    for (let each: Block | undefined = block; each && !this.#onEntry.has(each); ) {
      missing.push(each);
      each = this.analysis.code.dominators.parent(each);
    }
    for (const each of missing.slice(1).reverse()) this.#onEntry.get(each);
    return this.#onEntry.get(block);
  }

  /** Also what the block is sure to assume once it is entered. */
  within(block: Block): Facts {
    return this.#assumptionsIn(block).length === 0 ? this.onEntry(block) : this.#within.get(block);
  }

  #enter(block: Block): Facts {
    const { code, everywhere } = this.analysis;
    const parent = code.dominators.contains(block) ? code.dominators.parent(block) : undefined;
    if (parent === undefined) return everywhere;
    const above = (this.#assumptionsIn(parent).length === 0 ? this.#onEntry : this.#onExit).get(parent);
    const isOnlyWayIn = block.predecessors.every(
      (from) => from === parent || !code.dominators.contains(from) || code.dominators.dominates(block, from),
    );
    if (!isOnlyWayIn || parent.successors.length === 1) return above;
    const condition = branchCondition(code, parent, (successor) => successor === block);
    return condition === undefined ? above : this.#with(above, condition, block);
  }

  #with(facts: Facts, condition: Condition, block: Block): Facts {
    if (condition.kind === "any") return facts;
    if (condition.kind !== "test")
      return condition.parts.reduce((more, part) => this.#with(more, part, block), facts);
    const { predicate, sameSign } = condition;
    const left = this.analysis.operand(condition.left, block);
    const right = this.analysis.operand(condition.right, block);
    const premises = withComparison(facts.premises, { predicate, left, right });
    return Facts.of(
      sameSign ? withComparison(premises, { predicate: withOtherSign(predicate), left, right }) : premises,
    );
  }

  #assumptionsIn(block: Block): { readonly call: Instruction; readonly isCertain: boolean }[] {
    let found = this.#assumptions.get(block);
    if (found === undefined) {
      found = [];
      let isCertain = true;
      for (const call of block.instructions) {
        const name = intrinsicOf(call);
        if (name === "assume") found.push({ call, isCertain });
        else if (name === "experimental.guard") found.push({ call, isCertain: false });
        isCertain &&= !mayNotContinue(call);
      }
      this.#assumptions.set(block, found);
    }
    return found;
  }
}
