// A private copy is declared anew in a `block` around the construct's statements. flang then decides which uses reach
// it, be the original a dummy argument, a member of a common block or a variable of the host.

import type { Statement } from "@x/flang";
import type { UnitScope, Variable } from "./variables";

/** How to declare one copy. */
export interface CopyText {
  /** For `associate`, if the declaration needs the original under another name. */
  readonly association: string | undefined;
  readonly declaration: string;
  /** Given for an allocatable or a pointer, which is then a plain local: the statements that give it its first status. */
  readonly setUp: readonly string[] | undefined;
  /** Whether those allocate it. */
  readonly isAllocated: boolean;
}

/**
 * Undefined for a copy that can't be declared.
 * @param alias A name for the original.
 * @param clauses The clauses that name the variable.
 */
export function declareCopy(
  { name, symbol }: Variable,
  alias: string,
  clauses: readonly string[],
  scope: UnitScope,
  body: readonly Statement[],
): CopyText | undefined {
  const { attributes, shape = [], type: written = "" } = symbol;
  const isPointer = attributes.includes("pointer");
  const isKept = clauses.some((clause) => /^(reduction|lastprivate|linear)$/.test(clause));
  const isDynamic = isPointer || (attributes.includes("allocatable") && !isKept);
  const derived = /^type\((\w+)\)$/.exec(written)?.[1];
  const isDeclarable =
    derived === undefined
      ? /^(integer|real|complex|logical|character)\(/.test(written)
      : scope.isPlainType(derived);
  if (!isDeclarable || (isPointer && isKept) || shape.some((bounds) => /\*$|^\.\.$/.test(bounds)))
    return undefined;
  const length = /^character\((\d+|:)?/.exec(written)?.[1];
  const isKnown = length !== undefined && (length !== ":" || isDynamic);
  const type = written.startsWith("character")
    ? `character(${isKnown ? length : `loopscope_len(${alias})`})`
    : written;
  const bounds = shape.map((each, at) =>
    /^-?\d+:-?\d+$/.test(each)
      ? each
      : `loopscope_lbound(${alias},${at + 1}):loopscope_ubound(${alias},${at + 1})`,
  );
  const shaped = (parts: readonly string[]) => (parts.length === 0 ? name : `${name}(${parts})`);
  const kept = attributes.filter(
    (each) => each === "target" || (isDynamic && /^(pointer|allocatable|contiguous)$/.test(each)),
  );
  const declaration = `${[type, ...kept]} :: ${shaped(isDynamic ? shape.map(() => ":") : bounds)}`;
  // An allocatable's copy is allocated if the original is, which a construct that allocates it can't expect.
  const allocates = new RegExp(`^(if\\(.*\\))?allocate\\((.*[,:])?${name.replaceAll("$", "\\$")}[(,)]`);
  const isAllocated = !isPointer && length !== ":" && !body.some(({ compact }) => allocates.test(compact));
  const isAssociated = isPointer && clauses.includes("firstprivate");
  const setUp = isAllocated ? [`allocate(${shaped(bounds)})`] : isAssociated ? [`${name} => ${alias}`] : [];
  const texts = isDynamic ? [declaration, ...setUp] : [declaration];
  return {
    association: texts.some((text) => text.includes(alias)) ? `${alias} => ${name}` : undefined,
    declaration,
    setUp: isDynamic ? setUp : undefined,
    isAllocated: isDynamic && isAllocated,
  };
}
