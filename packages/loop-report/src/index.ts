export { type AnalyzeOptions, analyzeModule, type FunctionIdentity, MAX_LOOP_DEPTH } from "./analyze";
export type * from "./report";
