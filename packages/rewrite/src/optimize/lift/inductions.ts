// Induction-variable substitution. A pointer or an index that moves in steps keeps its first value in the new loops,
// and each use adds what the steps before it come to, which is a polynomial in the counters.

import { Polynomial } from "@x/base";
import { contains, type Declaration, descendants, isLoop, type Node } from "@x/source";
import { decline, Refusal, unlessRefused } from "../../refusal";
import type { Addresses } from "./addresses";
import { countingOf } from "./counting";
import { typeAsDeclared } from "./elements";
import { type Substitution, wideText } from "./fragments";
import { type Header, HeaderReader } from "./headers";
import { ZERO } from "./places";
import type { Scope } from "./scope";
import { type Step, stepOf } from "./steps";
import { castOf, stripped, variableOf } from "./syntax";

/** Where a variable's value is used. */
export interface InductionUse {
  /** The variable's name there. */
  readonly name: Node;
  readonly offset: Polynomial;
}

interface State {
  /** Undefined after a loop whose count is not known. */
  readonly offset: Polynomial | undefined;
  /** How many guards its first value is under. A step under more would be conditional. */
  readonly guards: number;
}

/** It must be shown the nest's statements in their order. */
export class Inductions {
  readonly #states = new Map<Declaration, State>();
  readonly #uses = new Map<Node, InductionUse>();

  constructor(private readonly addresses: Addresses) {
    const { variables } = addresses;
    for (const variable of variables.steps.keys())
      if (variables.isConstant(variable)) this.define(variable, 0);
  }

  define(variable: Declaration, guards: number): void {
    if (this.addresses.variables.steps.has(variable)) this.#states.set(variable, { offset: ZERO, guards });
  }

  /** Notes the uses in a statement or an expression, and takes its steps. True if it is a step and nothing else. */
  pass(root: Node, scope: Scope, guards: number): boolean {
    const { variables } = this.addresses;
    if (variables.steps.size === 0) return false;
    const whole = this.#stepAt(stripped(root));
    if (whole?.amount !== undefined) this.pass(whole.amount, scope, guards);
    if (whole !== undefined) {
      this.#take(whole, root, scope, guards);
      return true;
    }
    const nodes = descendants(root);
    const names = nodes.filter(
      (node) => node.kind === "DeclRefExpr" && variables.steps.has(node.declaration!),
    );
    for (const name of names) {
      const variable = name.declaration!;
      const isTarget = (node: Node): boolean => contains(node.children[0]!, name);
      if (variables.assignments.get(variable)?.some(isTarget)) continue;
      const node = variables.steps.get(variable)!.find(isTarget);
      const before = this.#offsetOf(variable, name, scope);
      if (node === undefined) {
        this.#uses.set(name, { name, offset: before });
        continue;
      }
      const step = stepOf(node)!;
      if (
        step.amount !== undefined ||
        names.some((other) => other !== name && other.declaration === variable)
      )
        decline(`${variable.name} is used where it is stepped`, node);
      const after = this.#take(step, node, scope, guards);
      this.#uses.set(node, { name, offset: node.details.isPostfix === true ? before : after });
    }
    return false;
  }

  /** The use that an expression is, if it is one. */
  useAt(expression: Node): InductionUse | undefined {
    const node = castOf(expression) === "LValueToRValue" ? stripped(expression.children[0]!) : expression;
    const use = this.#uses.get(node);
    if (
      use === undefined &&
      node.kind === "DeclRefExpr" &&
      this.addresses.variables.steps.has(node.declaration!)
    )
      decline(`${node.name} changes in the nest`, node);
    return use;
  }

  isStep(node: Node): boolean {
    return this.#stepAt(node) !== undefined;
  }

  /** Reads a loop's body, in whose first statement each variable that it carries has made the earlier iterations' steps. */
  through<T>(loop: Node, { scope, iteration, trips }: Header, read: () => T): T {
    const { variables, inputs } = this.addresses;
    const carried = [...variables.steps].flatMap(([variable, steps]) => {
      if (!steps.some((step) => contains(loop, step)) || this.#isSetIn(loop, variable)) return [];
      const start = this.#offsetOf(variable, loop, scope);
      const stride = this.#strideOf(variable, loop, { ...scope, control: "data" });
      if (iteration === undefined || inputs.varies(stride)) return this.#irregular(variable, loop);
      return [{ variable, start, stride, first: start.plus(stride.times(iteration)) }];
    });
    for (const { variable, first } of carried) this.#move(variable, first);
    const result = read();
    for (const { variable, start, stride, first } of carried) {
      if (!this.#states.get(variable)!.offset?.equals(first.plus(stride))) this.#irregular(variable, loop);
      this.#move(variable, trips && start.plus(stride.times(trips)));
    }
    return result;
  }

  /** The statements that give the variables from outside the values that the original loops leave in them. */
  finalSteps(): string[] {
    const { variables, host, roots } = this.addresses;
    return [...this.#states].flatMap(([variable, { offset }]) => {
      const isRead = roots.some((root) => host.useOf(variable, root)?.isLiveAfter === true);
      if (!variables.isConstant(variable) || !isRead) return [];
      return [`${variable.name} += ${this.#textOf(offset ?? this.#irregular(variable, roots[0]!))};`];
    });
  }

  /** The text to put for a node, if it is a use that has moved or steps. */
  substitutionAt(node: Node, scope: Scope): Substitution | undefined {
    const use = this.#uses.get(node);
    if (use === undefined) return undefined;
    const { name, offset } = use;
    const variable = name.declaration!;
    if (offset.isZero) return node === name ? undefined : { node, text: variable.name };
    const counters = scope.loops
      .map(({ counter }) => counter)
      .filter((each) => offset.variables().includes(each.name));
    const amount = this.#textOf(offset);
    const sum = `${variable.name} + ${/^[\w\s*]+$/.test(amount) ? amount : `(${amount})`}`;
    let user = node.parent!;
    while (castOf(user) === "LValueToRValue") user = user.parent!;
    if (variable.type!.kind === "pointer")
      return user.kind === "UnaryOperator" && user.operator === "*" && user.origin === "file"
        ? { node: user, text: `${variable.name}[${amount}]`, counters }
        : { node, text: `(${sum})`, counters };
    // Any other use may depend on its type.
    const text =
      user.kind === "ArraySubscriptExpr" && user.origin === "file"
        ? sum
        : `(${typeAsDeclared(variable.type!, variable, this.addresses)})(${sum})`;
    return { node, text, counters };
  }

  #textOf(offset: Polynomial): string {
    this.addresses.inputs.spell(offset);
    return wideText(offset);
  }

  #stepAt(node: Node): Step | undefined {
    const variable = variableOf(node.children[0]);
    return variable && this.addresses.variables.steps.get(variable)?.includes(node)
      ? stepOf(node)
      : undefined;
  }

  #isSetIn(loop: Node, variable: Declaration): boolean {
    const { before } = countingOf(loop);
    return [...variable.nodes, ...(this.addresses.variables.assignments.get(variable) ?? [])].some(
      (node) => contains(loop, node) && !before.includes(node),
    );
  }

  #offsetOf(variable: Declaration, node: Node, scope: Scope): Polynomial {
    const value = scope.bindings.get(variable)?.value;
    const isKnown =
      value === undefined ? this.addresses.variables.isConstant(variable) : value.kind !== "data";
    return (isKnown ? this.#states.get(variable)?.offset : undefined) ?? this.#irregular(variable, node);
  }

  #amountOf({ sign, amount }: Step, scope: Scope): Polynomial {
    return (amount === undefined ? Polynomial.of(1n) : this.addresses.integers.exact(amount, scope)).times(
      sign,
    );
  }

  #take(step: Step, node: Node, scope: Scope, guards: number): Polynomial {
    const { variable } = step;
    const offset = this.#offsetOf(variable, node, scope).plus(this.#amountOf(step, scope));
    if (this.#states.get(variable)!.guards !== guards) this.#irregular(variable, node);
    this.#move(variable, offset);
    return offset;
  }

  #move(variable: Declaration, offset: Polynomial | undefined): void {
    this.#states.set(variable, { ...this.#states.get(variable)!, offset });
  }

  /** What one iteration is expected to add. Reading the body then shows whether it does. */
  #strideOf(variable: Declaration, loop: Node, scope: Scope): Polynomial {
    const { inputs, variables } = this.addresses;
    const steps = variables.steps.get(variable)!;
    const obligations = inputs.obligations.length;
    const isOwn = (node: Node): boolean => node === loop || !isLoop(node);
    const amounts = descendants(loop, isOwn).map((node) => {
      if (steps.includes(node)) return this.#amountOf(stepOf(node)!, scope);
      if (isOwn(node) || !steps.some((step) => contains(node, step))) return ZERO;
      const header = unlessRefused(() => new HeaderReader(this.addresses).preview(node, scope));
      const trips = header instanceof Refusal ? undefined : header.trips;
      return trips?.times(this.#strideOf(variable, node, scope)) ?? this.#irregular(variable, node);
    });
    inputs.obligations.length = obligations;
    return amounts.reduce((sum, amount) => sum.plus(amount), ZERO);
  }

  #irregular({ name }: Declaration, node: Node): never {
    return decline(`${name} doesn't move by the same steps in each iteration`, node);
  }
}
