export type { AnalysedBody, InvariantLoadTest } from "./analysis";
export type { ExitCounts, LoopCounts } from "./counts";
export { type Address, type EvolutionOptions, ScalarEvolution } from "./evolution";
export { printScalarEvolution } from "./print";
