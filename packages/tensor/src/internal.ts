/** What `@x/sparsify` and the apps share with this package. It may change in any release. */
export { isScalar } from "./cast";
export { showBytes } from "./memory";
export { checkChoice, checkField, checkOptions, describe, tensorRecord } from "./records";
export { keptDimensions, maxSize } from "./shape";
export { fillField } from "./tensor";
export { arrayTypes, asElement } from "./values";
