// For the other packages of Loopscope. Any release may change these.
export { Grants } from "./grants";
export { describerOf } from "./loop";
export { Names } from "./names/names";
export { printPath } from "./names/path";
