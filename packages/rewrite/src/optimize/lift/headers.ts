// Reads the header of a `for` loop as a counter with affine bounds.

import { abs, Polynomial } from "@x/base";
import { contains, type Declaration, type Node } from "@x/source";
import { decline } from "../../refusal";
import { bytesOf } from "../machine";
import { type Counter, type Definition, mentions } from "../nest";
import { isAffine } from "../polyhedra";
import type { Addresses } from "./addresses";

import { callOf, isFromLibrary } from "./classes";
import { countingOf, mentionsVariable, settingOf } from "./counting";
import { plainLocal } from "./effects";
import { typeAsDeclared } from "./elements";
import { wideText } from "./fragments";
import { type Binding, bind, type Scope } from "./scope";
import { stepOf } from "./steps";
import { castOf, comparisonOf, stripped, variableOf } from "./syntax";

/** A loop's variable, and the scope of its body. */
export interface Header {
  readonly variable: Declaration;
  readonly scope: Scope;
  /** How many iterations have gone before, if that is a polynomial. */
  readonly iteration: Polynomial | undefined;
  /** How many there are, likewise. */
  readonly trips: Polynomial | undefined;
}

/** The counter of a loop that is only looked at. No other has this name. */
const PREVIEWED = "$counter";

export class HeaderReader {
  constructor(private readonly addresses: Addresses) {}

  /** Like {@link read}, for a loop that gets no counter. */
  preview(loop: Node, outer: Scope): Header {
    const { obligations } = this.addresses.inputs;
    const before = obligations.length;
    const header = this.read(loop, outer, PREVIEWED);
    obligations.length = before;
    return header;
  }

  read(loop: Node, outer: Scope, givenName?: string): Header {
    const { addresses } = this;
    const { host, inputs } = addresses;
    const declaresTest =
      loop.kind === "ForStmt" ? loop.children[1]?.kind !== "Absent" : loop.details.hasVar === true;
    if (!/^(For|While)Stmt$/.test(loop.kind) || declaresTest) decline("this is not a counted for loop", loop);
    const { before, start, condition, increment } = countingOf(loop);
    if (start?.kind === "VarDecl") plainLocal(start);
    const { variable, value: first } =
      settingOf(start) ?? decline("this loop doesn't start by setting one variable", loop);
    if (before.some((item) => mentionsVariable(first, settingOf(item)?.variable)))
      decline("this loop doesn't start by setting one variable", loop);
    if (condition === undefined) return decline("this loop has no bound", loop);
    const type = variable.type!;
    if (type.kind !== "integer" || bytesOf(type, host.machine) > 8)
      decline("this loop doesn't count with an integer", loop);
    if (
      !variable.nodes.some((node) => contains(loop, node)) &&
      host.useOf(variable, loop)?.isLiveAfter !== false
    )
      decline(`${variable.name} may be read after its loop`, loop);
    const isCountdown = increment === undefined && this.#isCountdown(condition, variable);
    const step = isCountdown
      ? -1n
      : this.#step(increment ?? decline("this loop has no step", loop), variable, outer);
    const starts = this.#extremes(first, step > 0n ? "max" : "min", outer).map((form) =>
      form.minus(isCountdown ? 1n : 0n),
    );
    if (abs(step) !== 1n && starts.length > 1) decline("this loop's first value is not affine", first);

    // The counter is the variable's value, or else the number of the iteration.
    const isValue =
      abs(step) === 1n && !(givenName === undefined && step === 1n && this.#slides(loop, starts, outer));
    const isOwnName = isValue && type.unqualified === "int" && /^[a-z_]\w*$/i.test(variable.name);
    const name = givenName ?? (isOwnName ? variable.name : host.freshName(variable.name));
    inputs.counters.add(name);
    const count = Polynomial.variable(name);
    const value = isValue ? count : starts[0]!.plus(count.times(step));
    const written = { offset: loop.range!.start, value, first: starts[0]!, step };
    const counter: Counter = {
      kind: "counter",
      name,
      label: variable.name,
      isDescending: step === -1n,
      written,
    };
    if (!isOwnName) counter.variable = this.#definition(variable, value, counter, outer);
    const target = counter.variable ?? counter;
    const binding: Binding = { value: { kind: "integer", integer: { form: value } }, target };
    const started = isValue ? starts.map((start) => count.minus(start).times(step)) : [count];
    const tested = inputs.obligations.length;
    const ends = isCountdown ? [count] : this.#limits(condition, variable, counter, starts, outer);
    const bounds = [...started, ...ends];
    const scope = {
      ...bind(outer, variable, binding),
      loops: [...outer.loops, { node: loop, counter, bounds }],
    };
    // The test sees the first value and each next one, in the variable's type and in those that it converts to.
    const raised = inputs.obligations.splice(tested);
    const mayWrap = type.isUnsigned || bytesOf(type, host.machine) < 4;
    for (const obligation of [...raised, ...(mayWrap ? [{ form: value, type, scope: outer }] : [])]) {
      const at = (point: Polynomial): Polynomial => obligation.form.minus(value).plus(point);
      if (!mentions(obligation.form, counter)) inputs.obligations.push(obligation);
      else if (!isCountdown) {
        inputs.obligations.push({ ...obligation, form: at(value.plus(step)), scope });
        inputs.obligations.push(...starts.map((start) => ({ ...obligation, form: at(start) })));
      }
    }
    const [end, other] = ends as [Polynomial, Polynomial?];
    const iteration = started.length === 1 ? started[0] : undefined;
    // With a longer step, or with a count that could be negative, it would be no polynomial.
    const sum = iteration && other === undefined ? end.plus(iteration).plus(1n) : undefined;
    return { variable, scope, iteration, trips: sum && !inputs.varies(sum) ? sum : undefined };
  }

  /** Whether a loop is a window around an outer one's variable, as from `x - r` to `x + r`. Counted from 0, all `x` share it. */
  #slides(loop: Node, [start, other]: readonly Polynomial[], outer: Scope): boolean {
    const { inputs } = this.addresses;
    const moving = start!.monomials.filter(({ factors }) =>
      factors.some((name) => inputs.counters.has(name)),
    );
    const isBeside = other === undefined && moving.length === 1 && moving[0]!.coefficient === 1n;
    return isBeside && this.preview(loop, outer).trips !== undefined;
  }

  /** `i-- > 0`, or `i--` alone. */
  #isCountdown(condition: Node, variable: Declaration): boolean {
    let node = stripped(condition);
    if (castOf(node) === "IntegralToBoolean") node = stripped(node.children[0]!);
    const zero = node.operator === ">" ? node.children[1] : undefined;
    if (zero !== undefined && stripped(castOf(zero) ? zero.children[0]! : zero).value !== "0") return false;
    const step = zero === undefined ? node : stripped(node.children[0]!);
    const staysPositive = zero !== undefined || variable.type!.isUnsigned;
    return (
      staysPositive &&
      step.operator === "--" &&
      step.details.isPostfix === true &&
      variableOf(step.children[0]) === variable
    );
  }

  #step(increment: Node, variable: Declaration, outer: Scope): bigint {
    const step = stepOf(stripped(increment));
    const amount =
      step?.amount === undefined ? 1n : this.addresses.integers.exact(step.amount, outer).constant;
    if (step?.variable !== variable || !amount)
      return decline("this loop's step is not a constant", increment);
    return step.sign * amount;
  }

  /** The conjuncts of the test. Each must get no truer as the loop goes on, so that it stays false once it is. */
  #limits(
    test: Node,
    variable: Declaration,
    counter: Counter,
    starts: readonly Polynomial[],
    outer: Scope,
  ): Polynomial[] {
    const node = stripped(test);
    const { value, step } = counter.written;
    const { addresses } = this;
    if (node.kind !== "BinaryOperator") return decline("this loop's test is not a comparison", test);
    const [left, right] = node.children as [Node, Node];
    if (node.operator === "&&") {
      const later: Scope = { ...outer, control: "data" };
      return [
        ...this.#limits(left, variable, counter, starts, outer),
        ...this.#limits(right, variable, counter, starts, later),
      ];
    }
    const isReversed = variableOf(right) === variable;
    const [own, limit] = isReversed ? [right, left] : [left, right];
    const written = isReversed
      ? node.operator!.replace(/[<>]/, (sign) => (sign === "<" ? ">" : "<"))
      : node.operator!;
    // A loop that runs until its variable meets a fixed bound starts before that bound, as every loop is checked to.
    const meets = written === "!=" && abs(step) === 1n;
    const operator = meets ? (step > 0n ? "<" : ">") : written;
    if (!(step > 0n ? /^<=?$/ : /^>=?$/).test(operator))
      decline("this loop's test doesn't bound its variable", test);
    const limits = this.#extremes(limit, step > 0n ? "min" : "max", outer);
    const tested = this.#tested(own, variable, counter, outer);
    if (meets && [...limits, ...starts, tested.minus(value)].some((form) => addresses.inputs.varies(form)))
      decline("this loop may pass its bound", test);
    return limits.flatMap((bound) => comparisonOf(operator, tested.minus(bound))!);
  }

  /** The variable, converted or plus something that its loop doesn't change, as the test has it. */
  #tested(side: Node, variable: Declaration, counter: Counter, outer: Scope): Polynomial {
    const { addresses } = this;
    const { value } = counter.written;
    const { obligations } = addresses.inputs;
    const before = obligations.length;
    const form = addresses.integers.exact(
      side,
      bind(outer, variable, { value: { kind: "integer", integer: { form: value } } }),
    );
    const isOffset = (each: Polynomial): boolean => isAffine(each) && !mentions(each, counter);
    const isShifted = (each: Polynomial): boolean => !mentions(each, counter) || isOffset(each.minus(value));
    if (!isOffset(form.minus(value)) || !obligations.slice(before).every(({ form }) => isShifted(form)))
      decline("this loop's test doesn't compare its variable with a bound", side);
    return form;
  }

  /** The operands of a minimum or a maximum, or the expression itself. */
  #extremes(expression: Node, kind: "min" | "max", scope: Scope): Polynomial[] {
    const { addresses } = this;
    const operands =
      addresses.variables.sourceText(expression, scope) === undefined
        ? this.#operandsOf(expression, kind, scope)
        : undefined;
    if (operands !== undefined) return operands.flatMap((operand) => this.#extremes(operand, kind, scope));
    const form = addresses.integers.exact(expression, scope);
    return [isAffine(form) ? form : addresses.integers.opaque(expression, scope)];
  }

  #operandsOf(expression: Node, kind: "min" | "max", scope: Scope): readonly Node[] | undefined {
    const loaded = stripped(expression);
    const node = castOf(loaded) === "LValueToRValue" ? stripped(loaded.children[0]!) : loaded;
    const call = callOf(node);
    if (call !== undefined)
      return call.name === kind && isFromLibrary(call.callee) && call.arguments.length === 2
        ? call.arguments
        : undefined;
    const test = node.kind === "ConditionalOperator" ? stripped(node.children[0]!) : undefined;
    if (test === undefined || !/^[<>]=?$/.test(test.operator ?? "")) return undefined;
    const [a, b, whenTrue, whenFalse] = [...test.children, ...node.children.slice(1)].map((each) =>
      this.addresses.integers.exact(each, scope),
    );
    const [onTrue, onFalse] = test.operator!.startsWith("<") === (kind === "min") ? [a!, b!] : [b!, a!];
    return whenTrue!.equals(onTrue) && whenFalse!.equals(onFalse) ? test.children : undefined;
  }

  #definition(variable: Declaration, value: Polynomial, counter: Counter, outer: Scope): Definition {
    const type = typeAsDeclared(variable.type!, variable, this.addresses);
    // No partial sum of positive terms exceeds the variable's value. Any other needs 64 bits.
    const fitsInt =
      (value.monomials.length === 1 && value.content === 1n) ||
      (type === "int" && value.monomials.every(({ coefficient }) => coefficient > 0n));
    const sum = fitsInt ? `${value}`.replaceAll("*", " * ") : wideText(value);
    const converted =
      type === "int" && fitsInt ? sum : /^\w+$/.test(sum) ? `(${type})${sum}` : `(${type})(${sum})`;
    const text = `const ${type} ${variable.name} = ${converted};`;
    const counters = [...outer.loops.map((each) => each.counter), counter].filter(({ name }) =>
      value.variables().includes(name),
    );
    const references = counters.map((target) => ({
      target,
      start: 0,
      end: text.length,
      isReplaceable: false,
    }));
    return { kind: "definition", declaration: { text, references } };
  }
}
