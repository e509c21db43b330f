// Makes the program that the data-sharing clauses describe: each copy is a variable of its own, with the first value
// that its clause gives it, and only uses by name within the construct reach it.

import {
  type Binary,
  type DebugType,
  Flag,
  type Instruction,
  intConstant,
  type Type,
  type Value,
} from "@x/ir";
import { MARKERS } from "../directives/directive";
import { replaceOperands, ValueNumbers } from "./addresses";
import { type Construct, type Copy, chainOf } from "./constructs";
import { constantOf, type Extent } from "./extents";
import { calleeName, type Frame } from "./frame";
import type { Cursor } from "./program";
import { allocatedType, isLogical, isScalar, type Request, typeOf } from "./sharing";

const INTEGER_IDENTITIES: Readonly<Record<string, bigint>> = {
  "+": 0n,
  "|": 0n,
  "^": 0n,
  "||": 0n,
  "*": 1n,
  "&&": 1n,
  "&": -1n,
};

const COMBINERS: Readonly<Record<string, Binary["op"]>> = {
  "int +": "add",
  "int *": "mul",
  "int &": "and",
  "int &&": "and",
  "int |": "or",
  "int ||": "or",
  "int ^": "xor",
  "float +": "fadd",
  "float *": "fmul",
};

/** The size that is given to a copy whose own is not a constant. */
const UNBOUNDED = 1n << 40n;

function holdsPointer(type: DebugType | undefined, depth = 0): boolean {
  if (type === undefined || depth > 16) return true;
  if (type.kind === "array") return holdsPointer(type.element, depth + 1);
  return type.kind === "struct"
    ? type.members.some((each) => holdsPointer(each.type, depth + 1))
    : type.kind === "pointer";
}

/** A private allocatable is a plain local of the marked text, so only its storage is a copy. */
export function markAllocated(
  cursor: Cursor,
  [id, index, address, bytes]: readonly Value[],
  context: Construct | undefined,
): Instruction {
  const directive = chainOf(context).find(
    (each) => each.kind === "directive" && each.directive.id === constantOf(id),
  )!;
  const { text: name } = directive.directive.operands[constantOf(index)!]!;
  const slot = address as Instruction;
  const copy: Copy = {
    name,
    kind: "private",
    isImplicit: false,
    isUnsigned: false,
    directive,
    original: slot,
    slot,
  };
  return cursor.call({ kind: "allocated", copy }, [slot, bytes!]);
}

/** One private copy, and the code that starts and ends its life. */
export class PrivateCopy {
  readonly copy: Copy;
  /** Undefined unless it is a scalar. */
  readonly #type: Type | undefined;
  readonly #original: Value;
  /** The original's value before the construct. */
  #before: Value | undefined;
  /** The value of a linear variable at the start of the iteration, and its step. */
  #linear: [start: Value, step: Value] | undefined;

  /** Reads the original, and makes the construct's code use the copy. */
  constructor(
    readonly frame: Frame,
    readonly extent: Extent,
    readonly request: Request,
    readonly directive: Construct,
    cursor: Cursor,
    hasConstructors: boolean,
  ) {
    const { program } = frame;
    const { layout } = program;
    const { name, kind, last, operator, isImplicit, address, isReference, variable } = request;
    const original = isReference ? cursor.load(address, layout.pointer()) : address;
    const numbers = new ValueNumbers();
    const named = request.alias ?? original;
    const isDirect =
      allocatedType(named) !== undefined || (named.kind === "instruction" && named.op === "alloca");
    const isOriginal = (value: Value) =>
      isDirect ? value === named : value.type.kind === "pointer" && numbers.of(value) === numbers.of(named);
    const instructions = extent.blocks.flatMap((block) => block.instructions);
    const uses = instructions.filter(
      ({ op, operands }) => (op === "load" || op === "store") && isOriginal(operands[0]),
    );
    const bytes = typeof request.bytes === "bigint" ? request.bytes : BigInt(constantOf(request.bytes) ?? 0);
    const used = uses
      .map((use) => (use.op === "store" ? use.operands[1] : use).type)
      .find(({ size }) => size === bytes);
    const type = allocatedType(named) ?? used ?? layout.array(layout.int(8), bytes || UNBOUNDED);
    const declared = typeOf(request);
    const slot = program.variable(
      name,
      type.size > 0n ? type : layout.array(type, 1),
      directive,
      "association" in named ? named.association : undefined,
    );
    const isUnsigned = declared?.kind === "integer" && !declared.signed;
    const written = uses.find(({ op }) => op === "store");
    this.copy = {
      name,
      kind,
      last,
      operator,
      isImplicit,
      isUnsigned,
      isLogical: isLogical(declared),
      directive,
      original,
      slot,
      written,
    };
    this.#type = isScalar(type) ? type : undefined;
    this.#original = original;
    program.copies.push(this.copy);
    if (variable !== undefined) {
      const own = declared === variable.type ? variable : { ...variable, type: declared! };
      frame.variables.set(slot, own);
      cursor.block.bindings.push({ kind: "address", variable: own, value: slot, position: cursor.position });
    }
    replaceOperands(extent.blocks, (value) => (isOriginal(value) ? slot : undefined));
    // The loads of the reference are now unused, and would keep it in memory.
    for (const block of isReference ? extent.blocks : [])
      block.instructions = block.instructions.filter((each) => each.op !== "load" || !isOriginal(each));
    for (const call of instructions) {
      const isOurs =
        calleeName(call) === MARKERS.original && constantOf(call.operands[1]) === extent.directive.id;
      if (isOurs && extent.directive.operands[constantOf(call.operands[2])!]!.text === name)
        program.replacements.set(call, original);
    }
    const isDeep = this.#type === undefined && hasConstructors && holdsPointer(declared);
    const isNested = this.#isSection && declared?.kind === "pointer" && declared.pointee.kind === "pointer";
    const lacksStride = kind === "linear" && this.#type?.kind !== "int" && declared?.kind !== "pointer";
    if ((isDeep && isImplicit) || isNested || lacksStride)
      program.gaps.push({ construct: directive, what: "copy", name });
    // What is in a register can't be told from what was never written.
    if (this.#type === undefined && !isDeep && kind !== "firstprivate")
      cursor.call({ kind: "opaque" }, [slot]);
  }

  /** Whether the copy is of what a pointer points to. */
  get #isSection(): boolean {
    return this.#type?.kind === "pointer" && (this.request.operand?.subscripts ?? 0) > 0;
  }

  /** Reads the original's value. Returns the accesses to it. */
  read(cursor: Cursor, isBeforeThreads: boolean): Instruction[] {
    const { kind } = this.copy;
    const isNeeded =
      kind === "firstprivate" ||
      kind === "linear" ||
      (kind === "reduction" && (isBeforeThreads || this.#isSection));
    if (this.#type === undefined || !isNeeded) return [];
    const load = cursor.load(this.#original, this.#type);
    this.#before = load;
    return [load];
  }

  /** Gives the copy its first value. Returns the accesses to the original. */
  start(cursor: Cursor, owner: Construct): Instruction[] {
    const { copy } = this;
    const { kind, slot } = copy;
    const type = this.#type;
    this.frame.program.owners.set(slot, owner);
    cursor.lifetime("start", slot);
    const { bytes } = this.request;
    if (kind === "private" && typeof bytes !== "bigint" && bytes.kind !== "int")
      cursor.call({ kind: "allocated", copy }, [slot, bytes]);
    if (type === undefined)
      return kind === "firstprivate" ? [cursor.copyBytes(slot, this.#original, this.#bytes(cursor))] : [];
    if (this.#isSection)
      cursor.store(slot, cursor.call({ kind: "storage", copy }, [], { type, result: { noalias: true } }));
    else if (kind !== "counter" && kind !== "linear") {
      const unknown: Value = { kind: "unknown", type };
      const first = kind === "firstprivate" ? this.#before! : (this.#identity(type) ?? unknown);
      cursor.store(
        slot,
        cursor.call({ kind: "initial", copy }, [first, this.#before ?? unknown], { type, captures: true }),
      );
    }
    return [];
  }

  /** Sets a linear variable from the iteration number. */
  enterIteration(cursor: Cursor, number: Value): void {
    const type = this.#type;
    if (this.copy.kind !== "linear" || type === undefined) return;
    const declared = typeOf(this.request);
    const { step } = this.request;
    const count = step === undefined ? cursor.int(1, 64) : this.extent.operands.get(step.index)!.operands[3]!;
    const stride = cursor.int(declared?.kind === "pointer" ? (declared.pointee.bytes ?? 1) : 1, 64);
    const scaled = cursor.add({ op: "mul", operands: [count, stride] }, count.type, "", Flag.nsw);
    const moved = cursor.add({ op: "mul", operands: [number, scaled] }, count.type, "", Flag.nsw);
    const byte = {
      kind: "index",
      stride: 1n,
      length: undefined,
      element: this.frame.program.layout.int(8),
    } as const;
    const start =
      type.kind === "pointer"
        ? cursor.add(
            { op: "getelementptr", operands: [this.#before!, moved], steps: [byte] },
            type,
            "",
            Flag.inbounds | Flag.nusw,
          )
        : cursor.resize(
            cursor.add(
              { op: "add", operands: [cursor.resize(this.#before!, count.type), moved] },
              count.type,
              "",
              Flag.nsw,
            ),
            type,
          );
    cursor.store(this.copy.slot, start);
    this.#linear = [start, scaled];
  }

  leaveIteration(cursor: Cursor): void {
    const { copy } = this;
    if (this.#type !== undefined && copy.last === "always" && copy.kind !== "counter")
      cursor.call({ kind: "step", copy }, [cursor.load(copy.slot, this.#type), ...(this.#linear ?? [])]);
    else if (this.#type !== undefined && copy.kind === "firstprivate" && copy.written !== undefined)
      cursor.call({ kind: "left", copy }, [cursor.load(copy.slot, this.#type)]);
  }

  end(cursor: Cursor): void {
    const { copy } = this;
    if (this.#type !== undefined && copy.kind === "reduction" && !this.#isSection)
      cursor.call({ kind: "final", copy }, [cursor.load(copy.slot, this.#type)]);
    cursor.lifetime("end", copy.slot);
  }

  /** Updates the original, for a reduction or a last value. Returns the accesses to it. */
  writeBack(cursor: Cursor): Instruction[] {
    const { copy } = this;
    const type = this.#type;
    if (this.#isSection) return [cursor.touch(this.#before!, "write")];
    if (type === undefined) {
      const isPart = (this.request.operand?.subscripts ?? 0) > 0;
      return [
        isPart
          ? cursor.touch(this.#original, "write")
          : cursor.copyBytes(this.#original, undefined, this.#bytes(cursor)),
      ];
    }
    if (copy.kind !== "reduction")
      return [cursor.store(this.#original, cursor.call({ kind: "opaque" }, [], { type }))];
    const old = cursor.load(this.#original, type);
    return [old, cursor.store(this.#original, this.#combine(cursor, old))];
  }

  /** The original's value with an unknown one folded in, as a reduction around this one would see it. */
  #combine(cursor: Cursor, old: Value): Value {
    const { operator = "", isUnsigned } = this.copy;
    const { type } = old;
    const operands: [Value, Value] = [old, cursor.call({ kind: "opaque" }, [], { type })];
    const op = COMBINERS[`${type.kind} ${operator}`];
    if (op !== undefined) return cursor.add({ op, operands }, type);
    if (operator !== "min" && operator !== "max") return cursor.call({ kind: "opaque" }, [old], { type });
    const name = type.kind === "float" ? `${operator}num` : `${isUnsigned ? "u" : "s"}${operator}`;
    return cursor.call(undefined, operands, { name: `llvm.${name}`, type });
  }

  #bytes(cursor: Cursor): Value {
    const { bytes } = this.request;
    return typeof bytes === "bigint" ? cursor.int(bytes || UNBOUNDED, 64) : bytes;
  }

  #identity(type: Type): Value | undefined {
    const { operator, isUnsigned } = this.copy;
    if (type.kind !== "int" || operator === undefined) return undefined;
    const least = isUnsigned ? 0n : 1n << BigInt(type.bits - 1);
    const value = operator === "max" ? least : operator === "min" ? least - 1n : INTEGER_IDENTITIES[operator];
    return value === undefined ? undefined : intConstant(type, value);
  }
}
