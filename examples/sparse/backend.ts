import * as embedded from "@x/sparsify";
import * as native from "@x/sparsify-native";

/** Kernels run natively where there is a C compiler, and otherwise as WebAssembly. */
export const { compile, createEngine } = native.hasCompiler()
  ? native
  : { compile: embedded.compile, createEngine: () => new embedded.Engine() };
