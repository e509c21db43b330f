/**
 * Runs several iterations of a loop at once, in SIMD lanes and in copies of its body. The body may hold loops
 * of its own if all the iterations would run them alike, which turns their sums into a tile of registers.
 */
import { add, constant, index, le, lt, sub, variable } from "./expressions";
import type { Body, Expr, Operation, Place, Statement, Variable } from "./ir";
import { Variation } from "./variation";
import { mapBodies } from "./walk";

/** Copies of a loop's body for the iterations `counter + k`. Copy c holds those from `c · lanes`. */
class Copier {
  private readonly clones = new Map<Expr, Variable[]>();

  constructor(
    private readonly variation: Variation,
    private readonly counter: Variable,
    private readonly lanes: number,
    private readonly accumulators: number,
  ) {}

  /** An index has a clone for each iteration, and a value one for each copy. Copies share accumulators. */
  clone(original: Variable, number: number): Variable {
    const clones = this.clones.get(original) ?? [];
    this.clones.set(original, clones);
    const at = this.variation.sums.includes(original) ? number % this.accumulators : number;
    clones[at] ??= { ...original, vector: this.lanes > 1 && original.type !== "index" };
    return clones[at];
  }

  private place({ array, index: at, offset }: Place, iteration: number): Place {
    if (!this.variation.isConsecutive(at)) return { array, index: this.scalar(at, iteration), offset };
    return {
      array,
      index: this.scalar(at, 0),
      offset: offset + iteration * (array.element === "complex" ? 2 : 1),
    };
  }

  private scalar(expr: Expr, iteration: number): Expr {
    if (expr.kind === "constant" || !this.variation.varies(expr)) return expr;
    if (expr.kind === "load") return { ...expr, ...this.place(expr, iteration) };
    if (expr.kind !== "variable")
      return { ...expr, operands: expr.operands.map((part) => this.scalar(part, iteration)) };
    return expr === this.variation.loop.counter ? add(this.counter, iteration) : this.clone(expr, iteration);
  }

  wide(expr: Expr, copy: number): Expr {
    const { lanes, variation } = this;
    if (lanes === 1) return this.scalar(expr, copy);
    const vector = (name: Operation["name"], operands: readonly Expr[]): Expr => ({
      kind: "operation",
      type: expr.type,
      vector: true,
      name,
      operands,
    });
    if (!variation.varies(expr)) return vector("splat", [expr]);
    if (expr.kind === "operation")
      return vector(
        expr.name,
        expr.operands.map((part) => (part.type === "bool" ? part : this.wide(part, copy))),
      );
    if (expr.kind !== "load") return this.clone(expr as Variable, copy);
    if (variation.isConsecutive(expr.index)) return { ...this.scalar(expr, copy * lanes), vector: true };
    return vector(
      "gather",
      times(lanes, (lane) => this.scalar(expr, copy * lanes + lane)),
    );
  }

  body(body: Body, copies: number): Statement[] {
    return body.flatMap((statement): Statement[] => {
      if (statement.kind === "store") {
        return times(copies, (copy) => ({
          kind: "store",
          ...this.place(statement, copy * this.lanes),
          value: this.wide(statement.value, copy),
        }));
      }
      if (!("variable" in statement && this.variation.varies(statement.variable))) {
        return [mapBodies(statement, (inner) => this.body(inner, copies))];
      }
      const { variable: target, value } = statement;
      const isIndex = target.type === "index";
      return times(isIndex ? copies * this.lanes : copies, (number) => ({
        ...statement,
        variable: this.clone(target, number),
        value: isIndex ? this.scalar(value, number) : this.wide(value, number),
      }));
    });
  }
}

function times<T>(count: number, make: (at: number) => T): T[] {
  return Array.from({ length: count }, (_, at) => make(at));
}

function pairwiseSum(terms: readonly Expr[]): Expr {
  const half = terms.length >> 1;
  return half === 0 ? terms[0]! : add(pairwiseSum(terms.slice(0, half)), pairwiseSum(terms.slice(half)));
}

function sumOfLanes(vector: Expr, lanes: number): Expr {
  return pairwiseSum(
    times(
      lanes,
      (at): Expr => ({ kind: "operation", type: vector.type, name: "lane", operands: [vector, index(at)] }),
    ),
  );
}

/** How many copies of the body run at once, in each of the loops before the one for the last few iterations. */
interface Shape {
  readonly tiers: readonly number[];
  readonly accumulators: number;
}

/** x86-64 has 16 vector registers, and a tile takes half of them. Sparse fibres are short, so gathers stay narrow. */
function shapeOf(variation: Variation, lanes: number): Shape | undefined {
  if (variation.sums.length === 0) {
    if (variation.hasInnerLoop) return { tiers: lanes > 1 ? [8, 2, 1] : [4], accumulators: 0 };
    return lanes > 1 ? { tiers: [4, 1], accumulators: 0 } : undefined;
  }
  if (variation.hasInnerLoop) return undefined;
  if (lanes === 1) return { tiers: [2], accumulators: 2 };
  if (variation.gathers) return { tiers: lanes === 2 ? [2, 1] : [1], accumulators: 1 };
  return { tiers: [4, 1], accumulators: 2 };
}

function widened(variation: Variation, lanes: number, { tiers, accumulators }: Shape): Statement[] {
  const { loop, sums } = variation;
  const counter = variable(loop.counter.hint, "index", true);
  const copier = new Copier(variation, counter, lanes, accumulators);
  const partials = (sum: Variable) => times(accumulators, (at) => copier.clone(sum, at));
  // What a loop leaves over fits at most once into one with half its step.
  const repeated = (step: number, before: number | undefined, condition: Expr, body: Body): Statement =>
    before === 2 * step ? { kind: "if", condition, body, otherwise: [] } : { kind: "while", condition, body };
  const steps = tiers.map((copies) => copies * lanes);
  const advance = (step: number): Statement => ({
    kind: "assign",
    variable: counter,
    value: add(counter, step),
  });
  const last: Statement = { kind: "let", variable: loop.counter, value: counter };
  return [
    { kind: "let", variable: counter, value: loop.from },
    ...sums.flatMap((sum) =>
      partials(sum).map(
        (partial): Statement => ({
          kind: "let",
          variable: partial,
          value: copier.wide(constant(sum.type, 0), 0),
        }),
      ),
    ),
    ...steps.map((step, tier) =>
      repeated(step, steps[tier - 1], le(index(step), sub(loop.to, counter)), [
        ...copier.body(loop.body, tiers[tier]!),
        advance(step),
      ]),
    ),
    ...sums.map((sum): Statement => {
      const total = pairwiseSum(partials(sum));
      return { kind: "assign", variable: sum, value: add(sum, lanes > 1 ? sumOfLanes(total, lanes) : total) };
    }),
    steps.at(-1) === 2
      ? repeated(1, 2, lt(counter, loop.to), [last, ...loop.body])
      : { ...loop, from: counter },
  ];
}

/** Widens the outermost loops that the plan leaves free. Without `simd`, it makes only register tiles. */
export function widen(body: Body, simd: boolean): Body {
  return body.flatMap((statement): Statement[] => {
    const variation =
      statement.kind === "for" && statement.freedom !== undefined ? new Variation(statement) : undefined;
    if (variation?.runsInStep && (simd || variation.hasInnerLoop)) {
      const lanes = simd ? variation.lanes : 1;
      const shape = shapeOf(variation, lanes);
      if (shape !== undefined) return widened(variation, lanes, shape);
    }
    return [mapBodies(statement, (inner) => widen(inner, simd))];
  });
}
