// The variables of a common block are parts of one global.

import { inDeclaredBounds } from "@x/dependence/internal";
import type { IrAccess } from "@x/dependence/ir";
import { between } from "@x/domain";
import { constantOffset, type Value } from "@x/ir";
import type { Team } from "./team";

/** Where a variable is. Without `bytes`, it is all of its root. */
export interface Storage {
  readonly root: Value;
  readonly offset: bigint;
  readonly bytes: bigint | undefined;
}

export function storageAt(address: Value, bytes: bigint): Storage {
  let [root, offset] = [address, 0n];
  for (; "op" in root && root.op === "getelementptr"; root = root.operands[0])
    offset += constantOffset(root) ?? 0n;
  const isBlock = root.kind === "global" && root.variable()?.name === "";
  return isBlock ? { root, offset, bytes } : { root: address, offset: 0n, bytes: undefined };
}

/** Whether an access to its root may be to it, with its subscripts in their bounds. */
export function mayBeIn(
  { region }: Team,
  access: IrAccess,
  { offset, bytes }: Omit<Storage, "root">,
): boolean {
  if (bytes === undefined) return true;
  return !region.prover.excludes(
    access.domain,
    inDeclaredBounds(access),
    between(offset, access.offset, offset + bytes - 1n),
  );
}
