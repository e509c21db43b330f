export { limits } from "./limits";
export { instructionText, readModule, releaseBody } from "./module";
export type { ReadOptions } from "./options";
