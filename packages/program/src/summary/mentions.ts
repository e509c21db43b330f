import type { FileSummary } from "./types";

/** The functions and variables that a file calls or takes the address of, by symbol. */
export function symbolsMentionedBy({ functions, initializers }: FileSummary): Set<string> {
  const symbols = new Set<string>();
  for (const { constraints, calls } of [initializers, ...functions.map(({ flow }) => flow)]) {
    for (const constraint of constraints) if (constraint.op === "symbol") symbols.add(constraint.name);
    for (const { callee } of calls) if (typeof callee === "string") symbols.add(callee);
  }
  return symbols;
}
