// Evaluates pointers and lvalues symbolically. Whatever has a side effect, or is not understood, is refused.

import { Polynomial } from "@x/base";
import { type Declaration, descendants, type Node, type Type } from "@x/source";
import { decline, Refusal, unlessRefused } from "../../refusal";
import { bytesOf } from "../machine";
import type { Polyhedra } from "../polyhedra";
import { Aggregates } from "./aggregates";
import { Cases } from "./cases";
import {
  accessorOf,
  arrayLengthOf,
  bodyOf,
  type Call,
  callOf,
  canName,
  isFromLibrary,
  isText,
  isVector,
} from "./classes";
import type { Host } from "./host";
import { Inductions } from "./inductions";
import type { Inputs } from "./inputs";
import { type DataReader, Integers } from "./integers";
import { labelOf, type Place, type Root, spell, startOf, ZERO } from "./places";
import type { Binding, Scope, Value } from "./scope";
import { Selections } from "./selections";
import { castOf, isArithmetic, isLvalue, stripped, variableOf } from "./syntax";
import { Variables } from "./variables";

const MAX_CALL_DEPTH = 8;

export class Addresses {
  readonly variables: Variables;
  readonly integers: Integers;
  /** Where names are looked up. */
  readonly nest: Node;
  readonly cases: Cases = new Cases();
  readonly aggregates: Aggregates = new Aggregates(this);
  readonly inductions: Inductions;
  readonly selections: Selections = new Selections(this);
  #depth = 0;

  constructor(
    readonly host: Host,
    /** The nest's outermost loop, or several in a row. */
    readonly roots: readonly Node[],
    readonly inputs: Inputs,
    readonly polyhedra: Polyhedra,
    data: DataReader,
  ) {
    this.nest = host.nest;
    this.variables = new Variables(host, roots, inputs);
    this.integers = new Integers(host, inputs, this.variables, this, data);
    this.inductions = new Inductions(this);
  }

  /** What a pointer points to. */
  pointee(expression: Node, scope: Scope): Place {
    const node = stripped(expression);
    const type = expression.type!.element ?? decline("this is not a pointer", node);
    const [first, second] = node.children as [Node, Node];
    const use = this.inductions.useAt(node);
    if (use !== undefined) return this.moved(this.#loadPointer(use.name, scope), use.offset, node);
    if (node.kind === "CXXThisExpr")
      return scope.call?.receiver ?? startOf(this.#named("this", "pointer", "this", "this"), type);
    if (castOf(node) === "LValueToRValue") return this.#loadPointer(stripped(first), scope);
    if (castOf(node) === "ArrayToPointerDecay") return this.#decay(first, scope);
    if (node.kind === "UnaryOperator" && node.operator === "&") return this.place(first, scope);
    if (node.kind === "BinaryOperator" && (node.operator === "+" || node.operator === "-")) {
      const [pointer, offset] = first.type!.kind === "pointer" ? [first, second] : [second, first];
      return this.#advance(this.pointee(pointer, scope), offset, scope, node.operator === "+" ? 1n : -1n);
    }
    const call = callOf(node) ?? decline("this pointer is not followed", node);
    if (call.name === "data" && this.isOnSequence(call))
      return this.elementsOf(this.object(call.receiver!, scope), scope, type, node);
    return this.#inlined(node, scope, (value, inner) => this.pointee(value, inner));
  }

  place(expression: Node, scope: Scope): Place {
    const node = stripped(expression);
    const [first, second] = node.children as [Node, Node];
    if (node.type!.isVolatile) decline("this is volatile", node);
    if (node.kind === "DeclRefExpr") return this.#variable(node, scope);
    if (node.kind === "MemberExpr") return this.#member(node, scope);
    if (node.kind === "UnaryOperator" && node.operator === "*") return this.pointee(first, scope);
    if (node.kind === "ArraySubscriptExpr") {
      const [pointer, index] = first.type!.kind === "pointer" ? [first, second] : [second, first];
      return this.#advance(this.pointee(pointer, scope), index, scope);
    }
    // An accessor may return the element by value.
    if (castOf(node) === "LValueToRValue") return this.place(first, scope);
    const call = callOf(node) ?? decline("this is not an element of an array", node);
    const length = node.operator === "[]" ? arrayLengthOf(call) : undefined;
    if (length !== undefined) {
      const array = this.place(call.receiver!, scope);
      const step = { kind: "index", value: ZERO, length: Polynomial.of(length) } as const;
      return this.#advance(
        { ...array, steps: [...array.steps, step], type: node.type! },
        call.arguments[0]!,
        scope,
      );
    }
    if (node.operator === "[]" && this.isOnSequence(call))
      return this.#advance(
        this.elementsOf(this.object(call.receiver!, scope), scope, node.type!, node),
        call.arguments[0]!,
        scope,
      );
    return this.#inlined(node, scope, (value, inner) => this.place(value, inner));
  }

  /** What a variable or a parameter of this type holds once it is initialised, if that is an integer or an address. */
  valueOf(type: Type, initializer: Node, scope: Scope): Value {
    return this.#merged(() => this.#valueOf(type, initializer, scope));
  }

  /** What an integer variable holds after its declaration and some statements that assign it. */
  valueAfter(variable: Declaration, statements: readonly Node[], scope: Scope): Value {
    return this.#merged(() => this.selections.run(statements, scope).scope.bindings.get(variable)!.value);
  }

  #merged(evaluate: () => Value): Value {
    const cases = this.cases.all(evaluate);
    return cases.length === 1 ? cases[0]!.value : { kind: "cases", cases };
  }

  /** In the case that is being evaluated. */
  boundTo(variable: Declaration | undefined, scope: Scope): Value | undefined {
    const value = variable && scope.bindings.get(variable)?.value;
    return value?.kind === "cases" ? this.cases.choose(value.cases) : value;
  }

  #valueOf(type: Type, initializer: Node, scope: Scope): Value {
    if (type.kind === "pointer") return { kind: "pointer", place: this.pointee(initializer, scope) };
    if (type.kind === "integer")
      return { kind: "integer", integer: this.integers.integer(initializer, scope) };
    if (type.kind === "reference" && isLvalue(stripped(initializer)))
      return { kind: "reference", place: this.place(initializer, scope) };
    return decline("this value is neither an integer nor an address", initializer);
  }

  /** The scope inside a callee. `other` reads an argument that is not followed symbolically. */
  enter(node: Node, scope: Scope, other?: (argument: Node) => void): Scope {
    const call = callOf(node)!;
    const body = bodyOf(call.callee);
    if (body?.parameters.length !== call.arguments.length)
      return decline(`what ${call.name ?? "this call"} does is not followed`, node);
    if (!this.variables.capturesOnlyConstants(call.callee!))
      decline("this lambda captures something that may have changed since", node);
    const bindings = body.parameters.map((parameter, index): [Declaration, Binding] => {
      const [type, argument] = [parameter.type!, call.arguments[index]!];
      // C copies a struct without running code, and an accessor can't change the copy.
      if (type.kind === "record" && castOf(stripped(argument)) === "LValueToRValue")
        return [parameter, { value: { kind: "reference", place: this.place(argument, scope) } }];
      const value = unlessRefused(() => this.valueOf(type, argument, scope));
      if (!(value instanceof Refusal)) return [parameter, { value }];
      if (other === undefined || !isArithmetic(type.kind === "reference" ? type.element : type)) throw value;
      other(argument);
      return [parameter, { value: { kind: "data" } }];
    });
    const receiver = call.receiver && this.object(call.receiver, scope);
    return { ...scope, bindings: new Map(bindings), call: { node: scope.call?.node ?? node, receiver } };
  }

  /** Bounds the depth of inlining, which recursion would make endless. */
  nested<T>(node: Node, work: () => T): T {
    if (this.#depth === MAX_CALL_DEPTH) decline("calls nest too deeply here", node);
    this.#depth++;
    try {
      return work();
    } finally {
      this.#depth--;
    }
  }

  #loadPointer(node: Node, scope: Scope): Place {
    const variable = variableOf(node);
    const value = this.boundTo(variable, scope);
    const type = node.type!.element!;
    if (value?.kind === "pointer") return value.place;
    if (variable && !value && this.variables.isScalar(variable))
      decline(`the pointer ${variable.name} changes in the nest`, node);
    if (variable && !value && this.variables.isConstant(variable))
      return startOf(
        this.#named(
          variable,
          "pointer",
          variable.name,
          this.variables.nameOf(node, scope),
          this.variables.arrayUnder(variable),
        ),
        type,
      );
    return this.#target(this.place(node, scope), "pointer", node, scope, type);
  }

  /** What the pointer or reference in a place leads to. */
  #target(holder: Place, kind: "pointer" | "reference", node: Node, scope: Scope, type: Type): Place {
    const { inputs } = this;
    inputs.cells.push({ place: holder, scope });
    const last = holder.steps.at(-1)!;
    if (
      kind === "pointer" &&
      last.kind === "index" &&
      (node.kind === "ArraySubscriptExpr" || !inputs.isFixed(holder))
    ) {
      const first = { ...holder, steps: holder.steps.with(-1, { ...last, value: ZERO }) };
      const text = inputs.isFixed(first) ? spell(first, inputs.spellIndex)?.replace(/\[0\]$/, "") : undefined;
      if (text === undefined)
        decline(`the pointers in ${labelOf(holder)} can't be checked for overlap`, node);
      const table = {
        kind: "rows",
        name: labelOf(holder),
        text,
        isAlwaysValid: false,
        holder: holder.root,
      } as const;
      return startOf(
        inputs.root(`rows ${inputs.keys.ofElement(first)}`, () => table),
        type,
        [last.value],
      );
    }
    if (!inputs.isFixed(holder))
      decline(`the pointers in ${labelOf(holder)} can't be checked for overlap`, node);
    const text = this.variables.textOf(node, scope, holder) ?? this.variables.throughGetter(holder);
    const root = { kind, name: labelOf(holder), text, isAlwaysValid: false, holder: holder.root };
    return startOf(
      inputs.root(`*${inputs.keys.ofElement(holder)}`, () => root),
      type,
    );
  }

  /** The first element of the vector or the string in a place. */
  elementsOf(holder: Place, scope: Scope, type: Type, node: Node): Place {
    const { inputs } = this;
    // A string's characters may lie anywhere, even in the string itself.
    const kind = isVector(holder.type) ? "vector" : "pointer";
    if (kind === "pointer" && !inputs.isFixed(holder))
      decline(`the elements of ${labelOf(holder)} can't be checked for overlap`, node);
    inputs.cells.push({ place: holder, scope });
    const indices = holder.steps.flatMap((step) => (step.kind === "index" ? [step.value] : []));
    const root = inputs.root(
      `${kind} in ${kind === "vector" ? inputs.keys.ofArray(holder) : inputs.keys.ofElement(holder)}`,
      () => {
        const steps = holder.steps.map((step) => (step.kind === "index" ? { ...step, value: ZERO } : step));
        const vector = spell(kind === "vector" ? { ...holder, steps } : holder, inputs.spellIndex);
        return {
          kind,
          name: labelOf(holder),
          text: vector && `${vector}.data()`,
          isAlwaysValid: false,
          holder: holder.root,
        };
      },
    );
    return startOf(root, type, kind === "vector" ? [...holder.rows, ...indices] : []);
  }

  #variable(node: Node, scope: Scope): Place {
    const variable = variableOf(node) ?? decline("this is not a variable", node);
    const value = this.boundTo(variable, scope);
    if (value?.kind === "reference") return value.place;
    if (value !== undefined || this.variables.isDeclaredInside(variable) || this.variables.isScalar(variable))
      decline(`the address of ${variable.name} is used`, node);
    if (variable.storage === "thread") decline(`${variable.name} is thread-local`, node);
    if (variable.nodes.some(({ details }) => details.storageClass === "register"))
      decline(`${variable.name} has no address`, node);
    // An attribute can make a variable another name for some other.
    const isAlias = variable.nodes.some(({ children }) =>
      children.some(({ kind }) => /^(Alias|AsmLabel|WeakRef)Attr$/.test(kind)),
    );
    const kind = variable.type!.kind === "reference" || isAlias ? "reference" : "variable";
    return startOf(
      this.#named(variable, kind, variable.name, this.variables.nameOf(node, scope)),
      node.type!,
    );
  }

  #member(node: Node, scope: Scope): Place {
    const member = node.declaration!;
    const [declared] = member.nodes;
    const isPlain =
      declared?.kind === "FieldDecl" &&
      declared.details.isBitfield !== true &&
      declared.parent!.details.tagUsed !== "union";
    if (!isPlain || member.name === "")
      decline(`${member.name || "this member"} may share its bytes with other members`, node);
    const object = this.object(node.children[0]!, scope);
    // A name that stands for a base class's member may be hidden in the derived class.
    const isInherited = descendants(node.children[0]!).some((each) =>
      castOf(each)?.endsWith("DerivedToBase"),
    );
    const isAccessible =
      object.isAccessible && !isInherited && (scope.call === undefined || canName(declared!, this.nest));
    const place: Place = {
      ...object,
      steps: [...object.steps, { kind: "member", member }],
      isAccessible,
      type: node.type!,
    };
    return member.type!.kind === "reference"
      ? this.#target(place, "reference", node, scope, node.type!)
      : place;
  }

  object(node: Node, scope: Scope): Place {
    return node.type!.kind === "pointer" ? this.pointee(node, scope) : this.place(node, scope);
  }

  #decay(array: Node, scope: Scope): Place {
    const { element, length = "" } = array.type!;
    const variable = variableOf(array);
    if (length === "" && variable?.storage === "static")
      return startOf(
        this.#named(variable, "pointer", variable.name, this.variables.nameOf(stripped(array), scope)),
        element!,
      );
    const place = this.place(array, scope);
    const step = { kind: "index", value: ZERO, length: this.#lengthOf(place, length, array) } as const;
    return { ...place, steps: [...place.steps, step], type: element! };
  }

  #lengthOf(array: Place, length: string, node: Node): Polynomial {
    const { host, inputs } = this;
    if (/^\d+$/.test(length)) return Polynomial.of(BigInt(length));
    const variable = host.unit.lookup(length, this.nest);

    if (
      variable?.kind === "ParmVarDecl" &&
      !descendants(this.nest).some((each) => each.name === length && each.declaration !== variable) &&
      variable.type!.kind === "integer" &&
      this.variables.isNeverAssigned(variable)
    )
      return this.integers.parameter(variable, length);
    const steps = array.steps.map((step) => (step.kind === "index" ? { ...step, value: ZERO } : step));
    const row =
      (length === "" ? undefined : spell({ ...array, steps }, inputs.spellIndex)) ??
      decline("this array's length is not known", node);
    return inputs.copied(
      `length of ${inputs.keys.ofArray(array)}`,
      `${labelOf(array)}_length`,
      `sizeof ${row} / sizeof ${row}[0]`,
      [],
    );
  }

  #advance(place: Place, offset: Node, scope: Scope, sign = 1n): Place {
    const { machine } = this.host;
    const integer = this.integers.integer(offset, scope);
    // Addresses are modular too, so an index as wide as they are may wrap.
    const isWide = bytesOf(offset.type!, machine) >= machine.pointerBytes;
    return this.moved(
      place,
      (isWide ? integer.form : this.integers.settle(integer, scope)).times(sign),
      offset,
    );
  }

  moved(place: Place, amount: Polynomial, node: Node): Place {
    const last = place.steps.at(-1)!;
    const isSingle =
      place.steps.length === 1 && (place.root.kind === "variable" || place.root.kind === "reference");
    if (amount.isZero) return place;
    if (last.kind !== "index" || isSingle)
      return decline("this pointer leaves the object that it was taken from", node);
    return { ...place, steps: place.steps.with(-1, { ...last, value: last.value.plus(amount) }) };
  }

  #inlined<T>(node: Node, scope: Scope, evaluate: (value: Node, scope: Scope) => T): T {
    const { callee, name = "this call" } = callOf(node)!;
    const { value } = accessorOf(callee) ?? decline(`what ${name} does is not followed`, node);
    return this.nested(node, () => evaluate(value, this.enter(node, scope)));
  }

  #named(
    owner: Declaration | "this",
    kind: Root["kind"],
    name: string,
    text: string | undefined,
    movesWithin?: string,
  ): Root {
    const key = owner === "this" ? owner : `${kind} ${this.inputs.keys.of(owner)}`;
    const isAlwaysValid = kind !== "pointer" || owner === "this";
    return this.inputs.root(key, () => ({ kind, name, text, isAlwaysValid, holder: undefined, movesWithin }));
  }

  /** Whether a call is of a method of a vector, or of a string that it can't change. */
  isOnSequence({ callee, receiver }: Call): boolean {
    const type = receiver?.type?.kind === "pointer" ? receiver.type.element : receiver?.type;
    return isFromLibrary(callee) && (isVector(type) || isText(type));
  }
}
