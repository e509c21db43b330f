/** What `@x/sparsify` shares with this package. It may change in any release. */
export { addScaled, affineConstant, affineIndex, printAffine } from "./affine";
