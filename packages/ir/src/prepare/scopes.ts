import { backEdgeMetadata, type Loop } from "../flow/loops";
import type { Scope } from "../model/debug";
import type { Binding, Block, Instruction, Value } from "../model/values";
import { lifetimeMarker, terminator, usersOf } from "../queries";
import { type Draft, Mark } from "./draft";

/** Where each alloca's variable is declared; undefined for one that is declared twice. */
export type Declarations = Map<Instruction, [Block, Binding] | undefined>;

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

/**
 * Without lifetime markers, nothing says that an object of a loop's body is new in each iteration. This moves its
 * alloca to where its life starts: a variable's declaration, or the expression that needs a temporary.
 */
export function sinkIntoScopes(
  draft: Draft,
  allocas: readonly Instruction[],
  declarations: Declarations,
): void {
  const entry = draft.body.blocks[0]!;
  const { rules } = draft.body.function.module.language;
  const marked = new Set<Value | undefined>();
  for (const block of draft.body.blocks) {
    for (const instruction of block.instructions) {
      if (instruction.op === "call") marked.add(lifetimeMarker(instruction)?.pointer);
    }
  }
  let users: ReturnType<typeof usersOf> | undefined;
  for (const alloca of allocas) {
    if (alloca.block !== entry || marked.has(alloca) || alloca.operands[0]!.kind !== "int") continue;
    const declared = declarationInLoop(draft, declarations.get(alloca));
    if (!declared && (declarations.has(alloca) || !rules.isTemporary(alloca.name))) continue;
    users ??= usersOf(draft.body);
    const uses = users(alloca);
    const dominatesUses = (block: Block) =>
      uses.every((user) => draft.dominators.dominates(block, user.block));
    let block = declared ?? uses[0]?.block;
    while (!declared && block && !dominatesUses(block)) block = draft.dominators.parent(block);
    if (!block || block === entry || !dominatesUses(block) || uses.some(({ op }) => op === "phi")) continue;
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

/** The block of a declaration, if it is in a loop that enters the variable's scope anew in each iteration. */
function declarationInLoop(draft: Draft, declaration: [Block, Binding] | undefined): Block | undefined {
  if (!declaration) return undefined;
  const [block, { variable }] = declaration;
  const loop = draft.writtenLoops.loopOf(draft.home(block));
  if (!loop || loop.hasIrreducible || !variable.scope) return undefined;
  const { declaresAtBirth } = draft.body.function.module.language.rules;
  return declaresAtBirth || leavesScope(loop, variable.scope) ? block : undefined;
}
