export {
  type Coo,
  type Csr,
  fromCoo,
  fromCsr,
  fromDense,
  type IndexArray,
  type StorageOptions,
  scalar,
  toCoo,
  toCsr,
  toDense,
  zeros,
} from "./arrays";
export { castTensor } from "./cast";
export { convert, transpose } from "./convert";
export type { Combiner } from "./duplicates";
export {
  type Format,
  type FormatLike,
  formatName,
  isDense,
  type LevelKind,
  parseFormat,
  sameFormat,
} from "./format";
export { checkTensor, elementAt, entries } from "./inspect";
export { parseNpy, printNpy } from "./numpy/npy";
export { type Level, storedCount, type Tensor } from "./tensor";
export { parseTensorText } from "./text/either";
export { parseFrostt } from "./text/frostt";
export type { Source } from "./text/lines";
export { parseMatrixMarket } from "./text/matrix-market";
export type { ReadOptions } from "./text/reading";
export { printFrostt, printMatrixMarket } from "./text/write";
export {
  allocateValues,
  bytesPerValue,
  type Complex,
  type Fill,
  type Scalar,
  type Values,
  type ValueType,
  valueTypes,
} from "./values";
