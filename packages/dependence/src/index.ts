export {
  type Answer,
  analyzeNest,
  type CarriedDependence,
  type NestWitness,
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
export type { Vector, VectorEntry, Vectors } from "./exact/vectors";
export {
  type JudgeOptions,
  judgeMemory,
  type MemoryDependence,
  type MemoryJudgement,
} from "./judge";
export type {
  Access,
  Coordinates,
  DeclaredSubscript,
  DependenceKind,
  Nest,
  ReductionOperator,
  Region,
  Update,
} from "./nest";
export type { Conflict } from "./pairs";
export type {
  AccessRecord,
  Expression,
  IntegerType,
  LoopRecord,
  Question,
} from "./question";
export { type AccessRelation, relate } from "./relate";
export type { RunTimeCheck } from "./remedies/checks";
export type { Hypothesis, HypothesisSource } from "./remedies/hypotheses";
export type { Remedy } from "./remedies/plan";
export type { PrivateStorage } from "./remedies/private";
export { type ByteRange, type Separation, type Span, Spans } from "./remedies/ranges";
export type { MemoryReduction } from "./remedies/reduction";
export type { RangeRewrite } from "./remedies/rewrites";
