import type { ProgramKnowledge } from "@x/program";

/** What a patch must know of the whole program. */
export type ProgramView = Pick<ProgramKnowledge, "callOf" | "observed"> & { readonly isComplete?: boolean };
