export {
  type Answer,
  analyzeNest,
  type CarriedDependence,
  type NestWitness,
  verdictOf,
  witnessOf,
} from "./answer";
export {
  classifySubscript,
  partitionSubscripts,
  type SubscriptClass,
  type SubscriptGroup,
} from "./classical/classify";
export { type DeltaConstraint, intersectDeltaConstraints } from "./classical/delta-constraint";
export { testSubscripts } from "./classical/driver";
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
  weakZeroSinkSiv,
  weakZeroSourceSiv,
  ziv,
} from "./classical/single-tests";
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
} from "./classical/types";
export type { Doubt } from "./evidence";
export { collisions, countersOf, factsOfPair, haveOneBase, inDeclaredBounds, second } from "./exact/conflict";
export {
  directionVectors,
  type Knowledge,
  type Vector,
  type VectorEntry,
  type Vectors,
} from "./exact/vectors";
export { findWitness, obscureVariables } from "./exact/witness";
export {
  type JudgeOptions,
  judgeMemory,
  type MemoryDependence,
  type MemoryJudgement,
} from "./judge";
export {
  type Access,
  commonLoops,
  type DeclaredSubscript,
  type DependenceKind,
  dependenceKind,
  loopsBetween,
  type Nest,
  type ReductionOperator,
  type Region,
  type Update,
} from "./nest";
export type { Conflict } from "./pairs";
export {
  type AccessRecord,
  type AskedAccess,
  type AskedLoop,
  AskedNests,
  type Expression,
  type IntegerType,
  type LoopRecord,
  type Question,
} from "./question";
export { type AccessRelation, DEFAULT_STEPS, proverFor, relate } from "./relate";
export { CheckFinder, type RunTimeCheck } from "./remedies/checks";
export { Freedom } from "./remedies/freedom";
export { Planner, type Remedy } from "./remedies/plan";
export type { PrivateStorage } from "./remedies/private";
export { type Span, Spans } from "./remedies/ranges";
export { isBetweenUpdates, type MemoryReduction } from "./remedies/reduction";
export type { RangeRewrite } from "./remedies/rewrites";
export type { ExactOffset, Unwrapper } from "./remedies/wrapping";
export { ClassicalTier, type Subscripts } from "./shapes";
