import { type Diagnostic, InputError } from "@x/base";

/** A worker's answer. Exceptions lose their fields on the way to the page, so problems travel as data. */
export type Outcome<T> =
  | { readonly value: T; readonly problems?: never }
  | { readonly value?: never; readonly problems: readonly Diagnostic[] };

/** What to tell the user about an exception. */
export function problemOf(error: unknown): Diagnostic {
  return error instanceof InputError
    ? error.diagnostic
    : { message: `Loopscope failed on this input: ${error instanceof Error ? error.message : error}` };
}

/** Runs something that may throw. */
export function attempt<T>(run: () => T): Outcome<T> {
  try {
    return { value: run() };
  } catch (error) {
    return { problems: [problemOf(error)] };
  }
}

/** Runs something that may reject. */
export function attemptAsync<T>(run: () => Promise<T>): Promise<Outcome<T>> {
  return run().then(
    (value) => ({ value }),
    (error: unknown) => ({ problems: [problemOf(error)] }),
  );
}
