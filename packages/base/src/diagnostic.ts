/** A place in a user's file or expression. Lines and columns count from 1. */
export interface Place {
  readonly file?: string;
  readonly line?: number;
  readonly column?: number;
}

/** A line of preprocessed source, with the place that it came from. */
export interface SourceLine {
  readonly file: string;
  readonly line: number;
  readonly text: string;
}

/** What is wrong with a user's input, where, and what to do about it. */
export interface Diagnostic extends Place {
  readonly message: string;
  /** Further lines: an excerpt, or the fix. */
  readonly help?: string;
}

/** Carries a {@link Diagnostic} out of a reader. Any other exception is a bug or a broken precondition. */
export class InputError extends Error {
  override readonly name = "InputError";

  constructor(readonly diagnostic: Diagnostic) {
    super(formatDiagnostic(diagnostic));
  }
}

/** `file:line:column: message`, then the help. */
export function formatDiagnostic({ file, line, column, message, help }: Diagnostic): string {
  const place = [file, line, column].filter((part) => part !== undefined).join(":");
  return `${place === "" ? "" : `${place}: `}${message}${help === undefined ? "" : `\n${help}`}`;
}
