import { type Address, Flag } from "@x/ir";
import type { Expr } from "../expression";
import type { Analysis } from "./analysis";
import { blockOf, type Computed, type View, widthIn, widthOf } from "./operations";

/**
 * What a `getelementptr` adds to its base. As an integer it is known only under `nusw` (so `inbounds`), where the
 * indices are signed, or `nuw`, where they are unsigned.
 */
export function byteOffset(analysis: Analysis, address: Computed & Address, view: View): Expr | undefined {
  const { context } = analysis;
  const { type, flags } = address;
  if (type.kind !== "pointer" || type.indexBits !== type.bits || view === "signed") return undefined;
  const signedness = view === "machine" || flags & Flag.nusw ? "signed" : "unsigned";
  const block = blockOf(address);
  const terms: Expr[] = [context.constant(0n, widthIn(address, view))];
  for (const [position, step] of address.steps.entries()) {
    if (step.kind === "field") {
      terms.push(context.constant(step.offset, terms[0]!.width));
      continue;
    }
    const index = address.operands[position + 1]!;
    if (index.type.kind !== "int" || !step.element.sized) return undefined;
    const width = widthOf(index);
    if (view === "machine" && width >= type.bits) {
      terms.push(context.scale(context.truncate(analysis.use(index, view, block), type.bits), step.stride));
      continue;
    }
    if (signedness === "unsigned" && width !== type.bits) return undefined;
    const integer = analysis.use(index, signedness, block);
    terms.push(
      context.scale(
        view === "machine" ? analysis.everywhere.narrow(integer, type.bits) : integer,
        step.stride,
      ),
    );
  }
  const offset = context.add(...terms);
  const isExact = view === "machine" || (flags & (Flag.nusw | Flag.nuw)) !== 0;
  return isExact || (offset.kind === "constant" && offset.value === 0n) ? offset : undefined;
}
