import { type Format, isDense, type LevelKind } from "@x/tensor";
import { foldRegion, type Sparsity } from "../algebra/sparsity";
import { indicesOf } from "../notation/subscript";
import { type Access, accessesOf, freeIndices, type Term } from "../notation/term";
import { isNarrow } from "./bands";
import { hasPlainSubscripts } from "./rearrange";
import { byLevel, storageOrder } from "./stage";

function formatOf(levels: readonly LevelKind[], order?: readonly number[]): Format {
  return { levels, order: order ?? levels.map((_, level) => level) };
}

export function denseFormat(order: number): Format {
  return formatOf(Array.from({ length: order }, () => "dense"));
}

/** CSR and its relatives, or DCSR and its relatives. */
export function sparseFormat(order: number, denseFirst: boolean): Format {
  const kindAt = (level: number) => (level === 0 && denseFirst && order > 1 ? "dense" : "compressed");
  return formatOf(Array.from({ length: order }, (_, level) => kindAt(level)));
}

/** The accesses whose entries make up the region of a term. */
function sparseOperands(term: Term, sparsity: Sparsity): Access[] {
  const both = (left: Access[], right: Access[]) => [...left, ...right];
  const leaf = (part: Term): Access[] => {
    if (part.kind === "temporary" && part.body.kind === "access" && part.body.band !== undefined)
      return [part.body];
    return part.kind === "access" && !isDense(sparsity.tensor(part.tensor).format) ? [part] : [];
  };
  return foldRegion(sparsity.support(term).region, { all: [], none: [], leaf, and: both, or: both });
}

/**
 * Whether the region is too wide to be worth a sparse format. A triangle is, unless it meets another or a sparse tensor.
 * So is a band of a dense tensor, which takes the room already.
 */
function isWide(term: Term, sparsity: Sparsity): boolean {
  const dense = accessesOf(term).filter(({ tensor }) => isDense(sparsity.tensor(tensor).format));
  const narrowness = foldRegion(sparsity.support(term).region, {
    all: 0,
    none: 1,
    leaf: (part) => {
      if (part.kind !== "access") return part.kind === "apply" ? 0 : 1;
      if (part.band === undefined) return isDense(sparsity.tensor(part.tensor).format) ? 0 : 1;
      if (dense.some((other) => freeIndices(part).every((index) => freeIndices(other).includes(index))))
        return 0;
      return isNarrow(part.band) ? 1 : 0.5;
    },
    and: (left, right) => left + right,
    or: Math.min,
  });
  return narrowness < 1;
}

/** Whether one of the operands stores the index in a dense level. */
function hasDenseLevel(operands: readonly Access[], index: string, sparsity: Sparsity): boolean {
  return operands.some(({ tensor, subscripts }) => {
    const { format } = sparsity.tensor(tensor);
    return byLevel(format, subscripts).some(
      (subscript, level) => indicesOf(subscript).includes(index) && format.levels[level] === "dense",
    );
  });
}

/**
 * Whether a dense result takes about what the rows of the sparse operands do, and is likely to be full: at most one
 * of its indices comes from them, and that is a dense level or is summed against a dense operand.
 */
function fillsRows(
  term: Term,
  indices: readonly string[],
  sparsity: Sparsity,
  hypersparse: boolean,
): boolean {
  const sparse = sparseOperands(term, sparsity);
  const [index, ...more] = indices.filter((candidate) => sparse.flatMap(freeIndices).includes(candidate));
  if (index === undefined || more.length > 0) return index === undefined;
  const dense = accessesOf(term).filter(({ tensor }) => isDense(sparsity.tensor(tensor).format));
  const partners = sparse.map(freeIndices).flatMap((own) => (own.includes(index) ? own : []));
  const meetsDense = dense
    .flatMap(freeIndices)
    .some((other) => partners.includes(other) && !indices.includes(other));
  return hasDenseLevel(sparse, index, sparsity) || (meetsDense && !hypersparse);
}

/** The format of a result that was given none: sparse if the term keeps zero, and laid out like its operands. */
export function naturalFormat(
  term: Term,
  indices: readonly string[],
  sparsity: Sparsity,
  hypersparse: boolean,
): Format {
  if (!sparsity.keepsZero(term) || isWide(term, sparsity) || fillsRows(term, indices, sparsity, hypersparse))
    return denseFormat(indices.length);
  const sparse = sparseOperands(term, sparsity);
  const formatOfOperand = ({ tensor }: Access) => sparsity.tensor(tensor).format;
  const model = sparse.find(
    (operand) =>
      hasPlainSubscripts(operand) && freeIndices(operand).toSorted().join() === indices.toSorted().join(),
  );
  const levels = model === undefined ? indices : storageOrder(model, formatOfOperand(model));
  const denseFirst =
    sparse.every(({ band }) => band !== undefined) ||
    hasDenseLevel(accessesOf(term), levels[0]!, sparsity) ||
    (!hypersparse && sparse.some((operand) => formatOfOperand(operand).levels[0] === "dense"));
  return formatOf(
    sparseFormat(indices.length, denseFirst).levels,
    levels.map((index) => indices.indexOf(index)),
  );
}
