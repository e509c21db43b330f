import { reading, type Signedness } from "../expression";

/** LLVM's integer comparisons. At the unbounded width, signed and unsigned ones mean the same. */
export type Predicate = "eq" | "ne" | "slt" | "sle" | "sgt" | "sge" | "ult" | "ule" | "ugt" | "uge";

/** The predicate that holds exactly when this one doesn't. */
export const NEGATED: Readonly<Record<Predicate, Predicate>> = {
  eq: "ne",
  ne: "eq",
  slt: "sge",
  sle: "sgt",
  sgt: "sle",
  sge: "slt",
  ult: "uge",
  ule: "ugt",
  ugt: "ule",
  uge: "ult",
};

export const PREDICATES: readonly string[] = /* @__PURE__ */ Object.keys(NEGATED);

export function signednessOf(predicate: Predicate): Signedness {
  return predicate[0] === "s" ? "signed" : "unsigned";
}

export function isEquality(predicate: Predicate): predicate is "eq" | "ne" {
  return predicate.length === 2;
}

export function isStrict(predicate: Predicate): boolean {
  return predicate[2] === "t";
}

export function isLess(predicate: Predicate): boolean {
  return predicate[1] === "l";
}

/** The same order on the other reading of the operands. */
export function withOtherSign(predicate: Predicate): Predicate {
  return isEquality(predicate)
    ? predicate
    : (`${predicate[0] === "s" ? "u" : "s"}${predicate.slice(1)}` as Predicate);
}

export function compareConstants(predicate: Predicate, left: bigint, right: bigint, width: number): boolean {
  const signedness = signednessOf(predicate);
  const difference = reading(left, width, signedness) - reading(right, width, signedness);
  if (isEquality(predicate)) return (difference === 0n) === (predicate === "eq");
  return difference === 0n ? !isStrict(predicate) : difference < 0n === isLess(predicate);
}

/** The predicate that says the same with the operands exchanged. */
export const SWAPPED: Readonly<Record<Predicate, Predicate>> = {
  eq: "eq",
  ne: "ne",
  slt: "sgt",
  sle: "sge",
  sgt: "slt",
  sge: "sle",
  ult: "ugt",
  ule: "uge",
  ugt: "ult",
  uge: "ule",
};
