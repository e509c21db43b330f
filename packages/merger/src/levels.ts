import type { Access } from "./expression";

/** How a loop meets a tensor. It is `undefined` when the loop drives none of the tensor's levels. */
export type LevelType = "dense" | "compressed" | "singleton" | "undefined";

/** An index name. */
export type Subscript = string;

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

/** The loop over an index. */
export function loopOver(index: string): Loop {
  return {
    index,
    levelType: (access) => access.levels.find((level) => level.subscript === index)?.type ?? "undefined",
  };
}

export function indicesOf(subscript: Subscript): string[] {
  return [subscript];
}

export function showSubscript(subscript: Subscript): string {
  return subscript;
}
