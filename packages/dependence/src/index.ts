export {
  type Answer,
  analyzeNest,
  type CarriedDependence,
  type Example,
  exampleOf,
  verdictOf,
} from "./answer";
export * from "./classical";
export type { Conflict } from "./conflicts";
export { collisions, countersOf, factsOfPair, haveOneBase, inDeclaredBounds, second } from "./exact/conflict";
export { directionVectors, type Vector, type VectorEntry, type Vectors } from "./exact/vectors";
export { findWitness, obscureVariables } from "./exact/witness";
export {
  type Doubt,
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
export { DEFAULT_STEPS, proverFor, type Relation, relate } from "./relate";
export { CheckFinder, type RunTimeCheck } from "./remedies/checks";
export { Freedom } from "./remedies/freedom";
export { Planner, type Remedy } from "./remedies/plan";
export type { PrivateStorage } from "./remedies/private";
export { type Span, Spans } from "./remedies/ranges";
export { isBetweenUpdates, type MemoryReduction } from "./remedies/reduction";
export type { RangeRewrite } from "./remedies/rewrites";
export { ClassicalTier, type Subscripts } from "./shapes";
