import { gcd } from "@x/base";
import type { InstructionOf, Load, Loop, Store } from "@x/ir";
import { UNBOUNDED } from "@x/scev";
import type { ScalarEvolution } from "@x/scev/ir";
import { type Delinearization, delinearize } from "../delinearize";
import { declaredSizes } from "./declared";

/** A load or a store. */
export type MemoryInstruction = InstructionOf<Load> | InstructionOf<Store>;

/**
 * One shape for loads and stores through one base pointer. Its sizes and subscripts are unbounded integers, unless
 * an address may wrap: then they are as wide as the pointer.
 * @param within Sizes need be invariant only in this loop. By default, in all.
 */
export function delinearizeAccesses(
  evolution: ScalarEvolution,
  accesses: readonly MemoryInstruction[],
  within?: Loop,
): Delinearization {
  const { context } = evolution;
  const addresses = accesses.map(({ operands, block }) => evolution.addressOf(operands[0], block));
  const elementSize = accesses.reduce((common, { bytes }) => gcd(common, BigInt(bytes)), 0n);
  if (elementSize === 0n) return { kind: "flat", reason: "no byte is accessed" };
  const { base } = addresses[0]!;
  if (addresses.some((address) => address.base !== base)) {
    return { kind: "flat", reason: "the accesses have different base pointers" };
  }
  const [declared] = accesses
    .map(({ operands }) => declaredSizes(operands[0], elementSize))
    .sort((a, b) => b.length - a.length);

  const attempt = (width: number): Delinearization =>
    delinearize(
      accesses.map(({ operands, block, bytes }, index) => {
        const pointer = evolution.expressionOf(operands[0], block)!;
        const offset = width === UNBOUNDED ? addresses[index]!.offset : context.sub(pointer, base);
        return { offset, bytes: BigInt(bytes), facts: evolution.factsAt(block) };
      }),
      elementSize,
      {
        sizes: declared!.length === 0 ? undefined : declared!.map((size) => context.constant(size, width)),
        within: within && evolution.loopOf(within),
      },
    );
  if (addresses.every(({ exact }) => exact)) return attempt(UNBOUNDED);
  const modular = attempt(base.width);
  return modular.kind === "shape" ? { ...modular, exact: false } : modular;
}
