/** What `@x/sparsify-native` builds a back end from. It may change in any release. */
export { arraysOf, type Program } from "./code/program";
export { CompiledKernel, compilerFor } from "./kernel";
export { lowering } from "./lower/context";
export { lowerPlan } from "./lower/program";
export type { Plan } from "./plan/planner";
export { type CModule, fieldOf, printC } from "./print/c";
export { nativeGrain } from "./print/c-library";
export { type Device, type Launch, stopped } from "./runtime/device";
export { checkThreads } from "./runtime/engine";
export { OutOfMemory } from "./runtime/refusal";
export {
  arraysOfTensor,
  assembleTensor,
  mapArrays,
  PlainResident,
  type Resident,
  type TensorArray,
} from "./runtime/resident";
export { sharedDevice } from "./runtime/shared-device";
