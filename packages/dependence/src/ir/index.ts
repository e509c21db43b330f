export type { IrAccess } from "./accesses";
export type { AssumedLoads } from "./assumed-loads";
export type { Chain } from "./chain";
export { type Subscript, stepsTo } from "./coordinates";
export { type ExitTest, findExitTest } from "./exit-test";
export { type DataExit, exitConditions } from "./exits";
export { FunctionFacts, mayWrite } from "./function-facts";
export { heldBaseOf } from "./held-pointers";
export { type InstructionPair, instructionPairs, type PairAnswer, type PairLevel } from "./instruction-pairs";
export {
  type CallerKnowledge,
  judgeLoop,
  type LoopJudgement,
  type LoopModel,
  type ModelOptions,
  modelLoop,
  type PlacedObstacle,
} from "./loop";
export { printDependences } from "./print-da";
export { IrRegion, type RegionOptions } from "./region";
export { isSameValue } from "./same-value";
export {
  closedForm,
  type InductionVariable,
  isUsers,
  type Scalar,
  type ScalarDependence,
  type ScalarJudgement,
  type ScalarReduction,
} from "./scalars";
export { withoutAddressWrap } from "./steady";
export { followChain } from "./updates";
