import { gcd, max } from "@x/base";
import type { Formula } from "./formula";
import type { Terms } from "./terms";
import { isInside, type Scope, type Variable } from "./variable";

/**
 * A number of iterations after which a condition repeats, if the loop's counter k occurs in it only in values that
 * wrap. s·k + c modulo 2^w repeats after 2^w / gcd(s, 2^w), and of such powers of two the largest serves for all.
 */
export function periodOf(terms: Terms, loop: Scope, condition: Formula): bigint | undefined {
  const ownPeriod = ({ definition }: Variable): bigint | undefined => {
    const line = definition.kind === "wrap" ? definition.operands[0].linearIn(loop.counter) : undefined;
    if (definition.kind !== "wrap" || line === undefined) return undefined;
    if (terms.variesIn(line.slope, loop) || terms.variesIn(line.rest, loop)) return undefined;
    const span = 1n << BigInt(definition.width);
    return span / gcd(line.slope.content, span);
  };
  const varies = ({ scope }: Variable): boolean => isInside(scope, loop);
  const varying = terms
    .support([condition], (each) => varies(each) && ownPeriod(each) === undefined)
    .filter(varies);
  if (varying.some(({ inputs }) => inputs.length === 0)) return undefined;
  return varying.reduce((period, variable) => max(period, ownPeriod(variable) ?? 1n), 1n);
}
