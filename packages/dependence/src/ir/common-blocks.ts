// A Fortran common block is one object, whose variables are as separate as any others: no subscript may lead from one
// into the next (Fortran 2018, 9.5.3.1). Another procedure may divide the block in another way.
import { groupBy } from "@x/base";
import { constantOffset, type DebugMember, type IrFunction, type Value } from "@x/ir";
import type { IrAccess } from "./accesses";

/** The offset in its block of the variable or the element from which an address is computed. */
function startOf(pointer: Value): bigint | undefined {
  if (pointer.kind === "global") return 0n;
  if (!("op" in pointer) || pointer.op !== "getelementptr") return undefined;
  const start = startOf(pointer.operands[0]);
  return pointer.kind === "expression" && start !== undefined
    ? start + (constantOffset(pointer) ?? 0n)
    : start;
}

function memberOf(
  { effect, instruction, offset, bytes }: IrAccess,
  members: readonly DebugMember[],
): DebugMember | undefined {
  const isOwn =
    (instruction.op === "load" || instruction.op === "store") && instruction.block.inlinedFrom === undefined;
  const isExact = offset.degree === 0 && bytes?.constant !== undefined;
  const start = isExact ? offset.constantTerm : isOwn ? startOf(effect!.pointer) : undefined;
  if (start === undefined) return undefined;
  const end = start + (isExact ? bytes!.constant! : 1n);
  return members.find(
    ({ offsetBits, sizeBits }) => offsetBits <= 8n * start && 8n * end <= offsetBits + sizeBits,
  );
}

/** The same accesses, with a `part` for those to a common block if each stays in one of the function's own variables. */
export function withParts(accesses: IrAccess[], fn: IrFunction): IrAccess[] {
  const parted = new Map<IrAccess, IrAccess>();
  for (const group of groupBy(accesses, ({ base }) => base.toString())) {
    const { origin } = group[0]!;
    const block = origin?.kind === "global" ? origin.variable(fn) : undefined;
    if (block?.name !== "" || block.type.kind !== "struct" || block.type.union) continue;
    const { members } = block.type;
    const parts = group.map((access) => memberOf(access, members)?.name);
    if (parts.includes(undefined)) continue;
    for (const [k, access] of group.entries())
      parted.set(access, { ...access, part: parts[k]!, aliasClass: `${access.aliasClass} ${parts[k]}` });
  }
  return parted.size === 0 ? accesses : accesses.map((access) => parted.get(access) ?? access);
}
