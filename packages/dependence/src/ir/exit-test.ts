import { isDeadEnd } from "@x/domain/ir";
import type { Block, Loop } from "@x/ir";
import { type FunctionFacts, mayWrite } from "./function-facts";

/** The test of a `for` or `while`, which runs once more than the body. */
export interface ExitTest {
  /** The block whose branch ends the test. */
  readonly test: Block;
  /** The first block of the body. */
  readonly body: Block;
}

/**
 * Undefined if the header already belongs to the body, as in a `do` or a rotated loop. clang's names tell which it
 * is. Without them, a first exit that follows no write and precedes some work is taken for the test.
 */
export function findExitTest(facts: FunctionFacts, loop: Loop): ExitTest | undefined {
  const { dominators, loops } = facts.prepared;
  const candidates: ExitTest[] = [];
  for (const test of facts.blocksOf(loop)) {
    const { successors } = test;
    if (successors.length !== 2 || loops.loopOf(test) !== loop) continue;
    const inside = successors.filter((next) => loop.contains(next));
    const isExit = inside.length === 1 && inside[0] !== loop.header && !successors.some(isDeadEnd);
    if (isExit && loop.latches.every((latch) => dominators.dominates(test, latch)))
      candidates.push({ test, body: inside[0]! });
  }
  const named = candidates.find(
    ({ body }) => /^(for|while)\.body/.test(body.name) && body.inlinedFrom === loop.header.inlinedFrom,
  );
  const [first] = candidates;
  if (named !== undefined || first === undefined || /^(for|while|do)\./.test(loop.header.name)) return named;
  const isInBody = (block: Block): boolean => dominators.dominates(first.body, block);
  const followsWrite = loop.blocks.some(
    (block) => !isInBody(block) && facts.effectsIn(block).some(([, effect]) => mayWrite(effect)),
  );
  return !followsWrite && loop.blocks.some((block) => isInBody(block) && block.instructions.length > 1)
    ? first
    : undefined;
}
