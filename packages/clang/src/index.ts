export type { SourceLine } from "@x/base";
export {
  type Compilation,
  type Compiled,
  type CompiledData,
  CompileError,
  type Compiler,
  compiledFrom,
  type Dialect,
  type Inputs,
} from "./compiler";
export { type DatabaseEntry, type DatabaseOptions, parseCompileDatabase } from "./database/read";
export { type CompilerMessage, parseDiagnostics } from "./diagnostics";
export { type FilteredFlags, filterFlags, type Language, languageOf } from "./flags";
export { type FrontEnd, frontEndOf } from "./front-end";
export { includedNames } from "./includes";
export { createWasmCompiler, type WasmOptions } from "./wasm/compiler";
export type { FileReader } from "./wasm/mounts";
