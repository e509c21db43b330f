export type { Arm, Conditions } from "./conditions";
export { FunctionDomains } from "./function-domains";
export { isDeadEnd, type Paths } from "./paths";
export type { Origin, Symbols } from "./symbols";
export type { MemoryModel, Target, Values } from "./values";
