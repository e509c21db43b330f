export { type CompileOptions, compileC } from "./compile";
export { hasFlang } from "./flang";
export { type FortranTally, tryFortranNests } from "./fortran/trial";
export { generateNest } from "./nests/generate";
export { generateIdiom, IDIOM_PRELUDE } from "./nests/idioms";
export { FEATURES, type Feature } from "./nests/indices";
export { printC } from "./nests/print-c";
export { printIr } from "./nests/print-ir";
export type { Nest } from "./nests/syntax";
export {
  type Analyze,
  explainFinding,
  type Finding,
  Tally,
  type Trial,
  tryFunction,
  tryNest,
} from "./nests/trial";
export {
  type AuditOptions,
  agrees,
  auditFunction,
  type Fault,
  type FunctionAudit,
  type LoopAudit,
} from "./oracle/audit";
export type { LoopClaim } from "./oracle/claims";
export { type AccessPair, dependenceVectors } from "./oracle/conflicts";
export { describeInput, type Input, realize, sampleInputs, seededMemory } from "./oracle/inputs";
export { type Conflict, isCarried, type Observation, type ObservedRun, TraceOracle } from "./oracle/observe";
export { type Replay, replayWitness } from "./oracle/replay";
export { auditProgram, type KernelClaims, type LoadClaim, type ProgramAudit } from "./programs/audit";
export { type GeneratedProgram, generateProgram, joinPrograms } from "./programs/generate";
export { Random } from "./random";
export { type RewrittenFiles, rewriteKernels } from "./rewrites/files";
export { generateKernel, type Kernel } from "./rewrites/generate";
export {
  type Build,
  hasCompilers,
  type RewriteTrial,
  tryRewriting,
} from "./rewrites/trial";
export { CLASSIC_OUTLINES } from "./scops/classics";
export { type Scop, scopOf } from "./scops/outline";
export { randomOutline } from "./scops/random";
