import { type Block, coordinateHint } from "../code/block";
import { all, and, div, eq, ge, lt, mul, TRUE } from "../code/expressions";
import type { Expr, Purpose } from "../code/ir";
import { byLevel, type Equation, type Stage } from "../plan/stage";
import type { Context, Scope, Sink, Storage } from "./context";
import { lowerNest } from "./nest";
import { subscriptValue } from "./subscripts";

/** One stage, while it is lowered. */
export class Job {
  /** The index of each level of the target. */
  readonly levels: readonly string[];
  /** Set by an assembler that learns whether any value is not finite, or is zero where its sparse operand's is not. */
  hasOddValue: Expr | undefined;

  constructor(
    readonly context: Context,
    readonly stage: Stage,
    readonly storage: Storage,
    readonly purpose: Purpose,
  ) {
    this.levels = byLevel(stage.target.format, stage.target.indices);
  }

  coordinates(scope: Scope): Expr[] {
    return this.levels.map((name) => scope.get(name)!);
  }

  /** Emits the stage's loops into a sink. See {@link lowerNest} for the result. */
  run(block: Block, sink: Sink): number {
    const { context, stage } = this;
    const solving: Sink = {
      ...sink,
      put: (inner, scope, value) =>
        this.solve(inner, scope, stage.equations, (solved, full) => sink.put(solved, full, value)),
    };
    const spec = { loops: stage.loops, sink: solving, visitsAll: !context.sparsity.keepsZero(stage.body) };
    let complete = 0;
    const emit = (inner: Block) => {
      complete = lowerNest(context, inner, stage.body, spec, { scope: new Map(), copies: 1 });
    };
    if (sink.split === undefined) block.nest(emit);
    else emit(block);
    return stage.equations.length === 0 ? complete : 0;
  }

  private solve(
    block: Block,
    scope: Scope,
    equations: readonly Equation[],
    rest: (block: Block, scope: Scope) => void,
  ): void {
    const [equation, ...others] = equations;
    if (equation === undefined) {
      rest(block, scope);
      return;
    }
    const { unknown, coefficient } = equation;
    const value = block.let("shifted", subscriptValue(this.context, equation.value, scope));
    if (unknown === undefined) {
      block.if(eq(value, 0), (inner) => this.solve(inner, scope, others, rest));
      return;
    }
    const solution = block.let(coordinateHint(unknown), div(value, coefficient));
    const isWhole = Math.abs(coefficient) === 1 ? TRUE : eq(mul(solution, coefficient), value);
    const inRange = all([ge(solution, 0), lt(solution, this.context.size(unknown))]);
    block.if(and(isWhole, inRange), (inner) =>
      this.solve(inner, new Map(scope).set(unknown, solution), others, rest),
    );
  }
}
