export { type Analysis, analyze, type Ranking } from "./analyze";
export type { CacheOptions } from "./cache";
export { Driver, type DriverOptions } from "./driver";
export { displayPath, readSource, realPath } from "./files";
export { answerOf, type MergedFunction, mergeInstances } from "./merge";
export { readProfile } from "./profile";
export { factsOf, type ProgramFacts, type ProgramSettings } from "./program";
export type { Progress, Project, ProjectOptions, RunOptions, UnitResult } from "./project";
export { type FileUnits, Workspace, type WorkspaceOptions } from "./workspace";
