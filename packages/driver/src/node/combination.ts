import { combineSummaries, type FileFacts, type FileSummary } from "@x/program";

/** The one step that takes all units at once, as a message to a thread. */
export interface Combination {
  readonly summaries: readonly FileSummary[];
  readonly wholeProgram: boolean;
}

/** Gives nothing if the run was cancelled while it waited for a thread. */
export function combine(
  { summaries, wholeProgram }: Combination,
  cancellation: Int32Array,
): FileFacts[] | undefined {
  return Atomics.load(cancellation, 0) === 0 ? combineSummaries(summaries, { wholeProgram }) : undefined;
}
