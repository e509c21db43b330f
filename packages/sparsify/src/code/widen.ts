/**
 * Runs several iterations of a loop at once, in SIMD lanes and in copies of its body. The body may hold loops
 * of its own if all the iterations would run them alike, which turns their sums into a tile of registers.
 */
import { add, constant, isFloat, le, operation, sub, variable } from "./expressions";
import {
  type Body,
  contains,
  type Expr,
  expressionsOf,
  type For,
  forEachStatement,
  mapBodies,
  type Place,
  type Primitive,
  type Statement,
  type Type,
  type Variable,
} from "./ir";

const lanesOf = (type: Type): number => (type === "f32" || type === "i32" ? 4 : 2);

const onFloatVectors: readonly Primitive[] = [
  "add",
  "sub",
  "mul",
  "div",
  "neg",
  "abs",
  "sqrt",
  "min",
  "max",
  "floor",
  "ceil",
];
const onIntegerVectors: readonly Primitive[] = ["add", "sub", "mul", "neg"];

/** Bodies with more statements are not worth copying. */
const longestBody = 60;

class Widening {
  /** The variables that differ between iterations. */
  private readonly varying: Set<Expr>;
  private readonly sums: readonly Variable[];
  private statements = 0;
  hasInnerLoop = false;

  constructor(private readonly loop: For) {
    this.sums = loop.freedom?.kind === "sums" ? loop.freedom.sums : [];
    this.varying = new Set([loop.counter, ...this.sums]);
    for (let known = 0; known < this.varying.size; ) {
      known = this.varying.size;
      this.statements = 0;
      forEachStatement(loop.body, (statement) => {
        this.statements++;
        this.hasInnerLoop ||= statement.kind === "for" || statement.kind === "while";
        if ("variable" in statement && this.varies(statement.value)) this.varying.add(statement.variable);
      });
    }
  }

  private varies(expr: Expr): boolean {
    return contains(expr, (part) => this.varying.has(part));
  }

  private everyStatement(test: (statement: Statement) => boolean): boolean {
    let holds = true;
    forEachStatement(this.loop.body, (statement) => {
      holds &&= test(statement);
    });
    return holds;
  }

  /** Whether all iterations take the same branches. */
  get isPossible(): boolean {
    const isData = ({ kind }: Statement) => kind === "let" || kind === "assign" || kind === "store";
    const isUniform = (statement: Statement) => !expressionsOf(statement).some((expr) => this.varies(expr));
    return (
      this.statements <= longestBody &&
      this.everyStatement((statement) => isData(statement) || isUniform(statement))
    );
  }

  /** Whether an index is the counter plus something that all iterations share. */
  private isConsecutive(index: Expr): boolean {
    if (index.kind !== "operation" || index.name !== "add") return index === this.loop.counter;
    const [a, b] = index.operands as [Expr, Expr];
    return (this.isConsecutive(a) && !this.varies(b)) || (this.isConsecutive(b) && !this.varies(a));
  }

  private fitsVector(expr: Expr, type: Type): boolean {
    if (expr.type !== type) return false;
    if (!this.varies(expr) || expr.kind === "variable") return true;
    if (expr.kind === "load") return expr.array.element === type && this.isConsecutive(expr.index);
    if (expr.kind !== "operation") return false;
    const [first, ...rest] = expr.operands as [Expr, ...Expr[]];
    if (expr.name === "select")
      return !this.varies(first) && rest.every((part) => this.fitsVector(part, type));
    const supported = (isFloat(type) ? onFloatVectors : onIntegerVectors).includes(expr.name);
    return supported && expr.operands.every((part) => this.fitsVector(part, type));
  }

  /** The lanes of the values that vary, if vectors can hold them all, and otherwise 1. */
  get lanes(): number {
    let type: Type | undefined;
    const fits = this.everyStatement((statement) => {
      if (statement.kind === "store") {
        type ??= statement.value.type;
        return (
          statement.array.element === type &&
          this.isConsecutive(statement.index) &&
          this.fitsVector(statement.value, type)
        );
      }
      if (!("variable" in statement) || !this.varying.has(statement.variable)) return true;
      type ??= statement.value.type;
      return type !== "index" && type !== "bool" && this.fitsVector(statement.value, type);
    });
    return fits && type !== undefined ? lanesOf(type) : 1;
  }

  /** A loop that advances `counter` by `lanes · copies` for as long as that many iterations remain. */
  tier(counter: Variable, lanes: number, copies: number): Statement[] {
    const vector = lanes > 1;
    const clones = new Map<Expr, Variable[]>();
    const cloneOf = (original: Variable, copy: number): Variable => {
      if (!clones.has(original))
        clones.set(
          original,
          Array.from({ length: copies }, () => ({ ...original, vector })),
        );
      return clones.get(original)![copy]!;
    };
    const placeIn = ({ array, index, offset }: Place, copy: number): Place => {
      if (!this.isConsecutive(index)) return { array, index: scalar(index, copy), offset };
      return {
        array,
        index: scalar(index, 0),
        offset: offset + copy * lanes * (array.element === "complex" ? 2 : 1),
      };
    };
    const scalar = (expr: Expr, copy: number): Expr => {
      if (!this.varies(expr) || expr.kind === "constant") return expr;
      if (expr.kind === "variable")
        return expr === this.loop.counter ? add(counter, copy) : cloneOf(expr, copy);
      if (expr.kind === "load") return { ...expr, ...placeIn(expr, copy) };
      return { ...expr, operands: expr.operands.map((part) => scalar(part, copy)) };
    };
    const wide = (expr: Expr, copy: number): Expr => {
      if (!vector) return scalar(expr, copy);
      if (!this.varies(expr))
        return { kind: "operation", type: expr.type, vector, name: "splat", operands: [expr] };
      if (expr.kind !== "operation")
        return expr.kind === "load" ? { ...scalar(expr, copy), vector } : scalar(expr, copy);
      return {
        ...expr,
        vector,
        operands: expr.operands.map((part) => (part.type === "bool" ? part : wide(part, copy))),
      };
    };
    const each = (make: (copy: number) => Statement) =>
      Array.from({ length: copies }, (_, copy) => make(copy));
    const rewrite = (body: Body): Statement[] =>
      body.flatMap((statement): Statement[] => {
        if (statement.kind === "store") {
          return each((copy) => ({
            kind: "store",
            ...placeIn(statement, copy),
            value: wide(statement.value, copy),
          }));
        }
        if ("variable" in statement && this.varying.has(statement.variable)) {
          return each((copy) => ({
            ...statement,
            variable: cloneOf(statement.variable, copy),
            value: wide(statement.value, copy),
          }));
        }
        return [
          mapBodies(statement.kind === "for" ? { ...statement, freedom: undefined } : statement, rewrite),
        ];
      });
    const step = lanes * copies;
    const remains = le(counter, sub(this.loop.to, step));
    const advance: Statement = { kind: "assign", variable: counter, value: add(counter, step) };
    const loop: Statement = {
      kind: "while",
      condition: remains,
      body: [...rewrite(this.loop.body), advance],
    };
    if (this.sums.length === 0) return [loop];
    const open = this.sums.flatMap((sum) =>
      each((copy) => ({
        kind: "let",
        variable: cloneOf(sum, copy),
        value: wide(constant(sum.type, 0), copy),
      })),
    );
    const close = this.sums.map((sum): Statement => {
      const partial = pairwiseSum(Array.from({ length: copies }, (_, copy) => cloneOf(sum, copy)));
      return {
        kind: "assign",
        variable: sum,
        value: add(sum, vector ? sumOfLanes(partial, lanes) : partial),
      };
    });
    return [{ kind: "if", condition: remains, body: [...open, loop, ...close], otherwise: [] }];
  }
}

function pairwiseSum(terms: readonly Expr[]): Expr {
  const half = terms.length >> 1;
  return half === 0
    ? terms[0]!
    : operation("add", pairwiseSum(terms.slice(0, half)), pairwiseSum(terms.slice(half)));
}

function sumOfLanes(vector: Expr, lanes: number): Expr {
  const lane = (at: number): Expr => ({
    kind: "operation",
    type: vector.type,
    name: "lane",
    operands: [vector, constant("index", at)],
  });
  return pairwiseSum(Array.from({ length: lanes }, (_, at) => lane(at)));
}

/** Copies of the body in each loop before the one for the last few iterations. */
function tiersOf(loop: For, lanes: number, hasInnerLoop: boolean): number[] {
  if (loop.freedom?.kind === "sums") return hasInnerLoop ? [] : lanes > 1 ? [4] : [2];
  if (hasInnerLoop) return lanes > 1 ? [8, 2, 1] : [4];
  return lanes > 1 ? [4, 1] : [];
}

/** Widens the outermost loops that the plan leaves free. Without `simd`, it makes only register tiles. */
export function widen(body: Body, simd: boolean): Body {
  return body.flatMap((statement): Statement[] => {
    if (statement.kind === "for" && statement.freedom !== undefined) {
      const widening = new Widening(statement);
      const lanes = simd && widening.isPossible ? widening.lanes : 1;
      const worthwhile = widening.isPossible && (simd || widening.hasInnerLoop);
      const tiers = worthwhile ? tiersOf(statement, lanes, widening.hasInnerLoop) : [];
      if (tiers.length > 0) {
        const counter = variable(statement.counter.hint, "index", true);
        return [
          { kind: "let", variable: counter, value: statement.from },
          ...tiers.flatMap((copies) => widening.tier(counter, lanes, copies)),
          { ...statement, from: counter },
        ];
      }
    }
    return [mapBodies(statement, (inner) => widen(inner, simd))];
  });
}
