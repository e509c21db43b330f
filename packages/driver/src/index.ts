export type { AnalysisSettings, UnitAnalysis } from "./jobs/analyze";
export type { UnitSummary } from "./jobs/summarize";
export { JOBS, type JobInput, type JobName, type JobOutput } from "./jobs/table";
export { rankingKey } from "./jobs/workload";
export { functionsOf, isNamed, withoutTemplateArguments } from "./names";
export { toDiagnostic } from "./to-diagnostic";
export type { Buffers, LoadedUnit, Unit } from "./unit";
export { type MarkedPosition, withExtents } from "./with-extents";
export { withPaths } from "./with-paths";
