export { Collection, type Point, type Sample } from "./collection";
export {
  type Constraint,
  type Extremum,
  extremum,
  findPoint,
  hasPoint,
  type PointResult,
  rationalShadow,
  type Shadow,
  shadow,
} from "./constraints";
export type { Piece } from "./conversion";
export { LabelledSystem } from "./labelled";
export { identifiers } from "./notation/print";
export type { Order } from "./pieces/lexicographic";
export { IntegerProgram } from "./program";
export { Relation } from "./relation";
export { IntegerSet } from "./set";
export type { Int } from "./solver/int";
export type { Tuple } from "./union";
