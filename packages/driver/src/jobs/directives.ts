import type { LoadedUnit } from "../unit";

/** Whether a unit has an OpenMP directive whose first word matches. */
export function hasDirective({ compiled }: LoadedUnit, name: RegExp): boolean {
  return (
    compiled?.lines.some(({ text }) => name.test(/^\s*#\s*pragma\s+omp\s+(\w+)/.exec(text)?.[1] ?? "")) ??
    false
  );
}
