import type { Interval, Polynomial } from "@x/base";
import type { Block, Loop, Prepared, Value } from "@x/ir";
import { Terms } from "../terms";
import type { Operator, Scope, Variable } from "../variable";
import type { FunctionStructure } from "./function-structure";

/** What a variable without a formula stands for. */
export type Origin =
  | {
      /** `value` itself; `exit`: as it was when its loop ended; `content`: any load like this one. */
      readonly kind: "value" | "exit" | "content" | "operation";
      readonly value: Value;
    }
  | {
      /** The way that control took to this block, or out of the loop that it heads. */ readonly kind: "branch";
      readonly block: Block;
    };

/** The loops and the opaque values of a function, as variables, and the way back from those to the IR. */
export class Symbols {
  readonly terms: Terms = new Terms();
  readonly #scopes = new Map<Loop, Scope>();
  readonly #loops = new Map<Scope, Loop>();
  readonly #origins = new Map<string | Operator, Origin>();
  readonly #operators = new Map<string, Operator>();

  readonly prepared: Prepared;

  constructor(readonly structure: FunctionStructure) {
    this.prepared = structure.prepared;
  }

  scopeOf(loop: Loop): Scope;
  scopeOf(loop: Loop | undefined): Scope | undefined;
  scopeOf(loop: Loop | undefined): Scope | undefined {
    if (loop === undefined) return undefined;
    let scope = this.#scopes.get(loop);
    if (scope === undefined) {
      scope = this.terms.loop(`k${loop.id}`, this.scopeOf(loop.parent));
      this.#scopes.set(loop, scope);
      this.#loops.set(scope, loop);
    }
    return scope;
  }

  loopOf(scope: Scope): Loop {
    return this.#loops.get(scope)!;
  }

  /** Undefined for counters, and for variables that a formula defines. */
  originOf({ name, original, definition }: Variable): Origin | undefined {
    if (definition.kind === "symbol") return this.#origins.get(original ?? name);
    if (definition.kind !== "apply") return undefined;
    return this.#origins.get(name) ?? this.#origins.get(definition.operator);
  }

  /** Whether the variable is an address. */
  isPointer(variable: Variable): boolean {
    const origin = this.originOf(variable);
    return origin !== undefined && origin.kind !== "branch" && origin.value.type.kind === "pointer";
  }

  /** Whether the variable is the value of its origin, rather than its operator applied to other operands. */
  isFirstApplication({ name }: Variable): boolean {
    return this.#origins.has(name);
  }

  symbol(origin: Origin, range: Interval, loop: Loop | undefined): Polynomial {
    const label =
      origin.kind === "branch" ? "branch" : "name" in origin.value ? origin.value.name : origin.value.kind;
    const symbol = this.terms.symbol(label, range, this.scopeOf(loop));
    this.#origins.set(symbol.variables()[0]!, origin);
    return symbol;
  }

  /** The operator of this name, applied. Its first use fixes its range. */
  application(
    name: string,
    origin: Extract<Origin, { value: Value }>,
    operands: readonly Polynomial[],
  ): Polynomial {
    const operator = this.#operators.get(name) ?? { name, range: this.structure.naturalRange(origin.value) };
    this.#operators.set(name, operator);
    const result = this.terms.apply(operator, operands);
    const own = result.variables()[0];
    if (!this.#origins.has(operator)) this.#origins.set(operator, origin);
    if (own !== undefined && !this.#origins.has(own)) this.#origins.set(own, origin);
    return result;
  }
}
