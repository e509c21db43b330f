import { checkRecord } from "@x/base";
import * as v from "valibot";

function transformationSchema() {
  const list = v.array(v.string());
  const loops = (count: number) => v.pipe(list, v.length(count));
  const positive = v.pipe(v.bigint(), v.minValue(1n));
  return v.variant("kind", [
    v.object({ kind: v.picklist(["interchange", "fuse"]), loops: loops(2) }),
    v.object({ kind: v.literal("permute"), loops: list }),
    v.object({ kind: v.picklist(["reverse", "parallel"]), loops: loops(1) }),
    v.object({ kind: v.literal("skew"), loops: loops(2), factor: v.bigint() }),
    v.object({ kind: v.literal("shift"), loops: loops(1), amount: v.bigint() }),
    v.object({ kind: v.literal("tile"), loops: list, sizes: v.array(positive) }),
    v.object({ kind: v.literal("distribute"), loops: loops(1), before: list }),
    v.object({ kind: v.literal("unroll-and-jam"), loops: loops(1), factor: positive }),
    v.object({ kind: v.literal("vectorize"), loops: loops(1), width: v.optional(positive) }),
    v.object({ kind: v.literal("schedule"), loops: loops(0), text: v.string() }),
  ]);
}

/** Throws `InputError`, which names the field, unless the value is a list of `Transformation`s. */
export function checkTransformations(transformations: unknown): void {
  checkRecord("transformations", v.array(transformationSchema()), transformations);
}
