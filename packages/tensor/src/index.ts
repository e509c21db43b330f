export { type Format, type FormatLike, formatName, type LevelKind, parseFormat, sameFormat } from "./format";
export { type Level, storedCount, type Tensor } from "./tensor";
export {
  allocateValues,
  bytesPerValue,
  type Complex,
  type Scalar,
  type Values,
  type ValueType,
  valueTypes,
} from "./values";
