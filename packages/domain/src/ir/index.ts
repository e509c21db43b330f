export type { Arm, Conditions } from "./conditions";
export { FunctionDomains } from "./function-domains";
export { isDeadEnd, type Paths } from "./paths";
export type { Origin, Symbols } from "./symbols";
export { hasFixedAddress, type MemoryModel, type Target, type Values } from "./values";
