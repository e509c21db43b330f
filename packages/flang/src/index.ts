export type { SourceLine } from "@x/base";
export { type Annex, annexOf, type LoopExtent, type Origin, originOf } from "./annex";
export type {
  ActiveText,
  CompiledFortran,
  FortranCompilation,
  FortranCompiler,
  FortranFile,
  ModuleFile,
} from "./compiler";
export { type FortranFlags, readFlags } from "./flags";
export { constructsIn, type Declared, namesIn, SymbolTable } from "./names";
export { EXTENSIONS, formOf, isFortranFile, type SourceForm } from "./source/form";
export { splitLines } from "./source/lines";
export { type DoConstruct, findDoConstructs } from "./source/loops";
export { isAssignment, readStatements, type Statement, skeletonOf } from "./source/statements";
export {
  findModuleNames,
  findProgramUnits,
  type ModuleNames,
  mayDeclareTargets,
  type ProgramUnit,
} from "./source/units";
export { type FortranScope, type FortranSymbol, readSymbols, splitOutside } from "./symbols";
