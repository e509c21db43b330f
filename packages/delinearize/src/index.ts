export { type DimensionOptions, findArrayDimensions } from "./dimensions";
export { type PolynomialShape, recoverShape, type ShapeOptions } from "./shape";
export { collectParametricTerms, collectStrides, type IsCounter } from "./strides";
export { computeAccessFunctions } from "./subscripts";
