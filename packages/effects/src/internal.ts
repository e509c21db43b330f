// For the other packages of Loopscope. Any release may change these.
export { constantsIn, copiedBy, type Fill, fillOf, fixedContentsAt, integerIn } from "./reaching/contents";
export { storesOfHelper } from "./reaching/helpers";
export { LastWrites } from "./reaching/last-writes";
export { areOnePlace, moves, Reading } from "./reaching/readings";
