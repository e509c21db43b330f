import type { Argument, Block, Body, IrFunction, Value } from "../model/values";
import { FALSE } from "./arithmetic";
import { type CompiledBlock, type CompiledBody, type Context, compile, isInRange } from "./compile";
import {
  type Allocation,
  type Datum,
  POISON,
  type Pointer,
  Stop,
  undefinedBehaviour,
  unsupported,
} from "./data";
import type { Activation, Iteration, RunOptions, RunOutcome, TracedAccess } from "./events";
import { Machine } from "./machine";
import { NoAliasPromise } from "./restrict";

const MAX_CALL_DEPTH = 500;

/**
 * Runs IR by the rules of LLVM's language reference, and stops at undefined behaviour. It shares nothing with
 * the analyses but the loop forest, which only labels the trace. Keep one for many runs: it caches what it decodes.
 */
export class Interpreter {
  readonly #compiled = new Map<Body, CompiledBody>();

  /** Calls a function as it was written, or a prepared body of it. Integer arguments are cut to their width. */
  run(code: IrFunction | Body, args: readonly Datum[], options: RunOptions = {}): RunOutcome {
    const machine = new Machine(options);
    const compiled = (body: Body) => {
      if (!this.#compiled.has(body)) this.#compiled.set(body, compile(body));
      return this.#compiled.get(body)!;
    };
    try {
      const body = "blocks" in code ? code : (code.body() ?? unsupported(`a call of ${code.name}`));
      if (!body.function.module.target.littleEndian) unsupported("a big-endian target");
      const value = new Frame(machine, compiled(body), 0, compiled).run(args);
      return { kind: "returned", value, steps: machine.steps };
    } catch (error) {
      if (!(error instanceof Stop)) throw error;
      return { kind: error.kind, reason: error.message, instruction: machine.instruction };
    }
  }

  /** Runs as {@link Interpreter.run} does, and lists every access in order. */
  trace(
    code: IrFunction | Body,
    args: readonly Datum[],
    options: Omit<RunOptions, "access"> = {},
  ): RunOutcome & { readonly accesses: readonly TracedAccess[] } {
    const accesses: TracedAccess[] = [];
    return { ...this.run(code, args, { ...options, access: (access) => accesses.push(access) }), accesses };
  }
}

class Frame implements Activation, Context {
  readonly function: IrFunction;
  readonly registers: Datum[];
  readonly locals: Allocation[] = [];
  /** The caller's iteration. Those inside it belong to this call. */
  readonly #outer: Iteration | undefined;

  constructor(
    readonly machine: Machine,
    readonly code: CompiledBody,
    readonly depth: number,
    readonly compiled: (body: Body) => CompiledBody,
  ) {
    this.function = code.body.function;
    this.#outer = machine.iteration;
    this.registers = new Array<Datum>(code.body.valueCount);
    for (const constant of code.constants) this.registers.push(machine.constant(constant));
  }

  get iteration(): Iteration | undefined {
    return this.machine.iteration;
  }

  read(value: Value): Datum | undefined {
    return value.kind === "argument" || value.kind === "instruction"
      ? this.registers[value.id]
      : this.machine.constant(value);
  }

  call(callee: IrFunction, args: readonly Datum[]): Datum | undefined {
    if (this.depth === MAX_CALL_DEPTH)
      throw new Stop("out-of-steps", `reached the limit of ${MAX_CALL_DEPTH} nested calls`);
    return new Frame(this.machine, this.compiled(callee.body()!), this.depth + 1, this.compiled).run(args);
  }

  run(args: readonly Datum[]): Datum | undefined {
    const { promises } = this.machine;
    const before = promises.length;
    for (const argument of this.function.arguments) {
      this.registers[argument.id] = this.#receive(argument, args[argument.id] ?? POISON);
    }
    try {
      const result = this.#execute();
      if (result === POISON && this.function.resultAttributes.noundef)
        undefinedBehaviour("poison is returned");
      return result;
    } finally {
      for (const local of this.locals) local.alive = false;
      // A broken promise also spoils a run that was cut short.
      for (const promise of promises.splice(before)) promise.check();
    }
  }

  #receive(argument: Argument, given: Datum): Datum {
    const { machine } = this;
    const { name, type, attributes } = argument;
    let datum = type.kind === "int" && typeof given === "bigint" ? BigInt.asIntN(type.bits, given) : given;
    if (attributes.range && !isInRange(datum, attributes.range)) datum = POISON;
    if (datum === POISON) return attributes.noundef ? undefinedBehaviour(`${name} is poison`) : datum;
    if (attributes.byval !== undefined) {
      const copy = machine.memory.allocate("stack", name, argument, attributes.byval);
      const source = this.depth > 0 ? machine.access("read", datum, attributes.byval) : (datum as Pointer);
      machine.memory.copy(copy, source, attributes.byval);
      this.locals.push(copy.object);
      return copy;
    }
    if (!attributes.noalias) return datum;
    const promise = new NoAliasPromise(name, datum as Pointer);
    machine.promises.push(promise);
    return promise.pointer;
  }

  #execute(): Datum | undefined {
    const { machine, registers, code } = this;
    const { options } = machine;
    let current = code.blocks[0]!;
    for (;;) {
      const { block, steps, operand } = current;
      machine.spend(block.instructions.length);
      for (const { instruction, run } of steps) {
        machine.instruction = instruction;
        const datum = run(this);
        registers[instruction.id] = datum;
        if (options.value && instruction.type.kind !== "void") options.value(instruction, datum, this);
      }
      const last = block.instructions.at(-1)!;
      machine.instruction = last;
      const datum = operand === undefined ? undefined : registers[operand];
      if (last.op === "ret") return datum;
      if (datum === POISON) undefinedBehaviour("a branch depends on poison");
      const successor =
        last.op === "switch" ? last.cases.indexOf(datum as bigint) + 1 : datum === FALSE ? 1 : 0;
      current = code.blocks[block.successors[successor]!.id]!;
      this.#jump(block, current);
    }
  }

  #jump(from: Block, { block, loop, phis }: CompiledBlock): void {
    const { machine, registers } = this;
    const { options } = machine;
    options.jump?.(from, block, this);
    while (machine.iteration !== this.#outer && !machine.iteration!.run.loop.contains(block)) {
      options.exit?.(machine.iteration!, from, this);
      machine.iteration = machine.iteration!.run.outer;
    }
    if (loop?.header === block) {
      const outer = machine.iteration;
      if (outer && outer !== this.#outer && outer.run.loop === loop) {
        machine.iteration = { run: outer.run, index: outer.index + 1 };
      } else {
        const run = { loop, outer };
        options.enter?.(run, this);
        machine.iteration = { run, index: 0 };
      }
    }
    if (phis.length === 0) return;
    // Phis read together, before any of them writes.
    const incoming = phis.map(({ sources }) => registers[sources.get(from)!]!);
    for (const [k, { instruction }] of phis.entries()) registers[instruction.id] = incoming[k]!;
    if (options.value)
      for (const [k, { instruction }] of phis.entries()) options.value(instruction, incoming[k]!, this);
  }
}
