export { type MarkedUnit, markDirectives, mayHaveDirectives } from "./c/mark";
export {
  type Clause,
  type Directive,
  type Directives,
  MARKERS,
  type Operand,
  type Place,
  type ThreadPrivate,
} from "./directives/directive";
export { findRaces } from "./find";
export {
  type FortranSource,
  type MarkedFortran,
  markFortran,
  mayHaveFortranDirectives,
} from "./fortran/mark";
export { ThreadPrivateSet } from "./fortran/thread-private";
export type { Variable } from "./fortran/variables";
export type { Construct, Copy } from "./lower/constructs";
export type { Gap } from "./lower/program";
export type { WrittenUnit } from "./model/knowledge";
export type {
  Cause,
  Doubt,
  End,
  Fault,
  Finding,
  Fix,
  MapFault,
  Moment,
  RaceAnalysis,
  RegionAnalysis,
} from "./result";
export type { RaceOptions } from "./unit";
