import type { Prover } from "@x/domain";
import type { LoopContext } from "@x/loop-analysis";

const STEPS_FOR_PROOF = 3000;

/** For one question of a survey. A proof that it misses only makes the plan more careful. */
export function quickProver({ model }: LoopContext): Prover {
  return model.region.prover.limitedTo(STEPS_FOR_PROOF);
}
