import {
  type Activation,
  addressOf,
  addressOfGlobal,
  type Binding,
  DataLayout,
  type DebugType,
  type IrFunction,
  type Loop,
  type Memory,
  POISON,
  type Pointer,
  type Type,
} from "@x/ir";
import { DOUBLE, FLOAT, integerType, UCHAR } from "../c-types";
import { evaluate, type Location, type Scope, sizeOf, UndefinedEvaluation } from "../checks/evaluate";
import type { CType } from "../checks/parse";

const layout = new DataLayout();

/** The IR type in which a C scalar is loaded and stored. */
export function storageType(type: CType): Type {
  if (type.kind === "float") return layout.float(type.bits === 32 ? "float" : "double");
  return type.kind === "pointer" ? layout.pointer() : layout.int(8 * Number(sizeOf(type)));
}

/** Where each of a function's variables lives, as its debug records say. */
export function declarationsOf(fn: IrFunction): Binding[] {
  return fn.body()!.blocks.flatMap((block) => block.bindings.filter(({ kind }) => kind === "address"));
}

/** The source's variables in an interpreter's memory: the given locals, and then the module's globals. */
export class SourceScope implements Scope {
  constructor(
    readonly fn: IrFunction,
    readonly memory: Memory,
    readonly local: (name: string) => { pointer: Pointer; type: DebugType } | undefined,
    readonly exact = false,
  ) {}

  variable(name: string): Location | undefined {
    const found = this.local(name) ?? this.#global(name);
    return found && { type: this.#cType(found.type), address: addressOf(found.pointer) };
  }

  read({ type, address }: Location): bigint {
    const pointer = this.memory.pointerTo(address);
    const datum = this.memory.load(pointer, storageType(type));
    if (datum === POISON) throw new UndefinedEvaluation(`${pointer.object.name} has no value`);
    return typeof datum === "bigint" ? datum : addressOf(datum as Pointer);
  }

  #global(name: string): { pointer: Pointer; type: DebugType } | undefined {
    const global = this.fn.module.symbol(name);
    if (global?.kind !== "global") return undefined;
    const pointer = addressOfGlobal(global, { memory: this.memory, globals: "arbitrary" });
    return { pointer, type: global.variable()?.type ?? guessedType(global.valueType) };
  }

  #cType(type: DebugType): CType {
    switch (type.kind) {
      case "integer":
        return integerType(8 * type.bytes!, type.signed);
      case "float":
        return type.bytes === 4 ? FLOAT : DOUBLE;
      case "pointer":
        return { kind: "pointer", target: () => this.#cType(type.pointee) };
      case "array": {
        const { length = 0 } = type;
        const count =
          typeof length === "number"
            ? BigInt(length)
            : evaluate({ kind: "name", name: length.name }, this).value;
        return { kind: "array", element: this.#cType(type.element), length: count };
      }
      case "struct":
        return { kind: "record", bytes: BigInt(type.bytes ?? 0), member: (name) => this.#member(type, name) };
      case "other":
        return /complex/i.test(type.name)
          ? { kind: "array", element: type.bytes === 8 ? FLOAT : DOUBLE, length: 2n }
          : UCHAR;
    }
  }

  #member(record: DebugType, name: string): { offset: bigint; type: CType } | undefined {
    for (const member of record.kind === "struct" ? record.members : []) {
      const own = member.name === name ? { offset: 0n, type: this.#cType(member.type) } : undefined;
      const found = member.name === "" ? this.#member(member.type, name) : own;
      if (found) return { type: found.type, offset: found.offset + BigInt(member.offsetBits / 8) };
    }
    return undefined;
  }
}

/** A source type for something that has no debug information, such as an `extern` array. */
export function guessedType(type: Type): DebugType {
  const base = { name: "", bytes: Number(type.size) };
  if (type.kind === "int") return { ...base, kind: "integer", signed: true, boolean: false };
  if (type.kind === "array")
    return { ...base, kind: "array", element: guessedType(type.element), length: Number(type.length) };
  if (type.kind === "pointer")
    return { ...base, kind: "pointer", reference: false, pointee: { ...base, kind: "other" } };
  return { ...base, kind: type.kind === "float" ? "float" : "other" };
}

/** The locals that C code just before the loop could name, which leaves out those of its own `for`. */
export function visibleBefore(loop: Loop, declarations: readonly Binding[]): Map<string, Binding> {
  const visible = new Map<string, Binding>();
  const { position } = loop;
  for (let scope = position?.scope; scope; scope = scope.parent) {
    if (scope.parent && scope.line === position!.line && scope.column === position!.column) continue;
    for (const binding of declarations) {
      const { name, line, scope: own } = binding.variable;
      if (own === scope && line <= position!.line && !visible.has(name)) visible.set(name, binding);
    }
  }
  return visible;
}

/** The values of these locals in a call that is running. */
export function scopeIn(
  activation: Activation,
  memory: Memory,
  visible: ReadonlyMap<string, Binding>,
  exact = false,
): Scope {
  const local = (name: string) => {
    const binding = visible.get(name);
    const pointer = binding && (activation.read(binding.value) as Pointer | undefined);
    return pointer && { pointer, type: binding.variable.type };
  };
  return new SourceScope(activation.function, memory, local, exact);
}
