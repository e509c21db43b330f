// Where an lvalue is: a root that the nest doesn't change, and the indices and members that lead from it.

import { entryOf, Polynomial } from "@x/base";
import type { Declaration, Type } from "@x/source";

/** The start of some storage. Compared by identity. */
export interface Root {
  /**
   * `variable`: a named object. `reference` and `pointer`: whatever those lead to. `vector`: the elements of a
   * `std::vector`, which belong to it alone. `rows`: what the pointers of a table lead to.
   */
  readonly kind: "variable" | "reference" | "pointer" | "vector" | "rows";
  readonly name: string;
  /** C for the object, the pointer or the table, just before the nest. Missing if it is private. */
  readonly text: string | undefined;
  /** Whether that object exists wherever the nest is reached. */
  readonly isAlwaysValid: boolean;
  /** For a pointer or a vector in memory: the root of the storage that holds it. */
  readonly holder: Root | undefined;
  /** For a pointer that a loop around the nest moves through an array, as in `row = a + i * n`: C for that array. */
  readonly movesWithin?: string | undefined;
}

export type Step =
  | {
      readonly kind: "index";
      readonly value: Polynomial;
      /** Missing for the index on a root. */
      readonly length?: Polynomial;
    }
  | { readonly kind: "member"; readonly member: Declaration };

export interface Place {
  readonly root: Root;
  /** Which row of a table of vectors or pointers. */
  readonly rows: readonly Polynomial[];
  /** The first is an index. */
  readonly steps: readonly Step[];
  /** Whether the nest's function may name all its members. */
  readonly isAccessible: boolean;
  readonly type: Type;
}

export const ZERO: Polynomial = Polynomial.of(0n);

/** The first element of a root. */
export function startOf(root: Root, type: Type, rows: readonly Polynomial[] = []): Place {
  return { root, rows, steps: [{ kind: "index", value: ZERO }], isAccessible: true, type };
}

/** The rows, then the indices. */
export function indicesOf({ rows, steps }: Place): Polynomial[] {
  return [...rows, ...steps.flatMap((step) => (step.kind === "index" ? [step.value] : []))];
}

/** Numbers the roots and members that places are made of. */
export class PlaceKeys {
  readonly #numbers = new Map<object, number>();

  of(part: object): number {
    return entryOf(this.#numbers, part, () => this.#numbers.size);
  }

  /** Equal for places that differ only in their indices. */
  ofArray({ root, steps }: Place): string {
    return `${this.of(root)}${steps.map((step) => (step.kind === "index" ? "[]" : `.${this.of(step.member)}`)).join("")}`;
  }

  ofElement(place: Place): string {
    return `${this.ofArray(place)}:${indicesOf(place).join()}`;
  }
}

/** The user's word for the array that a place is in, such as `m_data` for `m->data[i]`. */
export function labelOf({ root, steps }: Place): string {
  const members = steps.flatMap((step) =>
    step.kind === "member" ? [step.member.name.replace(/^_+|_+$/g, "")] : [],
  );
  return [...(root.name === "this" && members.length > 0 ? [] : [root.name]), ...members].join("_");
}

/** C for a place, if all its parts can be written. */
export function spell(
  place: Place,
  spellIndex: (value: Polynomial) => string | undefined,
): string | undefined {
  const { root, rows, steps } = place;
  if (
    root.kind === "rows" ||
    root.text === undefined ||
    !place.isAccessible ||
    rows.some(({ isZero }) => !isZero)
  )
    return undefined;
  const isObject = root.kind === "variable" || root.kind === "reference";
  let text = root.text;
  for (const [position, step] of steps.entries()) {
    const isOnPointer = position === 1 && !isObject && indicesOf(place)[rows.length]!.isZero;
    if (step.kind === "member") text += `${isOnPointer ? "->" : "."}${step.member.name}`;
    else if (position === 0 && step.value.isZero && (isObject || steps[1]?.kind === "member")) continue;
    else {
      const index = position === 0 && isObject ? undefined : spellIndex(step.value);
      if (index === undefined) return undefined;
      text += `[${index}]`;
    }
  }
  return text;
}
