/** The other ways to write a sum of products, by moving factors into and out of sums. */
import type { Sparsity } from "../algebra/sparsity";
import { apply, childrenOf, freeIndices, mapChildren, show, type Term } from "../notation/term";

/** `Σ indices. Π factors`, as it is written in `term`. */
export interface Contraction {
  readonly term: Term;
  readonly factors: readonly Term[];
  readonly indices: readonly string[];
}

export function permutations<T>(items: readonly T[]): T[][] {
  if (items.length <= 1) return [[...items]];
  return items.flatMap((first, at) => permutations(items.toSpliced(at, 1)).map((rest) => [first, ...rest]));
}

const isBracketed = (term: Term): boolean => "bracketed" in term && term.bracketed === true;

export function withoutBrackets(term: Term): Term {
  const rest = mapChildren(term, withoutBrackets);
  return rest.kind === "apply" || rest.kind === "reduce" ? { ...rest, bracketed: false } : rest;
}

/** What is in brackets inside the term is one factor. */
export function flatten(term: Term, sparsity: Sparsity): Contraction {
  const isProduct = term.kind === "apply" && term.operator === "mul";
  const own = sparsity.isPlainSum(term) ? term.indices : undefined;
  if (!isProduct && own === undefined) return { term, factors: [term], indices: [] };
  const parts = childrenOf(term).map((child) =>
    isBracketed(child) ? { factors: [child], indices: [] } : flatten(child, sparsity),
  );
  return {
    term,
    factors: parts.flatMap(({ factors }) => factors),
    indices: [...parts.flatMap(({ indices }) => indices), ...(own ?? [])],
  };
}

/** The largest contractions in a term that have several factors and a sum, outer ones first. */
export function contractionsOf(term: Term, sparsity: Sparsity): Contraction[] {
  if (term.kind === "temporary") return [];
  const contraction = flatten(term, sparsity);
  const { factors, indices } = contraction;
  const inner = factors
    .flatMap((factor) => (factor !== term && isBracketed(factor) ? [factor] : childrenOf(factor)))
    .flatMap((child) => contractionsOf(child, sparsity));
  return factors.length > 1 && indices.length > 0 ? [contraction, ...inner] : inner;
}

export const product = (factors: readonly Term[]) => factors.reduce((a, b) => apply("mul", a, b));

/** Sums one index over just the factors that use it. */
function eliminate(factors: readonly Term[], index: string): Term[] {
  const users = factors.filter((factor) => freeIndices(factor).includes(index));
  if (users.length === 0) return [...factors, { kind: "size", index }];
  const sum: Term = { kind: "reduce", reducer: "sum", indices: [index], body: product(users) };
  return factors.flatMap((factor) => (factor === users[0] ? [sum] : users.includes(factor) ? [] : [factor]));
}

/** Always eliminates the index that leaves the smallest intermediate. */
function greedyOrder(factors: readonly Term[], indices: readonly string[]): string[] {
  if (indices.length === 0) return [];
  const width = (index: string) =>
    new Set(
      factors
        .map(freeIndices)
        .filter((used) => used.includes(index))
        .flat(),
    ).size;
  const [first, ...rest] = indices.toSorted((a, b) => width(a) - width(b)) as [string, ...string[]];
  return [first, ...greedyOrder(eliminate(factors, first), rest)];
}

/** `Σ indices. Π factors`, with each sum over as few factors as it can be. */
export function contracted(factors: readonly Term[], indices: readonly string[]): Term {
  return product(greedyOrder(factors, indices).reduce(eliminate, factors));
}

export function regroupings({ term, factors, indices }: Contraction, sparsity: Sparsity): Term[] {
  const orders =
    indices.length <= 3
      ? permutations(indices)
      : [greedyOrder(factors, indices), indices, indices.toReversed()];
  const flat: Term = { kind: "reduce", reducer: "sum", indices, body: product(factors) };
  const nested = orders.map((order) => product(order.reduce(eliminate, factors)));
  const distinct = new Map(
    [...nested, ...(sparsity.isPlainSum(flat) ? [flat] : [])].map((form) => [show(form), form]),
  );
  distinct.delete(show(term));
  return [...distinct.values()];
}

export function replace(term: Term, part: Term, replacement: Term): Term {
  return term === part ? replacement : mapChildren(term, (child) => replace(child, part, replacement));
}
