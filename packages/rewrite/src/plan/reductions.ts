import type { Type } from "@x/source";
import { refuse } from "../refusal";
import type { Role } from "../survey/shares";
import type { Draft } from "./draft";
import type { Site } from "./site";

type ReductionRole = Extract<Role, { kind: "reduction" }>;

const NAMES = {
  "+": "sum",
  "*": "product",
  min: "least",
  max: "greatest",
  "&": "and",
  "|": "or",
  "^": "xor",
} as const;
const IDENTITIES = { "+": "0", "*": "1", "&": "~0", "|": "0", "^": "0" } as const;

/**
 * Adds a reduction clause for a list item whose elements have this type. The reduction is declared where OpenMP's own
 * won't do: clang starts `min` and `max` from a finite value, `max` may be a macro, 128-bit integers would need
 * libatomic, and there is none for `std::complex`.
 */
export function addReduction(
  site: Site,
  draft: Draft,
  item: string,
  type: Type,
  { operator, mayBeInfinite }: ReductionRole,
): void {
  const isExtreme = operator === "min" || operator === "max";
  const isComplexClass = /^std::(__\w+::)?complex</.test(type.unqualified) && operator === "+";
  const isBuiltIn =
    /^(integer|floating|complex)$/.test(type.kind) ||
    (type.kind === "boolean" && operator !== "+" && !isExtreme) ||
    (type.kind === "enum" && site.unit.language === "c");
  if (!isBuiltIn && !isComplexClass && !(type.kind === "enum" && isExtreme))
    refuse("rewrite", `accumulate ${item} in a plain number: OpenMP has no reduction of a ${type.spelled}`);
  const isWide = /128|long double|_Complex double/.test(type.canonical);
  const needsOwn =
    !isBuiltIn || isWide || (isExtreme && (mayBeInfinite || site.macroIn(`${operator}:`) !== undefined));
  if (!needsOwn) {
    draft.clauses.add(`reduction(${operator}:@)`, item);
    return;
  }
  const name = site.fresh.take(
    NAMES[operator] === "and" || NAMES[operator] === "or" || NAMES[operator] === "xor"
      ? `bit_${NAMES[operator]}_of`
      : `${NAMES[operator]}_of`,
  );
  const combiner = isExtreme
    ? `omp_out = omp_in ${operator === "min" ? "<" : ">"} omp_out ? omp_in : omp_out`
    : `omp_out ${operator}= omp_in`;
  const start = isExtreme ? "omp_orig" : IDENTITIES[operator];
  draft.before.push(
    `#pragma omp declare reduction(${name} : ${site.typeName(type)} : ${combiner}) initializer(omp_priv = ${start})`,
  );
  draft.clauses.add(`reduction(${name}:@)`, item);
}
