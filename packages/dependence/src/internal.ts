// For the other packages of Loopscope. Any release may change these.
export { verdictOf, witnessOf } from "./answer";
export { Evidence } from "./evidence";
export {
  atSecond,
  collisions,
  countersOf,
  factsOf,
  factsOfPair,
  haveOneBase,
  inDeclaredBounds,
  later,
  second,
  sharesByte,
} from "./exact/conflict";
export { directionVectors } from "./exact/vectors";
export { findWitness, obscureVariables } from "./exact/witness";
export { commonLoops, dependenceKind, loopsBetween } from "./nest";
export { type AskedAccess, type AskedLoop, AskedNests } from "./question";
export { checkQuestion } from "./question-schema";
export { DEFAULT_STEPS, proverFor } from "./relate";
export { CheckFinder } from "./remedies/checks";
export { FeasibleRuns } from "./remedies/feasible-runs";
export { Planner } from "./remedies/plan";
export { whenWritten } from "./remedies/private";
export { isBetweenUpdates } from "./remedies/reduction";
export { ClassicalTier } from "./shapes";
