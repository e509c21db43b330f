import type { Format, LevelKind } from "@x/tensor";
import { foldRegion, type Sparsity } from "../algebra/sparsity";
import { plainIndex } from "../notation/affine";
import { type Access, accessesOf, freeIndices, type Term } from "../notation/term";
import { byLevel, isDense } from "./plan";

export function formatOf(levels: readonly LevelKind[], order?: readonly number[]): Format {
  return { levels, order: order ?? levels.map((_, level) => level) };
}

export function denseFormat(rank: number): Format {
  return formatOf(Array.from({ length: rank }, () => "dense"));
}

/** CSR and its relatives, or DCSR and its relatives. */
export function sparseFormat(rank: number, denseFirst: boolean): Format {
  const kindAt = (level: number) => (level === 0 && denseFirst && rank > 1 ? "dense" : "compressed");
  return formatOf(Array.from({ length: rank }, (_, level) => kindAt(level)));
}

/**
 * The format of a result that was given none. It is sparse if the term keeps zero, unless only one of its
 * indices comes from sparse operands and it takes no more than their rows do: a sparse matrix times a dense vector
 * or matrix is dense.
 */
export function naturalFormat(
  term: Term,
  indices: readonly string[],
  sparsity: Sparsity,
  hypersparse: boolean,
): Format {
  if (indices.length === 0 || !sparsity.keepsZero(term)) return denseFormat(indices.length);
  const leaves = foldRegion<Term[]>(sparsity.support(term).region, {
    all: [],
    none: [],
    leaf: (leaf) => [leaf],
    and: (left, right) => [...left, ...right],
    or: (left, right) => [...left, ...right],
  });
  const sparse = leaves.filter((leaf) => leaf.kind === "access");
  const kindsOf = (operands: typeof sparse, index: string) =>
    operands.flatMap(({ tensor, subscripts }) => {
      const { format } = sparsity.tensor(tensor);
      return byLevel(format, subscripts).flatMap(({ terms }, level) =>
        terms.has(index) ? [format.levels[level]!] : [],
      );
    });
  const covered = indices.filter((index) => kindsOf(sparse, index).length > 0);
  const meetsDenseOperand = (index: string) => {
    const isDenseOperand = (operand: Access) => isDense(sparsity.tensor(operand.tensor).format);
    const summedWith = sparse
      .map(freeIndices)
      .filter((own) => own.includes(index))
      .flat()
      .filter((other) => !indices.includes(other));
    return (
      !hypersparse &&
      accessesOf(term)
        .filter(isDenseOperand)
        .flatMap(freeIndices)
        .some((other) => summedWith.includes(other))
    );
  };
  if (
    covered.length <= 1 &&
    covered.every((index) => kindsOf(sparse, index).includes("dense") || meetsDenseOperand(index))
  ) {
    return denseFormat(indices.length);
  }
  const model = sparse.find((operand) => {
    const own = freeIndices(operand);
    const plain = operand.subscripts.every((subscript) => indices.includes(plainIndex(subscript) ?? ""));
    return plain && own.length === indices.length && own.length === operand.subscripts.length;
  });
  const modelFormat = model && sparsity.tensor(model.tensor).format;
  const order =
    model === undefined || isDense(modelFormat!)
      ? indices.map((_, dimension) => dimension)
      : byLevel(modelFormat!, model.subscripts).map((subscript) => indices.indexOf(plainIndex(subscript)!));
  const hasDenseRows = ({ tensor }: Access) => sparsity.tensor(tensor).format.levels[0] === "dense";
  const denseFirst =
    kindsOf(accessesOf(term), indices[order[0]!]!).includes("dense") ||
    (!hypersparse && sparse.some(hasDenseRows));
  return formatOf(sparseFormat(indices.length, denseFirst).levels, order);
}
