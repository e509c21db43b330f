export type { Arm, Conditions } from "./conditions";
export { FunctionDomains } from "./function-domains";
export { FunctionStructure } from "./function-structure";
export { isDeadEnd, type Join, type Joins } from "./joins";
export type { Paths } from "./paths";
export type { Origin, Symbols } from "./symbols";
export { hasFixedAddress, type MemoryModel, type Target, type Values } from "./values";
