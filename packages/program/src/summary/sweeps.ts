import { Polynomial } from "@x/base";
import type { Block, Loop, Value } from "@x/ir";
import { affineIn, contains, type Expr } from "@x/scev";
import type { Control } from "./control";
import { type Extents, withoutWrapping } from "./extents";

/**
 * How many bytes an access covers in every call, without a gap: each loop around it must step by just what one of its
 * iterations covers. Where a loop doesn't run, the length is not positive.
 */
export function sweptLength(
  pointer: Value,
  bytes: Polynomial,
  at: Block,
  control: Control,
  extents: () => Extents,
): Polynomial | undefined {
  const { loops, dominators } = control.prepared;
  let [block, length] = [at, bytes];
  let offset: Expr | undefined;
  for (let loop = loops.loopOf(at); loop !== undefined; loop = loop.parent) {
    const runsEachTime =
      block !== loop.header && loop.latches.every((latch) => dominators.dominates(block, latch));
    const count = runsEachTime && loop.preheader ? iterationsOf(loop, extents()) : undefined;
    // Two counts that are both negative would make a positive length.
    if (count === undefined || (count.degree > 0 && length.degree > 0)) return undefined;
    const { evolution } = extents();
    const affine = affineIn(
      offset ?? withoutWrapping(evolution.addressOf(pointer, at).offset),
      evolution.loopOf(loop),
    );
    const step = affine && extents().exact(affine.step);
    if (!step?.equals(length) && !step?.equals(length.negated())) return undefined;
    [offset, block, length] = [affine!.start, loop.preheader!, length.times(count)];
  }
  return control.isStructured && control.isCertain(block) ? length : undefined;
}

/** For a loop that only its first test ends: the number of its iterations, or at most 0 if there are none. */
function iterationsOf(loop: Loop, extents: Extents): Polynomial | undefined {
  const count = extents.evolution.backedgeCount(loop).exact?.integer;
  if (count === undefined || loop.exiting.length !== 1 || loop.exiting[0] !== loop.header) return undefined;
  if (count.kind === "constant") return Polynomial.of(count.value);
  if (contains(count, ({ kind }) => kind === "smin" || kind === "udiv" || kind === "mul")) return undefined;
  const [low, high] = (["low", "high"] as const).map((side) => extents.bound(count, side, loop.latches[0]!));
  return low && high?.equals(low) && low.degree > 0 ? low : undefined;
}
