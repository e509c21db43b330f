export {
  declareFunction,
  FunctionBuilder,
  type FunctionHeader,
  plainCall,
  plainLoad,
  plainStore,
} from "./builder";
export { addressSteps, createBlock, intConstant, linkBlocks, numberBody } from "./create";
export { DataLayout, type FloatName } from "./data-layout";
export { type DominatorTree, dominatorTree, postDominatorTree, valueDominates } from "./flow/dominators";
export type { IrreducibleCycle } from "./flow/irreducible";
export { findLoops, type Loop, type LoopForest } from "./flow/loops";
export { reversePostOrder } from "./flow/order";
export { DO_STEP, doVariableOf, isInStatement } from "./flow/statement";
export { formatBody, formatInstruction, formatLabel, formatOperand } from "./format";
export { copyInstruction, createInstruction } from "./instruction";
export { compareFloats } from "./interpreter/arithmetic";
export {
  type Allocation,
  addressOf,
  type Datum,
  POISON,
  type Pointer,
  type Provenance,
} from "./interpreter/data";
export {
  type Activation,
  type Iteration,
  iterationVector,
  type LoopRun,
  type Observer,
  type RunOptions,
  type RunOutcome,
  type TracedAccess,
} from "./interpreter/events";
export { Interpreter } from "./interpreter/interpreter";
export { addressOfGlobal } from "./interpreter/machine";
export { type InitialContents, Memory } from "./interpreter/memory";
export { C } from "./language/c";
export { isLibraryName, readable, readablePlacement } from "./language/containers";
export { FORTRAN } from "./language/fortran";
export type {
  DesignatorStep,
  Language,
  LanguageChecks,
  LanguageDirectives,
  LanguageNames,
  LanguageRules,
} from "./language/language";
export {
  Flag,
  type FunctionAttributes,
  intersectEffects,
  type MemoryAccess,
  type MemoryEffects,
  unknownAttributes,
  type ValueAttributes,
  type WrappedRange,
} from "./model/attributes";
export type {
  AliasTag,
  AliasType,
  DebugMember,
  DebugType,
  DebugTypeBase,
  DebugVariable,
  LoopMetadata,
  Scope,
  SourceFile,
  SourcePosition,
  Subprogram,
} from "./model/debug";
export type {
  Address,
  AddressStep,
  Alloca,
  Binary,
  Branch,
  Call,
  CastOp,
  Dimension,
  Exit,
  ExtractValue,
  FloatCompare,
  FloatOp,
  FloatPredicate,
  InsertValue,
  IntCompare,
  IntegerOp,
  IntPredicate,
  Load,
  MemoryOperation,
  Opaque,
  Operation,
  Phi,
  Pointee,
  PureOperation,
  Select,
  Store,
  Switch,
  Unary,
} from "./model/operations";
export type {
  EmptyType,
  FloatType,
  FunctionType,
  IntType,
  Layout,
  PointerType,
  SequenceType,
  StructType,
  Target,
  Type,
} from "./model/types";
export type {
  AggregateConstant,
  Argument,
  Binding,
  Block,
  Body,
  Constant,
  ConstantExpression,
  EmptyConstant,
  FloatConstant,
  GlobalAlias,
  GlobalSymbol,
  GlobalVariable,
  Instruction,
  InstructionBase,
  InstructionOf,
  IntConstant,
  IrFunction,
  Module,
  Value,
} from "./model/values";
export type { BodyEditor } from "./prepare/amendments";
export type { ScalarAccess, ScalarUse } from "./prepare/history";
export type { Local } from "./prepare/locals";
export { asWritten, type PrepareOptions, prepareForAnalysis, promoteLocals } from "./prepare/prepare";
export type { Prepared } from "./prepare/prepared";
export {
  calledFunction,
  callsIn,
  constantAt,
  constantOffset,
  incomingValue,
  intrinsicName,
  isCall,
  lifetimeMarker,
  outermostPosition,
  phisOf,
  stripCasts,
  terminator,
  usersOf,
} from "./queries";
export { type StoredValue, scalarsIn, storedBefore } from "./stored-arguments";
export { type Violation, verifyBody } from "./verify";
