export type { Address } from "./addresses";
export type { AnalysedBody, InvariantLoadTest } from "./analysis";
export type { ExitCounts, LoopCounts } from "./counts";
export { type EvolutionOptions, ScalarEvolution } from "./evolution";
export { printScalarEvolution } from "./print";
