export {
  type FileKind,
  fileKind,
  isTensorPath,
  printTensor,
  type ReadFileOptions,
  readTensor,
  type WriteFileOptions,
  writeTensor,
} from "./files";
