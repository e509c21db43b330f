export { checkNest, type NestLegality, type ReversedDependence } from "./check-nest";
export type { Excuse, Judge, Judgement, Realism, Reversal } from "./legality/judge";
export { type Legality, Plan, type PlanOptions, type Ruling } from "./legality/plan";
export type { Program, ProgramLoop, Statement, StatementAccess, Temporary } from "./program";
export { scheduledStatements, type Vocabulary } from "./transform/explicit";
export { parseTransformation, type Transformation } from "./transform/syntax";
export { compareMoments, type Moment, type Slot, type Timetable } from "./transform/timetable";
export type { Dimension } from "./transform/tree";
