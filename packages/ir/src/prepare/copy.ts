import { backEdgeMetadata, findLoops, type Loop, type LoopForest } from "../flow/loops";
import type { Scope } from "../model/debug";
import type { Binding, Block, Body, Instruction, Value } from "../model/values";
import { lifetimeMarker, terminator, usersOf } from "../queries";
import { Draft, Mark, rebind } from "./draft";
import { sourceVariable, undescribedVariable } from "./locals";

const noLoops: LoopForest = { loops: [], roots: [], irreducible: [], loopOf: () => undefined };

/** Starts a draft from a body as written, without its unreachable blocks and its pointer-to-pointer casts. */
export function copyBody(written: Body): Draft {
  const fn = written.function;
  const draft = new Draft(fn, fn.mayHaveLoops() ? findLoops(written) : noLoops);
  const blocks = written.blocks.map((block) =>
    draft.addBlock(block.name, block.irLine, undefined, { source: block, home: block }),
  );
  for (const block of written.blocks)
    blocks[block.id]!.successors = block.successors.map(({ id }) => blocks[id]!);
  draft.refresh();

  const copies = new Array<Value | undefined>(written.valueCount).fill(undefined);
  const copyOf = (value: Value): Value => {
    if (value.kind === "instruction") return copies[value.id] ?? { kind: "undef", type: value.type };
    return value.kind === "expression" && isIdleCast(value) ? copyOf(value.operands[0]!) : value;
  };
  const copyOperands = ({ operands }: Instruction) => {
    for (let k = 0; k < operands.length; k++) operands[k] = copyOf(operands[k]!);
  };
  const phis: (Instruction & { op: "phi" })[] = [];
  const allocas: Instruction[] = [];
  for (const block of draft.body.blocks) {
    for (const instruction of draft.home(block).instructions) {
      if (isIdleCast(instruction)) {
        copies[instruction.id] = copyOf(instruction.operands[0]!);
        continue;
      }
      const copy = draft.copy(instruction, block, instruction, 0);
      if (copy.op === "phi") phis.push(copy);
      else copyOperands(copy);
      if (copy.op === "alloca") allocas.push(copy);
      copies[instruction.id] = copy;
      block.instructions.push(copy);
    }
  }
  for (const phi of phis) {
    copyOperands(phi);
    for (let k = 0; k < phi.incoming.length; k++) phi.incoming[k] = blocks[phi.incoming[k]!.id]!;
  }
  if (draft.body.blocks.length < blocks.length) draft.refresh();

  const declarations = new Map<Instruction, [Block, Binding] | undefined>();
  for (const block of draft.body.blocks) {
    block.bindings = draft.home(block).bindings;
    rebind(block, copyOf);
    for (const binding of block.bindings) {
      const { kind, value, variable, position } = binding;
      if (kind !== "address" || (value.kind !== "instruction" && value.kind !== "argument")) continue;
      draft.locals[value.id] ??= sourceVariable(variable, position);
      if (value.kind === "instruction")
        declarations.set(value, declarations.has(value) ? undefined : [block, binding]);
    }
  }
  for (const alloca of allocas)
    draft.locals[alloca.id] ??= undescribedVariable(alloca.name, declarations.size > 0);
  if (declarations.size > 0 && draft.writtenLoops.loops.length > 0) sinkIntoScopes(draft, declarations);
  return draft;
}

function isIdleCast(value: Value & { kind: "instruction" | "expression" }): boolean {
  return value.op === "bitcast" && value.type === value.operands[0].type;
}

export function encloses(outer: Scope, inner: Scope): boolean {
  for (let scope: Scope | undefined = inner; scope; scope = scope.parent) if (scope === outer) return true;
  return false;
}

/** Whether every iteration of `loop` ends outside `scope`. */
function leavesScope(loop: Loop, scope: Scope): boolean {
  return loop.latches.every((latch) => {
    const position = (backEdgeMetadata(loop, latch) ?? loop.metadata)?.start ?? terminator(latch).position;
    return position?.scope.subprogram === scope.subprogram && !encloses(scope, position.scope);
  });
}

/** Moves the alloca of a loop body's variable to its declaration, if it has no lifetime markers to say as much. */
function sinkIntoScopes(
  draft: Draft,
  declarations: ReadonlyMap<Instruction, [Block, Binding] | undefined>,
): void {
  const entry = draft.body.blocks[0]!;
  const marked = new Set<Value | undefined>();
  for (const block of draft.body.blocks) {
    for (const instruction of block.instructions) {
      if (instruction.op === "call") marked.add(lifetimeMarker(instruction)?.pointer);
    }
  }
  let users: ReturnType<typeof usersOf> | undefined;
  for (const [alloca, declaration] of declarations) {
    if (!declaration || alloca.op !== "alloca" || alloca.block !== entry || marked.has(alloca)) continue;
    const [block, { variable }] = declaration;
    const loop = draft.writtenLoops.loopOf(draft.home(block));
    if (!loop || loop.hasIrreducible || alloca.operands[0].kind !== "int") continue;
    if (!variable.scope || !leavesScope(loop, variable.scope)) continue;
    users ??= usersOf(draft.body);
    if (!users(alloca).every((user) => user.op !== "phi" && draft.dominators.dominates(block, user.block)))
      continue;
    alloca.block = block;
    draft.marks[alloca.id]! |= Mark.scoped;
    block.instructions.splice(
      block.instructions.findIndex(({ op }) => op !== "phi"),
      0,
      alloca,
    );
  }
  if (users) entry.instructions = entry.instructions.filter(({ block }) => block === entry);
}
