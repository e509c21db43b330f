import { libraryEffect, libraryName } from "@x/effects/internal";
import {
  type Call,
  calledFunction,
  type Instruction,
  type InstructionOf,
  intrinsicName,
  isCall,
  type Load,
  type Prepared,
  type Store,
  type Value,
} from "@x/ir";
import { callbackOf } from "./callbacks";
import { Control } from "./control";
import type { CallSite, Fill, Flow, Guard, Integer, IntegerSum, Node, Role } from "./flow";
import { Integers } from "./integers";
import { addLibraryCall } from "./library";
import { placesOf, References, rootOf, soleSource } from "./references";
import { areWrittenAlike, swapsIn } from "./swaps";
import { holdsPointers, nameOf } from "./symbols";

/** Turns a prepared body into its flow. */
export class FlowBuilder {
  readonly references: References;
  readonly integers: Integers;
  readonly control: Control;
  readonly integerList: Integer[] = [];
  readonly fills: Fill[] = [];
  /** Set before {@link FlowBuilder.build} for the stores that have one. */
  readonly roles = new Map<Instruction, Role>();
  readonly #calls: CallSite[] = [];
  readonly #callIndices = new Map<Instruction, number>();
  readonly #integerResults: number[] = [];
  readonly #sizes: [Node, IntegerSum][] = [];
  readonly #result: Node;

  constructor(readonly prepared: Prepared) {
    const parameters = prepared.body.function.arguments;
    const references = new References(parameters.length);
    this.references = references;
    this.control = new Control(prepared);
    this.#result = references.newNode();
    this.integers = new Integers(this.integerList, references, {
      isOnce: ({ block }) => this.control.isOnce(block),
      momentOf: (instruction) => this.control.momentOf(instruction),
      callIndexOf: (call) => this.callIndexOf(call),
    });
    for (const parameter of parameters) {
      const { id, attributes } = parameter;
      const node = attributes.byval === undefined ? id : references.newNode();
      references.bind(parameter, node);
      if (node === id) continue;
      references.add({ op: "object", node, storage: "stack", isOnce: true });
      references.add({ op: "move", to: [node, 0, 0], from: [id, 0, 0], bytes: Number(attributes.byval) });
    }
    this.#addCalls();
  }

  /** Undefined for an intrinsic that is understood. */
  callIndexOf(call: Instruction): number | undefined {
    return this.#callIndices.get(call);
  }

  isLibraryCall(call: Instruction): boolean {
    const index = this.callIndexOf(call);
    return index === undefined || this.#calls[index]!.isLibrary === true;
  }

  /** Adds the constraints of all instructions. */
  build(): void {
    for (const block of this.prepared.body.blocks) {
      for (const swap of swapsIn(block)) this.roles.set(swap, { kind: "swap" });
      for (const instruction of block.instructions) {
        for (const operand of instruction.operands) this.references.exposeIn(operand);
        this.#add(instruction);
      }
    }
  }

  finish(guards: readonly Guard[]): Flow {
    const { nodeCount, constraints } = this.references;
    return {
      nodeCount,
      constraints,
      calls: this.#calls,
      integers: this.integerList,
      fills: this.fills,
      guards,
      sizes: this.#sizes,
      result: this.#result,
      integerResults: this.#integerResults,
    };
  }

  #add(instruction: Instruction): void {
    const { references } = this;
    switch (instruction.op) {
      case "alloca": {
        const isOnce = this.control.isOnce(instruction.block) && !this.prepared.lifetimeLoop(instruction);
        references.add({ op: "object", node: references.nodeOf(instruction), storage: "stack", isOnce });
        break;
      }
      case "store":
        this.#addStore(instruction);
        break;
      case "ret":
        for (const value of instruction.operands) {
          references.copy(this.#result, value);
          const integer = this.integers.of(value);
          if (integer !== undefined) this.#integerResults.push(integer);
        }
        break;
      case "ptrtoint":
        if (!this.prepared.users(instruction).every(hidesAddress)) references.escape(instruction.operands[0]);
        break;
      case "call":
        this.#addSize(instruction);
        break;
      case "invoke":
      case "icmp":
        break;
      default:
        if (instruction.op === "opaque")
          for (const operand of instruction.operands) references.escape(operand);
        addDerivation(instruction, references);
        if (instruction.op === "load") addExposure(instruction, references);
    }
  }

  #addSize(call: InstructionOf<Call>): void {
    if (!/^[mc]alloc$/.test(libraryName(call) ?? "") || !this.control.isOnce(call.block)) return;
    const factors = call.operands.slice(1).map((factor) => this.integers.of(factor));
    if (factors.every((factor) => factor !== undefined))
      this.#sizes.push([this.references.nodeOf(call), [[1, ...factors]]]);
  }

  #addStore(store: InstructionOf<Store>): void {
    const [address, value] = store.operands;
    const at = this.references.of(address);
    if (at === undefined) return;
    const pointer = this.references.of(value);
    const isZero =
      value.kind === "null" || value.kind === "zero" || (value.kind === "int" && value.value === 0n);
    const role = this.roles.get(store) ?? this.#ownerRole(store);
    const isSetting = role?.kind === "swap" || (at[2] === 0 && this.control.isOnce(store.block));
    const timing = isSetting && {
      moment: this.control.momentOf(store),
      isCertain: this.control.isCertain(store.block),
    };
    const sumsInPlace = this.fills.some(({ kind, chainStart }) => kind === "increasing" && chainStart);
    const during = sumsInPlace ? this.control.momentOf(store) : undefined;
    for (const place of placesOf(at, value.type, store.tag)) {
      const stored = place.isPointer ? { pointer } : { integer: this.integers.of(value), ...timing, during };
      const isNull = isZero || (place.isPointer && pointer === undefined);
      this.references.add({ op: "store", place, ...stored, isZero: isNull || undefined, role });
    }
  }

  /** Whether a store is the only one of a call's result, and runs at most once for each such result. */
  #ownerRole(store: InstructionOf<Store>): Role | undefined {
    const { loops, users } = this.prepared;
    const source = store.operands[1].type.kind === "pointer" ? rootOf(store.operands[1]) : undefined;
    if (source === undefined || !isCall(source) || !this.control.isStructured) return undefined;
    const loop = loops.loopOf(store.block);
    if (loop !== undefined && !loop.contains(source.block)) return undefined;
    const derived = new Set<Instruction>([source]);
    for (const value of derived) {
      for (const user of users(value)) {
        if (soleSource(user) === value) derived.add(user);
        else if (user.op === "store" && user !== store && user.operands[1] === value) return undefined;
      }
    }
    if (libraryEffect(source)?.allocates) return { kind: "owner" };
    const call = this.callIndexOf(source);
    return call === undefined ? undefined : { kind: "owner", call };
  }

  /** All calls get their indices first, since the arguments of one may be the results of any other. */
  #addCalls(): void {
    const { references, control } = this;
    const calls: [InstructionOf<Call>, isLibrary: boolean][] = [];
    for (const block of this.prepared.body.blocks) {
      for (const call of block.instructions) {
        if (!isCall(call) || soleSource(call) !== undefined) continue;
        const isLibrary = addLibraryCall(
          call,
          references,
          control.isOnce(block) ? control.momentOf(call) : undefined,
        );
        if (isLibrary && intrinsicName(call) !== undefined) continue;
        this.#callIndices.set(call, calls.length);
        calls.push([call, isLibrary]);
      }
    }
    for (const [call, isLibrary] of calls) this.#calls.push(this.#describeCall(call, isLibrary));
  }

  #describeCall(call: InstructionOf<Call>, isLibrary: boolean): CallSite {
    const { references, control } = this;
    const { block, operands, type } = call;
    const callback = callbackOf(call, references, control.momentOf(call));
    if (callback) return callback;
    const values = operands.slice(1);
    const callee = calledFunction(call);
    if (callee) references.symbols.add(callee);
    const isLike = (value: Value) => (other: Value) =>
      other === value || (value.type.kind === "pointer" && areWrittenAlike(other, value));
    const twins = values.map((value, k) =>
      value.type.kind === "pointer" ? values.findIndex(isLike(value)) : k,
    );
    const start = control.momentOf(call);
    return {
      callee: callee ? nameOf(callee) : (references.of(operands[0])?.[0] ?? references.newNode()),
      signature: [type.text, ...values.map((value) => value.type.text)],
      pointers: values.map((value) => references.of(value) ?? null),
      integers: values.map((value) => (isLibrary ? null : (this.integers.of(value) ?? null))),
      result: holdsPointers(type) ? references.nodeOf(call) : undefined,
      isLibrary: isLibrary || undefined,
      twins: twins.some((first, k) => first !== k) ? twins : undefined,
      isOnce: control.isOnce(block),
      isCertain: control.isCertain(call.op === "invoke" ? block.successors[0]! : block),
      start,
      end: call.op === "call" ? start : control.momentAfter(block, block.successors[0]!),
    };
  }
}

/** Adds what a load, a choice or a conversion that gives pointers may give. */
export function addDerivation(instruction: Instruction, references: References): void {
  if (!holdsPointers(instruction.type) || soleSource(instruction) !== undefined) return;
  const node = references.nodeOf(instruction);
  switch (instruction.op) {
    case "load": {
      const at = references.of(instruction.operands[0]);
      for (const place of at ? placesOf(at, instruction.type, instruction.tag) : [])
        if (place.isPointer) references.add({ op: "load", node, place });
      break;
    }
    case "phi":
    case "select":
    case "freeze":
    case "extractvalue":
    case "insertvalue":
      for (const operand of instruction.operands) references.copy(node, operand);
      break;
    default:
      references.add({ op: "unknown", node });
      for (const operand of instruction.operands) references.escape(operand);
  }
}

function addExposure({ operands, type, tag }: InstructionOf<Load>, references: References): void {
  const at = references.of(operands[0]);
  for (const place of at ? placesOf(at, type, tag) : [])
    if (!place.isPointer) references.add({ op: "load", place });
}

/** Whether a use of an address as an integer gives too little of it to make a pointer from. */
function hidesAddress({ op, name, operands }: Instruction): boolean {
  const mask = op === "and" || op === "urem" ? operands[1] : undefined;
  // clang names a difference of pointers so, and it is only defined within one object.
  const isDistance =
    op === "sub" && name.startsWith("sub.ptr.sub") && operands.every((each) => each.kind === "instruction");
  return op === "icmp" || isDistance || (mask?.kind === "int" && mask.value >= 0n && mask.value <= 4096n);
}
