import { checkChoice } from "@x/base";
import { constantValue, type Expr, type Loop, loopContains, type Recurrence, type Unknown } from "@x/scev";
import type { AffineRegion } from "./region";

/** An expression that is affine in the region's counters and in parameters, with divisions by constants allowed. */
export interface Affine {
  /** `integer`: known at compile time. `parameter`: fixed while the region runs. `induction`: it moves with a loop. */
  readonly kind: "integer" | "parameter" | "induction";
  /** The subexpressions that count as parameters. A product of parameters is one. */
  readonly parameters: readonly Expr[];
  /** The loads in the region that were taken as parameters. */
  readonly loads: readonly Unknown[];
}

/** An expression that is not affine. */
export interface Invalid {
  readonly kind: "invalid";
  /** The innermost subexpression that is not. */
  readonly culprit: Expr;
  /** Completes a sentence that starts with the culprit. */
  readonly reason: string;
}

/** What an expression is, relative to a region. */
export type Validation = Affine | Invalid;

const INTEGER: Affine = { kind: "integer", parameters: [], loads: [] };
const RANKS = ["integer", "parameter", "induction"] as const;

/** The class of a sum: the first that is invalid, or else the most general. */
export function merge(parts: readonly Validation[]): Validation {
  const affine: Affine[] = [];
  for (const part of parts) {
    if (part.kind === "invalid") return part;
    affine.push(part);
  }
  return {
    kind: RANKS.findLast((rank) => affine.some(({ kind }) => kind === rank)) ?? "integer",
    parameters: [...new Set(affine.flatMap(({ parameters }) => parameters))],
    loads: [...new Set(affine.flatMap(({ loads }) => loads))],
  };
}

function invalid(culprit: Expr, reason: string): Invalid {
  return { kind: "invalid", culprit, reason };
}

/** An operation that is not affine is still a parameter if its operands don't change. */
function asParameter(expr: Expr, operands: Validation, reason: string): Validation {
  if (operands.kind === "induction") return invalid(expr, reason);
  return operands.kind === "invalid"
    ? operands
    : { kind: "parameter", parameters: [expr], loads: operands.loads };
}

class Validator {
  readonly #results = new Map<Expr, Validation>();

  constructor(
    readonly region: AffineRegion,
    readonly scope: Loop | undefined,
  ) {}

  visit(expr: Expr): Validation {
    const result = this.#results.get(expr) ?? this.#classify(expr);
    this.#results.set(expr, result);
    return result;
  }

  #all(operands: readonly Expr[]): Validation {
    return merge(operands.map((operand) => this.visit(operand)));
  }

  #classify(expr: Expr): Validation {
    switch (expr.kind) {
      case "constant":
        return INTEGER;
      case "unknown":
        return this.#unknown(expr);
      case "add":
      case "smax":
      case "smin":
      case "sext":
      case "ptrtoint":
        return this.#all(expr.operands);
      case "trunc":
      case "zext": {
        // Of an induction, each is a remainder by a constant.
        const operand = this.#all(expr.operands);
        return operand.kind === "parameter" ? { ...operand, parameters: [expr] } : operand;
      }
      case "mul": {
        const factors = this.#all(expr.operands);
        const varying = expr.operands.filter((operand) => this.visit(operand).kind !== "integer");
        return varying.length <= 1
          ? factors
          : asParameter(expr, factors, "multiplies an induction by more than a constant");
      }
      case "umax":
      case "umin":
      case "umin_seq":
        return asParameter(
          expr,
          this.#all(expr.operands),
          "is an unsigned minimum or maximum of an induction",
        );
      case "udiv":
        return this.#division(expr, expr.operands);
      case "recurrence":
        return this.#recurrence(expr);
    }
  }

  #division(expr: Expr, [dividend, divisor]: readonly [Expr, Expr]): Validation {
    const constant = constantValue(divisor);
    if (constant === 0n) return invalid(expr, "divides by zero");
    if (constant !== undefined) return this.visit(dividend);
    return asParameter(
      expr,
      this.#all([dividend, divisor]),
      "divides by more than a constant, and changes in the region",
    );
  }

  #recurrence(expr: Recurrence): Validation {
    const { context, operands, loop, width } = expr;
    const [start, step] = operands as [Expr, Expr];
    const parts = this.#all(operands);
    if (parts.kind === "invalid") return parts;
    if (this.region.containsLoop(loop)) {
      if (operands.length > 2) return invalid(expr, "is not linear in its loop's counter");
      if (!loopContains(loop, this.scope)) return invalid(expr, "is used outside its loop");
      return this.visit(step).kind === "integer"
        ? { ...parts, kind: "induction" }
        : invalid(expr, "has a step that is not a constant");
    }
    // Splitting off the start lets {a,+,1} and {b,+,1} share the parameter {0,+,1}.
    const moved = context.recurrence([context.constant(0n, width), ...operands.slice(1)], loop);
    return merge([
      this.visit(start),
      asParameter(moved, this.#all(operands.slice(1)), "has a step that changes in the region"),
    ]);
  }

  #unknown(expr: Unknown): Validation {
    const definition = this.region.definitionOf(expr);
    switch (definition.kind) {
      case "null":
        return INTEGER;
      case "outside":
        return { kind: "parameter", parameters: [expr], loads: [] };
      case "undef":
        return invalid(expr, "is undefined");
      case "inside":
        return invalid(expr, "is computed inside the region");
      case "cast":
        return this.visit(definition.operand);
      case "load": {
        const address = this.visit(definition.address);
        if (address.kind === "invalid" || address.kind === "induction")
          return invalid(expr, "is loaded from an address that changes");
        if (!definition.isUnchanged) return invalid(expr, "is loaded from memory that the region may change");
        return { kind: "parameter", parameters: [expr], loads: [...address.loads, expr] };
      }
      case "sdiv":
      case "srem":
      case "urem":
        return this.#division(expr, definition.operands);
    }
  }
}

/**
 * Classifies an expression relative to a region, and collects its parameters.
 * @param scope The innermost loop around the place where it is used.
 */
export function validate(expr: Expr, region: AffineRegion, scope?: Loop): Validation {
  return new Validator(region, scope).visit(expr);
}

/** A condition on expressions. Which way a comparison goes makes no difference to whether it is affine. */
export type Condition =
  | { readonly kind: "compare"; readonly operands: readonly [Expr, Expr] }
  | { readonly kind: "and" | "or" | "not"; readonly operands: readonly Condition[] };

/** A condition is affine if both sides of each of its comparisons are. */
export function validateCondition(condition: Condition, region: AffineRegion, scope?: Loop): Validation {
  checkChoice("condition.kind", condition.kind, ["compare", "and", "or", "not"]);
  return merge(
    condition.kind === "compare"
      ? condition.operands.map((side) => validate(side, region, scope))
      : condition.operands.map((part) => validateCondition(part, region, scope)),
  );
}
