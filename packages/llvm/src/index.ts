export { limits } from "./limits";
export { instructionText, readModule, releaseBody } from "./module";
