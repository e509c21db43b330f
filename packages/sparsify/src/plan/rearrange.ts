/** Stages that move the entries of one tensor to other coordinates or another order. */

import { affineIndex } from "@x/merger/internal";
import { type Format, isDense } from "@x/tensor";
import { addSubscripts, dimensionIndex, plainIndex, type Subscript } from "../notation/subscript";
import { type Access, access, freeIndices } from "../notation/term";
import { byLevel, chooseAssembly, type Equation, type Stage, type Target } from "./stage";

export function hasPlainSubscripts(operand: Access): boolean {
  const { subscripts } = operand;
  return (
    subscripts.every((part) => plainIndex(part) !== undefined) &&
    freeIndices(operand).length === subscripts.length
  );
}

/** Copies an access into a target whose dimensions are the indices of the access. */
export function copyStage(
  source: Access,
  format: Format,
  target: Target,
  size: (index: string) => number,
): Stage {
  if (!hasPlainSubscripts(source)) return gatherStage(source, format, target, size);
  const loops = isDense(format)
    ? target.indices
    : byLevel(format, source.subscripts).map((part) => plainIndex(part)!);
  const assembly = chooseAssembly(target, loops, false);
  return { target, loops, body: source, equations: [], accumulates: false, assembly };
}

/**
 * Builds `T(i,p) = I(i+p)` from the entries of `I`, so the work follows them. Each subscript is solved for the
 * largest of the indices that are new in it; the other new ones become loops.
 */
function gatherStage(source: Access, format: Format, target: Target, size: (index: string) => number): Stage {
  const coordinates = source.subscripts.map((_, dimension) => dimensionIndex(source.tensor, dimension));
  const loops = byLevel(format, coordinates);
  const seen = new Set<string>();
  const equations = source.subscripts.map((subscript, dimension): Equation => {
    const fresh = [...subscript.coefficients.keys()].filter((index) => !seen.has(index));
    const [unknown, ...others] = fresh.toSorted((a, b) => size(b) - size(a));
    for (const index of fresh) seen.add(index);
    loops.push(...others);
    const value = addSubscripts(affineIndex(coordinates[dimension]!), -1n, subscript);
    if (unknown === undefined) return { unknown, coefficient: 0, value };
    const coefficient = subscript.coefficients.get(unknown)!;
    return {
      unknown,
      coefficient: Number(coefficient),
      value: addSubscripts(value, coefficient, affineIndex(unknown)),
    };
  });
  return {
    target,
    loops,
    body: access(source.tensor, coordinates),
    equations,
    accumulates: false,
    assembly: "sort",
  };
}

/** Adds each entry of `source` to the element of the target that the subscripts name. */
export function scatterStage(source: Target, subscripts: readonly Subscript[], target: Target): Stage {
  return {
    target,
    loops: byLevel(source.format, source.indices),
    body: access(source.name, source.indices),
    equations: subscripts.map((value, dimension) => ({
      unknown: target.indices[dimension],
      coefficient: 1,
      value,
    })),
    accumulates: true,
    assembly: isDense(target.format) ? "dense" : "sort",
  };
}
