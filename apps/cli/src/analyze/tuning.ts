import { setFlagsFromString } from "node:v8";

/** Most of the analysis runs too briefly to repay the optimising compiler for inlining it. */
const FLAGS = ["--max-inlined-bytecode-size-cumulative=50"];

/**
 * Suits V8's compilers to the analysis. The flags hold for all threads, and V8 refuses bytecode that was kept under
 * other flags, Node's own included. So each thread calls this once it has loaded, and the last one sets them.
 * @param loading In shared memory: the number of threads that have yet to call this.
 */
export function tuneOnceLoaded(loading: Int32Array): void {
  if (Atomics.sub(loading, 0, 1) === 1) setFlagsFromString(FLAGS.join(" "));
}
