export { Collection, type Point, type Sample } from "./collection";
export {
  type Constraint,
  type Extremum,
  extremum,
  findPoint,
  hasPoint,
  type PointResult,
  type Shadow,
  shadow,
} from "./constraints";
export type { Piece } from "./conversion";
export { LabelledSystem } from "./labelled";
export type { Order } from "./pieces/lexicographic";
export { Relation } from "./relation";
export { IntegerSet } from "./set";
export type { Int } from "./solver/int";
export type { Tuple } from "./union";
