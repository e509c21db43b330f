// What a branch's condition says of the counters.

import { Polynomial } from "@x/base";
import type { Node } from "@x/source";
import { Refusal, unlessRefused } from "../../refusal";
import { isAffine, type Polyhedra } from "../polyhedra";
import type { Addresses } from "./addresses";
import { boundsOf, domainOf, type Scope } from "./scope";
import { castOf, comparisonOf, stripped } from "./syntax";

const NEGATIONS: Readonly<Record<string, string>> = {
  "<": ">=",
  "<=": ">",
  ">": "<=",
  ">=": "<",
  "==": "!=",
  "!=": "==",
};

export class Branches {
  constructor(
    private readonly addresses: Addresses,
    private readonly polyhedra: Polyhedra,
  ) {}

  /** The scope in which a condition has come out this way. */
  assuming(condition: Node, truth: boolean, scope: Scope): Scope {
    const node = stripped(condition);
    const [first, second] = node.children as [Node, Node];
    if (castOf(node) === "IntegralToBoolean") return this.assuming(first, truth, scope);
    if (node.kind === "UnaryOperator" && node.operator === "!") return this.assuming(first, !truth, scope);
    const operator = node.kind === "BinaryOperator" ? node.operator! : "";
    if (operator === (truth ? "&&" : "||"))
      return this.assuming(second, truth, this.assuming(first, truth, scope));
    const holds = operator in NEGATIONS ? (truth ? operator : NEGATIONS[operator]!) : undefined;
    const difference = holds && this.#difference(first, second, scope, holds === "!=");
    if (!holds || !difference) return { ...scope, control: "data" };
    const forms = comparisonOf(holds, difference);
    if (forms === undefined) return { ...scope, nonzero: [...scope.nonzero, difference], control: "data" };
    return {
      ...scope,
      conditions: [...scope.conditions, ...forms],
      control: scope.control === "data" ? "data" : "affine",
    };
  }

  /**
   * `left − right`, if that follows the counters.
   * @param isOptional Whether little is lost without it, so that it must be affine and add nothing to the nest's check.
   */
  #difference(left: Node, right: Node, scope: Scope, isOptional: boolean): Polynomial | undefined {
    const { inputs } = this.addresses;
    const [obligations, cells] = [inputs.obligations.length, inputs.cells.length];
    const difference = unlessRefused(() =>
      this.addresses.cases.only(() =>
        this.addresses.integers.exact(left, scope).minus(this.addresses.integers.exact(right, scope)),
      ),
    );
    // A test such as `(size_t)(y - 1) < height` means to wrap, so ruling that out would rule out every run.
    const signs = [...inputs.parameters.values()].map(({ name }) => Polynomial.variable(name));
    const staysPositive = (): boolean =>
      inputs.obligations
        .slice(obligations)
        .every(({ form }) => this.polyhedra.given([...signs, ...domainOf(scope)]).proves(form));
    const isFree = (form: Polynomial): boolean =>
      isAffine(form) &&
      inputs.cells.length === cells &&
      form.variables().every((name) => boundsOf(scope).some((bound) => bound.variables().includes(name)));
    if (
      !(difference instanceof Refusal) &&
      inputs.varies(difference) &&
      (!isOptional || isFree(difference)) &&
      staysPositive()
    )
      return difference;
    inputs.obligations.length = obligations;
    inputs.cells.length = cells;
    return undefined;
  }
}
