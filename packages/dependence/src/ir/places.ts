// The place of a minimum or maximum. Pairs of a key and a place, ordered by the key and then by the iteration, have
// an associative and commutative minimum, so a search for it is a reduction.

import { isFree } from "@x/effects";
import {
  type Block,
  type Instruction,
  type InstructionOf,
  incomingValue,
  type Loop,
  type Phi,
  phisOf,
  type Value,
} from "@x/ir";
import { type Companions, diamondAfter, hasOnlyTotalArms, tiesOf } from "./extremes";
import type { FunctionFacts } from "./function-facts";
import { isSameValue } from "./same-value";

type PhiNode = InstructionOf<Phi>;

/** The phis of the loop that a variable's value passes through. */
function webOf({ prepared }: FunctionFacts, loop: Loop, start: PhiNode): Set<PhiNode> {
  const web = new Set([start]);
  for (const phi of web)
    for (const user of prepared.users(phi)) if (user.op === "phi" && loop.contains(user.block)) web.add(user);
  return web;
}

/** Whether the variable takes a new value only at the join `chosen`, from `winner`, and is read afterwards only as it ends. */
function isOnlyAssignedAt(
  { prepared }: FunctionFacts,
  loop: Loop,
  web: ReadonlySet<PhiNode>,
  chosen: PhiNode,
  winner: Block,
): boolean {
  const [start] = web;
  const isOwn = (phi: PhiNode): boolean =>
    (phi === start || phi.block !== loop.header) &&
    phi.operands.every((operand, index) => {
      const from = phi.incoming[index]!;
      return !loop.contains(from) || web.has(operand as PhiNode) !== (phi === chosen && from === winner);
    });
  const isFinal = (phi: PhiNode): boolean =>
    phi === start ||
    start!.operands.includes(phi) ||
    prepared.users(phi).every(({ block }) => loop.contains(block));
  return web.has(chosen) && [...web].every((phi) => isOwn(phi) && isFinal(phi));
}

/** The header's phi for each companion of a running extreme. Undefined if one has any other use in the loop. */
export function placesOf(
  facts: FunctionFacts,
  loop: Loop,
  { phis, winner }: Companions,
): PhiNode[] | undefined {
  const webs = phisOf(loop.header).map((start) => webOf(facts, loop, start));
  const isUnread = (phi: PhiNode): boolean =>
    facts.prepared.users(phi).every(({ op, block }) => op === "phi" || !loop.contains(block));
  const places = phis.map((chosen) => {
    const web = webs.find(
      (each) => isOnlyAssignedAt(facts, loop, each, chosen, winner) && [...each].every(isUnread),
    );
    return web && [...web][0];
  });
  return places.every((place) => place !== undefined) ? places : undefined;
}

/** `if (key(i) > key(best)) best = i`, where the key of the best so far is not kept but computed again. */
export interface KeyedSearch {
  readonly operator: "argmin" | "argmax";
  readonly keeps: Companions["keeps"];
  readonly compare: Instruction;
}

/** What the loop computes from a web, up to one comparison. Undefined if it is used in any other way. */
function keyOf(
  { prepared }: FunctionFacts,
  loop: Loop,
  web: ReadonlySet<PhiNode>,
): { steps: Set<Instruction>; compare: Instruction } | undefined {
  const steps = new Set<Instruction>(web);
  const compares = new Set<Instruction>();
  for (const step of steps) {
    for (const user of prepared.users(step)) {
      if (!loop.contains(user.block) || user.op === "phi") {
        if (!web.has(step as PhiNode)) return undefined;
      } else if (user.op === "icmp" || user.op === "fcmp") compares.add(user);
      else if (user.type.kind === "void") return undefined;
      else steps.add(user);
    }
  }
  return compares.size === 1 ? { steps, compare: [...compares][0]! } : undefined;
}

/** Whether a value is the same function of the web in every iteration. */
function isFixedFunction(facts: FunctionFacts, loop: Loop, root: Value, web: ReadonlySet<Value>): boolean {
  const parts = new Set([root]);
  for (const part of parts) {
    if (web.has(part) || part.kind !== "instruction" || !loop.contains(part.block)) continue;
    const isFixed =
      part.op === "load"
        ? !part.volatile && facts.writes.seenIn(loop, part).length === 0
        : part.op !== "phi" && isFree(facts.effects.effectOf(part));
    if (!isFixed) return false;
    for (const operand of part.operands) parts.add(operand);
  }
  return true;
}

/** Recognises a variable that only holds the place of the best key so far. */
export function matchKeyedSearch(facts: FunctionFacts, loop: Loop, start: PhiNode): KeyedSearch | undefined {
  const web = webOf(facts, loop, start);
  const { steps, compare } = keyOf(facts, loop, web) ?? {};
  if (compare?.op !== "icmp" && compare?.op !== "fcmp") return undefined;
  const order = /^[suo](g|l)[te]$/.exec(compare.predicate)?.[1];
  const [branch, ...others] = facts.prepared.users(compare);
  const diamond = branch?.op === "br" && others.length === 0 ? diamondAfter(branch.block) : undefined;
  if (order === undefined || diamond === undefined || !hasOnlyTotalArms(facts, diamond.arms))
    return undefined;
  const sources = diamond.arms.map((arm) => arm ?? branch!.block);
  const [chosen, ...more] = phisOf(diamond.join).filter(
    (phi) => incomingValue(phi, sources[0]!) !== incomingValue(phi, sources[1]!),
  );
  if (chosen === undefined || more.length > 0) return undefined;
  const winsIfTrue = !web.has(incomingValue(chosen, sources[0]!) as PhiNode);
  const [winner, loser] = winsIfTrue ? sources : sources.toReversed();
  const [candidate, kept] = [incomingValue(chosen, winner!), incomingValue(chosen, loser!)];
  const side = compare.operands.findIndex((operand) => steps!.has(operand as Instruction));
  const [running, rival] = [compare.operands[side]!, compare.operands[1 - side]!];
  const keeps = tiesOf(compare, winsIfTrue);
  const isSearch =
    !web.has(running as PhiNode) &&
    !steps!.has(rival as Instruction) &&
    isOnlyAssignedAt(facts, loop, web, chosen, winner!) &&
    isFixedFunction(facts, loop, running, web) &&
    isSameValue(facts, running, rival, (a, b) => (a === kept ? b === candidate : a === b));
  if (!isSearch || keeps === undefined) return undefined;
  return {
    operator: ((order === "g") === (side === 0)) === winsIfTrue ? "argmin" : "argmax",
    keeps,
    compare,
  };
}
