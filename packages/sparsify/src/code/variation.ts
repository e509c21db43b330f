import { isFloat } from "./expressions";
import type { Expr, For, Primitive, Statement, Type, Variable } from "./ir";
import { comparisonNames } from "./ir";
import { contains, expressionsOf, forEachStatement } from "./walk";

const onIntegerVectors: readonly Primitive[] = ["add", "sub", "mul", "neg"];
const onFloatVectors: readonly Primitive[] = [
  ...onIntegerVectors,
  "div",
  "abs",
  "sqrt",
  "min",
  "max",
  "floor",
  "ceil",
];

/** Bodies with more statements are not worth copying. */
const longestBody = 60;

/** What differs between the iterations of a loop, and so whether several of them can run at once. */
export class Variation {
  readonly sums: readonly Variable[];
  private readonly varying: Set<Expr>;
  private readonly statements: Statement[] = [];

  constructor(readonly loop: For) {
    forEachStatement(loop.body, (statement) => this.statements.push(statement));
    // A sum that nothing reads has been pruned.
    const isLive = (sum: Variable) =>
      this.statements.some((statement) => "variable" in statement && statement.variable === sum);
    this.sums = loop.freedom?.kind === "sums" ? loop.freedom.sums.filter(isLive) : [];
    this.varying = new Set([loop.counter, ...this.sums]);
    for (let known = 0; known < this.varying.size; ) {
      known = this.varying.size;
      for (const statement of this.statements) {
        if ("variable" in statement && this.varies(statement.value)) this.varying.add(statement.variable);
      }
    }
  }

  varies(expr: Expr): boolean {
    return contains(expr, (part) => this.varying.has(part));
  }

  get hasInnerLoop(): boolean {
    return this.statements.some(({ kind }) => kind === "for" || kind === "while");
  }

  /** Whether some load goes through an index that was itself loaded. */
  get gathers(): boolean {
    const isGather = (part: Expr) =>
      part.kind === "load" && this.varies(part.index) && !this.isConsecutive(part.index);
    return this.statements.some((statement) =>
      expressionsOf(statement).some((expr) => contains(expr, isGather)),
    );
  }

  /** Whether all iterations take the same branches, in a body that is short enough to copy. */
  get runsInStep(): boolean {
    const isData = ({ kind }: Statement) =>
      kind === "let" || kind === "assign" || kind === "store" || kind === "prefetch";
    const isUniform = (statement: Statement) => !expressionsOf(statement).some((expr) => this.varies(expr));
    return (
      this.statements.length <= longestBody &&
      this.statements.every((statement) => isData(statement) || isUniform(statement))
    );
  }

  /** Whether an index is the counter plus something that all iterations share. */
  isConsecutive(index: Expr): boolean {
    if (index.kind !== "operation" || index.name !== "add") return index === this.loop.counter;
    const [a, b] = index.operands as [Expr, Expr];
    return (this.isConsecutive(a) && !this.varies(b)) || (this.isConsecutive(b) && !this.varies(a));
  }

  /** Whether an index other than the counter differs between iterations. */
  get hasVaryingIndices(): boolean {
    return this.statements.some(
      (statement) =>
        "variable" in statement &&
        statement.variable.type === "index" &&
        this.varying.has(statement.variable),
    );
  }

  /** The type of the values that vary, if vectors can hold them all. Indices stay scalar. */
  get vectorType(): Type | undefined {
    let type: Type | undefined;
    const fits = this.statements.every((statement) => {
      if (!("value" in statement) || ("variable" in statement && !this.varying.has(statement.variable)))
        return true;
      const { value } = statement;
      if (value.type === "index" && statement.kind !== "store") {
        return !contains(value, (part) => part.type !== "index" && this.varies(part));
      }
      type ??= value.type;
      const isPlaced =
        statement.kind !== "store" ||
        (statement.array.element === type && this.isConsecutive(statement.index));
      return isPlaced && type !== "bool" && this.fitsVector(value, type);
    });
    // The parts of a complex sum are read before either is assigned, so copies can't share an accumulator.
    const { freedom } = this.loop;
    return fits && (freedom?.kind !== "sums" || freedom.sums.length <= 1) ? type : undefined;
  }

  private fitsVector(expr: Expr, type: Type): boolean {
    if (expr.type !== type) return false;
    if (!this.varies(expr) || expr.kind === "variable") return true;
    if (expr.kind === "load") return expr.array.element === type;
    if (expr.kind !== "operation") return false;
    const [first, ...rest] = expr.operands as [Expr, ...Expr[]];
    if (expr.name === "convert")
      return (
        isFloat(type) &&
        first.kind === "operation" &&
        comparisonNames.includes(first.name) &&
        first.operands.every((part) => this.fitsVector(part, type))
      );
    if (expr.name === "select")
      return !this.varies(first) && rest.every((part) => this.fitsVector(part, type));
    const supported = (isFloat(type) ? onFloatVectors : onIntegerVectors).includes(expr.name);
    return supported && expr.operands.every((part) => this.fitsVector(part, type));
  }
}
