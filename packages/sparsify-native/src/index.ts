export { compile, createEngine, hasCompiler, repaysBuilding } from "./engine";
export { NativeUnavailable } from "./toolchain";
