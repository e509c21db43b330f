export { type Range, SourceFile, type Span, splitAtColumn, textOf } from "./file";
export { type Directive, type Layout, skipBlanks, withoutComments } from "./layout";
export type { Macro, Pragma } from "./macros";
export { isStatement } from "./ranges";
export {
  ancestors,
  contains,
  type Declaration,
  descendants,
  functionOf,
  initializerOf,
  isFunction,
  isImplicit,
  isLoop,
  type LoopParts,
  type Node,
  partsOf,
  templateRoleOf,
  unwrap,
} from "./tree";
export { declare, type Type, type TypeKind } from "./types";
export {
  type DebugPosition,
  type FrontEnd,
  type ReadOptions,
  readSyntax,
  readTranslationUnit,
  type Syntax,
  TranslationUnit,
} from "./unit";
