export { type Effort, type FunctionIdentity, type Instance, MAX_LOOP_DEPTH } from "@x/loop-analysis";
export { compareMoments, type Legality, type Moment } from "@x/polyhedral-validate";
export { type AnalyzeOptions, analyzeModule, describeFunction } from "./analyze";
export { explainLoop } from "./explain/explain";
export { headerLines } from "./explain/header-lines";
export { explainIterations } from "./explain/iterations";
export { explainOrders } from "./explain/orders";
export type {
  AccessPair,
  AddressWorking,
  Arrow,
  Caveat,
  GivenOrder,
  IterationPoint,
  IterationSpace,
  LoopExplanation,
  NestAccess,
  NestInput,
  NestIterations,
  NestLoop,
  NestModel,
  NestOrders,
  NestParameter,
  NestSchedule,
  Occurrence,
  PairWorking,
  Reordering,
  StatementOrder,
  Touch,
  TransformedNest,
} from "./explain/types";
export { isPairOf } from "./explain/working";
export type { WrittenFact } from "./facts";
export type { LoopStart } from "./grants";
export {
  type CommentedFact,
  FACT_KINDS,
  type FactKind,
  factsInComment,
  type GrantOptions,
  Grants,
} from "./grants";
export { type LoopModelReport, modelOfLoop } from "./legality/model";
export { checkTransformations, planTransformations, type TransformationPlan } from "./legality/plan";
export type { LegalityReport } from "./legality/report";
export { type RaceReportOptions, reportRaces } from "./races/regions";
export type {
  DirectiveCheck,
  LineEdit,
  LoopDirective,
  RaceAccess,
  RaceFinding,
  RaceFix,
  RaceReport,
  RaceRequirement,
  RaceStatus,
  RegionReport,
  ScheduleRequirement,
} from "./races/report";
export type {
  Assumption,
  Check,
  Content,
  Dependence,
  Fact,
  FunctionReport,
  Induction,
  LoopReport,
  Placement,
  Position,
  PrivateCopy,
  Reason,
  Reduction,
  Report,
  Requirement,
  Site,
  Storage,
  Suggestion,
  Verdict,
  Witness,
} from "./report";
