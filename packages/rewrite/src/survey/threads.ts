// Whether a loop behaves the same on other threads, each with its own state and a small stack.

import { Polynomial } from "@x/base";
import { atLeast } from "@x/domain";
import { type ThreadState, threadStateOf } from "@x/effects";
import { endsProcess, isMessage, libraryEffect } from "@x/effects/internal";
import {
  calledFunction,
  type GlobalVariable,
  type Instruction,
  type IrFunction,
  intrinsicName,
  isCall,
  type Loop,
  lifetimeMarker,
  type Prepared,
  type Value,
} from "@x/ir";
import { refuse } from "../refusal";
import type { Code, CodeWriter } from "./code";
import type { ProgramView } from "./program";

/** What a loop may put on a thread's stack, of which macOS gives 512 KB. */
export const MAX_STACK_BYTES: number = 256 * 1024;

/** What a loop needs in order to run on other threads. */
export interface ThreadNeeds {
  /** For the variables of its body, and its calls. */
  readonly stackBytes: number;
  /** That its variable-length arrays fit too. */
  readonly conditions: readonly Code[];
  /** How many thread-local variables its own text uses. */
  readonly threadLocals: number;
  /** The symbols of the functions in this file that it may run. */
  readonly callees: readonly string[];
  /** Whether it may run functions of the program's other files. */
  readonly callsOtherFiles: boolean;
}

const UNKNOWN_PROGRAM =
  "a file of the run could not be read, and may do what threads would disturb, such as `fork`";

const FLOAT_OPERATION = /^(f(add|sub|mul|div|rem|cmp|ptrunc|pext|pto[su]i)|[su]itofp)$/;

/**
 * Refuses a loop that uses state of its thread's own, where the program could tell.
 * @param copiesThreadLocals Whether the caller deals with the thread-locals that the loop's own text names.
 */
export function checkThreadState(loop: Loop, program: ProgramView, copiesThreadLocals = false): void {
  const isCopied = ({ block }: Instruction, state: ThreadState) =>
    copiesThreadLocals && state === "thread-local" && (block.inlinedFrom?.name.startsWith("_ZTW") ?? true);
  const instructions = loop.blocks.flatMap((block) => block.instructions);
  const isArray = (each: Instruction) => each.op === "alloca" && /^vla/.test(each.name);
  const used = new Set<ThreadState>([
    ...instructions.flatMap((each) =>
      isArray(each)
        ? []
        : threadStateOf(each).filter(
            (state) => !isCopied(each, state) || each.position?.inlinedAt !== undefined,
          ),
    ),
    ...instructions.flatMap((each) => program.callOf(each)?.threadState ?? []),
    ...(instructions.some((each) => mayUseFloats(each, program)) ? (["fenv"] as const) : []),
    "fork",
  ]);
  for (const state of used) {
    const reason = obstacleOf(state, program.observed.includes(state));
    const isUnknown = program.isComplete === false && program.observed.includes(state);
    if (reason !== undefined) refuse("region", isUnknown ? UNKNOWN_PROGRAM : reason);
  }
}

/**
 * Refuses a loop that would behave differently on other threads, or overflow their stacks.
 * @param functions Those of this file that it may run.
 * @param threadPrivate The symbols of variables that each thread has for itself, although the IR doesn't say so.
 */
export function surveyThreads(
  writer: CodeWriter,
  program: ProgramView,
  functions: readonly IrFunction[],
  threadPrivate: ReadonlySet<string> = new Set(),
): ThreadNeeds {
  const { loop, model } = writer.context;
  const { facts } = model.region;
  checkThreadState(loop, program, true);
  const instructions = loop.blocks.flatMap((block) => block.instructions);
  const calls = instructions.filter(isCall);
  const callees = calls.flatMap((call) => program.callOf(call) ?? []);
  const locals = new Set(
    instructions
      .flatMap((each) => [each, ...each.operands])
      .flatMap((value) => {
        const pointer = value.kind === "instruction" ? (lifetimeMarker(value)?.pointer ?? value) : value;
        return pointer.kind === "instruction" && pointer.op === "alloca" && facts.isFreshIn(pointer, loop)
          ? [pointer]
          : [];
      }),
  );
  let fixed = callees.reduce((most, { stackBytes = Infinity }) => Math.max(most, stackBytes), 0);
  let variable = Polynomial.of(0n);
  for (const { operands, allocated, block } of locals) {
    const bytes = model.region.domains.values.integer(operands[0], "signed", block).times(allocated.size);
    if (bytes.constant === undefined) variable = variable.plus(bytes);
    else fixed += Number(bytes.constant);
  }
  if (fixed > MAX_STACK_BYTES) refuse("region", tooMuchStack(fixed));

  const globals = [...new Set(instructions.flatMap(({ operands }) => operands.flatMap(globalsIn)))];
  const { module } = facts.prepared.body.function;
  const isUsed = (global: GlobalVariable) =>
    globals.includes(global) ||
    [...module.mayMention(global)].some((user) => functions.includes(user as IrFunction));
  if (
    [...threadPrivate]
      .map((name) => module.symbol(name))
      .some((each) => each?.kind === "global" && isUsed(each))
  )
    refuse(
      "region",
      "it uses a `threadprivate` variable, of which each thread has its own: copy that to a local first",
    );
  return {
    stackBytes: fixed + (variable.isZero ? 0 : (MAX_STACK_BYTES - fixed) / 2),
    conditions: variable.isZero ? [] : [fitsOnStack(writer, variable, (MAX_STACK_BYTES - fixed) / 2)],
    threadLocals: globals.filter(({ threadLocal }) => threadLocal).length,
    callees: functions.map(({ name }) => name),
    callsOtherFiles: [...calls, ...functions.flatMap((fn) => [...fn.calls()])].some(
      (call) =>
        calledFunction(call)?.defined !== true && intrinsicName(call) === undefined && !isLibraryCall(call),
    ),
  };
}

function globalsIn(value: Value): GlobalVariable[] {
  if (value.kind === "expression") return value.operands.flatMap(globalsIn);
  return value.kind === "global" ? [value] : [];
}

function isLibraryCall(call: Parameters<typeof libraryEffect>[0]): boolean {
  return libraryEffect(call) !== undefined || endsProcess(call) || isMessage(call);
}

function obstacleOf(state: ThreadState, isObserved: boolean): string | undefined {
  switch (state) {
    case "thread-local":
      return "it uses a thread-local variable, of which each thread has its own: copy that to a local first";
    case "identity":
      return "it asks which thread runs it";
    case "alloca":
      return "it takes stack memory at run time, as with `alloca`, which would come from another thread's small stack";
    case "errno":
      return isObserved
        ? "it may use or set `errno`, which the program reads and each thread has for itself"
        : undefined;
    case "fenv":
      return isObserved
        ? "the program reads or changes the floating-point environment, which each thread has for itself"
        : undefined;
    case "fork":
      return isObserved ? "the program forks, and OpenMP's threads don't exist in the child" : undefined;
  }
}

function mayUseFloats(instruction: Instruction, program: ProgramView): boolean {
  if (!isCall(instruction)) return FLOAT_OPERATION.test(instruction.op);
  const hasFloats = [instruction, ...instruction.operands].some(({ type }) =>
    /^(float|vector|struct)$/.test(type.kind),
  );
  return hasFloats || program.callOf(instruction) !== undefined;
}

function tooMuchStack(bytes: number): string {
  const size = Number.isFinite(bytes) ? `${Math.ceil(bytes / 1024)} KB` : "an unknown amount";
  return `its variables and calls need ${size} of stack, and a thread may have little: allocate them on the heap`;
}

function fitsOnStack(writer: CodeWriter, bytes: Polynomial, room: number): Code {
  const { region, nest } = writer.context.model;
  const size = writer.context.atEntry.asWritten(bytes);
  const isKnown = !region.terms.variesIn(size, nest.loop) && writer.isAvailable(size);
  const code = isKnown
    ? writer.collect(() => writer.condition(atLeast(BigInt(Math.floor(room)), size)))
    : undefined;
  return code ?? refuse("region", tooMuchStack(Infinity));
}

/** The functions of this file that a loop may run, inlined or not. */
export function reachableFunctions(loop: Pick<Loop, "blocks">, prepared: Prepared): IrFunction[] {
  const found = new Set(prepared.inlinedInto(loop.blocks));
  const add = (instruction: Instruction): void => {
    for (const operand of [
      ...instruction.operands,
      ...(isCall(instruction) ? [calledFunction(instruction)] : []),
    ])
      if (operand?.kind === "function" && operand.defined) found.add(operand);
  };
  for (const block of loop.blocks) block.instructions.forEach(add);
  for (const fn of found) for (const call of fn.calls()) add(call);
  return [...found];
}
