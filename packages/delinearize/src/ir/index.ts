export { delinearizeAccesses, type MemoryInstruction } from "./accesses";
export { declaredSizes } from "./declared";
export { printDelinearization } from "./print";
