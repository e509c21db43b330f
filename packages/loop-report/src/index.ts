export { compareMoments, type Legality, type Moment } from "@x/polyhedral-validate";
export { type AnalyzeOptions, analyzeModule, type FunctionIdentity, MAX_LOOP_DEPTH } from "./analyze";
export { checkTransformations, planTransformations, type TransformationPlan } from "./legality/plan";
export type { Instance, LegalityReport } from "./legality/report";
export type * from "./report";
