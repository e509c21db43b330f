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
  const { steps } = address;
  const terms: Expr[] = [];
  let constant = 0n;
  for (let position = 0; position < steps.length; position++) {
    const step = steps[position]!;
    if (step.kind === "field") {
      constant += step.offset;
      continue;
    }
    const index = address.operands[position + 1]!;
    if (index.type.kind !== "int" || !step.element.sized) return undefined;
    const width = widthOf(index);
    if (index.kind === "int" && signedness === "signed") {
      constant += index.value * step.stride;
      continue;
    }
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
  const fixed = context.constant(constant, widthIn(address, view));
  const offset = terms.length === 0 ? fixed : context.add(fixed, ...terms);
  const isExact = view === "machine" || (flags & (Flag.nusw | Flag.nuw)) !== 0;
  return isExact || (offset.kind === "constant" && offset.value === 0n) ? offset : undefined;
}
