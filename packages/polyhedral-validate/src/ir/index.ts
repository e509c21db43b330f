export type { ProgramAccess } from "./cells";
export { type Enclosure, spanOf } from "./enclose";
export type { Assignment, Cell, ScalarFlow } from "./flow";
export { type IrProgram, type ProgramOptions, programOfLoop } from "./program";
export type { IrStatement } from "./statements";
