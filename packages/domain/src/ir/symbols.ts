import type { Polynomial } from "@x/base";
import type { Block, Instruction, Loop, Prepared, Value } from "@x/ir";
import type { Signedness } from "@x/scev";
import { type Interval, typeRange } from "../interval";
import { Terms } from "../terms";
import type { Operator, Scope, Variable } from "../variable";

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

const UNSIGNED_USES: ReadonlySet<string> = new Set(["zext", "udiv", "urem", "lshr", "uitofp"]);

/** The loops and the opaque values of a function, as variables, and the way back from those to the IR. */
export class Symbols {
  readonly terms: Terms = new Terms();
  readonly #scopes = new Map<Loop, Scope>();
  readonly #loops = new Map<Scope, Loop>();
  readonly #origins = new Map<string | Operator, Origin>();
  readonly #operators = new Map<string, Operator>();

  constructor(readonly prepared: Prepared) {}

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
    return (
      this.#origins.get(original ?? name) ??
      (definition.kind === "apply" ? this.#origins.get(definition.operator) : undefined)
    );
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
    const operator = this.#operators.get(name) ?? { name, range: this.naturalRange(origin.value) };
    this.#operators.set(name, operator);
    const result = this.terms.apply(operator, operands);
    for (const key of [operator, ...result.variables()])
      if (!this.#origins.has(key)) this.#origins.set(key, origin);
    return result;
  }

  /** The values of an integer or pointer under the reading that needs the fewest conversions later. */
  naturalRange(value: Value): Interval {
    const { type } = value;
    if (type.kind === "pointer") return typeRange(type.bits, "unsigned");
    return type.kind === "int" ? typeRange(type.bits, this.#naturalReading(value, type.bits)) : {};
  }

  /** Either reading is right. This guesses the source's, so that most conversions vanish. */
  #naturalReading(value: Value, bits: number): Signedness {
    if (bits === 1) return "unsigned";
    if (value.kind !== "argument" && value.kind !== "instruction") return "signed";
    const declared = this.prepared.localOf(value)?.type;
    if (declared?.kind === "integer" && declared.bytes === bits / 8)
      return declared.signed ? "signed" : "unsigned";
    const isUnsigned = (user: Instruction): boolean =>
      UNSIGNED_USES.has(user.op) || (user.op === "icmp" && user.predicate.startsWith("u"));
    const isSigned = (user: Instruction): boolean =>
      user.op === "sext" || (user.op === "icmp" && user.predicate.startsWith("s"));
    const users = this.prepared.users(value);
    return users.some(isUnsigned) && !users.some(isSigned) ? "unsigned" : "signed";
  }
}
