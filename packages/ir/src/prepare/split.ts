import { plainLoad } from "../builder";
import type { Instruction } from "../model/values";
import { undoCoercions } from "./coercions";
import type { Draft, Rewrites } from "./draft";
import { Expansion } from "./expansion";
import { Member } from "./locals";
import { accessedType, isAggregate, leavesOf, MAX_PIECES, type Piece, partition } from "./pieces";
import type { Slot } from "./slots";

/**
 * One step of scalar replacement of aggregates. Aggregate loads and stores become scalar ones, and then bulk copies
 * do; once none is left, each scalar gets an alloca of its own. Returns whether anything changed.
 */
export function splitSlots(draft: Draft, slots: readonly Slot[]): boolean {
  if (slots.length === 0) return false;
  const candidates = slots.filter(
    (slot) => slot.alloca.allocated.kind !== "array" || !isDeclared(draft, slot),
  );
  if (expandAggregates(draft, candidates) || undoCoercions(draft, candidates)) return true;
  const plans = candidates.flatMap((slot) => {
    const pieces = partition(slot, draft.body.function.module.layout);
    return pieces ? [{ slot, pieces }] : [];
  });
  if (expandCopies(draft, plans)) return true;
  const rewrites: Rewrites = new Map();
  for (const { slot, pieces } of plans) separate(draft, slot, pieces, rewrites);
  return draft.rewrite(rewrites);
}

function expandAggregates(draft: Draft, slots: readonly Slot[]): boolean {
  const rewrites: Rewrites = new Map();
  for (const { instruction } of slots.flatMap(({ accesses }) => accesses)) {
    const type = accessedType(instruction);
    const leaves = type && isAggregate(type) ? leavesOf(type, 0) : undefined;
    if (leaves && leaves.length <= MAX_PIECES)
      rewrites.set(instruction, new Expansion(draft, instruction).ofAggregate(leaves));
  }
  return draft.rewrite(rewrites);
}

/**
 * A copy is cut as the end that has more typed pieces. One that would move a guess, or an `i64` that may stand for
 * two members, waits for the others, since those may pass their types along.
 */
function expandCopies(draft: Draft, plans: readonly { slot: Slot; pieces: readonly Piece[] }[]): boolean {
  const best = new Map<Instruction, { start: number; covered: Piece[]; typed: number }>();
  for (const { slot, pieces } of plans) {
    for (const { instruction, offset, bytes } of slot.accesses) {
      if (accessedType(instruction)) continue;
      const covered = pieces.filter((piece) => piece.offset >= offset && piece.offset < offset + bytes);
      const typed = covered.filter(({ filler }) => !filler).length;
      if (typed > (best.get(instruction)?.typed ?? -1))
        best.set(instruction, { start: offset, covered, typed });
    }
  }
  const informed = [...best].filter(
    ([, { covered, typed }]) => typed > 0 && covered.every(({ type }) => type.text !== "i64"),
  );
  const rewrites: Rewrites = new Map();
  for (const [instruction, { start, covered }] of informed.length > 0 ? informed : best) {
    rewrites.set(instruction, new Expansion(draft, instruction).ofCopy(start, covered));
  }
  return draft.rewrite(rewrites);
}

/** The user's own arrays stay arrays, so that reports can speak of their elements. */
function isDeclared(draft: Draft, { alloca }: Slot): boolean {
  const local = draft.locals[alloca.id]!;
  return !local.artificial && !local.inlined;
}

/** Gives each piece its own alloca and markers, and points the loads and stores at them. */
function separate(draft: Draft, slot: Slot, pieces: readonly Piece[], rewrites: Rewrites): void {
  const { alloca } = slot;
  const whole = draft.locals[alloca.id]!;
  whole.inMemory = false;
  const allocas = pieces.map(({ offset, bytes, type }) => {
    const isWhole = !isAggregate(alloca.allocated) && BigInt(bytes) === alloca.allocated.storeSize;
    const name = isWhole ? alloca.name : `${alloca.name}.at${offset}`;
    const part = draft.derive(
      alloca,
      { op: "alloca", operands: [alloca.operands[0]], allocated: type, align: type.align },
      alloca.type,
      name,
    );
    draft.locals[part.id] = isWhole
      ? whole
      : new Member(whole, offset, bytes, draft.body.function.module.language.names);
    return part;
  });
  rewrites.set(alloca, allocas);
  for (const address of slot.addresses) rewrites.set(address, []);
  for (const marker of slot.markers) {
    const copies = allocas.map((part) => {
      const copy = draft.copy(marker, marker.block, draft.origins[marker.id], draft.marks[marker.id]!);
      copy.operands[copy.operands.length - 1] = part;
      return copy;
    });
    rewrites.set(marker, copies);
  }
  for (const { instruction, offset } of slot.accesses) {
    const index = pieces.findIndex((piece) => piece.offset === offset);
    const { type } = pieces[index]!;
    const part = allocas[index]!;
    instruction.operands[0] = part;
    if (accessedType(instruction) === type) continue;
    if (instruction.op === "store") {
      const cast = draft.derive(instruction, { op: "bitcast", operands: [instruction.operands[1]] }, type);
      instruction.operands[1] = cast;
      rewrites.set(instruction, [cast, instruction]);
    } else {
      const load = draft.derive(instruction, plainLoad(type, part, type.align), type);
      const cast = draft.derive(instruction, { op: "bitcast", operands: [load] }, instruction.type);
      draft.replace(instruction, cast);
      rewrites.set(instruction, [load, cast]);
    }
  }
}
