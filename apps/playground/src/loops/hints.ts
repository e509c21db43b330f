import type { Diagnostic } from "@x/base";

const WRAP = `A loop must stand in a function. Wrap it in one, with its arrays and bounds as parameters:

void f(int n, double *a) {
  for (int i = 1; i < n; i++) a[i] = a[i - 1];
}`;

/** Adds advice to clang's errors where a newcomer could not act on them. */
export function withHints(errors: readonly Diagnostic[], source: string): readonly Diagnostic[] {
  const lines = source.split(/\r\n?|\n/);
  const bareLoop = errors.find(
    ({ line = 0, message }) =>
      /^(expected identifier or '\('|.* loop outside of a function)/.test(message) &&
      /(^|[;}]|\*\/)\s*(for|while|do)\b/.test(lines[line - 1] ?? ""),
  );
  // What clang says of the rest of such a text only distracts.
  return bareLoop === undefined ? errors : [{ ...bareLoop, help: WRAP }];
}
