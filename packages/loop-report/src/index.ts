export type * from "./report";
