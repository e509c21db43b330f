import { fromBase64url, toBase64url } from "@exodus/bytes/base64.js";
import type { SemiringName } from "@x/sparsify";
import type { ValueType } from "@x/tensor";
import { deflateSync, inflateSync, strFromU8, strToU8 } from "fflate";
import * as v from "valibot";

/** The most source text that the page analyses, and that a link holds. */
export const MAX_SOURCE_LENGTH: number = 500_000;
/** The largest size of a sample tensor's dimension. */
export const MAX_SAMPLE_SIZE: number = 512;
const MAX_LINK_BYTES = 4 * MAX_SOURCE_LENGTH;
const VERSION = 1;

/** Written out, so that the first screen needn't load the compiler. */
export const SEMIRINGS = [
  "min-plus",
  "max-plus",
  "max-times",
  "max-min",
  "or-and",
  "min-first",
  "min-second",
] as const satisfies SemiringName[];
export const VALUE_TYPES = ["f64", "f32", "i32", "i64", "complex"] as const satisfies ValueType[];

const place = v.pipe(v.number(), v.integer(), v.minValue(0));

/** A field that is added later needs a default, so that older links still open. */
const loopsSchema = v.object({
  language: v.optional(v.picklist(["c", "llvm"]), "c"),
  source: v.string(),
  /** The selected loop's id. */
  loop: v.optional(v.nullable(v.string()), null),
  /** The places of the selected dependence and pair of accesses. */
  dependence: v.optional(place, 0),
  pair: v.optional(v.nullable(place), null),
  /** The sliders that were moved. */
  values: v.optional(v.record(v.string(), v.pipe(v.string(), v.regex(/^-?\d{1,20}$/))), {}),
  /** Whether pointers overlap as the witness has them. */
  overlaps: v.optional(v.boolean(), true),
  /** The depths, from 0, of the loops that run down and across. */
  axes: v.optional(v.nullable(v.tuple([place, place])), null),
  transformations: v.optional(v.array(v.string()), []),
  /** Whether the axes are the loops that the transformations make. */
  redrawn: v.optional(v.boolean(), false),
  /** What the Optimize panel may do: reorder and use threads, only reorder, or only use threads. `null` hides it. */
  optimize: v.optional(v.nullable(v.picklist(["all", "serial", "threads"])), null),
  reorderFloats: v.optional(v.boolean(), false),
});

const sparseSchema = v.object({
  expression: v.string(),
  formats: v.optional(v.record(v.string(), v.string()), {}),
  semiring: v.optional(v.nullable(v.picklist(SEMIRINGS)), null),
  /** `null` for the narrowest that holds the inputs. */
  type: v.optional(v.nullable(v.picklist(VALUE_TYPES)), null),
  /** As they were typed, such as `40x30`. */
  shapes: v.optional(v.record(v.string(), v.string()), {}),
  /** Of the samples. */
  size: v.optional(v.pipe(place, v.minValue(1), v.maxValue(MAX_SAMPLE_SIZE)), 24),
  code: v.optional(v.picklist(["c", "js", "wat"]), "js"),
});

const stateSchema = v.object({
  view: v.picklist(["loops", "sparse"]),
  loops: loopsSchema,
  sparse: sparseSchema,
});

export type LoopsState = v.InferOutput<typeof loopsSchema>;
export type SparseState = v.InferOutput<typeof sparseSchema>;
/** All that a link restores. Dropped files are not part of it. */
export type State = v.InferOutput<typeof stateSchema>;

/** Fills in the defaults. */
export function loopsState(given: v.InferInput<typeof loopsSchema>): LoopsState {
  return v.parse(loopsSchema, given);
}

/** Fills in the defaults. */
export function sparseState(given: v.InferInput<typeof sparseSchema>): SparseState {
  return v.parse(sparseSchema, given);
}

/** A URL's fragment: JSON with a version, deflated, in base64url. */
export function encodeState(state: State): string {
  return toBase64url(
    deflateSync(strToU8(JSON.stringify({ version: VERSION, ...state }))) as Uint8Array<ArrayBuffer>,
  );
}

/** The state in a fragment, or why it has none. */
export function decodeState(fragment: string): { state: State } | { problem: string } {
  try {
    const bytes = inflateSync(fromBase64url(fragment), { out: new Uint8Array(MAX_LINK_BYTES) });
    if (bytes.length >= MAX_LINK_BYTES)
      return { problem: "This link holds more than the playground can open." };
    const stored: unknown = JSON.parse(strFromU8(bytes));
    const { version } = v.parse(v.object({ version: v.number() }), stored);
    if (version > VERSION) return { problem: "This link was made by a newer version of the playground." };
    return { state: v.parse(stateSchema, stored) };
  } catch {
    return { problem: "This link is damaged: it may have been cut short when it was copied." };
  }
}
