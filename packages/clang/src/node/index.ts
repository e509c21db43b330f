export { type FindOptions, findCompiler, findSystemCompiler } from "./find";
