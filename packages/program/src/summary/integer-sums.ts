import { Polynomial } from "@x/base";
import type { BodyContext } from "./context";
import { Extents } from "./extents";
import type { IntegerSum } from "./flow";
import type { Integers } from "./integers";

/** Extents whose variables are indices among a flow's integers. */
export function extentsOver(integers: Integers, { prepared, evolution }: BodyContext): Extents {
  return new Extents(prepared, evolution(), (value, signedness) => {
    const index = signedness === "signed" ? integers.of(value) : integers.unsigned(value);
    return index === undefined ? undefined : Polynomial.variable(String(index));
  });
}

export function toIntegerSum(polynomial: Polynomial | undefined): IntegerSum | undefined {
  const sum = polynomial?.monomials.map(
    ({ coefficient, factors }) => [Number(coefficient), ...factors.map(Number)] as const,
  );
  return sum?.every(([coefficient]) => Number.isSafeInteger(coefficient)) ? sum : undefined;
}
