/** How to read IR from flang. They make no difference to any other. */
export interface ReadOptions {
  /** Leaves bodies as flang wrote them. By default they are rewritten to show what Fortran guarantees. */
  readonly asWritten?: boolean;
  /** For IR that `@x/flang` didn't make, which doesn't say: no variable of its source has the `target` attribute. */
  readonly lacksTargets?: boolean;
}
