import type { LoadedUnit } from "../unit";
import { analyzeUnit } from "./analyze";
import { staticArraysOf } from "./fortran";
import { readBackUnit } from "./read-back";
import { summarizeUnit } from "./summarize";
import { transformUnit } from "./transform";

/**
 * The work that can be done on a unit, by name. A job is a function of the unit and of its input, and of nothing
 * else, because its output is cached. Both input and output must survive `structuredClone`.
 */
export const JOBS = {
  summarize: summarizeUnit,
  analyze: analyzeUnit,
  transform: transformUnit,
  readBack: readBackUnit,
  staticArrays: staticArraysOf,
} satisfies Record<string, (unit: LoadedUnit, input: never) => unknown>;

/** A kind of work on one unit. */
export type JobName = keyof typeof JOBS;

/** What a job is told, beside its unit. */
export type JobInput<Name extends JobName> = Parameters<(typeof JOBS)[Name]>[1];

/** What a job gives for one unit. */
export type JobOutput<Name extends JobName> = Awaited<ReturnType<(typeof JOBS)[Name]>>;
