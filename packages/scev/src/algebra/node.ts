import type { Context } from "../context";
import type { Expr, Loop } from "../expression";
import type { Linear } from "../reason/linear";

/** Forms of a node that are often asked for and depend on no fact, each kept once it is known. */
export interface Forms {
  /** Its extensions to the unbounded width. */
  signed: Expr | undefined;
  unsigned: Expr | undefined;
  negated: Expr | undefined;
  /** A product without its constant factor. */
  unscaled: Expr | undefined;
  linear: Linear | undefined;
}

/** The one representation of all kinds of expression, which keeps property reads monomorphic. */
export class ExprNode implements Forms {
  value: bigint | undefined;
  name: string | undefined;
  loop: Loop | undefined;
  /** The node that was made before this one with the same hash. */
  sibling: ExprNode | undefined;
  signed: Expr | undefined;
  unsigned: Expr | undefined;
  negated: Expr | undefined;
  unscaled: Expr | undefined;
  linear: Linear | undefined;

  constructor(
    readonly context: Context,
    readonly id: number,
    readonly kind: Expr["kind"],
    readonly width: number,
    readonly isPointer: boolean,
    readonly operands: readonly Expr[],
    readonly size: number,
    readonly variesIn: readonly Loop[],
  ) {}
}

export function formsOf(expr: Expr): Forms {
  return expr as ExprNode;
}
