export { fileKind, type ReadFileOptions, readTensor, writeTensor } from "./files";
