export { classifySubscript, partitionSubscripts, type SubscriptClass, type SubscriptGroup } from "./classify";
export { type DeltaConstraint, intersectDeltaConstraints } from "./delta-constraint";
export { testSubscripts } from "./driver";
export {
  banerjee,
  deltaTest,
  exactRdiv,
  exactSiv,
  gcdTest,
  sameLoops,
  strongSiv,
  symbolicRdiv,
  weakCrossingSiv,
  weakZeroDestinationSiv,
  weakZeroSourceSiv,
  ziv,
} from "./single-tests";
export type {
  ClassicalLevel,
  ClassicalResult,
  ClassicalTest,
  CountedLoop,
  Direction,
  DirectionVector,
  Disproof,
  LevelFacts,
  LoopsOfPair,
  MivResult,
  SignOracle,
  SivResult,
  SplitIteration,
  SubscriptPair,
  TestStep,
} from "./types";
