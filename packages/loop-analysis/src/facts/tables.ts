import { gcd, type Polynomial } from "@x/base";
import type { IrRegion } from "@x/dependence/ir";
import type { Variable } from "@x/domain";
import type { InstructionOf, Load } from "@x/ir";

/** A variable for what memory holds at `base + offset` throughout one run of the loop. */
export interface Entry {
  readonly variable: Variable;
  readonly base: Polynomial;
  readonly offset: Polynomial;
  /** A load of this entry, or of another of the same type and base. */
  readonly load: InstructionOf<Load>;
}

/** Undefined if the variable stands for anything else. */
export function entryIn({ domains }: IrRegion, variable: Variable): Entry | undefined {
  const origin = domains.symbols.originOf(variable);
  const { definition } = variable;
  if (origin?.kind !== "content" || definition.kind !== "apply") return undefined;
  const [base, offset] = definition.operands as [Polynomial, Polynomial];
  return { variable, base, offset, load: origin.value as InstructionOf<Load> };
}

/** The variable of an access's base. Undefined for null. */
export function variableOf({ terms }: IrRegion, base: Polynomial): Variable | undefined {
  return base.degree === 0 ? undefined : terms.get(base.variables()[0]!);
}

/** The greatest number that divides every change of the offsets. 0 if they are constants. */
export function strideOf(entries: readonly Entry[]): bigint {
  return entries.reduce((stride, { offset }) => gcd(stride, offset.minus(offset.constantTerm).content), 0n);
}

/** Whether two entries are always a whole number of strides apart, and so in one column of their table. */
export function areInOneColumn(a: Entry, b: Entry, stride: bigint): boolean {
  return gcd(stride, a.offset.minus(b.offset).content) === stride;
}
