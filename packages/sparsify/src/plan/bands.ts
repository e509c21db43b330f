/** Finds the comparisons of indices that are sparse structure: diagonals, bands and triangles. */
import type { AffineForm } from "@x/merger";
import { addScaled, affineConstant, affineIndex } from "@x/merger/internal";
import { type Access, type Apply, type Band, type Limit, show, type Term } from "../notation/term";

/** Scalars are marked, so that one form can hold them and the indices. */
const scalarMark = "$";

function affineOf(term: Term): AffineForm | undefined {
  if (term.kind === "index") return affineIndex(term.index);
  if (term.kind === "access")
    return term.subscripts.length === 0 ? affineIndex(scalarMark + term.tensor) : undefined;
  if (term.kind === "literal")
    return /^-?\d{1,9}$/.test(term.text) ? affineConstant(BigInt(term.text)) : undefined;
  if (term.kind !== "apply" || !["add", "sub", "neg", "mul"].includes(term.operator)) return undefined;
  const operands = term.operands.map(affineOf);
  if (operands.includes(undefined)) return undefined;
  const [a, b, zero] = [operands[0]!, operands[1]!, affineConstant(0n)];
  if (term.operator === "neg") return addScaled(zero, -1n, a);
  if (term.operator !== "mul") return addScaled(a, term.operator === "add" ? 1n : -1n, b);
  if (a.coefficients.size === 0) return addScaled(zero, a.constant, b);
  return b.coefficients.size === 0 ? addScaled(zero, b.constant, a) : undefined;
}

/** `form = indices − limit`, if it has at most one scalar and small coefficients. */
function separated(form: AffineForm, strict: boolean): { indices: AffineForm; limit: Limit } | undefined {
  const all = [...form.coefficients];
  const [scalar, ...more] = all.filter(([name]) => name.startsWith(scalarMark));
  if (more.length > 0 || all.some(([, factor]) => Math.abs(Number(factor)) > 2 ** 16)) return undefined;
  return {
    indices: { coefficients: new Map(all.filter(([name]) => name !== scalar?.[0])), constant: 0n },
    limit: {
      constant: -Number(form.constant),
      scalar: scalar && { name: scalar[0].slice(scalarMark.length), sign: -Number(scalar[1]) },
      strict,
    },
  };
}

/** The comparison as an access to a band, if it is affine in two or more indices, or is like `abs(i - j) <= k`. */
export function bandOf(comparison: Apply): Access | undefined {
  const { operator, operands } = comparison;
  if (!["eq", "lt", "le", "gt", "ge"].includes(operator)) return undefined;
  const [less, more] = (operator === "gt" || operator === "ge" ? operands.toReversed() : operands) as [
    Term,
    Term,
  ];
  const distance =
    operator !== "eq" && less.kind === "apply" && less.operator === "abs" ? less.operands[0] : undefined;
  const [a, b] = [affineOf(distance ?? less), affineOf(more)];
  if (a === undefined || b === undefined) return undefined;
  const strict = operator === "lt" || operator === "gt";
  const upper = separated(addScaled(a, -1n, b), strict);
  if (upper === undefined || upper.indices.coefficients.size < 2) return undefined;
  let band: Band = operator === "eq" ? { low: upper.limit, high: upper.limit } : { high: upper.limit };
  if (distance !== undefined) {
    const lower = separated(addScaled(a, 1n, b), strict);
    if (lower === undefined || [...b.coefficients.keys()].some((name) => !name.startsWith(scalarMark)))
      return undefined;
    band = { ...band, low: lower.limit };
  }
  return { kind: "access", tensor: `(${show(comparison)})`, subscripts: [upper.indices], band };
}

/** Whether a band has a limit on each side, so that its entries are few. */
export const isNarrow = ({ low, high }: Band): boolean => low !== undefined && high !== undefined;
