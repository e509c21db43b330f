export { withoutOperands } from "./absence";
export type { AffineForm } from "./affine";
export {
  type Access,
  absent,
  accessesOf,
  type BinaryBranch,
  type BinaryBranches,
  binary,
  cast,
  constant,
  customBinary,
  customUnary,
  type Expression,
  invariant,
  loopIndex,
  type Monoid,
  operandsOf,
  type Reducer,
  reduce,
  select,
  tensor,
  type UnaryBranch,
  type UnaryBranches,
  unary,
} from "./expression";
export { freeIndices, isInvariant, mayBeZero } from "./facts";
export {
  buildLattice,
  combination,
  conjunction,
  differOnlyInDense,
  disjunction,
  isAbove,
  type Join,
  type Lattice,
  type LatticePoint,
  mapLattice,
  optimizedLattice,
  optimizeLattice,
  pointsUnder,
  simplifyCondition,
  sparseOperands,
  synthetic,
} from "./lattice";
export {
  compressed,
  dense,
  type Level,
  type LevelKind,
  type Loop,
  loopOver,
  singleton,
} from "./levels";
export { type BinaryOperator, keepsZero, type UnaryOperator, type ValueType } from "./operators";
export { latticeEdges, latticeToDot, printExpression, printLattice } from "./print";
export { type Builder, rebuild } from "./rebuild";
export { isSingleCondition, iterationSpace, latticeSize, presence, type Space } from "./space";
export { affineForm, type Subscript } from "./subscript";
export { commonType } from "./types";
