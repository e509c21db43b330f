import { checkChoice } from "@x/base";
import type { Expr, Loop, Unknown } from "@x/scev";

/** What an unknown stands for, as seen from a region. */
export type Definition =
  | {
      /** `outside`: fixed before the region starts. `inside`: computed in it, in a way that has no formula. */
      readonly kind: "outside" | "inside" | "null" | "undef";
    }
  | {
      /** A load in the region. */
      readonly kind: "load";
      readonly address: Expr;
      /** Whether the region leaves those bytes unchanged. */
      readonly isUnchanged: boolean;
    }
  | {
      /** A division or remainder in the region that expressions have no node for. */
      readonly kind: "sdiv" | "srem" | "urem";
      readonly operands: readonly [Expr, Expr];
    }
  | {
      /** A cast in the region between an integer and a pointer. */
      readonly kind: "cast";
      readonly operand: Expr;
    };

const KINDS = ["outside", "inside", "null", "undef", "load", "sdiv", "srem", "urem", "cast"];

/** The part of a program in which an expression is to be affine. */
export interface AffineRegion {
  /** Whether all of the loop lies in it. */
  containsLoop(loop: Loop): boolean;
  /** What an unknown stands for. */
  definitionOf(unknown: Unknown): Definition;
}

/**
 * A region for expressions that come with no IR: these loops and those inside them. Unless `definitions` has its
 * name, an unknown is defined inside iff it changes in one of the loops. `null`, `undef` and `poison` mean what they say.
 */
export function regionOf(
  loops: readonly Loop[],
  definitions: Readonly<Record<string, Definition>> = {},
): AffineRegion {
  for (const [name, { kind }] of Object.entries(definitions))
    checkChoice(`definitions.${name}.kind`, kind, KINDS);
  const containsLoop = (loop: Loop | undefined): boolean =>
    loop !== undefined && (loops.includes(loop) || containsLoop(loop.parent));
  return {
    containsLoop,
    definitionOf({ name, variesIn }) {
      if (Object.hasOwn(definitions, name)) return definitions[name]!;
      if (name === "null") return { kind: "null" };
      if (name === "undef" || name === "poison") return { kind: "undef" };
      return { kind: variesIn.some(containsLoop) ? "inside" : "outside" };
    },
  };
}
