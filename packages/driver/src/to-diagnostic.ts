import { type Diagnostic, InputError } from "@x/base";

/** What to tell the user about an exception. */
export function toDiagnostic(error: unknown, file?: string): Diagnostic {
  if (error instanceof InputError) return { file, ...error.diagnostic };
  const cause = error instanceof Error ? error.message : String(error);
  if (/call stack/.test(cause))
    return { file, message: "ran out of stack: the code may be nested too deeply" };
  const stack = error instanceof Error && globalThis.process?.env.NODE_DEBUG === "loopscope" && error.stack;
  return {
    file,
    message: `internal error: ${cause}`,
    help: stack || "This is a bug in Loopscope. Please report it with the input.",
  };
}
