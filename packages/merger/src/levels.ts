import { checkField, checkName } from "./checks";
import type { Access } from "./expression";
import { indicesOf, type Subscript } from "./subscript";

/** How a loop meets a tensor. It is `undefined` when the loop drives none of the tensor's levels. */
export type LevelKind = "dense" | "compressed" | "singleton" | "undefined";

/** One level of a tensor use. */
export interface Level {
  readonly kind: Exclude<LevelKind, "undefined">;
  readonly subscript: Subscript;
}

/** A loop, as lattices see it. Supply your own to decide which level of each tensor it drives. */
export interface Loop {
  readonly index: string;
  levelKind(access: Access): LevelKind;
}

/** A level that stores every coordinate. */
export function dense(subscript: Subscript): Level {
  return { kind: "dense", subscript };
}

/** A level that lists the coordinates below each parent. */
export function compressed(subscript: Subscript): Level {
  return { kind: "compressed", subscript };
}

/** A level with one coordinate below each parent. */
export function singleton(subscript: Subscript): Level {
  return { kind: "singleton", subscript };
}

/** Whether a level of this kind can lack a coordinate. */
export function isSparse(kind: LevelKind): boolean {
  return kind === "compressed" || kind === "singleton";
}

/**
 * The loop over `index` inside the loops over `outer`. It drives each level whose subscript it completes:
 * the level of `I(i+p)` belongs to the inner one of `i` and `p`. If it drives several levels of a tensor, as in
 * `A(i,i)`, a sparse one decides the kind, since the entry can be missing.
 */
export function loopOver(index: string, outer: readonly string[] = []): Loop {
  checkName("index", index);
  checkField(Array.isArray(outer), "outer", "an array of index names", outer);
  const drives = ({ subscript }: Level) => {
    const indices = indicesOf(subscript);
    return indices.includes(index) && indices.every((other) => other === index || outer.includes(other));
  };
  return {
    index,
    levelKind(access) {
      const kinds = access.levels.filter(drives).map((level) => level.kind);
      return kinds.find(isSparse) ?? kinds[0] ?? "undefined";
    },
  };
}

/** An index name stands for the outermost loop over it. */
export function toLoop(loop: Loop | string): Loop {
  checkField(
    typeof loop === "string" || typeof loop?.levelKind === "function",
    "loop",
    "an index name, or a Loop with levelKind",
    loop,
  );
  return typeof loop === "string" ? loopOver(loop) : loop;
}
