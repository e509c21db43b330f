import type { Access } from "./expression";
import { indicesOf, type Subscript } from "./subscript";

/** How a loop meets a tensor. It is `undefined` when the loop drives none of the tensor's levels. */
export type LevelType = "dense" | "compressed" | "singleton" | "undefined";

/** One level of a tensor use. */
export interface Level {
  readonly type: Exclude<LevelType, "undefined">;
  readonly subscript: Subscript;
}

/** A loop, as lattices see it. Supply your own to decide which level of each tensor it drives. */
export interface Loop {
  readonly index: string;
  levelType(access: Access): LevelType;
}

/** A level that stores every coordinate. */
export function dense(subscript: Subscript): Level {
  return { type: "dense", subscript };
}

/** A level that lists the coordinates below each parent. */
export function compressed(subscript: Subscript): Level {
  return { type: "compressed", subscript };
}

/** A level with one coordinate below each parent. */
export function singleton(subscript: Subscript): Level {
  return { type: "singleton", subscript };
}

/** Whether a level of this type can lack a coordinate. */
export function isSparse(type: LevelType): boolean {
  return type === "compressed" || type === "singleton";
}

/**
 * The loop over `index` inside the loops over `outer`. It drives each level whose subscript it completes:
 * the level of `I(i+p)` belongs to the inner one of `i` and `p`. If it drives several levels of a tensor, as in
 * `A(i,i)`, a sparse one decides the type, since the entry can be missing.
 */
export function loopOver(index: string, outer: readonly string[] = []): Loop {
  const drives = ({ subscript }: Level) => {
    const indices = indicesOf(subscript);
    return indices.includes(index) && indices.every((other) => other === index || outer.includes(other));
  };
  return {
    index,
    levelType(access) {
      const types = access.levels.filter(drives).map((level) => level.type);
      return types.find(isSparse) ?? types[0] ?? "undefined";
    },
  };
}
