import type { Block, Body } from "../model/values";
import { filled } from "../tables";

/** The reachable blocks, each before its successors except along the edges that close cycles. */
export function reversePostOrder(body: Body): Block[] {
  const order: Block[] = [];
  // Successors are taken last to first, so that the order follows the source: "then" before "else".
  const remaining = filled(body.blocks.length, -1);
  const stack = [body.blocks[0]!];
  remaining[0] = stack[0]!.successors.length;
  while (stack.length > 0) {
    const block = stack[stack.length - 1]!;
    if (remaining[block.id] === 0) {
      order.push(stack.pop()!);
      continue;
    }
    const next = block.successors[--remaining[block.id]!]!;
    if (remaining[next.id] === -1) {
      remaining[next.id] = next.successors.length;
      stack.push(next);
    }
  }
  return order.reverse();
}
