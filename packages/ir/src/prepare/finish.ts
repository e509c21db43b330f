import { numberInstructions } from "../create";
import { dominatorTree } from "../flow/dominators";
import { findLoops, type LoopForest } from "../flow/loops";
import type { DebugVariable } from "../model/debug";
import type { Binding, Block, Body, Instruction, Value } from "../model/values";
import { lifetimeMarker } from "../queries";
import { type Draft, Mark, rebind } from "./draft";
import type { LocalEvent } from "./history";
import { type Local, sourceVariable, undescribedVariable } from "./locals";
import { type Prepared, PreparedBody } from "./prepared";

/** A ghost or a merging phi, and the promoted local that it is about. */
interface Trace {
  readonly instruction: Instruction;
  readonly local: Local;
}

/** Ends a draft whose loops are `loops`: ghosts leave the blocks and become events, and ids become dense. */
export function finishDraft(draft: Draft, loops: LoopForest): Prepared {
  const { body } = draft;
  const entry = body.blocks[0]!;
  const residents = new Map<Value, Local>();
  const births = new Map<Instruction, Block>();
  for (const argument of body.function.arguments) {
    const local = draft.locals[argument.id];
    if (local) residents.set(argument, local);
  }

  const resolve = (value: Value) => draft.resolve(value);
  const hasLocal = ({ id }: Instruction) => draft.locals[id] !== undefined;
  const records = body.blocks.map((block) => {
    const traces: Trace[] = [];
    rebind(block, resolve);
    if (!block.instructions.some(hasLocal)) return traces;
    block.instructions = block.instructions.filter((instruction) => {
      const local = draft.locals[instruction.id];
      if (!local) return true;
      if (draft.is(instruction, Mark.ghost | Mark.merge)) {
        traces.push({ instruction, local });
        return instruction.op === "phi";
      }
      residents.set(instruction, local);
      if (block === entry || !draft.is(instruction, Mark.scoped)) return true;
      births.set(instruction, block);
      instruction.block = entry;
      return false;
    });
    return traces;
  });
  if (births.size > 0) entry.instructions = [...births.keys(), ...entry.instructions];

  const origins = body.function.arguments.map((): Instruction | undefined => undefined);
  for (const block of body.blocks) for (const { id } of block.instructions) origins.push(draft.origins[id]);
  numberInstructions(body);
  const orUndef = (value: Value): Value => survivor(value) ?? { kind: "undef", type: value.type };
  for (const block of body.blocks) rebind(block, orUndef);
  const writtenLoopOf = (block: Block) => draft.writtenLoops.loopOf(draft.home(block));
  return new PreparedBody(body, draft.dominators, loops, {
    origins,
    residents,
    births,
    blockOrigins: body.blocks.map((block) => draft.blockOrigins.get(block)!.source),
    writtenLoops: body.blocks.map(writtenLoopOf),
    inlined: draft.inlined.map(({ callee, home }) => ({ callee, loop: draft.writtenLoops.loopOf(home) })),
    events: eventsOf.bind(undefined, body, records),
  });
}

/** The value, unless it is an instruction that was removed. */
function survivor(value: Value): Value | undefined {
  if (value.kind !== "instruction") return value;
  const { block } = value;
  return block.id >= 0 && block.instructions[value.id - block.instructions[0]!.id] === value
    ? value
    : undefined;
}

function eventOf(instruction: Instruction, local: Local): LocalEvent {
  const { op, position } = instruction;
  if (op === "phi") return { kind: "merge", local, value: instruction, position };
  if (op === "store") return { kind: "write", local, value: survivor(instruction.operands[1]), position };
  return {
    kind: op === "load" ? "read" : (lifetimeMarker(instruction)?.kind ?? "start"),
    local,
    value: undefined,
    position,
  };
}

/** Each block's events: those of promotion, then the debug records of values that arrived promoted. */
function eventsOf(body: Body, records: readonly Trace[][]): LocalEvent[][] {
  const locals = new Map<DebugVariable, Local>();
  const bind = ({ variable, value, position }: Binding): LocalEvent => {
    let local = locals.get(variable);
    if (!local) {
      local = Object.assign(sourceVariable(variable, position), { inMemory: false });
      locals.set(variable, local);
    }
    return {
      kind: "bind",
      local,
      value: value.kind === "undef" || value.kind === "poison" ? undefined : value,
      position,
    };
  };
  return body.blocks.map(({ id, bindings }) => {
    const events = records[id]?.map(({ instruction, local }) => eventOf(instruction, local)) ?? [];
    for (const binding of bindings) if (binding.kind === "value") events.push(bind(binding));
    return events;
  });
}

/** Wraps a body without changing it. */
export function describeWritten(body: Body): Prepared {
  const instructions = body.blocks.flatMap((block) => block.instructions);
  const residents = new Map<Value, Local>();
  for (const { kind, value, variable, position } of body.blocks.flatMap((block) => block.bindings)) {
    if (kind === "address") residents.set(value, sourceVariable(variable, position));
  }
  const hasDebugInfo = residents.size > 0;
  for (const alloca of instructions) {
    if (alloca.op === "alloca" && !residents.has(alloca))
      residents.set(alloca, undescribedVariable(alloca.name, hasDebugInfo));
  }
  const dominators = dominatorTree(body);
  return new PreparedBody(body, dominators, findLoops(body, dominators), {
    origins: [...body.function.arguments.map(() => undefined), ...instructions],
    blockOrigins: body.blocks,
    residents,
    births: new Map(),
    writtenLoops: [],
    inlined: [],
    events: () => eventsOf(body, []),
  });
}
