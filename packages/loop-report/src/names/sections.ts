import { abs, type Polynomial } from "@x/base";
import type { LoopModel } from "@x/dependence/ir";
import { equal } from "@x/domain";
import type { AccessPath, Section } from "@x/loop-analysis";
import { isSubscript } from "@x/loop-analysis/internal";
import type { Names } from "./names";
import { arrayOf, printPath } from "./path";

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

/** Whether a path leads into an array of this size that is a variable of its own, as one in a common block is. */
function isWholeArray({ root, steps: [first, ...rest] }: AccessPath, bytes: bigint): boolean {
  const isMember =
    root.kind === "global" && root.identifier === "" && first !== undefined && !isSubscript(first);
  return isMember && rest.every(isSubscript) && first.way.at(-1)!.type.bytes === Number(bytes);
}

/** A section as OpenMP's clauses name it, such as `C[i][0:nj]` or `c(1:n, j)`. */
export function printSection(
  model: LoopModel,
  names: Names,
  { root, path, lengths, bytes }: Section,
): string | undefined {
  const named = path && names.named(path);
  if (named === undefined) return path === undefined ? names.text(root) : undefined;
  if (bytes !== undefined && isWholeArray(path!, bytes) && named.language.rules.hasDescriptors)
    return printPath(arrayOf(named), () => undefined);
  const remaining = [...lengths];
  // The parentheses keep a container's `data()`, without which this would be no section of an array.
  return printPath(named.root.endsWith("()") ? { ...named, root: `(${named.root})` } : named, (start) => {
    const length = remaining.shift()!;
    const end = named.language.names.sectionsEndWith === "length" ? length : start.plus(length).minus(1n);
    const parts = (length.equals(1n) ? [start] : [start, end]).map((part) =>
      printSubscript(model, names, part),
    );
    return parts.includes(undefined) ? undefined : parts.join(":");
  });
}
