// What the calls of flang's run-time library do, written out as the loads and stores that they make.
import { entryOf } from "@x/base";
import {
  type Block,
  type Call,
  calledFunction,
  declareFunction,
  type FunctionAttributes,
  type Instruction,
  type InstructionOf,
  type IrFunction,
  intConstant,
  isCall,
  type MemoryAccess,
  type Module,
  type Type,
  type Value,
} from "@x/ir";
import { type Descriptors, FIELD, offsetOf } from "./descriptors";
import { amend, type Editor, type Emitter } from "./editor";
import { slotAt } from "./pointers";

type CallSite = InstructionOf<Call>;

const oneOf = (names: string): RegExp =>
  new RegExp(
    `^_FortranA(Cpp)?(${names.trim().split(/\s+/).join("|")})(Integer|Unsigned|Real|Complex|Logical)?[\\d_]*[ik]?$`,
  );

/** Functions of numbers. A pointer that they take is the name of the source file. */
const ARITHMETIC = oneOf(`
  Mod Modulo FPow UPow [cz]q?pow Nint Ceiling Floor Exponent Fraction Nearest Scale Spacing RRSpacing SetExponent
  ErfcScaled IsFinite IsNaN Selected(Int|Real|Logical)Kind(Masked)?`);

/** They read descriptors, and no elements. */
const INQUIRIES = oneOf(
  "Size SizeDim LboundDim PointerIsAssociated PointerIsAssociatedWith SameTypeAs ExtendsTypeOf ClassIs",
);

/** They take strings by address, each with its length. */
const STRING_SEARCHES = /^_FortranA(CharacterCompareScalar|Index|Scan|Verify|LenTrim)1$/;

/** They read all the elements of their arguments, and return a number. */
const REDUCTIONS = oneOf("Sum Product Maxval Minval DotProduct Norm2 All Any Count IAll IAny IParity Parity");

/** They read all the elements of their other arguments, and allocate their first. */
const TRANSFORMATIONS = oneOf(`
  (Sum|Product|M(ax|in)(val|loc)|Norm2|All|Any|Count|IAll|IAny|IParity|Parity|Findloc)Dim M(ax|in)loc Findloc Trim Adjust[lr]
  Repeat Reshape Pack Unpack Spread (C|Eo)shift(Vector)? Transpose Transfer(Size)? Matmul(Transpose)?[A-CE-Z]\\w+ CopyInAssign`);

/** The steps of an `allocate` or a `deallocate` that has `stat=`, or whose object is a pointer. */
const ALLOCATION = /^_FortranA(Allocatable|Pointer)(SetBounds|Allocate|Deallocate)$/;

/** CFI_type_float and CFI_type_double. From CFI_type_struct on, elements may own storage or have procedures. */
const TYPE_CODES = { float: 27n, double: 28n, derived: 42n, other: -1n };

/** Those of a call that returns, and touches no more than this. */
export function attributesFor(argument: MemoryAccess, other: MemoryAccess = "none"): FunctionAttributes {
  return {
    memory: { argument, other, inaccessible: "none", errno: "none" },
    flags: new Set(["willreturn", "nounwind"]),
  };
}

const standIns = /* @__PURE__ */ new WeakMap<Module, Map<string, IrFunction>>();

/** A function that only the rewritten bodies call. */
function standIn(
  editor: Editor,
  name: string,
  result: Type,
  parameters: readonly Type[],
  attributes?: FunctionAttributes,
): IrFunction {
  const { module } = editor.body.function;
  if (!standIns.has(module)) standIns.set(module, new Map());
  const declare = () => declareFunction(module, name, module.layout.function(result, parameters), attributes);
  return entryOf(standIns.get(module)!, name, declare);
}

/** An array whose elements can be visited. */
interface Operand {
  readonly base: Value;
  readonly dimensions: readonly { readonly extent: Value; readonly stride: Value }[];
  readonly bytes: Value;
  /** Of an element that is a number. */
  readonly type: Type | undefined;
}

class Runtime {
  readonly editor: Editor;
  /** Loops change the blocks, so they are made when all fields have been looked up. */
  readonly #sweeps: { call: CallSite; operand: Operand; writes: boolean }[] = [];

  constructor(readonly descriptors: Descriptors) {
    this.editor = descriptors.editor;
  }

  expand(): void {
    const { editor } = this;
    const expanded: CallSite[] = [];
    for (const call of editor.instructions().filter(isCall)) {
      const name = calledFunction(call)?.name ?? "";
      if (name.startsWith("_FortranA") && this.#expand(call, name)) expanded.push(call);
    }
    if (expanded.length === 0) return;
    editor.commit();
    for (const { call, operand, writes } of this.#sweeps) this.#sweep(call, operand, writes);
    for (const call of expanded) this.#finish(call, calledFunction(call)!.name);
    editor.commit();
  }

  /** Whether the call is to be replaced. */
  #expand(call: CallSite, name: string): boolean {
    const [, first, second] = call.operands;
    if (ARITHMETIC.test(name) || INQUIRIES.test(name)) {
      const argumentAttributes = call.argumentAttributes.map((each) => ({ ...each, nocapture: true }));
      amend(call, { attributes: attributesFor(INQUIRIES.test(name) ? "read" : "none"), argumentAttributes });
      return false;
    }
    if (ALLOCATION.test(name)) return this.#allocate(call, name);
    if (name === "_FortranAIsContiguous") return this.#testContiguity(call);
    if (
      /^_FortranA(StopStatement(Text)?|ReportFatalUserError|Exit)$/.test(name) ||
      STRING_SEARCHES.test(name)
    )
      return true;
    if (REDUCTIONS.test(name))
      return call.type.kind !== "void" && this.#visit(call, call.operands.slice(1), undefined);
    if (TRANSFORMATIONS.test(name))
      return slotAt(first!) !== undefined && this.#visit(call, call.operands.slice(2), undefined);
    if (name === "_FortranACopyOutAssign")
      return this.#visit(call, [], first!.kind === "null" ? undefined : first);
    if (name !== "_FortranAAssign" && name !== "_FortranAAssignTemporary") return false;
    // An assignment to an allocatable may allocate it anew.
    const attribute = this.descriptors.field(first!, FIELD.attribute, this.editor.layout.int(8), call);
    return attribute.kind === "int" && attribute.value !== 2n && this.#visit(call, [second!], first);
  }

  /** Plans to read some arguments in full, and then to write one. False if one of them is not understood. */
  #visit(call: CallSite, read: readonly Value[], written: Value | undefined): boolean {
    const pointers = pointersAmong(read);
    const operands = [...pointers, ...(written ? [written] : [])].map((each) => this.#operandOf(each, call));
    if (operands.includes(undefined)) return false;
    this.#sweeps.push(
      ...operands.map((operand, k) => ({ call, operand: operand!, writes: k === pointers.length })),
    );
    return true;
  }

  #operandOf(descriptor: Value, call: CallSite): Operand | undefined {
    const { descriptors } = this;
    const { layout, i64 } = this.editor;
    const rank = descriptors.rankAt(descriptor);
    if (rank === undefined) return undefined;
    const code = descriptors.field(descriptor, FIELD.typeCode, layout.int(8), call);
    const declared = descriptors.symbolAt(descriptor)?.type ?? "type";
    if (
      code.kind === "int"
        ? code.value === TYPE_CODES.derived || code.value === TYPE_CODES.other
        : /^(type|class)/.test(declared)
    )
      return undefined;
    const field = (offset: bigint, type: Type = i64) => descriptors.field(descriptor, offset, type, call);
    const bytes = field(FIELD.elementBytes);
    const float = (["float", "double"] as const).find(
      (name) => code.kind === "int" && code.value === TYPE_CODES[name],
    );
    const isWord = bytes.kind === "int" && [1n, 2n, 4n, 8n].includes(bytes.value);
    return {
      base: field(FIELD.base, layout.pointer()),
      dimensions: Array.from({ length: rank }, (_, k) => ({
        extent: field(offsetOf("extent", k)),
        stride: field(offsetOf("stride", k)),
      })),
      bytes,
      type: float ? layout.float(float) : isWord ? layout.int(8 * Number(bytes.value)) : undefined,
    };
  }

  /** Replaces a step of `allocate` or `deallocate` for an intrinsic type, unless it may write a message. */
  #allocate(call: CallSite, name: string): boolean {
    const { editor, descriptors } = this;
    const [, descriptor, ...others] = call.operands as [Value, Value, ...Value[]];
    const rank = descriptors.rankAt(descriptor);
    const isIntrinsic = /^(integer|real|complex|logical)/.test(descriptors.symbolAt(descriptor)?.type ?? "");
    if (rank === undefined || !isIntrinsic || pointersAmong(others).length > 0) return false;
    const emitter = editor.before(call);
    const set = (offset: bigint, value: Value) => emitter.store(emitter.offset(descriptor, offset), value);
    const pointer = editor.layout.pointer();
    if (name.endsWith("SetBounds")) {
      const [dimension, lower, upper] = others as [Value, Value, Value];
      if (dimension.kind !== "int") return false;
      const extent = emitter.exact("add", emitter.exact("sub", upper, lower), 1n);
      const zero = intConstant(editor.i64, 0);
      const hasElements = emitter.emit(
        { op: "icmp", predicate: "sgt", operands: [extent, zero] },
        editor.layout.int(1),
      );
      set(offsetOf("lower", Number(dimension.value)), lower);
      set(
        offsetOf("extent", Number(dimension.value)),
        emitter.emit({ op: "select", operands: [hasElements, extent, zero] }, editor.i64),
      );
    } else if (name.endsWith("Deallocate")) {
      emitter.call(
        standIn(editor, "free", editor.layout.void, [pointer]),
        descriptors.field(descriptor, FIELD.base, pointer, call),
      );
      set(FIELD.base, { kind: "null", type: pointer });
    } else {
      set(
        FIELD.base,
        emitter.call(standIn(editor, "malloc", pointer, [editor.i64]), this.#unknown(emitter, editor.i64)),
      );
      let stride = descriptors.field(descriptor, FIELD.elementBytes, editor.i64, call);
      for (let k = 0; k < rank; k++) {
        set(offsetOf("stride", k), stride);
        stride = emitter.exact(
          "mul",
          stride,
          descriptors.field(descriptor, offsetOf("extent", k), editor.i64, call),
        );
      }
    }
    return true;
  }

  /** Whether the elements follow one another. It becomes a function of the bounds, which leaves the descriptor unused. */
  #testContiguity(call: CallSite): boolean {
    const operand = this.#operandOf(call.operands[1]!, call);
    if (operand === undefined) return false;
    const bounds = [operand.bytes, ...operand.dimensions.flatMap(({ extent, stride }) => [extent, stride])];
    const test = this.#declare(
      `contiguous.${bounds.length}`,
      call.type,
      bounds.map(({ type }) => type),
      attributesFor("none"),
    );
    this.editor.replace(call, this.editor.before(call).call(test, ...bounds));
    return false;
  }

  /** Puts before the call a nest of loops that reads or writes each element. */
  #sweep(call: CallSite, { base, dimensions, bytes, type }: Operand, writes: boolean): void {
    const { editor } = this;
    const zero = intConstant(editor.i64, 0);
    const start = call.block;
    const rest = editor.splitBefore(call);
    const nest = (from: Block, dimension: number, offset: Value): Block => {
      const emitter = editor.atEnd(from, call);
      if (dimension < 0) {
        const step = { kind: "index", stride: 1n, length: undefined, element: editor.layout.int(8) } as const;
        const address = emitter.emit(
          { op: "getelementptr", operands: [base, offset], steps: [step] },
          base.type,
        );
        this.#touch(emitter, address, bytes, type, writes);
        return from;
      }
      const { extent, stride } = dimensions[dimension]!;
      const header = editor.addBlock(`for.cond${editor.freshName()}`, from);
      const body = editor.addBlock(`for.body${editor.freshName()}`, header);
      const exit = editor.addBlock(`for.end${editor.freshName()}`, body);
      emitter.jump(header);
      const test = editor.atEnd(header, call);
      const index = test.emit(
        { op: "phi", operands: [zero], incoming: [from] },
        editor.i64,
      ) as Instruction & { op: "phi" };
      const goesOn = test.emit(
        { op: "icmp", predicate: "slt", operands: [index, extent] },
        editor.layout.int(1),
      );
      test.emit({ op: "br", operands: [goesOn], loop: undefined }, editor.layout.void);
      header.successors = [body, exit];
      const inside = editor.atEnd(body, call);
      const latch = editor.atEnd(
        nest(body, dimension - 1, inside.exact("add", inside.exact("mul", index, stride), offset)),
        call,
      );
      index.operands.push(latch.exact("add", index, 1n));
      index.incoming.push(latch.block);
      latch.jump(header);
      return exit;
    };
    editor.atEnd(nest(start, dimensions.length - 1, zero), call).jump(rest);
  }

  #touch(emitter: Emitter, address: Value, bytes: Value, type: Type | undefined, writes: boolean): void {
    const { layout, i64 } = this.editor;
    if (type !== undefined && writes) emitter.store(address, this.#unknown(emitter, type));
    else if (type !== undefined)
      emitter.call(
        this.#declare(`use.${type.text}`, layout.void, [type], attributesFor("none")),
        emitter.load(type, address),
      );
    else if (!writes) this.#readBytes(emitter, address, bytes);
    else {
      const fill = standIn(this.editor, "memset", address.type, [address.type, layout.int(32), i64]);
      emitter.call(fill, address, this.#unknown(emitter, layout.int(32)), bytes);
    }
  }

  #readBytes(emitter: Emitter, address: Value, bytes: Value): void {
    const compare = standIn(this.editor, "memcmp", this.editor.layout.int(32), [
      address.type,
      address.type,
      bytes.type,
    ]);
    emitter.call(compare, address, address, bytes);
  }

  /** Replaces a call whose accesses have been written out. */
  #finish(call: CallSite, name: string): void {
    const { editor } = this;
    const { layout, i64 } = editor;
    const emitter = editor.before(call);
    const [, ...args] = call.operands;
    if (STRING_SEARCHES.test(name)) {
      const lengths = args.filter(({ type }) => type === i64);
      for (const [k, text] of args.filter(({ type }) => type.kind === "pointer").entries())
        this.#readBytes(emitter, text, lengths[k]!);
    } else if (/Stop|Fatal|Exit/.test(name)) {
      const isError = /Fatal/.test(name) || (/Stop/.test(name) && isTrue(args.at(-2)!));
      const status = isError || /Text/.test(name) ? intConstant(layout.int(32), Number(isError)) : args[0]!;
      emitter.call(this.#stop(), status);
    } else if (TRANSFORMATIONS.test(name)) {
      const allocate = standIn(this.editor, "malloc", layout.pointer(), [i64]);
      const set = (offset: bigint, value: Value) => emitter.store(emitter.offset(args[0]!, offset), value);
      set(FIELD.base, emitter.call(allocate, this.#unknown(emitter, i64)));
      set(FIELD.elementBytes, this.#unknown(emitter, i64));
      for (
        let at = offsetOf("lower", 0);
        at < offsetOf("lower", this.descriptors.rankAt(args[0]!)!);
        at += 8n
      )
        set(at, this.#unknown(emitter, i64));
    }
    if (call.type.kind === "void") editor.remove(call);
    else editor.replace(call, this.#unknown(emitter, call.type));
  }

  /** A value about which nothing is known, and which may differ each time: it is read from a slot that is new. */
  #unknown(emitter: Emitter, type: Type): Value {
    const { layout } = this.editor;
    const read = this.#declare(`value.${type.text}`, type, [layout.pointer()], attributesFor("read"));
    const call = emitter.call(read, this.editor.temporary(layout.int(8), emitter.model)) as CallSite;
    amend(call, { argumentAttributes: [{ nocapture: true }] });
    return call;
  }

  #stop(): IrFunction {
    const { layout } = this.editor;
    const attributes = { ...attributesFor("none", "readwrite"), flags: new Set(["noreturn", "nounwind"]) };
    return standIn(this.editor, "exit", layout.void, [layout.int(32)], attributes);
  }

  #declare(
    name: string,
    result: Type,
    parameters: readonly Type[],
    attributes: FunctionAttributes,
  ): IrFunction {
    return standIn(this.editor, `_FortranA.${name}`, result, parameters, attributes);
  }
}

/** Gives a slot a use that has no effect, and that keeps it from being promoted. */
export function keepInMemory(slot: Instruction, editor: Editor): void {
  const { instructions } = slot.block;
  const keep = standIn(editor, "_FortranA.keep", editor.layout.void, [slot.type], attributesFor("none"));
  const call = editor.before(instructions[instructions.indexOf(slot) + 1]!).call(keep, slot) as CallSite;
  amend(call, { argumentAttributes: [{ nocapture: true }] });
}

/** False only if no call in the text of a body becomes a loop. */
export function mayExpandToLoops(text: string): boolean {
  return /@_FortranA(?!io|Program|Stop)/.test(text);
}

/** Without those that are absent, and without the name of the source file. */
function pointersAmong(values: readonly Value[]): Value[] {
  const isFileName = (value: Value): boolean => value.kind === "global" && value.name.startsWith("_QQcl");
  return values.filter(
    (value) => value.type.kind === "pointer" && value.kind !== "null" && !isFileName(value),
  );
}

function isTrue(value: Value): boolean {
  return value.kind === "int" && value.value !== 0n;
}

/** Replaces the calls whose effects are known. The others may do anything. */
export function expandRuntimeCalls(descriptors: Descriptors): void {
  new Runtime(descriptors).expand();
}
