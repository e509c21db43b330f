export {
  type Advice,
  type AdvisedFunction,
  type AdvisedLoop,
  advise,
  functionsToPlan,
  type LoopPlan,
  type PlanOptions,
  type SurveyedFunction,
  withoutPlan,
} from "./advise";
export { adviseFortran } from "./fortran/advise";
export { FortranText } from "./fortran/source";
export { staticArrayHunks } from "./fortran/static-arrays";
export { chooseOptimization, type Optimization } from "./optimize/choose";
export {
  functionsWithNests,
  type NestResult,
  type OptimizeOptions,
  optimizeNests,
} from "./optimize/optimize";
export { type TransformOptions, transformNest } from "./optimize/transform/transform";
export { type Choice, type ChoiceOptions, chooseHunks, type Skipped } from "./patch/choose";
export { type Dropped, editsOf, type Hunk, patchedContent, readBack } from "./patch/hunks";
export { spreadLoops, weighedByNeighbours } from "./patch/neighbours";
export { type Measurement, weighedByProfile } from "./patch/profile";
export { DEFAULT_MIN_WORK } from "./plan/guard";
export { surveyModule } from "./survey/module";
export { applyEdits, type Edit, unifiedDiff } from "./text/edits";
