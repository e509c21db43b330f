import { setFlagsFromString } from "node:v8";

/**
 * The analysis is much code that each runs briefly, so optimising it can cost more than it saves: V8 should inline
 * little, and start late. Only Node 20's V8 has the second flag, and others would complain of it.
 */
export function tuneV8(): void {
  setFlagsFromString("--max-inlined-bytecode-size-cumulative=50");
  if (process.versions.v8.startsWith("11.")) setFlagsFromString("--interrupt-budget=800000");
}
