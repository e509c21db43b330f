import type { LoadedUnit } from "../unit";

const FIRST_WORD = /^\s*(?:#\s*pragma\s+|[!c*]\$)omp\s+(?:end\s*)?(\w+)/i;

/** Whether a unit has an OpenMP directive whose first word matches. */
export function hasDirective({ compiled, fortran }: LoadedUnit, name: RegExp): boolean {
  const lines = (compiled ?? fortran)?.lines ?? [];
  return lines.some(({ text }) => name.test(FIRST_WORD.exec(text)?.[1]?.toLowerCase() ?? ""));
}
