import { abs, type Polynomial } from "@x/base";
import type { LoopModel } from "@x/dependence/ir";
import { equal } from "@x/domain";
import type { Section } from "@x/loop-analysis";
import type { Names } from "./names";
import { printPath } from "./path";

const UINT_MAX = (1n << 32n) - 1n;

/** A short sum such as `i + 1` is written as the source would have it, and anything else so that it cannot overflow. */
function printSubscript(
  { region: { terms, prover }, nest }: LoopModel,
  names: Names,
  value: Polynomial,
): string | undefined {
  const isShort = ({ monomials, degree }: Polynomial): boolean =>
    degree <= 1 &&
    monomials.length <= 3 &&
    monomials.every(({ coefficient, factors }) => factors.length === 0 || abs(coefficient) <= 2n);
  const unwrapped = names.values.asWritten(value);
  const plain = names.values.rewrite(unwrapped);
  const variables = plain.variables().map((name) => terms.get(name));
  const isUnsigned = variables.some(({ range }) => range.min === 0n && range.max === UINT_MAX);
  // C computes the sum modulo 2³² if it is `unsigned`, and an address modulo 2⁶⁴ in any case.
  const isFaithful = (): boolean =>
    isUnsigned
      ? variables.every(({ range }) => range.max !== undefined && range.max <= UINT_MAX) &&
        prover.proves(equal(value, terms.wrap(unwrapped, 32, "unsigned")), nest.body)
      : prover.proves(equal(terms.wrap(value, 64, "signed"), terms.wrap(unwrapped, 64, "signed")), nest.body);
  const isPlain =
    isShort(plain) &&
    variables.every((variable) => names.nameOf(variable) !== undefined) &&
    !names.isHidden(plain) &&
    isFaithful();
  return isPlain ? names.print(plain) : names.printExact(value);
}

/** A section as OpenMP's clauses name it, such as `C[i][0:nj]`. */
export function printSection(
  model: LoopModel,
  names: Names,
  { root, path, lengths }: Section,
): string | undefined {
  const named = path && names.named(path);
  if (named === undefined) return path === undefined ? names.text(root) : undefined;
  const remaining = [...lengths];
  // The parentheses keep a container's `data()`, without which this would be no section of an array.
  return printPath(named.root.endsWith("()") ? { ...named, root: `(${named.root})` } : named, (start) => {
    const length = remaining.shift()!;
    const parts = (length.equals(1n) ? [start] : [start, length]).map((part) =>
      printSubscript(model, names, part),
    );
    return parts.includes(undefined) ? undefined : parts.join(":");
  });
}
