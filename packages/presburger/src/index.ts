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
