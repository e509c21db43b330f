export { type LineCounts, type Profile, parseLcov } from "./lcov";
export { type LoopWork, rankLoops, serialSharesAround } from "./rank";
export type { Trips } from "./trips";
export {
  type FunctionWork,
  type KnownLoop,
  type MeasuredLoop,
  measureLoops,
  type Region,
  type WorkloadOptions,
  workloadOf,
} from "./workload";
