/**
 * Runs several iterations of a loop at once, in SIMD lanes and in copies of its body. The body may hold loops
 * of its own if all the iterations would run them alike, which turns their sums into a tile of registers.
 */
import { add, and, constant, index, isConstant, isFloat, le, lt, mul, sub, variable } from "./expressions";
import type { Body, Expr, For, Operation, Place, Statement, Type, Variable } from "./ir";
import { Variation } from "./variation";
import { contains, forEachStatement, mapBodies } from "./walk";

/** A back end's vectors. */
export interface VectorUnit {
  /** How many values a vector holds. In C only the compiler knows, and then no vector can be gathered. */
  lanes(type: Type): Expr;
  /** It has the registers to run the sums of four iterations together. */
  readonly jams: boolean;
}

/** Copies of a loop's body for the iterations `counter + k`. Copy c holds those from `c · lanes`. */
class Copier {
  private readonly clones = new Map<Expr, Variable[]>();
  private readonly isScalar: boolean;
  /** The lanes that have indices of their own. */
  private readonly knownLanes: number;

  constructor(
    private readonly variation: Variation,
    private readonly counter: Variable,
    private readonly lanes: Expr,
    private readonly accumulators: number,
  ) {
    this.isScalar = isConstant(lanes, 1);
    this.knownLanes = lanes.kind === "constant" ? Number(lanes.value) : 0;
  }

  /** An index has a clone for each iteration, and a value one for each copy. Copies share accumulators. */
  clone(original: Variable, number: number): Variable {
    const clones = this.clones.get(original) ?? [];
    this.clones.set(original, clones);
    const at = this.variation.sums.includes(original) ? number % this.accumulators : number;
    clones[at] ??= {
      ...original,
      vector: original.vector === true || (!this.isScalar && original.type !== "index"),
    };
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

  /** The place of the first lane of a copy. */
  private placeOfCopy(place: Place, copy: number): Place {
    if (this.knownLanes > 0) return this.place(place, copy * this.knownLanes);
    const first = this.place(place, 0);
    return { ...first, index: add(first.index, mul(index(copy), this.lanes)) };
  }

  private scalar(expr: Expr, iteration: number): Expr {
    if (expr.kind === "constant" || !this.variation.varies(expr)) return expr;
    if (expr.kind === "load") return { ...expr, ...this.place(expr, iteration) };
    if (expr.kind !== "variable")
      return { ...expr, operands: expr.operands.map((part) => this.scalar(part, iteration)) };
    return expr === this.variation.loop.counter ? add(this.counter, iteration) : this.clone(expr, iteration);
  }

  wide(expr: Expr, copy: number): Expr {
    const { knownLanes: lanes, variation } = this;
    if (this.isScalar) return this.scalar(expr, copy);
    const vector = (name: Operation["name"], operands: readonly Expr[]): Expr => ({
      kind: "operation",
      type: expr.type,
      vector: true,
      name,
      operands,
    });
    if (!variation.varies(expr)) return vector("splat", [expr]);
    if (expr.kind === "operation" && expr.name === "convert") {
      const { name, operands } = expr.operands[0] as Operation;
      return vector(
        name,
        operands.map((part) => this.wide(part, copy)),
      );
    }
    if (expr.kind === "operation")
      return vector(
        expr.name,
        expr.operands.map((part) => (part.type === "bool" ? part : this.wide(part, copy))),
      );
    if (expr.kind !== "load") return this.clone(expr as Variable, copy);
    if (variation.isConsecutive(expr.index))
      return { ...expr, ...this.placeOfCopy(expr, copy), vector: true };
    return vector(
      "gather",
      times(lanes, (lane) => this.scalar(expr, copy * lanes + lane)),
    );
  }

  body(body: Body, copies: number): Statement[] {
    return body.flatMap((statement): Statement[] => {
      if (statement.kind === "store") {
        return times(copies, (copy) => ({
          ...statement,
          ...this.placeOfCopy(statement, copy),
          value: this.wide(statement.value, copy),
        }));
      }
      if (statement.kind === "prefetch" && this.variation.varies(statement.index))
        return times(copies, (copy) => ({
          kind: "prefetch",
          ...this.place(statement, copy * this.knownLanes),
        }));
      if (!("variable" in statement && this.variation.varies(statement.variable))) {
        return [mapBodies(statement, (inner) => this.body(inner, copies))];
      }
      const { variable: target, value } = statement;
      const isIndex = target.type === "index";
      return times(isIndex ? copies * this.knownLanes : copies, (number) => ({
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

/** How many copies of the body run at once, in each of the loops before the one for the last few iterations. */
interface Shape {
  readonly tiers: readonly number[];
  readonly accumulators: number;
}

/** x86-64 has 16 vector registers, and a tile takes half of them. Sparse fibres are short, so gathers stay narrow. */
function shapeOf(variation: Variation, lanes: Expr, isJammed: boolean): Shape | undefined {
  const isScalar = isConstant(lanes, 1);
  if (variation.sums.length === 0) {
    if (variation.hasInnerLoop)
      return {
        tiers: isScalar ? [4] : lanes.kind === "constant" ? [8, 2, 1] : [8, 4, 2, 1],
        accumulators: 0,
      };
    return isScalar ? undefined : { tiers: [4, 1], accumulators: 0 };
  }
  if (variation.hasInnerLoop) return undefined;
  if (isScalar) return { tiers: [2], accumulators: 2 };
  if (variation.gathers) return { tiers: isConstant(lanes, 2) ? [2, 1] : [1], accumulators: 1 };
  return { tiers: [4, 1], accumulators: isJammed ? 1 : 2 };
}

function widened(variation: Variation, lanes: Expr, { tiers, accumulators }: Shape): Statement[] {
  const { loop, sums } = variation;
  const counter = variable(loop.counter.hint, "index", true);
  const copier = new Copier(variation, counter, lanes, accumulators);
  const partials = (sum: Variable) => times(accumulators, (at) => copier.clone(sum, at));
  // What a loop leaves over fits at most once into one with half its step.
  const repeated = (once: boolean, condition: Expr, body: Body): Statement =>
    once ? { kind: "if", condition, body, otherwise: [] } : { kind: "while", condition, body };
  const steps = tiers.map((copies) => mul(index(copies), lanes));
  const advance = (step: Expr): Statement => ({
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
      repeated(tiers[tier - 1] === 2 * tiers[tier]!, le(step, sub(loop.to, counter)), [
        ...copier.body(loop.body, tiers[tier]!),
        advance(step),
      ]),
    ),
    ...sums.map((sum): Statement => {
      const total = pairwiseSum(partials(sum));
      const ofLanes: Expr = { kind: "operation", type: sum.type, name: "total", operands: [total] };
      return { kind: "assign", variable: sum, value: add(sum, isConstant(lanes, 1) ? total : ofLanes) };
    }),
    isConstant(steps.at(-1)!, 2)
      ? repeated(true, lt(counter, loop.to), [last, ...loop.body])
      : { ...loop, from: counter },
  ];
}

const quad = 4;

/**
 * A sum along a fibre, four entries at a time. The first step takes the entries that are left over, and drops its other
 * lanes, which may be in the next fibre. So there is one branch to mispredict for a fibre, and not one for each remainder.
 */
function overrunning(variation: Variation): Statement[] | undefined {
  const { loop, sums, vectorType } = variation;
  const [sum] = sums;
  const readable = loop.freedom?.kind === "sums" ? loop.freedom.readable : undefined;
  const isArithmetic = (part: Expr) =>
    part.kind !== "operation" || ["add", "sub", "mul", "div", "neg"].includes(part.name);
  const isPlain = (statement: Statement) =>
    (statement.kind === "let" || (statement.kind === "assign" && statement.variable === sum)) &&
    !contains(statement.value, (part) => !isArithmetic(part));
  if (
    readable === undefined ||
    sum === undefined ||
    !isFloat(vectorType ?? "bool") ||
    !loop.body.every(isPlain)
  )
    return undefined;
  const [counter, odd] = [variable(loop.counter.hint, "index", true), variable("odd", "index")];
  const copier = new Copier(variation, counter, index(quad), 1);
  const partial = copier.clone(sum, 0);
  const firstStep = copier.body(loop.body, 1).map((statement): Statement => {
    if (statement.kind !== "assign") return statement;
    const term = (statement.value as Operation).operands[1]!;
    return {
      kind: "let",
      variable: partial,
      value: { kind: "operation", type: sum.type, vector: true, name: "first", operands: [term, odd] },
    };
  });
  const advance = (step: Expr): Statement => ({
    kind: "assign",
    variable: counter,
    value: add(counter, step),
  });
  const body: Body = [
    { kind: "let", variable: counter, value: loop.from },
    { kind: "let", variable: odd, value: and(sub(loop.to, counter), quad - 1) },
    ...firstStep,
    advance(odd),
    {
      kind: "while",
      condition: lt(counter, loop.to),
      body: [...copier.body(loop.body, 1), advance(index(quad))],
    },
    {
      kind: "assign",
      variable: sum,
      value: add(sum, { kind: "operation", type: sum.type, name: "total", operands: [partial] }),
    },
  ];
  return [{ kind: "quads", condition: le(add(loop.from, quad), readable), body, otherwise: [loop] }];
}

function lanesFor(variation: Variation, unit: VectorUnit): Expr {
  const type = variation.vectorType;
  const lanes = type === undefined ? index(1) : unit.lanes(type);
  return lanes.kind !== "constant" && (variation.gathers || variation.hasVaryingIndices) ? index(1) : lanes;
}

/** Whether the loop's sums read consecutive values, where its own iterations would have to be gathered. */
function sumsAlongRows(variation: Variation): boolean {
  const inner: For[] = [];
  forEachStatement(variation.loop.body, (statement) => statement.kind === "for" && inner.push(statement));
  const isRowSum = (sum: Variation) =>
    sum.sums.length === 1 && !sum.hasInnerLoop && !sum.gathers && sum.vectorType !== undefined;
  return (
    variation.sums.length === 0 &&
    variation.gathers &&
    inner.length === 1 &&
    isRowSum(new Variation(inner[0]!))
  );
}

/** Widens the outermost loops that the plan leaves free. */
export function widen(body: Body, unit: VectorUnit, isJammed = false): Body {
  return body.flatMap((statement): Statement[] => {
    const variation =
      statement.kind === "for" && statement.freedom !== undefined ? new Variation(statement) : undefined;
    if (variation?.runsInStep) {
      // Unroll and jam: the vectors run along the sums, and four of those share what they all read.
      if (sumsAlongRows(variation)) {
        const loop = { ...variation.loop, body: widen(variation.loop.body, unit, unit.jams) };
        return unit.jams
          ? widened(new Variation(loop), index(1), { tiers: [4, 2], accumulators: 0 })
          : [loop];
      }
      // The entries of a fibre are too few to be worth vectors of their own.
      const isFibre = variation.loop.freedom?.kind === "independent" && variation.loop.freedom.isFibre;
      const overrun = variation.gathers ? overrunning(variation) : undefined;
      if (overrun !== undefined) return overrun;
      const lanes = lanesFor(variation, unit);
      const shape = isFibre ? undefined : shapeOf(variation, lanes, isJammed);
      if (shape !== undefined) return widened(variation, lanes, shape);
    }
    return [mapBodies(statement, (inner) => widen(inner, unit, isJammed))];
  });
}
