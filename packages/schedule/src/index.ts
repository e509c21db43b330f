export { annotate, distributeInnermost, findViolation, type Violation } from "./legality";
export type { BlockNode, Bound, CallNode, Condition, ForNode, IfNode, LoopNode, MarkNode } from "./loops/ast";
export { generateLoops, type LoopOptions } from "./loops/generate";
export { printBound, printCondition, printLoops, printValue } from "./loops/print";
export { createModel, type Model, type Problem, type Statement } from "./model";
export { flatSchedule, printTree } from "./notation";
export { type Nest, originalOrder } from "./original";
export { computeSchedule, type ScheduleOptions } from "./pluto/schedule";
export {
  addMultiple,
  affine,
  type Floor,
  floorOf,
  keyOf,
  type QuasiAffine,
  variablesOf,
} from "./quasi-affine";
export {
  distribute,
  permute,
  reverse,
  shift,
  sink,
  skew,
  split,
  type TileOptions,
  tile,
  wavefront,
} from "./transform";
export {
  type Band,
  band,
  bandsOf,
  type Filter,
  LEAF,
  type Leaf,
  type Mark,
  type Member,
  mapBands,
  restrict,
  type ScheduleTree,
  type Sequence,
  sequence,
} from "./tree";
