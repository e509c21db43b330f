// Evaluates subscripts and bounds as polynomials. Whatever has a side effect, or is not understood, is refused.

import { Polynomial } from "@x/base";
import { type Declaration, descendants, initializerOf, type Node, type Type } from "@x/source";
import { decline, Refusal, unlessRefused } from "../../refusal";
import { bytesOf, valuesOf } from "../machine";
import type { Addresses } from "./addresses";
import { arrayLengthOf, bodyOf, callOf } from "./classes";
import type { Host } from "./host";
import type { Inputs, Use } from "./inputs";
import { indicesOf, labelOf, type Place, spell } from "./places";
import { type Integer, OUTERMOST, type Scope } from "./scope";
import { castOf, isLvalue, stripped, variableOf } from "./syntax";
import type { Variables } from "./variables";

const FOLDS: Readonly<Record<string, (a: bigint, b: bigint) => bigint | undefined>> = {
  "/": (a, b) => (b === 0n ? undefined : a / b),
  "%": (a, b) => (b === 0n ? undefined : a % b),
  "<<": (a, b) => (b < 64n ? a << b : undefined),
  ">>": (a, b) => a >> b,
};

/** Reads an expression that is no address for its effects. */
export interface DataReader {
  /** The memory that an expression without side effects reads, and whether evaluating it could trap. */
  invariant(node: Node, scope: Scope): { readonly cells: readonly Use[]; readonly mayTrap: boolean };
}

export class Integers {
  constructor(
    private readonly host: Host,
    private readonly inputs: Inputs,
    private readonly variables: Variables,
    private readonly addresses: Addresses,
    private readonly data: DataReader,
  ) {}

  /** The exact value of an integer expression. That it doesn't wrap around becomes an obligation. */
  exact(node: Node, scope: Scope): Polynomial {
    return this.settle(this.integer(node, scope), scope);
  }

  settle({ form, wraps }: Integer, scope: Scope): Polynomial {
    if (wraps !== undefined) this.inputs.obligations.push({ form, type: wraps, scope });
    return form;
  }

  integer(expression: Node, scope: Scope): Integer {
    const node = stripped(expression);
    if (this.variables.sourceText(expression, scope) === undefined) return this.#polynomial(node, scope);
    const found = unlessRefused(() => this.addresses.cases.all(() => this.#polynomial(node, scope)));
    return found instanceof Refusal || found.length > 1
      ? { form: this.opaque(expression, scope) }
      : found[0]!.value;
  }

  /** An integer expression that the nest doesn't change, as one parameter. */
  opaque(node: Node, scope: Scope): Polynomial {
    const text =
      this.variables.sourceText(node, scope) ?? decline("this is not affine in the loops' variables", node);
    if (!/^(integer|enum)$/.test(node.type!.kind) || bytesOf(node.type!, this.host.machine) > 8)
      decline("this is not an integer of at most 64 bits", node);
    const { cells, mayTrap } = this.data.invariant(node, scope);
    for (const cell of cells) this.#load(cell.place, cell.scope, node);
    // What it reads under a test of its own is safe wherever the nest evaluates the whole.
    const sure = cells.filter((cell) => cell.scope === scope).map(({ place }) => place);
    return this.inputs.copied(
      `(${text})`,
      "size",
      text,
      sure,
      mayTrap || sure.length < cells.length ? scope : undefined,
    );
  }

  /** The number of elements of a vector, if this call asks for it. */
  sizeOfVector(node: Node, scope: Scope): Polynomial | undefined {
    const call = callOf(node);
    if (call?.name !== "size" && call?.name !== "length") return undefined;
    const length = arrayLengthOf(call);
    if (length !== undefined) {
      this.addresses.cases.only(() => this.addresses.object(call.receiver!, scope));
      return Polynomial.of(length);
    }
    if (!this.addresses.isOnSequence(call)) return undefined;
    return this.sizeOf(
      this.addresses.object(call.receiver!, scope),
      node,
      scope,
      this.variables.sourceText(node, scope),
    );
  }

  /** The number of elements of the vector in a place. */
  sizeOf(place: Place, node: Node, scope: Scope, written?: string): Polynomial {
    if (!this.inputs.isFixed(place)) return this.#sizeOfRow(place, node, scope);
    this.#load(place, scope, node);
    const vector = spell(place, this.inputs.spellIndex);
    const text = written ?? (vector && `${vector}.size()`);
    return this.inputs.copied(`${this.inputs.keys.ofElement(place)}.size`, `${labelOf(place)}_size`, text, [
      place,
    ]);
  }

  /** Each row of a vector of vectors is taken to be as long as the first, which the nest's check then tests. */
  #sizeOfRow(row: Place, node: Node, scope: Scope): Polynomial {
    const { inputs } = this;
    const { root, rows, steps } = row;
    const table =
      root.kind === "vector" && steps.length === 1 && rows.every(({ isZero }) => isZero)
        ? root.text?.replace(/\.data\(\)$/, "")
        : undefined;
    const holder = inputs.cells.find(
      ({ place }) => place.root === root.holder && spell(place, inputs.spellIndex) === table,
    );
    if (table === undefined || holder === undefined)
      return decline("a subscript or a bound is read from an array", node);
    const text = `${table}.empty() ? 0 : ${table}[0].size()`;
    const size = inputs.copied(`(${text})`, `${labelOf(row)}_columns`, text, [holder.place]);
    inputs.cells.push({ place: row, scope });
    inputs.rowSizes.push({ table, index: indicesOf(row).at(-1)!, size, scope });
    return size;
  }

  #polynomial(node: Node, scope: Scope): Integer {
    const type = node.type!;
    const [first, second] = node.children as [Node, Node];
    const use = this.addresses.inductions.useAt(node);
    if (use !== undefined && type.kind === "integer")
      return {
        form: this.settle(this.#loadInteger(use.name, scope), scope).plus(use.offset),
        wraps: use.name.type!,
      };
    if (node.kind === "UnaryExprOrTypeTraitExpr" && node.name === "sizeof") {
      const { qualType, desugaredQualType = qualType } = (node.details.argType ?? {}) as Record<
        string,
        string | undefined
      >;
      const measured = first?.type?.unqualified ?? desugaredQualType ?? "";
      if (/^((un)?signed )?(char|short|int|long|long long|float|double)$/.test(measured))
        return { form: Polynomial.of(BigInt(bytesOf({ unqualified: measured }, this.host.machine))) };
    }
    if (node.kind === "IntegerLiteral") return { form: Polynomial.of(BigInt(node.value!)) };
    if (node.declaration?.kind === "EnumConstantDecl") {
      const value =
        node.declaration.nodes[0] &&
        descendants(node.declaration.nodes[0]).find(({ kind }) => kind === "ConstantExpr")?.value;
      return { form: Polynomial.of(BigInt(value ?? decline("this constant has no written value", node))) };
    }
    if (castOf(node) === "IntegralCast")
      return this.#convert(this.integer(first, scope), first.type!, type, scope);
    if (type.kind !== "integer") decline("this is not an integer", node);
    if (castOf(node) === "LValueToRValue") return this.#polynomial(stripped(first), scope);
    const selected = this.addresses.selections.select(node, scope);
    if (selected !== undefined) return selected;
    if (isLvalue(node)) return this.#loadInteger(node, scope);
    const wraps = type.isUnsigned ? type : undefined;
    // Unsigned arithmetic is modular, and a signed result is exact in any defined run.
    const operand = (each: Node): Polynomial =>
      wraps ? this.integer(each, scope).form : this.exact(each, scope);
    if (node.kind === "UnaryOperator" && node.operator === "-")
      return { form: operand(first).negated(), wraps };
    if (node.kind === "BinaryOperator") {
      if (node.operator === "+") return { form: operand(first).plus(operand(second)), wraps };
      if (node.operator === "-") return { form: operand(first).minus(operand(second)), wraps };
      if (node.operator === "*") return { form: operand(first).times(operand(second)), wraps };
      const fold = FOLDS[node.operator!];
      const [a, b] = fold ? [this.exact(first, scope).constant, this.exact(second, scope).constant] : [];
      const folded = a !== undefined && b !== undefined && a >= 0n && b >= 0n ? fold!(a, b) : undefined;
      if (folded !== undefined) return { form: Polynomial.of(folded), wraps: type };
    }
    if (callOf(node) === undefined) decline("this is not affine in the loops' variables", node);
    const size = this.sizeOfVector(node, scope);
    if (size !== undefined) return { form: size };
    const statements = bodyOf(callOf(node)!.callee)?.statements ?? [];
    const { returned } = this.addresses.nested(node, () =>
      this.addresses.selections.run(statements, this.addresses.enter(node, scope)),
    );
    return returned ?? decline("this call returns nothing", node);
  }

  #convert(value: Integer, from: Type, to: Type, scope: Scope): Integer {
    const { machine } = this.host;
    if (from.kind === "enum" && value.form.degree === 0) return { form: value.form, wraps: to };
    if (from.kind !== "integer" || to.kind !== "integer")
      decline(`a conversion from ${from.spelled} to ${to.spelled} is not followed`);
    const [source, target] = [valuesOf(from, machine), valuesOf(to, machine)];
    if (bytesOf(to, machine) <= bytesOf(from, machine)) return { form: value.form, wraps: to };
    const keepsValue = target.min <= source.min && !/^(char|wchar_t)$/.test(from.unqualified);
    return { form: this.settle(value, scope), wraps: keepsValue ? undefined : to };
  }

  #loadInteger(node: Node, scope: Scope): Integer {
    const { inputs, host } = this;
    const variable = variableOf(node);
    const value = this.addresses.boundTo(variable, scope);
    if (value?.kind === "integer") return value.integer;
    if (value?.kind === "data" || (variable && !value && this.variables.isScalar(variable)))
      decline(`${variable!.name} depends on data, or on earlier iterations`, node);
    if (variable && !value && this.variables.isConstant(variable))
      return { form: this.#constant(variable, node, scope) };
    if (bytesOf(node.type!, host.machine) > 8) decline("this has more than 64 bits", node);
    const place = this.addresses.place(node, scope);
    this.#load(place, scope, node);
    const text = this.variables.textOf(node, scope, place) ?? this.variables.throughGetter(place);
    return { form: inputs.copied(inputs.keys.ofElement(place), labelOf(place), text, [place]) };
  }

  #constant(variable: Declaration, node: Node, scope: Scope): Polynomial {
    const literal = variable.type!.isConst ? this.#literalOf(variable) : undefined;
    if (literal !== undefined) return Polynomial.of(literal);
    if (bytesOf(variable.type!, this.host.machine) > 8) decline("this has more than 64 bits", node);
    return this.parameter(variable, this.variables.nameOf(node, scope));
  }

  parameter(variable: Declaration, text: string | undefined): Polynomial {
    const key = `${this.inputs.keys.of(variable)}`;
    const isPlain =
      variable.type!.unqualified === "int" && text === variable.name && /^[a-z_]\w*$/i.test(text);
    return isPlain ? this.inputs.plain(key, text) : this.inputs.copied(key, variable.name, text, []);
  }

  /** The value of a constant that is made of literals and other such constants. */
  #literalOf(variable: Declaration): bigint | undefined {
    const initializer =
      variable.kind === "VarDecl"
        ? variable.nodes.flatMap((node) => initializerOf(node) ?? [])[0]
        : undefined;
    const isLiteral = ({ kind, declaration }: Node): boolean =>
      kind === "DeclRefExpr"
        ? declaration!.type!.isConst && this.#literalOf(declaration!) !== undefined
        : /^(IntegerLiteral|BinaryOperator|ParenExpr|ImplicitCastExpr|ConstantExpr)$/.test(kind);
    if (
      initializer === undefined ||
      !this.addresses.nested(initializer, () => descendants(initializer).every(isLiteral))
    )
      return undefined;
    const value = unlessRefused(() => this.exact(initializer, OUTERMOST).constant);
    return value instanceof Refusal ? undefined : value;
  }

  #load(place: Place, scope: Scope, node: Node): void {
    if (!this.inputs.isFixed(place)) decline("a subscript or a bound is read from an array", node);
    this.inputs.cells.push({ place, scope });
  }
}
