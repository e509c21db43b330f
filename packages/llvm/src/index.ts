export { limits } from "./limits";
export { instructionText, readModule } from "./module";
