import { findLoops, type Loop } from "../flow/loops";
import type { WrappedRange } from "../model/attributes";
import type { Call, Load, Store } from "../model/operations";
import type { IntType } from "../model/types";
import type { Block, Body, Constant, Instruction, InstructionOf, IrFunction, Value } from "../model/values";
import { intrinsicName } from "../queries";
import { findBuiltin } from "./builtins";
import { type Allocation, type Datum, POISON, type Pointer, undefinedBehaviour, unsupported } from "./data";
import type { Machine } from "./machine";
import { computation } from "./operations";
import { contradictsDeclaration } from "./type-tags";

/** What an instruction needs from the call that runs it. */
export interface Context {
  readonly machine: Machine;
  readonly registers: Datum[];
  /** The objects that die when the call returns. */
  readonly locals: Allocation[];
  call(callee: IrFunction, args: readonly Datum[]): Datum | undefined;
}

/** An instruction other than a phi or a jump, as a closure. */
export interface Step {
  readonly instruction: Instruction;
  readonly run: (context: Context) => Datum;
}

export interface CompiledBlock {
  readonly block: Block;
  readonly loop: Loop | undefined;
  /** Each phi, with the register that it copies for each predecessor. */
  readonly phis: readonly {
    readonly instruction: Instruction;
    readonly sources: ReadonlyMap<Block, number>;
  }[];
  readonly steps: readonly Step[];
  /** The register of the terminator's first operand. */
  readonly operand: number | undefined;
}

/** A body that is ready to run. Values live in the register of their id, and the constants come after them. */
export interface CompiledBody {
  readonly body: Body;
  readonly blocks: readonly CompiledBlock[];
  readonly constants: readonly Constant[];
}

export function compile(body: Body): CompiledBody {
  const constants: Constant[] = [];
  const slotOf = (value: Value) =>
    value.kind === "argument" || value.kind === "instruction"
      ? value.id
      : body.valueCount + constants.push(value) - 1;
  const loops = findLoops(body);
  const blocks = body.blocks.map((block): CompiledBlock => {
    const phis: CompiledBlock["phis"][number][] = [];
    const steps: Step[] = [];
    let operand: number | undefined;
    for (const instruction of block.instructions) {
      // An operand that is not modelled must stop only a run that reaches it.
      if (instruction.op !== "phi" && instruction.operands.some(({ kind }) => kind === "unknown")) {
        steps.push({ instruction, run: () => unsupported(`an operand of ${instruction.op}`) });
        continue;
      }
      const slots = instruction.operands.map(slotOf);
      if (instruction.op === "phi") {
        phis.push({
          instruction,
          sources: new Map(instruction.incoming.map((from, k) => [from, slots[k]!])),
        });
      } else if (/^(br|switch|ret)$/.test(instruction.op)) operand = slots[0];
      else steps.push({ instruction, run: meaning(instruction, slots) });
    }
    return { block, loop: loops.loopOf(block), phis, steps, operand };
  });
  return { body, blocks, constants };
}

function meaning(instruction: Instruction, slots: readonly number[]): Step["run"] {
  switch (instruction.op) {
    case "alloca":
      return ({ machine, registers, locals }) => {
        const count = registers[slots[0]!];
        if (typeof count !== "bigint") undefinedBehaviour("the size is poison");
        const size =
          BigInt.asUintN((instruction.operands[0].type as IntType).bits, count) * instruction.allocated.size;
        const pointer = machine.memory.allocate("stack", instruction.name, instruction, size);
        locals.push(pointer.object);
        return pointer;
      };
    case "load":
    case "store":
      return memoryAccess(instruction, slots);
    case "call":
    case "invoke":
      return call(instruction, slots);
    case "unreachable":
    case "ret":
    case "br":
    case "switch":
    case "phi":
      return () => undefinedBehaviour("reached unreachable");
    default: {
      const compute = computation(instruction, slots);
      return (context) => compute(context.registers, context.machine.memory);
    }
  }
}

function memoryAccess(
  instruction: InstructionOf<Load> | InstructionOf<Store>,
  [address = 0, source = 0]: readonly number[],
): Step["run"] {
  const { align, tag } = instruction;
  const bytes = BigInt(instruction.bytes);
  const type = instruction.op === "load" ? instruction.type : instruction.operands[1].type;
  const kind = instruction.op === "load" ? "read" : "write";
  const range = instruction.op === "load" ? instruction.range : undefined;
  return ({ machine, registers }) => {
    const pointer = machine.access(kind, registers[address]!, bytes, align);
    const { origin, name } = pointer.object;
    if (
      tag &&
      origin?.kind === "global" &&
      contradictsDeclaration(origin.valueType, pointer.offset, type, tag)
    ) {
      undefinedBehaviour(`${name} is not declared as ${tag.access.name}`);
    }
    if (kind === "write") {
      machine.memory.store(pointer, type, registers[source]!, tag);
      return POISON;
    }
    const datum = machine.memory.load(pointer, type, tag);
    return range && !range.some((interval) => isInRange(datum, interval)) ? POISON : datum;
  };
}

export function isInRange(datum: Datum, { low, high }: WrappedRange): boolean {
  if (typeof datum !== "bigint") return true;
  return low < high ? low <= datum && datum < high : low <= datum || datum < high;
}

function call(instruction: InstructionOf<Call>, [target = 0, ...slots]: readonly number[]): Step["run"] {
  const intrinsic = intrinsicName(instruction);
  const builtin = intrinsic === undefined ? undefined : findBuiltin(intrinsic);
  return (context) => {
    const { machine, registers } = context;
    const args = slots.map((slot) => registers[slot]!);
    if (builtin) return builtin(args, instruction, machine);
    const pointer = registers[target] as Pointer | typeof POISON;
    const callee = pointer === POISON ? undefined : pointer.object.origin;
    if (callee?.kind !== "function")
      return pointer !== POISON && pointer.object.kind === "buffer"
        ? unsupported("a call into a buffer")
        : undefinedBehaviour("the callee is not a function");
    if (args.some((datum, k) => datum === POISON && instruction.argumentAttributes[k]?.noundef)) {
      undefinedBehaviour(`poison is passed to ${callee.name}`);
    }
    if (callee.defined && instruction.type.kind === "void" && machine.options.replaces?.(callee, args))
      return POISON;
    if (callee.defined) return context.call(callee, args) ?? POISON;
    return (
      findBuiltin(callee.name)?.(args, instruction, machine) ??
      machine.options.external?.(callee, args, machine.memory) ??
      unsupported(`a call of ${callee.name}`)
    );
  };
}
