// For the other packages of Loopscope. Any release may change these.
export { analyzeLoop } from "./analyze";
export { LoopContext } from "./context";
export { Hypotheses } from "./facts/hypotheses";
export { chosenFunctions } from "./functions";
export { type LocatedLoop, LoopIndex } from "./legality/locate";
export { TransformedLoops } from "./legality/plan";
export { type Subject, subjectOf } from "./legality/subject";
export { deepestIn, nameOf, outlineLoops } from "./outline";
export { isWritten, Places } from "./places";
export { type Element, elementAt, elementOf, findPath } from "./variables/access-path";
export { counterOf } from "./variables/counters";
export { heldOnEntry } from "./variables/equations";
export { GUESSED, holderOfGlobal } from "./variables/globals";
export {
  holderOfLocal,
  identityOf,
  isBitFields,
  isClosure,
  isSubscript,
  pathAt,
  type RecordType,
} from "./variables/holder";
