import type { Argument, Call, Instruction, InstructionOf } from "@x/ir";
import { pointerSources } from "./objects";

/**
 * Whether a copy of `root`, or of a pointer based on it, can get anywhere that {@link pointerSources} does not
 * follow, at any time in the function.
 *
 * @param keeps Whether a call may store or return its argument of this index.
 */
export function escapes(
  root: Argument | Instruction,
  users: (value: Argument | Instruction) => readonly Instruction[],
  keeps: (call: InstructionOf<Call>, index: number) => boolean,
): boolean {
  const derived = new Set([root]);
  for (const pointer of derived) {
    for (const user of users(pointer)) {
      if (pointerSources(user)?.includes(pointer)) {
        derived.add(user);
        continue;
      }
      switch (user.op) {
        case "load":
        case "icmp":
          break;
        case "store":
          if (user.operands[1] === pointer) return true;
          break;
        case "call":
        case "invoke":
          if (user.operands.some((operand, at) => operand === pointer && (at === 0 || keeps(user, at - 1))))
            return true;
          break;
        case "ptrtoint":
          if (users(user).some((next) => next.op !== "icmp")) return true;
          break;
        default:
          return true;
      }
    }
  }
  return false;
}
