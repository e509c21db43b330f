import { type Access, type CallEffect, isFree, type ThreadState, threadStateOf } from "@x/effects";
import {
  calleeName,
  declaredEffect,
  endsProcess,
  failsToAllocate,
  isErrno,
  isMessage,
  libraryEffect,
  libraryName,
  plainAccess,
  UNBOUNDED,
} from "@x/effects/internal";
import {
  type Block,
  type Call,
  calledFunction,
  type Instruction,
  type InstructionOf,
  intrinsicName,
  isCall,
  storedBefore,
  terminator,
  type Value,
} from "@x/ir";
import {
  type Atom,
  add,
  atomsOf,
  constantSum,
  exactly,
  isExact,
  keyOf,
  type Result,
  toPolynomial,
  toSum,
  variableOf,
} from "../sums";
import { merge, type Section, type Touch } from "../touches";
import { fixedWork, GUESSED, repeatedWork, totalWork } from "../work";
import { registersDestructor, sortedBy } from "./callbacks";
import type { FunctionContext } from "./context";
import { Frequencies } from "./frequencies";
import { isInputOrOutput } from "./library";
import { Parameters, tagNameOf } from "./parameters";
import { sweptLength } from "./sweeps";
import { isSeenToEnd } from "./termination";
import type { Behaviour, OwnArgument, OwnCall, Stray } from "./types";

/** What a function does by itself. The messages on a path that ends the process don't count, and nor does unwinding. */
export function ownEffectsOf(context: FunctionContext): Behaviour["effects"] {
  const { prepared, doomed } = context;
  const blocks = blocksWithoutUnwinding(prepared.body.blocks[0]!);
  const instructions = blocks.flatMap(({ instructions }) =>
    instructions.filter(
      (each) => !doomed.has(each.block) || each.op === "store" || (isCall(each) && !isMessage(each)),
    ),
  );
  for (const instruction of instructions) {
    const fault = faultOf(instruction, context);
    if (fault !== undefined) return { fault };
  }
  const collector = new Collector(context);
  for (const instruction of instructions) collector.add(instruction);
  const reached = new Set(blocks);
  const loops = prepared.loops.loops.filter(({ header }) => reached.has(header));
  const parameters = prepared.body.function.arguments;
  const { touches, strays, calls, libraryNames, threadState, flags, frequencies, frameBytes } = collector;
  return {
    touches: merge(touches),
    result: collector.resultOf(blocks),
    strays: [...strays.values()],
    copies: parameters.flatMap(({ id, attributes: { byval } }) =>
      byval === undefined ? [] : [[id, Number(byval)] as const],
    ),
    ...(prepared.body.function.module.language.rules.hasDescriptors && {
      exclusive: parameters.flatMap(({ id, attributes }) => (attributes.noalias ? id : [])),
    }),
    calls,
    libraryNames: [...libraryNames],
    ...flags,
    ends:
      prepared.loops.irreducible.length === 0 &&
      loops.every((loop) => isSeenToEnd(loop, prepared, context.evolution)),
    work: blocks
      .filter((block) => !doomed.has(block))
      .map((block) => repeatedWork(frequencies.of(block), fixedWork(block.instructions.length)))
      .reduce(totalWork, fixedWork(0)),
    threadState: [...threadState],
    frameBytes,
  };
}

/** A callee that can unwind has unknown effects, so what would follow that needs no summary. */
function blocksWithoutUnwinding(entry: Block): Block[] {
  const reached = new Set([entry]);
  for (const block of reached)
    for (const next of block.successors.slice(0, terminator(block).op === "invoke" ? 1 : undefined))
      reached.add(next);
  return [...reached];
}

/** What rules out a summary, whatever the rest of the program is. */
function faultOf(instruction: Instruction, { effects }: FunctionContext): string | undefined {
  if (instruction.operands.some(isErrno)) return "uses errno";
  if (isCall(instruction)) {
    if (instruction.operands[0].kind === "unknown") return "has inline assembly";
    if (registersDestructor(instruction)) return "constructs a static variable";
    if (isInputOrOutput(libraryName(instruction) ?? "")) return `calls ${calleeName(instruction)}`;
    const callee = calledFunction(instruction);
    const isOpaque = !endsProcess(instruction) && !instruction.attributes.flags.has("willreturn");
    const statement = isOpaque ? callee?.module.language.names.describeCall(callee.name) : undefined;
    if (statement !== undefined) return statement;
    if (intrinsicName(instruction) === undefined || endsProcess(instruction)) return undefined;
  }
  const { obstacle, returns } = effects.effectOf(instruction);
  if (obstacle?.kind === "volatile") return "has a volatile or atomic access";
  return obstacle || !returns ? "has an instruction with unknown effects" : undefined;
}

class Collector {
  readonly touches: Touch[] = [];
  readonly strays = new Map<string, Stray>();
  readonly calls: OwnCall[] = [];
  readonly libraryNames = new Set<string>();
  readonly threadState = new Set<ThreadState>();
  readonly flags = { readsAnything: false, setsErrno: false, allocates: false, mayExit: false };
  readonly frequencies: Frequencies;
  frameBytes = 0;
  readonly #parameters: Parameters;

  constructor(private readonly context: FunctionContext) {
    this.#parameters = new Parameters(context);
    this.frequencies = new Frequencies(context.flow.control, this.#parameters.extents);
  }

  add(instruction: Instruction): void {
    const { flags, context } = this;
    for (const state of threadStateOf(instruction)) this.threadState.add(state);
    if (instruction.op === "alloca" && instruction.operands[0].kind === "int")
      this.frameBytes += Number(instruction.allocated.size * instruction.operands[0].value);
    if (!isCall(instruction)) this.#addEffect(context.effects.effectOf(instruction));
    else if (endsProcess(instruction)) flags.mayExit = true;
    else if (intrinsicName(instruction) !== undefined) this.#addEffect(context.effects.effectOf(instruction));
    else if (libraryEffect(instruction)) {
      this.libraryNames.add(libraryName(instruction)!);
      this.#addEffect(libraryEffect(instruction)!);
    } else if (!failsToAllocate(instruction)) this.#addCall(instruction);
  }

  /** Call it once all is added. If nothing is written, each load has seen memory as it is on entry. */
  resultOf(blocks: readonly Block[]): Result | undefined {
    const [exit, ...others] = blocks.map(terminator).filter(({ op }) => op === "ret");
    const value = exit?.operands[0];
    const accesses = [...this.touches, ...this.strays.values()];
    const onlyReads =
      this.calls.length + this.libraryNames.size === 0 && accesses.every(({ kind }) => kind === "read");
    const hasCopies = this.context.prepared.body.function.arguments.some(
      ({ attributes }) => attributes.byval !== undefined,
    );
    if (value === undefined || others.length > 0 || !onlyReads) return undefined;
    if (value.type.kind === "int") {
      const bounds =
        value.type.bits < 8 ? undefined : this.#parameters.boundsOf(value, "signed", exit!.block);
      return bounds && isExact(bounds) ? { value: bounds.low } : undefined;
    }
    if (value.type.kind !== "pointer" || hasCopies) return undefined;
    const { bases, offset } = this.#parameters.locate(value, exit!.block);
    return offset && isExact(offset) ? { base: bases[0], value: offset.low } : undefined;
  }

  #addEffect(effect: CallEffect): void {
    const { flags } = this;
    flags.readsAnything ||= effect.readsAnything;
    flags.setsErrno ||= effect.setsErrno === true;
    flags.allocates ||= effect.allocates === true;
    for (const access of effect.accesses) this.#addAccess(access);
  }

  #addAccess({ kind, pointer, size, certain, tag, instruction }: Access): void {
    const { block } = instruction;
    const { bases, offset, strays } = this.#parameters.locate(pointer, block);
    for (const stray of strays.map((each) => this.#strayOf(each)))
      this.strays.set(kind + stray.node, { kind, ...stray });
    if (bases.length === 0) return;
    const bytes =
      size.kind === "constant"
        ? exactly(constantSum(Number(size.bytes)))
        : size.kind === "value"
          ? this.#parameters.boundsOf(size.bytes, "unsigned", block)
          : undefined;
    const end = offset && bytes && add(offset.high, bytes.high);
    const section = offset && end && { start: offset.low, end };
    // The struct around a pointer tells the header of a container from its elements.
    const name = tagNameOf(tag, instruction.type.kind === "pointer");
    const isSwept =
      section !== undefined &&
      certain &&
      isExact(bytes!) &&
      (kind === "write" || atomsOf(section.end).some(this.#isFullWidthCount)) &&
      sweptLength(
        pointer,
        toPolynomial(bytes!.low),
        block,
        this.context.flow.control,
        this.#parameters.extents,
      )?.equals(toPolynomial(section.end).minus(toPolynomial(section.start)));
    const touch = {
      kind,
      section: isSwept ? this.#withSignedCounts(section) : section,
      tag: name,
      isCertain: isSwept || undefined,
    };
    for (const base of bases) this.touches.push({ ...touch, base });
  }

  readonly #isFullWidthCount = (atom: Atom): boolean => {
    if (!("isUnsigned" in atom)) return false;
    const { arguments: parameters, module } = this.context.prepared.body.function;
    const bytes =
      atom.kind === "argument"
        ? Number(parameters[atom.index]!.type.size)
        : atom.kind === "load"
          ? atom.bytes
          : atom.bits / 8;
    return 8 * bytes === module.target.pointerBits;
  };

  /** No object spans half the address space, so a `size_t` that is the length of a swept section is not negative. */
  #withSignedCounts(section: Section): Section {
    const [[, count, ...others] = [], ...rest] =
      toSum(toPolynomial(section.end).minus(toPolynomial(section.start))) ?? [];
    if (count === undefined || others.length + rest.length > 0 || !this.#isFullWidthCount(count))
      return section;
    const { isUnsigned: _, ...signed } = count as Atom & { isUnsigned?: true };
    const [start, end] = [section.start, section.end].map((sum) =>
      toSum(toPolynomial(sum).substitute((name) => (name === keyOf(count) ? variableOf(signed) : undefined))),
    );
    return start && end ? { start, end } : section;
  }

  #strayOf(pointer: Value): Omit<Stray, "kind"> {
    const { flow } = this.context;
    return {
      node: flow.references.nodeOf(pointer),
      call: isCall(pointer) ? flow.callIndexOf(pointer) : undefined,
    };
  }

  #addCall(call: InstructionOf<Call>): void {
    const { control } = this.context.flow;
    const array = sortedBy(call);
    if (array) {
      this.libraryNames.add("qsort");
      for (const kind of ["read", "write"] as const)
        this.#addAccess(plainAccess(call, kind, array, UNBOUNDED, false));
      const element = { ...this.#argumentOf(array, call.block)!, offset: undefined };
      const index = this.context.flow.callIndexOf(call)!;
      this.calls.push({ call: index, arguments: [element, element], times: GUESSED, isCertain: false });
      return;
    }
    const declared = declaredEffect(call);
    const onlyReads =
      declared?.returns && !declared.setsErrno && declared.accesses.every(({ kind }) => kind === "read");
    this.calls.push({
      call: this.context.flow.callIndexOf(call)!,
      arguments: call.operands.slice(1).map((value) => this.#withContents(value, call)),
      times: this.frequencies.of(call.block),
      isCertain: control.isOnce(call.block) && control.isCertain(call.block),
      declared: onlyReads ? (isFree(declared) ? "free" : "reads") : undefined,
    });
  }

  #withContents(value: Value, call: InstructionOf<Call>): OwnArgument {
    const argument = this.#argumentOf(value, call.block);
    const contents = storedBefore(call, value).flatMap(({ offset, value: stored }) => {
      const own = stored.kind === "undef" ? null : this.#argumentOf(stored, call.block);
      return own === null ? [] : { offset, bytes: Number(stored.type.storeSize), value: own };
    });
    return argument?.kind === "pointer" && contents.length > 0 ? { ...argument, contents } : argument;
  }

  #argumentOf(value: Value, at: Block): OwnArgument {
    const parameters = this.#parameters;
    if (value.type.kind === "int") {
      const signed = parameters.boundsOf(value, "signed", at);
      return { kind: "integer", signed, unsigned: signed && parameters.boundsOf(value, "unsigned", at) };
    }
    if (value.type.kind !== "pointer") return null;
    const { bases, offset, strays } = parameters.locate(value, at);
    return { kind: "pointer", bases, offset, strays: strays.map((stray) => this.#strayOf(stray)) };
  }
}
