export { compareMoments, type Legality, type Moment } from "@x/polyhedral-validate";
export { type AnalyzeOptions, analyzeModule, type FunctionIdentity, MAX_LOOP_DEPTH } from "./analyze";
export { explainLoop } from "./explain/explain";
export type * from "./explain/types";
export { type LoopModelReport, modelOfLoop } from "./legality/model";
export { checkTransformations, planTransformations, type TransformationPlan } from "./legality/plan";
export type { Instance, LegalityReport } from "./legality/report";
export type { Effort } from "./loop";
export type * from "./report";
