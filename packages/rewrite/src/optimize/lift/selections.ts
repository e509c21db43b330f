// Integers that are selected by comparing affine values: `?:`, `%`, `std::min` and its relatives, and `if` statements.

import type { Polynomial } from "@x/base";
import { type Declaration, descendants, initializerOf, type Node } from "@x/source";
import { decline } from "../../refusal";
import type { Addresses } from "./addresses";
import { callOf, isFromLibrary } from "./classes";
import { bind, domainOf, type Integer, type Scope } from "./scope";
import { assignedBy, castOf, comparisonOf, partsOfIf, statementsIn, stripped, variableOf } from "./syntax";

/** What running some statements leads to. */
interface Outcome {
  readonly scope: Scope;
  readonly returned?: Integer;
}

export class Selections {
  constructor(private readonly addresses: Addresses) {}

  /** The value of a conditional expression or of a call of `min`, `max` or `clamp`. Undefined for anything else. */
  select(node: Node, scope: Scope): Integer | undefined {
    const { addresses } = this;
    if (node.kind === "ConditionalOperator") {
      const [test, first, second] = node.children as [Node, Node, Node];
      return addresses.integers.integer(this.#holds(test, scope) ? first : second, uncertain(scope));
    }
    if (node.kind === "BinaryOperator" && node.operator === "%") return this.#remainder(node, scope);
    const call = callOf(node);
    const count = { min: 2, max: 2, clamp: 3 }[call?.name ?? ""];
    if (
      call === undefined ||
      call.receiver !== undefined ||
      !isFromLibrary(call.callee) ||
      call.arguments.length !== count
    )
      return undefined;
    const [value, bound, high] = call.arguments.map((argument) =>
      addresses.integers.exact(argument, scope),
    ) as [Polynomial, Polynomial, Polynomial?];
    if (call.name === "min") return { form: this.#decide("<", bound.minus(value)) ? bound : value };
    if (this.#decide("<", value.minus(bound))) return { form: bound };
    return { form: high !== undefined && this.#decide("<", high.minus(value)) ? high : value };
  }

  /** An index that wraps around an array, as in `(x + n - 1) % n`. Undefined unless its quotient is known to be small. */
  #remainder({ children }: Node, scope: Scope): Integer | undefined {
    const { integers, inputs, polyhedra, cases } = this.addresses;
    const [value, period] = children.map((operand) => integers.exact(operand, scope)) as [
      Polynomial,
      Polynomial,
    ];
    if (!inputs.varies(value) || inputs.varies(period)) return undefined;
    const known = polyhedra.given(domainOf(scope));
    const within = (first: bigint, end: bigint): Polynomial[] => [
      value.minus(period.times(first)),
      period.times(end).minus(value).minus(1n),
    ];
    if (!within(0n, 3n).every((form) => known.proves(form))) return undefined;
    const possible = [0n, 1n, 2n]
      .map((quotient) => ({
        when: within(quotient, quotient + 1n).filter((form) => !known.proves(form)),
        value: value.minus(period.times(quotient)),
      }))
      .filter(({ when }) => known.admits(when));
    return possible.length === 0 ? undefined : { form: cases.choose(possible) };
  }

  /** Runs statements that only branch, and declare, assign and return integers. */
  run([node, ...rest]: readonly Node[], scope: Scope): Outcome {
    if (node === undefined) return { scope };
    const { addresses } = this;
    const assign = (variable: Declaration | undefined, value: Node | undefined): Outcome => {
      const isOwn = node.kind === "VarDecl" || (variable !== undefined && scope.bindings.has(variable));
      if (
        variable?.type?.kind !== "integer" ||
        variable.storage !== "automatic" ||
        !isOwn ||
        value === undefined
      )
        return decline("this is not followed", node);
      return this.run(
        rest,
        bind(scope, variable, {
          value: { kind: "integer", integer: addresses.integers.integer(value, scope) },
        }),
      );
    };
    if (node.kind === "ReturnStmt")
      return {
        scope,
        returned: addresses.integers.integer(
          node.children[0] ?? decline("this returns nothing", node),
          scope,
        ),
      };
    if (node.kind === "VarDecl") return assign(node.declaration, initializerOf(node));
    if (node.kind === "CompoundStmt" || node.kind === "DeclStmt")
      return this.run([...node.children, ...rest], scope);
    if (node.kind !== "IfStmt")
      return assign(node.operator === "=" ? variableOf(assignedBy(node)) : undefined, node.children[1]);
    const { condition, branches } = partsOfIf(node);
    const taken = branches[this.#holds(condition, scope) ? 0 : 1];
    return this.run([...(taken ? [taken] : []), ...rest], uncertain(scope));
  }

  #holds(condition: Node, scope: Scope): boolean {
    const node = stripped(condition);
    const [first, second] = node.children as [Node, Node];
    const { operator = "" } = node;
    if (castOf(node) === "IntegralToBoolean") return this.#holds(first, scope);
    if (node.kind !== "BinaryOperator" || !/^([<>]=?|[=!]=|&&|\|\|)$/.test(operator))
      return decline("this condition is not affine", node);
    if (operator === "&&") return this.#holds(first, scope) && this.#holds(second, uncertain(scope));
    if (operator === "||") return this.#holds(first, scope) || this.#holds(second, uncertain(scope));
    const { integers } = this.addresses;
    const difference = integers.exact(first, scope).minus(integers.exact(second, scope));
    if (!/^[=!]=$/.test(operator)) return this.#decide(operator, difference);
    const differs = this.#decide("<", difference) || this.#decide(">", difference);
    return differs === (operator === "!=");
  }

  /** Whether `difference ⋈ 0`. */
  #decide(operator: string, difference: Polynomial): boolean {
    const [form] = comparisonOf(operator, difference) as [Polynomial];
    if (form.constant !== undefined) return form.constant >= 0n;
    return this.addresses.cases.choose([
      { when: [form], value: true },
      { when: [form.negated().minus(1n)], value: false },
    ]);
  }
}

function uncertain(scope: Scope): Scope {
  return { ...scope, control: "data" };
}

/**
 * The `if` statements that give a variable all its other values before anything else uses it, as in
 * `if (x < 0) x = 0;`. Undefined if there are none, or if it is assigned elsewhere too.
 */
export function correctionsOf(
  variable: Declaration,
  assignments: readonly Node[],
  following: readonly Node[],
): Node[] | undefined {
  const onlyAssigns = (node: Node): boolean =>
    node.kind === "IfStmt"
      ? node.children.slice(1).flatMap(statementsIn).every(onlyAssigns)
      : assignments.includes(node);
  const users = following.filter((node) =>
    descendants(node).some(({ declaration }) => declaration === variable),
  );
  const corrections = users.slice(0, [...users.map(onlyAssigns), false].indexOf(false));
  const isComplete = assignments.every((assignment) =>
    corrections.some((node) => descendants(node).includes(assignment)),
  );
  return corrections.length > 0 && isComplete ? corrections : undefined;
}
