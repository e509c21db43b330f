export { generateNest } from "./nests/generate";
export { FEATURES, type Feature } from "./nests/indices";
export { printC } from "./nests/print-c";
export { printIr } from "./nests/print-ir";
export type { Nest } from "./nests/syntax";
export { Random } from "./random";
