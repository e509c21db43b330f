export type { BoundCondition, InBounds } from "./bounds";
export {
  type Access,
  type Delinearization,
  type DelinearizeOptions,
  delinearize,
  type Shape,
} from "./delinearize";
export { type DimensionOptions, findArrayDimensions } from "./dimensions";
export { type PolynomialShape, recoverShape, type ShapeOptions } from "./shape";
export { collectParametricTerms, collectStrides, type IsCounter } from "./strides";
export { computeAccessFunctions } from "./subscripts";
