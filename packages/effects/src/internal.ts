// For the other packages of Loopscope. Any release may change these.

export { calleeName, declaredEffect } from "./calls";
export { FREE, plainAccess, UNBOUNDED, unknownEffect } from "./effect";
export { isErrno } from "./errno";
export { escapes } from "./escape";
export { blocksThatNeverReturn, endsProcess, failsToAllocate, isMessage } from "./exits";
export { Formats } from "./formats";
export { allocates, libraryEffect, libraryName, releases } from "./library";
export { pointerSources } from "./objects";
export { constantsIn, copiedBy, type Fill, fillOf, fixedContentsAt, integerIn } from "./reaching/contents";
export { storesOfHelper } from "./reaching/helpers";
export { LastWrites } from "./reaching/last-writes";
export { areOnePlace, moves, Reading } from "./reaching/readings";
export { threadStateOfName } from "./thread-state";
export { storageFieldOf, vectorFieldOf } from "./vectors";
