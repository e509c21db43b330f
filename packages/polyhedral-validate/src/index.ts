export { extractConstantFactor, scalarDependences } from "./affine/queries";
export { type AffineRegion, type Definition, regionOf } from "./affine/region";
export {
  type Affine,
  type Condition,
  type Invalid,
  type Validation,
  validate,
  validateCondition,
} from "./affine/validate";
export { checkNest, type NestLegality, type ReversedDependence } from "./check-nest";
export { type Coordinate, checkOrder } from "./check-order";
export type { Judge, Judgement, Realism, Remedy, Reversal } from "./legality/judge";
export { type Legality, Plan, type PlanOptions, type Ruling } from "./legality/plan";
export { buildModel, type ModelOptions } from "./model/build";
export { type DependenceRelations, dependencesOf, type ModelDependences } from "./model/dependences";
export { type ListedModel, listModel } from "./model/list";
export type { Assumption, Model, ModelAccess, ModelArray, ModelStatement, Parameter } from "./model/model";
export type { Naming } from "./model/parameters";
export { printModel } from "./model/print";
export {
  loopsAround,
  type Outline,
  type Program,
  type ProgramLoop,
  type Statement,
  type StatementAccess,
  type Temporary,
  variableOf,
} from "./program";
export { modelNest } from "./records";
export { Restructurer, type Restructuring } from "./transform/apply";
export { scheduledStatements, type Vocabulary } from "./transform/explicit";
export { parseTransformation, type Transformation } from "./transform/syntax";
export { compareMoments, type Moment, type Slot, type Timetable, timetableOf } from "./transform/timetable";
export type { Band, Dimension, Leaf, Tree } from "./transform/tree";
