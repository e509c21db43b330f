export type { ByteRange, Separation } from "@x/dependence";
export { analyzeFunction, type FunctionOptions } from "./analyze";
export type { Effort } from "./attempts";
export type { LoopContext } from "./context";
export { type FunctionIdentity, isChosen, type ModuleOptions } from "./functions";
export { type Instance, type LegalityAnalysis, type TransformedLoops, transformLoops } from "./legality/plan";
export type { OrderAnalysis, TransformationRequirement } from "./legality/ruling";
export { type Heading, MAX_LOOP_DEPTH, type OutlinedLoop } from "./outline";
export type { Places, Position } from "./places";
export type {
  ArrayReference,
  Check,
  Dependence,
  Fact,
  FunctionAnalysis,
  Induction,
  LoopAnalysis,
  MemoryStorage,
  PrivateCopy,
  Reason,
  Reduction,
  Requirement,
  ScalarStorage,
  ScatteredStorage,
  Suggestion,
  Verdict,
} from "./result";
export { tripCount } from "./trip-count";
export type { Element } from "./variables/access-path";
export type { EntryChecks, EntryCondition } from "./variables/entry-checks";
export type { AccessPath, Holder, MemberStep } from "./variables/holder";
export type { Section } from "./variables/sections";
export type { SourceValues, Viewpoint } from "./variables/source-values";
export type { Assumption, Content, Iteration, Placement, Witness } from "./witness/types";
