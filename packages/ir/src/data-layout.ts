import type {
  EmptyType,
  FloatType,
  FunctionType,
  IntType,
  PointerType,
  SequenceType,
  StructType,
  Target,
  Type,
} from "./model/types";

const floatBits = { half: 16, bfloat: 16, float: 32, double: 64, x86_fp80: 80, fp128: 128, ppc_fp128: 128 };

/** LLVM's names for floating-point types. */
export type FloatName = "half" | "bfloat" | "float" | "double" | "x86_fp80" | "fp128" | "ppc_fp128";

const MAX_POINTER_BITS = 1024;
const defaultLayout = "p:64:64-i1:8-i8:8-i16:16-i32:32-i64:32-f16:16-f32:32-f64:64-f128:128-v64:64-v128:128";

/** What a triple implies for a module that states no layout. */
function impliedLayout(triple: string): string {
  if (/^i[3-6]86/.test(triple)) return "p:32:32-f64:32-f80:32";
  if (/^(x86_64|aarch64|arm64|powerpc64|riscv64|wasm64)/.test(triple)) return "i64:64-i128:128";
  return /^(arm|thumb|riscv32|wasm32)/.test(triple) ? "p:32:32-i64:64" : "";
}

function alignUp(offset: bigint, align: number): bigint {
  const step = BigInt(align);
  return ((offset + step - 1n) / step) * step;
}

function scalarLayout(bits: number, align: number, text: string) {
  const storeSize = BigInt(Math.ceil(bits / 8));
  return { size: alignUp(storeSize, align), storeSize, align, sized: true, text };
}

function unsized(text: string) {
  return { size: 0n, storeSize: 0n, align: 1, sized: false, text };
}

function naturalAlign(bits: number): number {
  return 2 ** Math.ceil(Math.log2(Math.max(1, Math.ceil(bits / 8))));
}

/** Makes the types of one module, laid out by an LLVM data layout string. Equal types are one object. */
export class DataLayout {
  readonly target: Target;
  readonly void: EmptyType = { kind: "void", ...unsized("void") };
  /** ABI alignments in bytes, by specification: `i64`, `f80`, `v128`, `a`. */
  private readonly aligns = new Map<string, number>();
  private readonly pointerSpecs = new Map<number, { bits: number; align: number; indexBits: number }>();
  private readonly ints: IntType[] = [];
  private readonly pointers: PointerType[] = [];
  private readonly interned = new Map<string, Type>();

  constructor(spec = "", triple = "") {
    const parts = `${defaultLayout}-${spec || impliedLayout(triple)}`.split("-");
    for (const part of parts) {
      const [head = "", ...rest] = part.split(":");
      const [first = 0, second = 0, , fourth] = rest.map((field) => Number.parseInt(field, 10) || 0);
      if (/^p[a-z]*\d*$/.test(head) && first > 0 && Math.max(first, fourth ?? 0) <= MAX_POINTER_BITS) {
        const pointer = { bits: first, align: naturalAlign(second), indexBits: fourth || first };
        this.pointerSpecs.set(Number(head.replace(/\D/g, "")), pointer);
      } else if (/^[ifva]\d*$/.test(head)) {
        this.aligns.set(head[0] === "a" ? "a" : head, naturalAlign(first));
      }
    }
    const littleEndian = !parts.includes("E");
    this.target = { triple, dataLayout: spec, pointerBits: this.pointer().bits, littleEndian };
  }

  /** An integer takes the alignment of the narrowest listed type that holds it, else of the widest. */
  int(bits: number): IntType {
    const known = this.ints[bits];
    if (known) return known;
    const widths = [...this.aligns.keys()].filter((key) => key[0] === "i").map((key) => Number(key.slice(1)));
    const width = Math.min(...widths.filter((listed) => listed >= bits), Math.max(...widths));
    const type: IntType = {
      kind: "int",
      bits,
      ...scalarLayout(bits, this.aligns.get(`i${width}`) ?? 1, `i${bits}`),
    };
    this.ints[bits] = type;
    return type;
  }

  float(name: FloatName): FloatType {
    return this.intern<FloatType>(name, () => {
      const bits = floatBits[name];
      return {
        kind: "float",
        bits,
        ...scalarLayout(bits, this.aligns.get(`f${bits}`) ?? naturalAlign(bits), name),
      };
    });
  }

  pointer(addressSpace = 0): PointerType {
    const known = this.pointers[addressSpace];
    if (known) return known;
    const { bits, align, indexBits } = this.pointerSpecs.get(addressSpace) ?? this.pointerSpecs.get(0)!;
    const text = addressSpace === 0 ? "ptr" : `ptr addrspace(${addressSpace})`;
    const type: PointerType = {
      kind: "pointer",
      bits,
      indexBits,
      addressSpace,
      ...scalarLayout(bits, align, text),
    };
    this.pointers[addressSpace] = type;
    return type;
  }

  array(element: Type, count: bigint | number): SequenceType {
    const text = `[${count} x ${element.text}]`;
    return this.intern<SequenceType>(text, () => {
      const length = BigInt(count);
      const size = element.size * length;
      return {
        kind: "array",
        element,
        length,
        size,
        storeSize: size,
        align: element.align,
        sized: element.sized,
        text,
      };
    });
  }

  /** The elements of a vector are packed bit to bit. */
  vector(element: Type, count: bigint | number, scalable = false): SequenceType {
    const text = `<${scalable ? "vscale x " : ""}${count} x ${element.text}>`;
    return this.intern<SequenceType>(text, () => {
      const bits = "bits" in element ? element.bits * Number(count) : 0;
      const align = this.aligns.get(`v${bits}`) ?? naturalAlign(bits);
      const layout = scalable ? unsized(text) : scalarLayout(bits, align, text);
      return { kind: "vector", element, length: BigInt(count), ...layout };
    });
  }

  struct(fields: readonly Type[], options: { packed?: boolean; name?: string } = {}): StructType {
    const { packed = false, name } = options;
    const literal = fields.length === 0 ? "{}" : `{ ${fields.map((field) => field.text).join(", ")} }`;
    const text = name === undefined ? (packed ? `<${literal}>` : literal) : `%${name}`;
    return this.intern<StructType>(text, () => {
      let end = 0n;
      let fieldAlign = 1;
      const offsets = fields.map((field) => {
        const offset = packed ? end : alignUp(end, field.align);
        if (!packed) fieldAlign = Math.max(fieldAlign, field.align);
        end = offset + field.size;
        return offset;
      });
      const align = packed ? 1 : Math.max(fieldAlign, this.aligns.get("a") ?? 1);
      const sized = fields.every((field) => field.sized);
      const size = sized ? alignUp(end, align) : 0n;
      return { kind: "struct", name, fields, offsets, size, storeSize: size, align, sized, text };
    });
  }

  function(result: Type, parameters: readonly Type[], variadic = false): FunctionType {
    const list = [...parameters.map((parameter) => parameter.text), ...(variadic ? ["..."] : [])];
    const text = `${result.text} (${list.join(", ")})`;
    return this.intern<FunctionType>(text, () => ({
      kind: "function",
      result,
      parameters,
      variadic,
      ...unsized(text),
    }));
  }

  /** A type without a layout: `label`, `token`, `metadata`, an opaque struct. */
  other(text: string): EmptyType {
    return this.intern<EmptyType>(text, () => ({ kind: "other", ...unsized(text) }));
  }

  private intern<Made extends Type>(text: string, make: () => Made): Made {
    let type = this.interned.get(text);
    if (!type) {
      type = make();
      this.interned.set(text, type);
    }
    return type as Made;
  }
}
