export type { IrAccess } from "./accesses";
export type { Chain } from "./chain";
export { type ExitTest, findExitTest } from "./exit-test";
export { type DataExit, exitConditions } from "./exits";
export { FunctionFacts, mayWrite, type Writes } from "./function-facts";
export { type InstructionPair, instructionPairs, type PairAnswer, type PairLevel } from "./instruction-pairs";
export {
  isSettledWithoutMemory,
  judgeLoop,
  type LoopJudgement,
  type LoopModel,
  type ModelOptions,
  mayNeedHeldBases,
  modelLoop,
  type PlacedObstacle,
  type SourceKnowledge,
} from "./loop";
export { printDependences } from "./print-da";
export { IrRegion, type RegionOptions } from "./region";
export {
  closedForm,
  type InductionVariable,
  isUsers,
  type Scalar,
  type ScalarDependence,
  type ScalarJudgement,
} from "./scalars";
export type { Stability } from "./stability";
export { tripCount } from "./trip-count";
export { followChain } from "./updates";
