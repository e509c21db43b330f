import {
  type Call,
  calledFunction,
  Flag,
  type Instruction,
  type InstructionOf,
  type IrFunction,
  intrinsicName,
  isCall,
  type Value,
} from "@x/ir";
import { isLocaleTable } from "./library";

/** What a pointer is based on. */
export interface MemoryObject {
  /**
   * - `local`: an `alloca`, or the callee's copy of a `byval` argument.
   * - `locale`: a table of the C library, such as the one behind `isalpha`. The program cannot write it.
   * - `allocation`: the result of a call such as `malloc`, or of a function that wraps one.
   * - `restrict`, `argument`: whatever a `noalias` argument, or another one, points to.
   * - `unknown`: a pointer that was loaded, returned or made from an integer. It can reach whatever has escaped.
   */
  readonly kind: "local" | "global" | "locale" | "allocation" | "restrict" | "argument" | "unknown";
  readonly value: Value;
  /** The size, where it is a constant that binds. */
  readonly bytes: bigint | undefined;
  /** Writing it is undefined behaviour. */
  readonly constant: boolean;
  /** For an address that is loaded from a descriptor, the objects that may hold the descriptor. */
  holders?(): readonly MemoryObject[];
}

/**
 * The operands whose objects `value` points into, or undefined if it starts a pointer's history.
 * Escape analysis follows the same edges forwards, which is what makes the two agree.
 */
export function pointerSources(value: Value): readonly Value[] | undefined {
  if (value.kind === "alias") return value.interposable ? undefined : [value.aliasee()];
  if ((value.kind !== "instruction" && value.kind !== "expression") || value.type.kind !== "pointer")
    return undefined;
  switch (value.op) {
    case "getelementptr":
    case "bitcast":
    case "addrspacecast":
    case "freeze":
      return value.operands[0].type.kind === "pointer" ? [value.operands[0]] : undefined;
    case "select":
      return value.operands.slice(1);
    case "phi":
      return value.operands;
    case "call":
      return TRANSPARENT.has(intrinsicName(value) ?? "") ? value.operands.slice(1, 2) : undefined;
    default:
      return undefined;
  }
}

const TRANSPARENT = new Set([
  "threadlocal.address",
  "ptrmask",
  "launder.invariant.group",
  "strip.invariant.group",
]);

/** The longest chain of offsets that is skipped before the general search takes over. */
const MAX_STEPS = 64;

/** Finds the objects behind the pointers of one function, and gives each one identity. */
export class Objects {
  readonly #roots = new Map<Value, MemoryObject>();
  readonly #found = new Map<Value, readonly MemoryObject[]>();
  readonly #nullIsValid: boolean;

  constructor(
    fn: IrFunction,
    readonly allocators: { returnsNew(call: InstructionOf<Call>): boolean },
  ) {
    this.#nullIsValid = fn.attributes.flags.has("null_pointer_is_valid");
  }

  of(pointer: Value): readonly MemoryObject[] {
    let objects = this.#found.get(pointer);
    if (objects) return objects;
    // Most pointers are a chain of offsets from a base that many share. Unreachable code may have a cycle of them.
    let base = pointer;
    for (let steps = 0; steps < MAX_STEPS && isInboundsStep(base); steps++) base = base.operands[0];
    objects = this.#found.get(base) ?? this.#search(base);
    this.#found.set(base, objects).set(pointer, objects);
    return objects;
  }

  #search(pointer: Value): readonly MemoryObject[] {
    const seen = new Set([pointer]);
    const roots: Value[] = [];
    let nullCanMove = this.#nullIsValid;
    for (const value of seen) {
      const sources = pointerSources(value);
      if (!sources) roots.push(value);
      else for (const source of sources) seen.add(source);
      if (
        "op" in value &&
        (value.op === "addrspacecast" || value.op === "getelementptr") &&
        !isInboundsStep(value)
      ) {
        nullCanMove = true;
      }
    }
    // No defined access goes through undef or null, unless `null + n` stands for an integer's conversion.
    const usable = roots.filter(({ kind, type }) =>
      kind === "null"
        ? nullCanMove || (type.kind === "pointer" && type.addressSpace !== 0)
        : kind !== "undef" && kind !== "poison",
    );
    return (usable.length > 0 ? usable : [pointer]).map((root) => this.#object(root));
  }

  #object(value: Value): MemoryObject {
    let object = this.#roots.get(value);
    if (!object) {
      object = { value, bytes: undefined, constant: false, ...describe(value, this.allocators) };
      if (value.kind === "instruction" && value.op === "load" && value.pointee)
        object.holders = () => this.of(value.operands[0]);
      this.#roots.set(value, object);
    }
    return object;
  }
}

function isInboundsStep(value: Value): value is Value & { operands: [Value] } {
  return "op" in value && value.op === "getelementptr" && (value.flags & Flag.inbounds) !== 0;
}

function describe(
  value: Value,
  allocators: Objects["allocators"],
): Pick<MemoryObject, "kind"> & Partial<MemoryObject> {
  switch (value.kind) {
    case "global": {
      const binds = value.defined && !value.interposable && value.valueType.sized;
      return { kind: "global", bytes: binds ? value.valueType.size : undefined, constant: value.constant };
    }
    case "function":
      return { kind: "global", constant: true };
    case "argument":
      if (value.attributes.byval !== undefined) return { kind: "local", bytes: value.attributes.byval };
      return {
        kind: value.attributes.noalias ? "restrict" : "argument",
        constant: value.attributes.isConstant === true,
      };
    case "instruction":
      if (value.op === "alloca") {
        const count = unsigned(value.operands[0]);
        const fixed = count !== undefined && value.allocated.sized;
        return { kind: "local", bytes: fixed ? count * value.allocated.size : undefined };
      }
      if (isCall(value) && allocators.returnsNew(value)) {
        return { kind: "allocation", bytes: allocatedBytes(value) };
      }
      return { kind: isLocaleTable(value) ? "locale" : "unknown" };
    default:
      return { kind: "unknown" };
  }
}

function unsigned(value: Value | undefined): bigint | undefined {
  return value?.kind === "int" ? BigInt.asUintN(value.type.bits, value.value) : undefined;
}

function allocatedBytes(call: Instruction & { op: "call" | "invoke" }): bigint | undefined {
  const callee = calledFunction(call);
  if (!callee || callee.defined) return undefined;
  const [first, second] = [unsigned(call.operands[1]), unsigned(call.operands[2])];
  if (callee.name === "calloc")
    return first === undefined || second === undefined ? undefined : first * second;
  return /^(malloc|_Zn[wa][jm])$/.test(callee.name) ? first : undefined;
}
